#include "ui/panels/outline_panel.h"

#include <QHeaderView>
#include <QScopedValueRollback>

#include "core/base/text.h"
#include "ui/render/text.h"

namespace shapescope {

OutlinePanel::OutlinePanel(const ShownModel& shown, const Selector& selector, Navigation& navigation, QWidget* parent)
    : TreeView(parent), shown_(shown), selector_(selector), navigation_(navigation) {
    setObjectName("outline");
    setAccessibleName("Outline");
    setModel(&model_);
    setHeaderHidden(true);
    setExpandsOnDoubleClick(false);
    header()->setStretchLastSection(false);
    header()->setSectionResizeMode(0, QHeaderView::Stretch);
    connect(selectionModel(), &QItemSelectionModel::currentRowChanged, this, &OutlinePanel::reveal);
    connect(this, &QTreeView::clicked, this, &OutlinePanel::reveal);
    connect(this, &QTreeView::activated, this, [this](const QModelIndex& index) {
        const BlockId block = model_.memberAt(index).block;
        if (!block) return;
        setExpanded(index.siblingAtColumn(0), !shown_.isOpen(block));
        navigation_.setOpen(block, !shown_.isOpen(block), false);
    });
    connect(&shown, &ShownModel::sceneChanged, this, &OutlinePanel::followScene);
    connect(&selector, &Selector::selectionChanged, this, &OutlinePanel::followSelection);
}

void OutlinePanel::reveal(const QModelIndex& index) {
    if (following_ || !index.isValid()) return;
    const Member member = model_.memberAt(index);
    const Unit unit = member.unit ? shown_.outline().folded.units[member.unit] : Unit();
    navigation_.reveal({unit.node, unit.value, member.block});
}

void OutlinePanel::followScene() {
    constexpr std::size_t kFewRows = 40;
    const QScopedValueRollback following(following_, true);
    if (!model_.setSource(shown_.scene().source)) return;
    const QString widestCount = qt(withThousands(std::ssize(shown_.model().nodes)));
    header()->resizeSection(1, std::max(46, fontMetrics().horizontalAdvance(widestCount) + 16));
    const std::vector<Member>& top = shown_.outline().blocks[Outline::kRoot].members;
    for (const Member member : top) {
        if (top.size() < kFewRows && member.block && shown_.isOpen(member.block)) expand(model_.indexOf(member));
    }
}

void OutlinePanel::followSelection() {
    const QScopedValueRollback following(following_, true);
    const QModelIndex index = model_.indexOf(selector_.marked().member);
    if (!index.isValid()) return clearSelection();
    setCurrentIndex(index);
}

} // namespace shapescope
