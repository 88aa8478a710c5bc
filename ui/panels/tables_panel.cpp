#include "ui/panels/tables_panel.h"

#include <QComboBox>

namespace shapescope {

TablesPanel::TablesPanel(const ShownModel& shown, const BoundSizes& sizes, Navigation& navigation, QWidget* parent)
    : TableView(parent, [&shown](const std::filesystem::path& path) { shown.document().refuseToOverwrite(path); }),
      shown_(shown),
      sizes_(sizes),
      navigation_(navigation),
      kind_(new QComboBox) {
    setObjectName("tables");
    kind_->setObjectName("tableKind");
    kind_->setAccessibleName("Table of");
    kind_->addItems({"Tensors", "Nodes", "Operators", "Blocks", "Dtypes"}); // as in TableKind
    addControl(kind_);
    connect(kind_, &QComboBox::currentIndexChanged, this, [this] {
        clearSorting();
        rebuild();
    });
    connect(&sizes, &BoundSizes::changed, this, &TablesPanel::rebuild);
    connect(&shown, &ShownModel::sceneChanged, this, [this] {
        if (source_ != shown_.scene().source) rebuild();
    });
    connect(this, &TableView::rowChosen, this, [this](std::size_t row) {
        const auto [node, value, block] = targets_.at(row);
        if (source_ == shown_.scene().source && (node || value || block)) navigation_.reveal({node, value, block});
    });
}

void TablesPanel::showEvent(QShowEvent* event) {
    rebuild();
    TableView::showEvent(event);
}

void TablesPanel::rebuild() {
    if (!isVisible() || !shown_.isLoaded()) return;
    // Made once, by the first job that needs it, however often it is then sorted.
    const std::shared_ptr<const SceneSource> source = shown_.scene().source;
    const std::shared_future<CostTable> made =
        std::async(std::launch::deferred, makeTable, static_cast<TableKind>(kind_->currentIndex()), source,
                   sizes_.binding(), costMetrics());
    setSource([made] { return made.get().table; },
              [this, made, source] {
                  source_ = source;
                  targets_ = made.get().targets;
              });
}

} // namespace shapescope
