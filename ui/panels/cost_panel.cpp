#include "ui/panels/cost_panel.h"

#include <fmt/format.h>
#include <QComboBox>
#include <QGridLayout>
#include <QLabel>

#include "core/base/text.h"
#include "ui/render/text.h"

namespace shapescope {
namespace {

/// Even steps up to a few times the present size, and through it, so that a size that must be a multiple stays one.
std::vector<Int> sizesAround(const Symbol& symbol, MaybeInt present) {
    constexpr Int kPoints = 32;
    const Int centre = std::clamp<Int>(present.value_or(std::max<Int>(symbol.range.min, 64)), 1, Int{1} << 40);
    const Int top = std::min(std::max(4 * centre, kPoints), std::max(symbol.range.max, centre));
    const Int step = std::max<Int>(1, top / kPoints);
    std::vector<Int> sizes;
    for (Int size = centre % step == 0 ? step : centre % step; size <= top; size += step) sizes.push_back(size);
    return sizes;
}

/// All that the plots are made from, so that another thread can make them.
struct PlotSource {
    std::shared_ptr<const Document> document;
    GraphId graph; ///< an entry
    SymbolValues values;
    Binding binding;
    SymbolId symbol; ///< the one to vary, if there is any
    std::string symbolName;
    std::vector<Int> sizes; ///< to try for it
    QString measure;
    bool measuresMemory = false;
};

Plot::Series memorySeries(const PlotSource& source) {
    const CostModel& cost = source.document->cost(source.graph);
    const std::vector<Int> bytes = cost.memoryProfile(source.binding);
    const auto nameAt = [document = source.document, graph = source.graph](std::size_t step) {
        return document->model().nodes[document->model().graphs[graph].order[step]].name;
    };
    return {
        cost.isAtUpperBounds() ? "Activations alive along a run, at the upper bounds" : "Activations alive along a run",
        {bytes.begin(), bytes.end()},
        humanBytes,
        nameAt,
        std::ranges::max_element(bytes) - bytes.begin(),
        false,
        source.binding.isComplete() ? "Some shapes are unknown." : "Give each symbol a size to see this."};
}

MaybeInt plottedCost(const PlotSource& source, const Binding& binding) {
    if (binding.firstBroken()) return std::nullopt;
    const CostModel& cost = source.document->cost(source.graph);
    return source.measuresMemory ? cost.peakActivationBytes(binding) : cost.macs(binding);
}

Plot::Series growthSeries(const PlotSource& source, const Progress& progress) {
    const Inference& inference = source.document->inference();
    Plot::Series series{.title = source.measure,
                        .amountText = source.measuresMemory ? humanBytes : humanCount,
                        .whyEmpty = source.symbol ? "Give the other symbols sizes at which the model runs."
                                                  : "No dimension is dynamic."};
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
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(memory_, 0, 0, 2, 1);
    layout->addWidget(growth_, 0, 1);
    layout->addLayout(choice, 1, 1);
    layout->setColumnStretch(0, 3);
    layout->setColumnStretch(1, 2);

    connect(&shown, &ShownModel::documentChanged, this, &CostPanel::listSymbols);
    connect(&shown, &ShownModel::sceneChanged, this, &CostPanel::plot);
    connect(&sizes, &BoundSizes::changed, this, &CostPanel::plot);
    for (QComboBox* box : {measure_, symbols_}) connect(box, &QComboBox::activated, this, &CostPanel::plot);
    connect(memory_, &Plot::picked, this, &CostPanel::revealStep);
    connect(growth_, &Plot::picked, this,
            [this](std::size_t point) { sizes_.chosen()->set(plottedSymbol_, plottedSizes_.at(point)); });
}

void CostPanel::showEvent(QShowEvent* event) {
    plot();
    QWidget::showEvent(event);
}

SymbolId CostPanel::symbol() const {
    return symbols_->count() == 0 ? SymbolId() : SymbolId(symbols_->currentData().toULongLong());
}

void CostPanel::listSymbols() {
    const QString before = symbols_->currentText();
    symbols_->clear();
    for (const SymbolId id : shown_.names().ids()) {
        if (shown_.inference().symbols[id].used)
            symbols_->addItem(qt(printable(shown_.names()[id])), static_cast<qulonglong>(id.index()));
    }
    symbols_->setCurrentText(before);
    for (QComboBox* box : {measure_, symbols_}) box->setEnabled(symbols_->count() > 0);
}

void CostPanel::plot() {
    if (!isVisible() || !shown_.isLoaded()) return;
    PlotSource source{.document = shown_.sharedDocument(),
                      .graph = shown_.model().entryOf(shown_.graph()),
                      .values = sizes_.values(),
                      .binding = sizes_.binding(),
                      .symbol = symbol(),
                      .symbolName = symbols_->currentText().toStdString(),
                      .sizes = {},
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
