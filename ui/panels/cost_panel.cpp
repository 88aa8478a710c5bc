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

} // namespace

CostPanel::CostPanel(Session& session, QWidget* parent)
    : QWidget(parent),
      session_(session),
      memory_(new Plot(session.preferences(), this)),
      growth_(new Plot(session.preferences(), this)),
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

    connect(&session, &Session::documentChanged, this, &CostPanel::listSymbols);
    for (const auto plot : {&CostPanel::plotMemory, &CostPanel::plotAgainstSymbol}) {
        connect(&session, &Session::sceneChanged, this, plot);
        connect(&session, &Session::bindingChanged, this, plot);
    }
    for (QComboBox* box : {measure_, symbols_})
        connect(box, &QComboBox::activated, this, &CostPanel::plotAgainstSymbol);
    connect(memory_, &Plot::picked, this, [this](std::size_t step) {
        session_.reveal({session_.model().graphs[session_.model().entryOf(session_.graph())].order.at(step)});
    });
    connect(growth_, &Plot::picked, this, [this](std::size_t point) { session_.setValue(symbol(), sizes_.at(point)); });
}

void CostPanel::showEvent(QShowEvent* event) {
    plotMemory();
    plotAgainstSymbol();
    QWidget::showEvent(event);
}

SymbolId CostPanel::symbol() const {
    return symbols_->count() == 0 ? SymbolId() : SymbolId(symbols_->currentData().toULongLong());
}

void CostPanel::listSymbols() {
    const QString before = symbols_->currentText();
    symbols_->clear();
    for (const SymbolId id : session_.names().ids()) {
        if (session_.inference().symbols[id].used)
            symbols_->addItem(qt(printable(session_.names()[id])), static_cast<qulonglong>(id.index()));
    }
    symbols_->setCurrentText(before);
    for (QComboBox* box : {measure_, symbols_}) box->setEnabled(symbols_->count() > 0);
}

void CostPanel::plotMemory() {
    if (!isVisible() || !session_.isLoaded()) return;
    const CostModel& cost = session_.document().cost(session_.graph());
    const std::vector<Int> bytes = cost.memoryProfile(session_.binding());
    const auto nameAt = [document = session_.sharedDocument(),
                         graph = session_.model().entryOf(session_.graph())](std::size_t step) {
        return document->model().nodes[document->model().graphs[graph].order[step]].name;
    };
    memory_->setSeries(
        {cost.isAtUpperBounds() ? "Activations alive along a run, at the upper bounds"
                                : "Activations alive along a run",
         {bytes.begin(), bytes.end()},
         humanBytes,
         nameAt,
         std::ranges::max_element(bytes) - bytes.begin(),
         false,
         session_.binding().isComplete() ? "Some shapes are unknown." : "Give each symbol a size to see this."});
}

void CostPanel::plotAgainstSymbol() {
    if (!isVisible() || !session_.isLoaded()) return;
    const Inference& inference = session_.inference();
    const bool ofMemory = measure_->currentIndex() == 1;
    Plot::Series series{
        .title = measure_->currentText(),
        .amountText = ofMemory ? humanBytes : humanCount,
        .whyEmpty = symbol() ? "Give the other symbols sizes at which the model runs." : "No dimension is dynamic."};
    sizes_ =
        symbol() ? sizesAround(inference.symbols[symbol()], session_.binding().value(symbol())) : std::vector<Int>();
    SymbolValues values = session_.chosenSizes();
    const CostModel& cost = session_.document().cost(session_.graph());
    for (const Int size : sizes_) {
        values[inference.names[symbol()]] = size;
        const Binding binding(inference, values);
        if (size == session_.binding().value(symbol())) series.marked = series.amounts.size();
        series.amounts.push_back(binding.firstBroken() ? std::nullopt
                                 : ofMemory            ? cost.peakActivationBytes(binding)
                                                       : cost.macs(binding));
    }
    series.pointText = [name = symbols_->currentText().toStdString(), sizes = sizes_](std::size_t point) {
        return fmt::format("{} = {}", name, sizes[point]);
    };
    growth_->setSeries(std::move(series));
}

} // namespace shapescope
