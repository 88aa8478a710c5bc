#include "ui/panels/dimensions_panel.h"

#include <fmt/format.h>
#include <QGridLayout>
#include <QLabel>
#include <QRegularExpression>
#include <QScrollArea>
#include <QScrollBar>
#include <QToolButton>

#include "core/base/text.h"
#include "core/findings/failure.h"
#include "ui/panels/cache_dtype_row.h"
#include "ui/panels/symbol_row.h"
#include "ui/render/rich_text.h"
#include "ui/state/edit_steps.h"

namespace shapescope {
namespace {

constexpr std::size_t kRowsAtOnce = 10;

bool isOfShownGraph(const ShownModel& shown, const Symbol& symbol) {
    const Model& model = shown.model();
    const GraphId graph = symbol.input  ? model.values[symbol.input].graph
                          : symbol.node ? model.nodes[symbol.node].graph
                                        : shown.graph();
    return model.entryOf(graph) == model.entryOf(shown.graph());
}

/// A shape that is split over two lines is hard to compare with another. One too long for a line may still break.
QString withShapesUnbroken(QString text) {
    static const QRegularExpression kShortShape(R"(\[[^\]]{1,26}\])");
    for (const QRegularExpressionMatch& match : kShortShape.globalMatch(text))
        text.replace(match.capturedStart(), match.capturedLength(), match.captured().replace(' ', QChar::Nbsp));
    return text;
}

} // namespace

DimensionsPanel::DimensionsPanel(const ShownModel& shown, BoundSizes& sizes, Selector& selector, Navigation& navigation,
                                 const Preferences& preferences, QWidget* parent)
    : QWidget(parent),
      shown_(shown),
      sizes_(sizes),
      selector_(selector),
      navigation_(navigation),
      preferences_(preferences),
      status_(new QLabel),
      rows_(new QScrollArea),
      consequences_(new QLabel),
      byData_(new QToolButton),
      fix_(new QToolButton) {
    setObjectName("sizes");
    setAttribute(Qt::WA_StyledBackground);
    auto* heading = new QLabel("SIZES");
    heading->setObjectName("heading");
    status_->setObjectName("sizesStatus");
    status_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* top = new QHBoxLayout;
    top->setContentsMargins(12, 8, 8, 4);
    top->setSpacing(8);
    top->addWidget(heading);
    top->addWidget(status_, 1);

    auto* whatIf = new QToolButton;
    whatIf->setObjectName("link");
    whatIf->setText("What if…");
    whatIf->setToolTip("Make a fixed axis of an input dynamic, or give it another size");
    byData_->setObjectName("byData");
    byData_->setCheckable(true);
    byData_->setToolTip("Only a run can tell these sizes. Give them values to see the shapes that follow.");
    fix_->setObjectName("link");
    fix_->setText("Save at these sizes");
    fix_->setToolTip("Make a copy whose inputs have exactly these sizes");
    auto* bottom = new QGridLayout;
    bottom->setContentsMargins(8, 0, 8, 4);
    bottom->setSpacing(0);
    bottom->addWidget(byData_, 0, 0, 1, 2, Qt::AlignLeft);
    bottom->addWidget(whatIf, 1, 0, Qt::AlignLeft);
    bottom->addWidget(fix_, 1, 1, Qt::AlignRight);

    rows_->setWidgetResizable(true);
    rows_->setFrameShape(QFrame::NoFrame);
    rows_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    consequences_->setObjectName("consequences");
    consequences_->setTextFormat(Qt::RichText);
    consequences_->setWordWrap(true);
    consequences_->setContentsMargins(12, 2, 12, 4);
    consequences_->setMinimumWidth(1);
    consequences_->setTextInteractionFlags(Qt::TextBrowserInteraction);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    // The panel grows upwards, so a message above the rows leaves the field that caused it under the pointer.
    layout->addLayout(top);
    layout->addWidget(consequences_);
    layout->addWidget(rows_);
    layout->addWidget(new CacheDTypeRow(shown, sizes));
    layout->addLayout(bottom);
    hide();

    connect(consequences_, &QLabel::linkActivated, this, &DimensionsPanel::follow, Qt::QueuedConnection);
    connect(byData_, &QToolButton::toggled, this, &DimensionsPanel::makeRows);
    connect(rows_->verticalScrollBar(), &QScrollBar::valueChanged, this, [this](int value) {
        if (value == rows_->verticalScrollBar()->maximum()) addRows();
    });
    connect(whatIf, &QToolButton::clicked, this, &DimensionsPanel::whatIfRequested);
    connect(&shown, &ShownModel::documentChanged, whatIf,
            [&shown, whatIf] { whatIf->setVisible(!shown.model().holdsOnlyWeights()); });
    connect(fix_, &QToolButton::clicked, this, &DimensionsPanel::fixingRequested);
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
    grid->setContentsMargins(8, 0, 12, 0);
    grid->setHorizontalSpacing(6);
    grid->setVerticalSpacing(0);
    grid->setColumnStretch(1, 1);
    const Inference& inference = shown_.inference();
    symbols_.clear();
    Int dataCount = 0;
    for (const SymbolId id : inference.symbols.ids()) {
        const Symbol& symbol = inference.symbols[id];
        if (!symbol.used || !isOfShownGraph(shown_, symbol)) continue;
        const bool isData = symbol.kind == Symbol::Kind::Data;
        dataCount += isData ? 1 : 0;
        if (!isData || byData_->isChecked() || sizes_.isChosen(id)) symbols_.push_back(id);
    }
    byData_->setVisible(dataCount > 0);
    byData_->setText(qt(fmt::format("{} decided by data {}", dataCount, byData_->isChecked() ? "▾" : "▸")));
    grid_ = grid;
    rowCount_ = 0;
    addRows();
    rows_->setWidget(holder);
    rows_->setVisible(rowCount_ > 0);
    holder->setAutoFillBackground(false);
    fitRows();
    if (auto* same = focusedName.isEmpty() ? nullptr : holder->findChild<QWidget*>(focusedName)) same->setFocus();
}

/// A model may have thousands of symbols, so their rows are made as they are scrolled to.
void DimensionsPanel::addRows() {
    for (const std::size_t end = std::min(rowCount_ + kRowsAtOnce, symbols_.size()); rowCount_ < end; ++rowCount_) {
        const auto* row = new SymbolRow(shown_, sizes_, selector_, preferences_, symbols_[rowCount_], *grid_,
                                        static_cast<int>(rowCount_));
        connect(row, &SymbolRow::renameRequested, this, &DimensionsPanel::renameRequested);
    }
}

/// The outline above keeps at least half of the side.
void DimensionsPanel::fitRows() {
    if (!grid_) return;
    const int most = std::max(window()->height() * 3 / 10, 100);
    rows_->setFixedHeight(std::clamp(grid_->totalHeightForWidth(width()), 0, most));
}

void DimensionsPanel::resizeEvent(QResizeEvent* event) {
    QWidget::resizeEvent(event);
    fitRows();
}

QString DimensionsPanel::statusText() const {
    const auto isExample = [&](SymbolId id) { return sizes_.isExample(id); };
    const auto isChosen = [&](SymbolId id) { return sizes_.isChosen(id); };
    const bool hasChosen = std::ranges::any_of(symbols_, isChosen);
    if (std::ranges::any_of(symbols_, isExample))
        return hasChosen ? "grey ones are examples" : "examples, until you set them";
    if (hasChosen) return "as you set them";
    if (!symbols_.empty()) return "type a size to set it";
    if (shown_.document().cost(shown_.graph()).isAtUpperBounds()) return "only upper bounds are stored";
    const auto hasShape = [&](ValueId input) { return shown_.inference().types[input].shape.has_value(); };
    if (!std::ranges::all_of(shown_.model().mainGraph().inputs, hasShape)) return "the file does not give them";
    return "every input is fixed";
}

QString DimensionsPanel::failureMarkup() {
    const Binding& binding = sizes_.binding();
    const Theme& theme = preferences_.theme();
    const std::optional<Diagnostic> problem = sizeProblem(shown_.model(), shown_.inference(), binding, shown_.names());
    if (!problem) return {};
    const Constraint* broken = binding.firstBroken();
    if (!broken || !problem->node) return colored(html(printable(shortened(problem->message, 300))), theme.error);
    const auto linked = [&](std::string_view kind, std::size_t index, const std::string& text) {
        return link(kind, index, colored(html(printable(text)), theme.accent));
    };
    const std::string why = shortened(failureText(shown_.model(), binding, *broken, shown_.names()), 200);
    QString markup = "It stops at " +
                     linked("node", broken->node.index(), shortened(shown_.model().nodes[broken->node].name, 28)) +
                     withShapesUnbroken(html(printable(", which " + why + ".")));
    const Remedy remedy = remedyFor(binding, *broken, sizes_.values());
    remedied_ = remedy.symbol;
    QStringList offers;
    for (const Int size : remedy.sizes) offers += linked("size", static_cast<std::size_t>(size), std::to_string(size));
    if (remedied_) markup += "<br>Try " + html(shown_.names()[remedied_]) + " = " + offers.join(" or ") + ".";
    return colored(markup, theme.error);
}

void DimensionsPanel::follow(const QString& target) {
    const auto index = target.section(':', 1).toULongLong();
    if (target.startsWith("node:") && index < shown_.model().nodes.size()) navigation_.reveal({NodeId(index)});
    if (target.startsWith("free:")) Q_EMIT freeingRequested();
    if (target.startsWith("size:") && remedied_) sizes_.setValue(remedied_, static_cast<Int>(index));
}

void DimensionsPanel::showConsequences() {
    if (!shown_.isLoaded()) return;
    setVisible(!shown_.model().holdsOnlyWeights() || (shown_.document().language() && !symbols_.empty()));
    status_->setText(statusText());
    remedied_ = {};
    QStringList lines{failureMarkup()};
    if (shown_.inference().reshapesInputs)
        lines += colored("What if: the inputs differ from the file's.", preferences_.theme().warning);
    if (offersSaving_ && whatIfAddsSymbols(shown_))
        lines += link("free", 0, colored("Make it so in a copy", preferences_.theme().accent));
    fix_->setVisible(offersSaving_ && !shown_.model().holdsOnlyWeights() &&
                     (!symbols_.empty() || shown_.inference().reshapesInputs));
    lines.removeAll(QString());
    consequences_->setText(lines.join("<br>"));
    consequences_->setVisible(!lines.isEmpty());
}

} // namespace shapescope
