#include "ui/panels/outline_panel.h"

#include <QHeaderView>
#include <QScopedValueRollback>

#include "core/base/text.h"
#include "ui/render/text.h"

namespace shapescope {

OutlinePanel::OutlinePanel(Session& session, QWidget* parent) : TreeView(parent), session_(session) {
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
        setExpanded(index.siblingAtColumn(0), !session_.isOpen(block));
        session_.setOpen(block, !session_.isOpen(block));
    });
    connect(&session, &Session::sceneChanged, this, &OutlinePanel::followScene);
    connect(&session, &Session::selectionChanged, this, &OutlinePanel::followSelection);
}

void OutlinePanel::reveal(const QModelIndex& index) {
    if (following_ || !index.isValid()) return;
    const Member member = model_.memberAt(index);
    const Unit unit = member.unit ? session_.outline().folded.units[member.unit] : Unit();
    session_.reveal({unit.node, unit.value, member.block});
}

void OutlinePanel::followScene() {
    constexpr std::size_t kFewRows = 40;
    const QScopedValueRollback following(following_, true);
    if (!model_.setSource(session_.scene().source)) return;
    const QString widestCount = qt(withThousands(std::ssize(session_.model().nodes)));
    header()->resizeSection(1, std::max(46, fontMetrics().horizontalAdvance(widestCount) + 16));
    const std::vector<Member>& top = session_.outline().blocks[Outline::kRoot].members;
    for (const Member member : top) {
        if (top.size() < kFewRows && member.block && session_.isOpen(member.block)) expand(model_.indexOf(member));
    }
}

void OutlinePanel::followSelection() {
    const QScopedValueRollback following(following_, true);
    const QModelIndex index = model_.indexOf(session_.appearance().selected.member);
    index.isValid() ? setCurrentIndex(index) : clearSelection();
}

} // namespace shapescope
