#include "ui/panels/tables_panel.h"

#include <QComboBox>
#include <QToolButton>

#include "core/layout/weight_columns.h"

namespace shapescope {
namespace {

constexpr int kWeightsTable = static_cast<int>(TableKind::Weights);

} // namespace

TablesPanel::TablesPanel(const ShownModel& shown, const BoundSizes& sizes, const WeightReadings& readings,
                         Navigation& navigation, QWidget* parent)
    : TableView(parent, [&shown](const std::filesystem::path& path) { shown.document().refuseToOverwrite(path); }),
      shown_(shown),
      sizes_(sizes),
      readings_(readings),
      navigation_(navigation),
      kind_(new QComboBox) {
    setObjectName("tables");
    kind_->setObjectName("tableKind");
    kind_->setAccessibleName("Table of");
    kind_->addItems({"Tensors", "Nodes", "Operators", "Blocks", "Dtypes", "Weights"}); // as in TableKind
    addControl(kind_);
    connect(kind_, &QComboBox::currentIndexChanged, this, [this] {
        clearSorting();
        rebuild();
    });
    connect(&sizes, &BoundSizes::changed, this, &TablesPanel::rebuild);
    const auto followMeasurements = [this, seen = std::weak_ptr<const Measurements>()]() mutable {
        const bool hadSome = !seen.expired();
        if (std::exchange(seen, shown_.view()->measurements).lock().get() == shown_.measurements()) return;
        if (!hadSome && kind_->currentIndex() == static_cast<int>(TableKind::Tensors))
            kind_->setCurrentIndex(static_cast<int>(TableKind::Nodes));
        clearSorting();
        rebuild();
    };
    connect(&shown, &ShownModel::documentChanged, this, followMeasurements);
    if (shown.isLoaded() && shown.measurements()) kind_->setCurrentIndex(static_cast<int>(TableKind::Nodes));
    offerReadings();
    connect(&shown, &ShownModel::sceneChanged, this, [this] {
        if (source_ != shown_.scene().source) rebuild();
    });
    connect(this, &TableView::menuWanted, this, [this](QMenu* menu, std::size_t row) {
        const auto [node, value, block] = targets_.at(row);
        if (source_ == shown_.scene().source && (node || value || block))
            navigation_.fillMenu(*menu, {{node, value, block}});
    });
    connect(this, &TableView::rowChosen, this, [this](std::size_t row) {
        const auto [node, value, block] = targets_.at(row);
        if (source_ == shown_.scene().source && (node || value || block)) navigation_.reveal({node, value, block});
    });
}

void TablesPanel::offerReadings() {
    const auto addButton = [&](const QString& text, const QString& tip, void (TablesPanel::*signal)()) {
        auto* button = new QToolButton;
        button->setObjectName("link");
        button->setText(text);
        button->setToolTip(tip);
        addControl(button);
        button->setVisible(kind_->currentIndex() == kWeightsTable);
        connect(button, &QToolButton::clicked, this, signal);
        connect(kind_, &QComboBox::currentIndexChanged, button,
                [button](int kind) { button->setVisible(kind == kWeightsTable); });
    };
    addButton("Check values", "Read all weights, for NaN, overflow, zeros and outliers", &TablesPanel::checkRequested);
    addButton("Error against…", "Hold each weight against that of the float model", &TablesPanel::comparisonRequested);
    const bool startsOnWeights =
        readings_.health() || readings_.errors() || (shown_.isLoaded() && shown_.model().holdsOnlyWeights());
    if (startsOnWeights) kind_->setCurrentIndex(kWeightsTable);
    connect(&readings_, &WeightReadings::arrived, this, [this] {
        kind_->setCurrentIndex(kWeightsTable);
        clearSorting();
        rebuild();
    });
    connect(this, &TableView::rowActivated, this, &TablesPanel::goToWorstElement);
    connect(this, &TableView::cellClicked, this, [this](std::size_t row, std::size_t column) {
        if (column >= firstReadColumn_) goToWorstElement(row);
    });
}

void TablesPanel::goToWorstElement(std::size_t row) {
    if (firstReadColumn_ == SIZE_MAX || source_ != shown_.scene().source) return;
    const ValueId id = targets_.at(row).value;
    if (readings_.health() && readings_.health()->contains(id))
        Q_EMIT elementRequested(readings_.health()->at(id).worstAt());
    if (readings_.errors() && readings_.errors()->contains(id))
        Q_EMIT elementRequested(readings_.errors()->at(id).largestAt);
}

void TablesPanel::showEvent(QShowEvent* event) {
    rebuild();
    TableView::showEvent(event);
}

void TablesPanel::rebuild() {
    if (!isVisible() || !shown_.isLoaded()) return;
    // Made once, by the first job that needs it, however often it is then sorted.
    const std::shared_ptr<const SceneSource> source = shown_.scene().source;
    const auto kind = static_cast<TableKind>(kind_->currentIndex());
    const auto firstRead = std::make_shared<std::size_t>(SIZE_MAX);
    const auto make = [kind, source, firstRead, binding = sizes_.binding(), measured = shown_.view()->measurements,
                       health = readings_.health(), errors = readings_.errors()] {
        CostTable table = makeMeasuredTable(kind, source, binding, measured.get());
        if (kind != TableKind::Weights || (!health && !errors)) return table;
        *firstRead = table.table.columns.size();
        if (health) addHealthColumns(table, health);
        if (errors) addErrorColumns(table, errors);
        return table;
    };
    const std::shared_future<CostTable> made = std::async(std::launch::deferred, make);
    setSource([made] { return made.get().table; },
              [this, made, source, firstRead] {
                  source_ = source;
                  targets_ = made.get().targets;
                  firstReadColumn_ = *firstRead;
              });
}

} // namespace shapescope
