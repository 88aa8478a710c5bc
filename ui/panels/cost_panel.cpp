#include "ui/panels/cost_panel.h"

#include <fmt/format.h>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <bit>

#include "core/analysis/data_limits.h"
#include "core/base/text.h"
#include "core/layout/cost_tables.h"
#include "ui/render/text.h"

namespace shapescope {
namespace {

/// Even steps up to a few times the present size, and through it. A power of two keeps most multiples multiples.
std::vector<Int> sizesAround(const Symbol& symbol, MaybeInt present) {
    constexpr Int kPoints = 32;
    const Int centre = std::clamp<Int>(present.value_or(std::max<Int>(symbol.range.min, 64)), 1, Int{1} << 40);
    const Int top = std::min(std::max(4 * centre, kPoints), std::max(symbol.range.max, centre));
    const auto step = static_cast<Int>(std::bit_ceil(static_cast<std::uint64_t>(top / kPoints)));
    std::vector<Int> sizes;
    for (Int size = centre % step == 0 ? step : centre % step; size <= top; size += step) sizes.push_back(size);
    return sizes;
}

/// All that the plots are made from, so that another thread can make them.
struct PlotSource {
    std::shared_ptr<const Document> document;
    GraphId graph; ///< an entry's working graph
    SymbolValues values;
    Binding binding;
    SymbolId symbol; ///< the one to vary, if there is any
    std::string symbolName;
    std::vector<Int> sizes; ///< to try for it
    std::string whyUnknown;
    QString measure;
    bool measuresMemory = false;
};

Plot::Series memorySeries(const PlotSource& source) {
    const CostModel& cost = source.document->cost(source.graph);
    std::vector<Int> bytes = cost.memoryProfile(source.binding);
    const std::optional<Binding> most = bytes.empty() ? atCostliestData(source.binding) : std::nullopt;
    if (most) bytes = cost.memoryProfile(*most);
    const bool isBound = cost.isAtUpperBounds() || (most && !bytes.empty());
    const auto nameAt = [document = source.document, graph = source.graph](std::size_t step) {
        return document->model().nodes[document->model().graphs[graph].order[step]].name;
    };
    return {.title = isBound ? "Activations alive along a run, at the upper bounds" : "Activations alive along a run",
            .amounts = {bytes.begin(), bytes.end()},
            .unit = ChartAxis::Unit::Bytes,
            .across = {0.5, static_cast<double>(bytes.size()) + 0.5, ChartAxis::Unit::Whole,
                       "nodes, in the order in which they run"},
            .pointText = nameAt,
            .marked = std::ranges::max_element(bytes) - bytes.begin(),
            .whyEmpty = plainLine(source.whyUnknown)};
}

MaybeInt plottedCost(const PlotSource& source, const Binding& binding) {
    if (binding.firstBroken()) return std::nullopt;
    const CostModel& cost = source.document->cost(source.graph);
    return source.measuresMemory ? cost.peakActivationBytes(binding) : cost.macs(binding);
}

Plot::Series growthSeries(const PlotSource& source, const Progress& progress) {
    const Inference& inference = source.document->inference();
    Plot::Series series{.title = source.measure,
                        .unit = source.measuresMemory ? ChartAxis::Unit::Bytes : ChartAxis::Unit::Macs,
                        .whyEmpty = plainLine(source.whyUnknown)};
    if (source.sizes.empty()) return series;
    const auto first = static_cast<double>(source.sizes.front());
    const double step = source.sizes.size() > 1 ? static_cast<double>(source.sizes[1]) - first : 1;
    series.across = {first - step / 2, static_cast<double>(source.sizes.back()) + step / 2, ChartAxis::Unit::Whole,
                     qt(source.symbolName)};
    SymbolValues values = source.values;
    for (const Int size : source.sizes) {
        progress.throwIfCancelled();
        values[inference.names[source.symbol]] = size;
        if (size == source.binding.value(source.symbol)) series.marked = series.amounts.size();
        series.amounts.push_back(plottedCost(source, Binding(inference, values)));
    }
    series.pointText = [name = source.symbolName, sizes = source.sizes](std::size_t point) {
        return fmt::format("{} = {}", name, sizes[point]);
    };
    return series;
}

} // namespace

CostPanel::CostPanel(const ShownModel& shown, BoundSizes& sizes, Navigation& navigation, const Preferences& preferences,
                     QWidget* parent)
    : QWidget(parent),
      shown_(shown),
      sizes_(sizes),
      navigation_(navigation),
      memory_(new Plot(preferences, this)),
      growth_(new Plot(preferences, this)),
      measure_(new QComboBox),
      symbols_(new QComboBox) {
    setFocusProxy(memory_);
    memory_->setObjectName("memoryPlot");
    growth_->setObjectName("growthPlot");
    measure_->addItems({"Multiply-adds", "Peak memory"});
    measure_->setAccessibleName("Cost to plot");
    symbols_->setAccessibleName("Symbol to vary");
    symbols_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    auto* against = new QLabel("against");
    against->setObjectName("muted");
    auto* choice = new QHBoxLayout;
    choice->setContentsMargins(12, 0, 12, 8);
    choice->setSpacing(8);
    for (QWidget* widget : std::initializer_list<QWidget*>{measure_, against, symbols_}) choice->addWidget(widget);
    choice->addStretch();
    auto* right = new QVBoxLayout(new QWidget(this));
    right->setContentsMargins({});
    right->addWidget(growth_, 1);
    right->addLayout(choice);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(memory_, 3);
    layout->addWidget(right->parentWidget(), 2);

    connect(&shown, &ShownModel::documentChanged, this, &CostPanel::listSymbols);
    connect(&shown, &ShownModel::sceneChanged, this, &CostPanel::plot);
    connect(&sizes, &BoundSizes::changed, this, &CostPanel::plot);
    for (QComboBox* box : {measure_, symbols_}) connect(box, &QComboBox::activated, this, &CostPanel::plot);
    connect(memory_, &Plot::picked, this, &CostPanel::revealStep);
    connect(growth_, &Plot::picked, this,
            [this](std::size_t point) { sizes_.chosen()->set(plottedSymbol_, plottedSizes_.at(point)); });
}

void CostPanel::showEvent(QShowEvent* event) {
    listSymbols();
    plot();
    QWidget::showEvent(event);
}

SymbolId CostPanel::symbol() const {
    return symbols_->count() == 0 ? SymbolId() : SymbolId(symbols_->currentData().toULongLong());
}

void CostPanel::listSymbols() {
    if (!isVisible() || !shown_.isLoaded()) return;
    const QString before = symbols_->currentText();
    symbols_->clear();
    for (const SymbolId id : shown_.names().ids()) {
        if (shown_.inference().symbols[id].used)
            symbols_->addItem(plainLine(shown_.names()[id]), static_cast<qulonglong>(id.index()));
    }
    symbols_->setCurrentText(before);
    growth_->parentWidget()->setVisible(symbols_->count() > 0);
}

void CostPanel::plot() {
    if (!isVisible() || !shown_.isLoaded()) return;
    PlotSource source{
        .document = shown_.sharedDocument(),
        .graph = shown_.document().workingGraph(shown_.graph()),
        .values = sizes_.allValues(),
        .binding = sizes_.binding(),
        .symbol = symbol(),
        .symbolName = symbols_->currentText().toStdString(),
        .sizes = {},
        .whyUnknown = "There is no figure, as " + whyCostIsUnknown(sizes_.binding(), shown_.names()) + ".",
        .measure = measure_->currentText(),
        .measuresMemory = measure_->currentIndex() == 1};
    if (source.symbol)
        source.sizes = sizesAround(shown_.inference().symbols[source.symbol], source.binding.value(source.symbol));
    job_.start([this, source](const Progress& progress) -> std::function<void()> {
        return [this, source, memory = memorySeries(source), growth = growthSeries(source, progress)] {
            plottedDocument_ = source.document;
            plottedGraph_ = source.graph;
            plottedSymbol_ = source.symbol ? source.document->inference().names[source.symbol] : "";
            plottedSizes_ = source.sizes;
            memory_->setSeries(memory);
            growth_->setSeries(growth);
        };
    });
}

void CostPanel::revealStep(std::size_t step) {
    if (plottedDocument_.lock() != shown_.sharedDocument()) return;
    navigation_.reveal({shown_.model().graphs[plottedGraph_].order.at(step)});
}

} // namespace shapescope
