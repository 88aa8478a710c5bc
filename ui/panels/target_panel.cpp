#include "ui/panels/target_panel.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QComboBox>
#include <QFileDialog>
#include <QGuiApplication>
#include <QLabel>
#include <QToolButton>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/target/support_report.h"
#include "ui/render/text.h"

namespace shapescope {

TargetPanel::TargetPanel(const ShownModel& shown, const BoundSizes& sizes, Look& look, Navigation& navigation)
    : shown_(shown),
      sizes_(sizes),
      look_(look),
      choice_(new QComboBox),
      verdict_(new QLabel),
      table_(new TableView(nullptr,
                           [&shown](const std::filesystem::path& path) { shown.document().refuseToOverwrite(path); })) {
    setObjectName("target");
    setFocusProxy(choice_);
    choice_->setObjectName("targetChoice");
    choice_->setAccessibleName("Target");
    choice_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    verdict_->setObjectName("targetVerdict");
    verdict_->setTextFormat(Qt::PlainText);
    verdict_->setWordWrap(true);
    verdict_->setContentsMargins(14, 4, 12, 2);
    table_->addControl(choice_);
    const auto addButton = [&](const QString& text, auto action) {
        auto* button = new QToolButton;
        button->setObjectName("link");
        button->setText(text);
        table_->addControl(button);
        connect(button, &QToolButton::clicked, this, action);
    };
    addButton("Open…", [this] {
        const QString path = QFileDialog::getOpenFileName(this, "Open a target, or a list of operators");
        if (!path.isEmpty()) addTarget([&] { return loadTarget(path.toStdString()); });
    });
    addButton("Paste", [this] {
        addTarget([] { return parseTarget(QGuiApplication::clipboard()->text().toStdString(), "The pasted list"); });
    });
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(verdict_);
    layout->addWidget(table_, 1);

    connect(choice_, &QComboBox::activated, this, &TargetPanel::judge);
    connect(&sizes, &BoundSizes::changed, this, &TargetPanel::describe);
    connect(&shown, &ShownModel::documentChanged, this, &TargetPanel::judge);
    connect(&shown, &ShownModel::sceneChanged, this, [this] {
        if (support_ && support_->entry != shown_.model().entryOf(shown_.graph())) judge();
    });
    connect(&job_, &Job::failed, verdict_, &QLabel::setText);
    connect(table_, &TableView::cellClicked, this, [this, &navigation](std::size_t row) {
        if (!support_ || row >= support_->groups.size()) return;
        const std::vector<NodeId>& nodes = support_->groups[row].nodes;
        navigation.reveal({nodes[turn_++ % nodes.size()]});
    });
    connect(table_, &TableView::rowChosen, this, [this, &navigation](std::size_t row) {
        turn_ = 0;
        if (support_ && row < support_->groups.size()) navigation.reveal({support_->groups[row].nodes.front()});
    });
}

void TargetPanel::showEvent(QShowEvent* event) {
    if (!event->spontaneous()) judge();
    QWidget::showEvent(event);
}

void TargetPanel::hideEvent(QHideEvent* event) {
    if (!event->spontaneous()) restoreColours();
    QWidget::hideEvent(event);
}

void TargetPanel::restoreColours() {
    job_.cancel();
    if (colours_ && look_.measuredColours() == colours_) look_.colourBy(coloursBefore_);
    colours_ = nullptr;
}

void TargetPanel::offerTargets() {
    if (std::exchange(format_, shown_.model().format) == shown_.model().format) return;
    targets_.clear();
    choice_->clear();
    if (hasDelegates(shown_.inference())) targets_.emplace_back();
    for (const auto& [name, text] : bundledTargets()) {
        Target target = parseTarget(text, std::string(name));
        if (target.isFor(shown_.model())) targets_.push_back(std::make_shared<Target>(std::move(target)));
    }
    for (const auto& target : targets_) choice_->addItem(target ? qt(target->name) : "Its delegates");
}

void TargetPanel::addTarget(const std::function<Target()>& read) {
    try {
        targets_.push_back(std::make_shared<Target>(read()));
    } catch (const Error& error) {
        return verdict_->setText("It was not taken: " + plainLine(error.what()) + ".");
    }
    choice_->addItem(plainLine(shortened(targets_.back()->name, 40)));
    choice_->setCurrentIndex(choice_->count() - 1);
    judge();
}

void TargetPanel::judge() {
    support_ = nullptr;
    restoreColours();
    if (!isVisible() || !shown_.isLoaded()) return;
    offerTargets();
    choice_->setVisible(!targets_.empty());
    if (targets_.empty())
        return verdict_->setText("Open a target file, or paste a list of the operators that a runtime takes.");
    job_.start([this, target = targets_.at(static_cast<std::size_t>(choice_->currentIndex())),
                document = shown_.sharedDocument(),
                entry = shown_.model().entryOf(shown_.graph())](const Progress& progress) -> std::function<void()> {
        const Model& model = document->model();
        const auto support =
            std::make_shared<const Support>(target ? supportOn(*target, model, document->inference(), entry, progress)
                                                   : supportOfDelegates(model, document->inference(), entry));
        return [this, document, support, colours = supportColours(*support, model)] {
            judged_ = document;
            support_ = support;
            coloursBefore_ = look_.measuredColours();
            colours_ = colours;
            look_.colourBy(colours);
            describe();
        };
    });
}

void TargetPanel::describe() {
    // Sizes are bound to a new document before it is announced.
    if (!support_ || !isVisible() || judged_.lock() != shown_.sharedDocument()) return;
    verdict_->setText(plainLine(supportVerdict(*support_, sizes_.binding())));
    choice_->setToolTip(html(support_->source));
    table_->setSource([support = support_, document = shown_.sharedDocument(), binding = sizes_.binding()] {
        return supportTable(*support, document->model(), binding);
    });
}

} // namespace shapescope
