#include "ui/panels/weights_panel.h"

#include <QHeaderView>

#include "ui/canvas/context_menu.h"

namespace shapescope {

WeightsPanel::WeightsPanel(const ShownModel& shown, const Selector& selector, Navigation& navigation, QWidget* parent)
    : TreeView(parent), shown_(shown), selector_(selector), navigation_(navigation) {
    setObjectName("weights");
    setAccessibleName("Weights");
    setModel(&model_);
    header()->setStretchLastSection(false);
    header()->setSectionResizeMode(WeightTreeModel::Name, QHeaderView::Stretch);
    for (int column = WeightTreeModel::Type; const int width : {90, 140, 110, 84, 72, 60})
        header()->resizeSection(column++, width);
    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this, [this](const QItemSelection& selected) {
        const QModelIndex index = selected.indexes().value(0); // not the current one, which taking the focus sets
        if (index.isValid() && model_.valueAt(index) != selector_.selection().value)
            navigation_.reveal({.value = model_.valueAt(index)});
    });
    addRowMenus(*this, [this](QMenu& menu, const QModelIndex& index) {
        if (const ValueId value = model_.valueAt(index)) return navigation_.fillMenu(menu, {{.value = value}});
        addCopying(menu, "Copy name", index.siblingAtColumn(WeightTreeModel::Name).data().toString());
    });
    connect(&shown, &ShownModel::documentChanged, this, [this] {
        outdated_ = true;
        if (isVisible()) refresh();
    });
    connect(&selector, &Selector::selectionChanged, this, [this] {
        const QModelIndex index = outdated_ ? QModelIndex() : model_.indexOf(selector_.selection().value);
        if (index.isValid()) setCurrentIndex(index);
        if (!index.isValid() && !outdated_ && model_.valueAt(currentIndex())) clearSelection();
    });
}

void WeightsPanel::showEvent(QShowEvent* event) {
    refresh();
    TreeView::showEvent(event);
}

void WeightsPanel::refresh() {
    constexpr int kRowsAtFirst = 36;
    if (!std::exchange(outdated_, false)) return;
    model_.setDocument(shown_.sharedDocument());
    // The first modules open, all the way down, while they fit on a screen.
    int rows = model_.rowCount({});
    std::vector<QModelIndex> pending;
    const auto addChildren = [&](const QModelIndex& parent) {
        for (int row = std::min(model_.rowCount(parent), kRowsAtFirst); row-- > 0;)
            pending.push_back(model_.index(row, 0, parent));
    };
    for (addChildren({}); !pending.empty();) {
        const QModelIndex index = pending.back();
        pending.pop_back();
        if (model_.isFold(index)) continue;
        if (rows + model_.rowCount(index) > kRowsAtFirst && rows > kRowsAtFirst / 4) continue;
        rows += model_.rowCount(index);
        expand(index);
        addChildren(index);
    }
}

} // namespace shapescope
