#include "ui/panels/outline_panel.h"

#include <QHeaderView>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>

#include "ui/canvas/context_menu.h"
#include "ui/render/text.h"

namespace shapescope {
namespace {

/// Writes what a row holds after its name, more quietly.
class ContentDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        constexpr int kGap = 10;
        QStyledItemDelegate::paint(painter, option, index);
        const int name = option.fontMetrics.horizontalAdvance(index.data().toString());
        const QRect room = option.rect.adjusted(name + kGap, 1, 0, 0);
        const QString content = index.data(OutlineModel::kContentRole).toString();
        painter->setFont(fontFor(Font::Small));
        painter->setPen(option.palette.placeholderText().color());
        painter->drawText(room, Qt::AlignVCenter,
                          painter->fontMetrics().elidedText(content, Qt::ElideRight, room.width()));
    }
};

} // namespace

OutlinePanel::OutlinePanel(const ShownModel& shown, const BoundSizes& sizes, const Selector& selector,
                           Navigation& navigation, QWidget* parent)
    : TreeView(parent), shown_(shown), sizes_(sizes), selector_(selector), navigation_(navigation) {
    setObjectName("outline");
    setAccessibleName("Outline");
    setModel(&model_);
    setItemDelegateForColumn(0, new ContentDelegate(this));
    setViewportMargins(4, 0, 6, 0);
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
    connect(&sizes, &BoundSizes::changed, this, &OutlinePanel::followSizes);
    connect(&selector, &Selector::selectionChanged, this, &OutlinePanel::followSelection);
    addRowMenus(*this,
                [this](QMenu& menu, const QModelIndex& index) { navigation_.fillMenu(menu, {selectionAt(index)}); });
}

Selection OutlinePanel::selectionAt(const QModelIndex& index) const {
    const Member member = model_.memberAt(index);
    const Unit unit = member.unit ? shown_.outline().folded.units[member.unit] : Unit();
    return {unit.node, unit.value, member.block};
}

void OutlinePanel::reveal(const QModelIndex& index) {
    if (!following_ && index.isValid()) navigation_.reveal(selectionAt(index));
}

void OutlinePanel::followScene() {
    constexpr std::size_t kFewRows = 40;
    const QScopedValueRollback following(following_, true);
    const bool isNew = model_.setSource(shown_.scene().source);
    followSizes();
    if (!isNew) return;
    header()->resizeSection(1, fontMetrics().horizontalAdvance("≤100%") + 10);
    const std::vector<Member>& top = shown_.outline().blocks[Outline::kRoot].members;
    for (const Member member : top) {
        if (top.size() < kFewRows && member.block && shown_.isOpen(member.block)) expand(model_.indexOf(member));
    }
}

void OutlinePanel::followSizes() {
    model_.setBinding(sizes_.binding());
    viewport()->update(columnViewportPosition(1), 0, columnWidth(1), viewport()->height());
}

void OutlinePanel::followSelection() {
    const QScopedValueRollback following(following_, true);
    const QModelIndex index = model_.indexOf(selector_.marked().member);
    if (!index.isValid()) return clearSelection();
    setCurrentIndex(index);
}

} // namespace shapescope
