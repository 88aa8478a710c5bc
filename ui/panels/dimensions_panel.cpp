#include "ui/panels/dimensions_panel.h"

#include <fmt/format.h>
#include <QAbstractTextDocumentLayout>
#include <QGridLayout>
#include <QLabel>
#include <QScrollArea>
#include <QToolButton>
#include <QtMath>

#include "core/base/text.h"
#include "core/formats/catalogue.h"
#include "ui/panels/symbol_row.h"

namespace shapescope {
namespace {

constexpr int kMostSymbols = 100;
constexpr int kRowsInView = 6;
constexpr int kMostNeeds = 4;

bool isOfShownGraph(const ShownModel& shown, const Symbol& symbol) {
    const Model& model = shown.model();
    const GraphId graph = symbol.input  ? model.values[symbol.input].graph
                          : symbol.node ? model.nodes[symbol.node].graph
                                        : shown.graph();
    return model.entryOf(graph) == model.entryOf(shown.graph());
}

/// A file may list a symbol that a what-if has taken out of its inputs, and its slider would move nothing.
bool isReplaced(const ShownModel& shown, const Symbol& symbol) {
    const Inference& inference = shown.inference();
    if (!inference.reshapesInputs || symbol.kind != Symbol::Kind::Free || symbol.input) return false;
    return std::ranges::none_of(shown.model().entryInputs(), [&](ValueId input) {
        const std::optional<Contents>& number = inference.types[input].contents;
        return number && number->size() == 1 && number->front().value.size == symbol.expr;
    });
}

void addNeeds(Page& page, const Binding& binding) {
    const ShownModel& shown = page.shown();
    const Inference& inference = shown.inference();
    if (const auto problem = sizeProblem(shown.model(), inference, binding, shown.names())) {
        const Constraint* broken = problem->node ? binding.firstBroken() : nullptr;
        page.row("cannot run", !broken ? colored(html(problem->message), page.theme().error)
                                       : colored("It stops at ", page.theme().error) + page.to(broken->node) +
                                             colored(", which needs ", page.theme().error) +
                                             page.mono(styled(describePieces(*broken, shown.names()))));
    }
    // A bound on one symbol is already in its range.
    int count = 0;
    for (const Constraint& each : inference.constraints) {
        const bool isBound = each.kind == Constraint::Kind::AtLeast && ((asSymbol(each.a.size) && each.b.constant()) ||
                                                                        (asSymbol(each.b.size) && each.a.constant()));
        if (isBound || ++count > kMostNeeds) continue;
        page.row(count == 1 ? "needs" : "",
                 link("node", each.node.index(), html(styled(describePieces(each, shown.names())), page.theme())));
    }
    if (count > kMostNeeds) page.row("", page.muted(fmt::format("and {} more, each at its node", count - kMostNeeds)));
}

} // namespace

DimensionsPanel::DimensionsPanel(const ShownModel& shown, BoundSizes& sizes, Selector& selector, Navigation& navigation,
                                 const Preferences& preferences, QWidget* parent)
    : QWidget(parent),
      shown_(shown),
      sizes_(sizes),
      selector_(selector),
      preferences_(preferences),
      rows_(new QScrollArea(this)),
      leftOut_(new QLabel(this)),
      consequences_(new PageView(shown, selector, navigation, this)) {
    auto* heading = new QLabel("DIMENSIONS");
    heading->setObjectName("heading");
    auto* whatIf = new QToolButton;
    whatIf->setObjectName("link");
    whatIf->setText("What if…");
    whatIf->setToolTip("Make a fixed input dimension symbolic, or change it");
    auto* top = new QHBoxLayout;
    top->setContentsMargins(12, 8, 8, 0);
    top->addWidget(heading, 1);
    top->addWidget(whatIf);

    rows_->setWidgetResizable(true);
    rows_->setFrameShape(QFrame::NoFrame);
    rows_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    leftOut_->setObjectName("muted");
    leftOut_->setContentsMargins(12, 4, 12, 0);
    leftOut_->hide();
    consequences_->setObjectName("consequences");
    consequences_->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(top);
    layout->addWidget(rows_);
    layout->addWidget(leftOut_);
    layout->addWidget(consequences_);

    connect(
        consequences_->document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this,
        [this] { consequences_->setFixedHeight(qCeil(consequences_->document()->size().height()) - 8); },
        Qt::QueuedConnection);
    connect(whatIf, &QToolButton::clicked, this, &DimensionsPanel::whatIfRequested);
    connect(&shown, &ShownModel::documentChanged, this, &DimensionsPanel::makeRows);
    connect(&shown, &ShownModel::sceneChanged, this, [this, current = Model::kMainGraph]() mutable {
        const GraphId entry = shown_.model().entryOf(shown_.graph());
        if (std::exchange(current, entry) == entry) return;
        makeRows();
        showConsequences();
    });
    connect(&shown, &ShownModel::documentChanged, this, &DimensionsPanel::showConsequences);
    connect(&sizes, &BoundSizes::changed, this, &DimensionsPanel::showConsequences);
    connect(&preferences, &Preferences::optionsChanged, this, &DimensionsPanel::showConsequences);
}

void DimensionsPanel::makeRows() {
    const QWidget* focused = rows_->isAncestorOf(window()->focusWidget()) ? window()->focusWidget() : nullptr;
    const QString focusedName = focused ? focused->objectName() : QString();
    auto* holder = new QWidget;
    auto* grid = new QGridLayout(holder);
    grid->setContentsMargins(8, 2, 12, 0);
    grid->setHorizontalSpacing(8);
    grid->setVerticalSpacing(4);
    grid->setColumnStretch(1, 1);
    const Inference& inference = shown_.inference();
    int count = 0;
    Int withoutRow = 0;
    for (const SymbolId id : inference.symbols.ids()) {
        const Symbol& symbol = inference.symbols[id];
        if (!symbol.used || !isOfShownGraph(shown_, symbol) || isReplaced(shown_, symbol)) continue;
        if (count == kMostSymbols) {
            withoutRow += 1;
            continue;
        }
        const auto* row = new SymbolRow(shown_, sizes_, selector_, preferences_, id, *grid, count++);
        connect(row, &SymbolRow::renameRequested, this, &DimensionsPanel::renameRequested);
    }
    leftOut_->setText(qt(fmt::format("and {} more; --set gives them sizes", withThousands(withoutRow))));
    leftOut_->setVisible(withoutRow > 0);
    if (count == 0) {
        const Flavour& flavour = flavourOf(shown_.model().format);
        auto* none = new QLabel("No dimension is dynamic.");
        if (flavour.isCompiled()) none->setText(qt(fmt::format("A {} stores no symbols.", flavour.compiledName)));
        none->setObjectName("muted");
        none->setIndent(4);
        grid->addWidget(none, 0, 0, 1, 4);
    }
    rows_->setWidget(holder);
    holder->setAutoFillBackground(false);
    rows_->setFixedHeight(holder->sizeHint().height() * std::min(count + 1, kRowsInView + 1) / (count + 1));
    if (auto* same = focusedName.isEmpty() ? nullptr : holder->findChild<QWidget*>(focusedName)) same->setFocus();
}

void DimensionsPanel::showConsequences() {
    if (!shown_.isLoaded()) return;
    setVisible(!shown_.model().holdsOnlyWeights());
    const CostModel& cost = shown_.document().cost(shown_.graph());
    const MaybeInt macs = cost.macs(sizes_.binding());
    const MaybeInt peak = cost.peakActivationBytes(sizes_.binding());
    Page page(shown_, preferences_.theme());
    addNeeds(page, sizes_.binding());
    if (shown_.inference().reshapesInputs)
        page.row("what if", colored("The inputs differ from the file's.", page.theme().warning));
    const QString missing = page.muted(sizes_.binding().isComplete() ? "unknown" : "needs sizes");
    page.heading(cost.isAtUpperBounds() ? "At the upper bounds" : "At these sizes");
    page.row("multiply-adds", macs ? page.mono(humanCount(*macs)) : missing);
    page.row("weights", page.mono(humanBytes(cost.weightBytes())));
    page.row("peak memory", peak ? page.mono(humanBytes(*peak)) + page.muted(" of activations") : missing);
    consequences_->present(page.finish());
}

} // namespace shapescope
