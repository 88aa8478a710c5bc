#include "ui/panels/dimensions_panel.h"

#include <fmt/format.h>
#include <QAbstractTextDocumentLayout>
#include <QGridLayout>
#include <QLabel>
#include <QScrollArea>
#include <QToolButton>
#include <QtMath>

#include "core/base/text.h"
#include "ui/panels/symbol_row.h"
#include "ui/panels/what_if_dialog.h"

namespace shapescope {
namespace {

constexpr int kMostSymbols = 100;
constexpr int kRowsInView = 6;
constexpr int kMostNeeds = 4;

bool isOfShownGraph(const Session& session, const Symbol& symbol) {
    const Model& model = session.model();
    const GraphId graph = symbol.input  ? model.values[symbol.input].graph
                          : symbol.node ? model.nodes[symbol.node].graph
                                        : session.graph();
    return model.entryOf(graph) == model.entryOf(session.graph());
}

/// A file may list a symbol that a what-if has taken out of its inputs, and its slider would move nothing.
bool isReplaced(const Session& session, const Symbol& symbol) {
    const Inference& inference = session.inference();
    if (!inference.reshapesInputs || symbol.kind != Symbol::Kind::Free || symbol.input) return false;
    return std::ranges::none_of(session.model().entryInputs(), [&](ValueId input) {
        const std::optional<Contents>& number = inference.types[input].contents;
        return number && number->size() == 1 && number->front().value.size == symbol.expr;
    });
}

void addNeeds(Page& page) {
    const Session& session = page.session();
    const Inference& inference = session.inference();
    if (const auto problem = sizeProblem(session.model(), inference, session.binding(), session.names())) {
        const Constraint* broken = problem->node ? session.binding().firstBroken() : nullptr;
        page.row("cannot run", !broken ? colored(html(problem->message), page.theme().error)
                                       : colored("It stops at ", page.theme().error) + page.to(broken->node) +
                                             colored(", which needs ", page.theme().error) +
                                             page.mono(styled(describePieces(*broken, session.names()))));
    }
    // A bound on one symbol is already in its range.
    int count = 0;
    for (const Constraint& each : inference.constraints) {
        const bool isBound = each.kind == Constraint::Kind::AtLeast && ((asSymbol(each.a.size) && each.b.constant()) ||
                                                                        (asSymbol(each.b.size) && each.a.constant()));
        if (isBound || ++count > kMostNeeds) continue;
        page.row(count == 1 ? "needs" : "",
                 link("node", each.node.index(), html(styled(describePieces(each, session.names())), page.theme())));
    }
    if (count > kMostNeeds) page.row("", page.muted(fmt::format("and {} more, each at its node", count - kMostNeeds)));
}

} // namespace

DimensionsPanel::DimensionsPanel(Session& session, QWidget* parent)
    : QWidget(parent), session_(session), rows_(new QScrollArea(this)), consequences_(new PageView(session, this)) {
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
    consequences_->setObjectName("consequences");
    consequences_->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(top);
    layout->addWidget(rows_);
    layout->addWidget(consequences_);

    connect(
        consequences_->document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this,
        [this] { consequences_->setFixedHeight(qCeil(consequences_->document()->size().height()) - 8); },
        Qt::QueuedConnection);
    connect(whatIf, &QToolButton::clicked, this, [this] { (new WhatIfDialog(session_, this))->open(); });
    connect(&session, &Session::documentChanged, this, &DimensionsPanel::makeRows);
    connect(&session, &Session::sceneChanged, this, [this, shown = Model::kMainGraph]() mutable {
        const GraphId entry = session_.model().entryOf(session_.graph());
        if (std::exchange(shown, entry) == entry) return;
        makeRows();
        showConsequences();
    });
    for (const auto signal : {&Session::documentChanged, &Session::bindingChanged, &Session::appearanceChanged}) {
        connect(&session, signal, this, &DimensionsPanel::showConsequences);
    }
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
    const Inference& inference = session_.inference();
    int count = 0;
    for (const SymbolId id : inference.symbols.ids()) {
        const Symbol& symbol = inference.symbols[id];
        if (count < kMostSymbols && symbol.used && isOfShownGraph(session_, symbol) && !isReplaced(session_, symbol))
            new SymbolRow(session_, id, *grid, count++);
    }
    if (count == 0) {
        auto* none = new QLabel(session_.model().format == "executorch" ? "A .pte stores no symbols."
                                                                        : "No dimension is dynamic.");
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
    setVisible(!session_.model().holdsOnlyWeights());
    const CostModel& cost = session_.document().cost(session_.graph());
    const MaybeInt macs = cost.macs(session_.binding());
    const MaybeInt peak = cost.peakActivationBytes(session_.binding());
    Page page(session_);
    addNeeds(page);
    if (session_.inference().reshapesInputs)
        page.row("what if", colored("The inputs differ from the file's.", page.theme().warning));
    const QString missing = page.muted(session_.binding().isComplete() ? "unknown" : "needs sizes");
    page.heading(cost.isAtUpperBounds() ? "At the upper bounds" : "At these sizes");
    page.row("multiply-adds", macs ? page.mono(humanCount(*macs)) : missing);
    page.row("weights", page.mono(humanBytes(cost.weightBytes())));
    page.row("peak memory", peak ? page.mono(humanBytes(*peak)) + page.muted(" of activations") : missing);
    consequences_->present(page.finish());
}

} // namespace shapescope
