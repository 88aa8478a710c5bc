#include "ui/panels/fit_panel.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>

#include "core/base/text.h"
#include "core/fit/fit_report.h"

namespace shapescope {

FitPanel::FitPanel(const ShownModel& shown, BoundSizes& sizes, Selector& selector, Navigation& navigation,
                   const Preferences& preferences)
    : shown_(shown),
      sizes_(sizes),
      preferences_(preferences),
      budget_(new QLineEdit("8 GiB")),
      facts_(new PageView(shown, selector, navigation, nullptr)),
      map_(new FitMapView(preferences)) {
    setObjectName("fit");
    setFocusProxy(budget_);
    facts_->setObjectName("fitFacts");
    budget_->setObjectName("budget");
    budget_->setAccessibleName("Budget");
    budget_->setFixedWidth(100);
    auto* caption = new QLabel("Budget");
    caption->setObjectName("muted");
    auto* controls = new QHBoxLayout;
    controls->setContentsMargins(14, 4, 12, 0);
    controls->setSpacing(8);
    controls->addWidget(caption);
    controls->addWidget(budget_);
    controls->addStretch();
    for (QComboBox*& axis : axes_) {
        axis = new QComboBox;
        axis->setAccessibleName(&axis == axes_.data() ? "Symbol of the rows" : "Symbol of the columns");
        controls->addWidget(axis);
        connect(axis, &QComboBox::activated, this, &FitPanel::ask);
    }
    auto* content = new QHBoxLayout;
    content->addWidget(facts_, 1);
    content->addWidget(map_, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(controls);
    layout->addLayout(content, 1);

    connect(budget_, &QLineEdit::textChanged, this, &FitPanel::ask);
    connect(&sizes, &BoundSizes::changed, this, &FitPanel::ask);
    connect(&shown, &ShownModel::documentChanged, this, &FitPanel::offerSymbols);
    connect(&shown, &ShownModel::sceneChanged, this, &FitPanel::ask);
    connect(&preferences, &Preferences::optionsChanged, this, &FitPanel::describe);
    connect(facts_, &PageView::outdated, this, &FitPanel::describe);
    connect(&job_, &Job::failed, this, [this](const QString& cause) {
        problem_ = cause;
        describe();
    });
    connect(facts_, &PageView::followed, this, [this](const QString& kind, std::size_t index) {
        if (kind == "largest" && answer_ && index < answer_->largest.size())
            sizes_.setValue(answer_->largest[index].symbol, answer_->largest[index].size);
    });
    connect(map_, &FitMapView::picked, this, [this](Int across, Int up) {
        if (!answer_ || !answer_->map) return;
        const SymbolNames& names = shown_.inference().names;
        sizes_.chosen()->update({{names[answer_->map->across], across}, {names[answer_->map->up], up}});
    });
    if (shown.isLoaded()) offerSymbols();
}

void FitPanel::showEvent(QShowEvent* event) {
    ask();
    QWidget::showEvent(event);
}

void FitPanel::offerSymbols() {
    job_.cancel();
    answer_.reset();
    symbols_ = variableSymbols(shown_.inference());
    for (int first = 0; QComboBox * axis : axes_) {
        axis->clear();
        for (const SymbolId id : symbols_) axis->addItem(plainLine(shortened(shown_.names()[id], 20)));
        axis->setCurrentIndex(first++);
        axis->setVisible(symbols_.size() > 2);
    }
}

void FitPanel::ask() {
    if (!isVisible() || !shown_.isLoaded()) return;
    FitQuestion question{.chosen = sizes_.values()};
    if (symbols_.size() >= 2) {
        question.up = symbols_.at(static_cast<std::size_t>(axes_[0]->currentIndex()));
        question.across = symbols_.at(static_cast<std::size_t>(axes_[1]->currentIndex()));
    }
    job_.start([this, question, budget = budget_->text().toStdString(), document = shown_.sharedDocument(),
                graph = shown_.graph(),
                dtype = sizes_.cacheDType()](const Progress& progress) mutable -> std::function<void()> {
        question.budget = parseBudget(budget);
        return [this, answer = answerFit(FootprintModel(*document, graph, dtype), question, progress)] {
            answer_ = answer;
            problem_.clear();
            describe();
        };
    });
}

void FitPanel::addSplit(Sheet& page, const Footprint& parts) const {
    const auto whole = static_cast<double>(std::max(parts.total(), answer_->budget));
    const auto addPart = [&](const char* name, Int bytes, Family family) {
        if (bytes > 0)
            page.fact(name, page.bar(static_cast<double>(bytes) / whole, page.theme().header(family)) +
                                page.plain(humanBytes(bytes)));
    };
    addPart("weights", parts.weights, Family::Matrix);
    addPart("cache", parts.cache, Family::Attention);
    addPart("activations", parts.activations, Family::Normalisation);
}

void FitPanel::describe() {
    if (!shown_.isLoaded()) return;
    Sheet page(shown_, preferences_.theme(), *facts_);
    const bool isAnswered = answer_ && problem_.isEmpty();
    map_->setVisible(isAnswered && answer_->map);
    if (!isAnswered) {
        page.paragraph(colored(html(problem_.toStdString()), page.theme().error));
        return facts_->present(page.finish());
    }
    if (answer_->map) map_->present(*answer_->map, answer_->budget, shown_.names());
    page.paragraph(
        "<b>" + colored(html(fitVerdict(*answer_)), answer_->fits() ? page.theme().text : page.theme().error) + "</b>");
    if (answer_->footprint) addSplit(page, *answer_->footprint);
    if (!answer_->largest.empty()) page.heading("The largest that fits, each on its own");
    for (std::size_t index = 0; index < answer_->largest.size(); ++index) {
        const LargestFit& fit = answer_->largest[index];
        const bool isSize = fit.size && fit.limit != LargestFit::Limit::None;
        page.line(page.code(StyledText{{shown_.names()[fit.symbol], Span::Style::Symbol, fit.symbol}}),
                  isSize ? page.action("largest", index, largestText(fit)) : page.quiet(largestText(fit)));
    }
    page.gap();
    page.paragraph(page.muted(answer_->method));
    facts_->present(page.finish());
}

} // namespace shapescope
