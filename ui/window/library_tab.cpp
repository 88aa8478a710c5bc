#include "ui/window/library_tab.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QFileDialog>
#include <QProgressBar>
#include <QPushButton>
#include <QScrollBar>
#include <QTabBar>
#include <QTabWidget>
#include <QTextBrowser>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/formats.h"
#include "core/library/scan.h"
#include "ui/canvas/context_menu.h"
#include "ui/panels/library_pages.h"
#include "ui/state/paths.h"

namespace shapescope {
namespace {

void refuseToReplaceAny(const LibraryEntries& entries, const std::filesystem::path& path) {
    for (const auto& entry : entries) refuseToOverwrite(entry->path, path);
}

} // namespace

LibraryTab::LibraryTab(QString folder, Preferences& preferences)
    : folder_(std::move(folder)),
      preferences_(preferences),
      pages_(new QTabWidget),
      operators_(addPage("Operators")),
      duplicates_(addPage("Redundancy")),
      verdict_(addPage("Novelty")) {
    constexpr int kCollectMs = 300;
    pages_->setObjectName("navigator");
    pages_->tabBar()->setDrawBase(false);
    pages_->setTabVisible(pages_->indexOf(verdict_), false);
    addWidget(makeTable());
    addWidget(pages_);
    setHandleWidth(1);
    setStretchFactor(0, 1);
    setSizes({900, 380});
    setFocusProxy(table_);
    collector_.setInterval(kCollectMs);
    connect(&collector_, &QTimer::timeout, this, &LibraryTab::collect);
    connect(&scan_, &Job::failed, this, [this](const QString& cause) { Q_EMIT failed(folder_, cause); });
    connect(&scan_, &Job::ended, this, [this] {
        collector_.stop();
        collect();
        analysis_.start([this, entries = entries_](const Progress& progress) -> std::function<void()> {
            return [this, found = redundancyOf(entries, progress)] {
                redundancy_ = found;
                showPages();
            };
        });
        startJudging();
    });
    connect(&judging_, &Job::failed, this, [this](const QString& cause) {
        pages_->setTabVisible(pages_->indexOf(verdict_), false);
        Q_EMIT failed(std::exchange(sample_, {}), cause);
    });
    connect(&preferences, &Preferences::optionsChanged, this, &LibraryTab::showPages);
    offer(Command::Reload, [this] { rescan(); });
    offer(Command::JudgeSample, [this] { askForSample(); });
    rescan();
}

QTextBrowser* LibraryTab::addPage(const QString& title) {
    auto* page = new QTextBrowser;
    page->setObjectName(title.toLower());
    page->setAccessibleName(title);
    page->setOpenLinks(false);
    page->setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    page->document()->setDocumentMargin(10);
    pages_->addTab(page, title);
    connect(page, &QTextBrowser::anchorClicked, this, &LibraryTab::follow, Qt::QueuedConnection);
    addLinkMenus(*page, [this](QMenu& menu, const QUrl& url) {
        const auto index = static_cast<std::size_t>(url.path().toULongLong());
        if (url.scheme() == "op" && index < uses_.size()) addCopying(menu, "Copy name", qt(uses_[index].op));
        if (url.scheme() != "model" || index >= entries_.size()) return;
        const QString path = qt(entries_[index]->path);
        menu.addAction("Open", this, [this, path] { Q_EMIT openRequested(path); });
        addCopying(menu, "Copy the path", path);
    });
    return page;
}

QWidget* LibraryTab::makeTable() {
    constexpr int kSteps = 1000;
    table_ = new TableView(nullptr, [this](const std::filesystem::path& path) { refuseToReplaceAny(entries_, path); });
    operator_ = new QComboBox;
    operator_->setObjectName("operator");
    operator_->setAccessibleName("Uses this operator");
    operator_->setFixedWidth(210);
    operator_->setMaxVisibleItems(24);
    table_->addControl(operator_);
    auto* bar = new QProgressBar;
    bar->setRange(0, kSteps);
    bar->setTextVisible(false);
    bar->setFixedSize(220, 6);
    auto* cancel = new QPushButton("Cancel");
    auto* compare = new QPushButton("Compare the two selected");
    auto* isNew = new QPushButton("Is my model new?…");
    auto* save = new QPushButton("Save as JSON Lines…");
    cancel->setObjectName("cancel");
    compare->setObjectName("compare");
    isNew->setObjectName("isNew");
    compare->setEnabled(false);
    auto* buttons = new QHBoxLayout;
    buttons->setContentsMargins(12, 6, 12, 8);
    buttons->setSpacing(10);
    for (QWidget* widget : std::initializer_list<QWidget*>{bar, cancel}) {
        buttons->addWidget(widget);
        connect(&scan_, &Job::started, widget, &QWidget::show);
        connect(&scan_, &Job::ended, widget, &QWidget::hide);
    }
    buttons->addStretch();
    buttons->addWidget(isNew);
    buttons->addWidget(compare);
    buttons->addWidget(save);
    auto* holder = new QWidget;
    auto* layout = new QVBoxLayout(holder);
    layout->setContentsMargins(0, 8, 0, 0);
    layout->setSpacing(0);
    layout->addWidget(table_, 1);
    layout->addLayout(buttons);

    connect(&scan_, &Job::progressed, bar,
            [bar](const QString&, double fraction) { bar->setValue(qRound(fraction * kSteps)); });
    connect(cancel, &QPushButton::clicked, &scan_, &Job::cancel);
    connect(isNew, &QPushButton::clicked, this, &LibraryTab::askForSample);
    connect(operator_, &QComboBox::activated, this, &LibraryTab::showRows);
    connect(table_, &TableView::rowActivated, this,
            [this](std::size_t row) { Q_EMIT openRequested(qt(listed_[row]->path)); });
    connect(table_, &TableView::menuWanted, this, [this, compare](QMenu* menu, std::size_t row) {
        const QString path = qt(listed_[row]->path);
        menu->addAction("Open", this, [this, path] { Q_EMIT openRequested(path); });
        if (compare->isEnabled()) menu->addAction(compare->text(), compare, &QPushButton::click);
        addCopying(*menu, "Copy the path", path);
    });
    connect(table_, &TableView::selectionChanged, compare,
            [this, compare] { compare->setEnabled(table_->selectedRows().size() == 2); });
    connect(compare, &QPushButton::clicked, this, [this] {
        const std::vector<std::size_t> rows = table_->selectedRows();
        if (rows.size() == 2) Q_EMIT compareRequested(qt(listed_[rows[0]]->path), qt(listed_[rows[1]]->path));
    });
    connect(save, &QPushButton::clicked, this, [this] {
        if (const QString path =
                QFileDialog::getSaveFileName(this, "Save the table", "models.jsonl", "JSON Lines (*.jsonl)");
            !path.isEmpty())
            saveJsonLines(path);
    });
    return holder;
}

std::filesystem::path LibraryTab::cacheFolder() const {
    // Without settings nothing is to be remembered, as for a screenshot.
    return preferences_.settings() ? EntryCache::usualFolder() : std::filesystem::path();
}

void LibraryTab::askForSample() {
    auto* dialog = new QFileDialog(this, "Choose your model, or a file in its folder");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, &LibraryTab::judge);
    dialog->open();
}

void LibraryTab::judge(const QString& sample) {
    sample_ = sample;
    likeness_.reset();
    pages_->setTabVisible(pages_->indexOf(verdict_), true);
    pages_->setCurrentWidget(verdict_);
    showPages();
    startJudging();
}

void LibraryTab::startJudging() {
    if (sample_.isEmpty() || scan_.isRunning()) return;
    judging_.start([this, cache = cacheFolder(), sample = toPath(sample_),
                    entries = entries_](const Progress& progress) -> std::function<void()> {
        return [this, found = likenessOf(scanSample(sample, EntryCache(cache), progress), entries)] {
            likeness_ = found;
            showPages();
        };
    });
}

QString LibraryTab::verdictPage() const {
    const Theme& theme = preferences_.theme();
    if (!likeness_) return colored("This follows the scan.", theme.muted);
    const QString page = likenessPage(toPath(folder_), entries_, modelTitle(toPath(sample_)), *likeness_, theme);
    return page + "<p>" + colored("The folder has " + status() + ".", theme.muted) + "</p>";
}

void LibraryTab::rescan() {
    entries_.clear();
    redundancy_.reset();
    isComplete_ = false;
    likeness_.reset();
    analysis_.cancel();
    judging_.cancel();
    inbox_ = std::make_shared<Inbox>();
    collector_.start();
    scan_.start([this, cache = cacheFolder(), folder = folder_.toStdString(),
                 inbox = inbox_](const Progress& progress) -> std::function<void()> {
        const auto deliver = [&](LibraryEntry entry) {
            const std::scoped_lock lock(inbox->mutex);
            inbox->entries.push_back(std::make_shared<const LibraryEntry>(std::move(entry)));
        };
        scanModels(modelsUnder(folder, progress), EntryCache(cache), deliver, progress);
        return [this] { isComplete_ = true; };
    });
    collect();
}

void LibraryTab::collect() {
    {
        const std::scoped_lock lock(inbox_->mutex);
        std::ranges::move(std::exchange(inbox_->entries, {}), std::back_inserter(entries_));
    }
    uses_ = operatorUses(entries_);
    std::set<std::string> names;
    for (const OperatorUse& use : uses_) names.insert(use.op);
    if (std::ssize(names) + 1 != operator_->count()) {
        const QVariant chosen = operator_->currentData();
        operator_->clear();
        operator_->addItem("With any operator");
        for (const std::string& name : names) operator_->addItem(qt(printable(shortened(name, 40))), qt(name));
        operator_->setCurrentIndex(std::max(0, operator_->findData(chosen)));
    }
    showRows();
    showPages();
    Q_EMIT contextChanged();
}

void LibraryTab::showRows() {
    const std::string op = operator_->currentData().toString().toStdString();
    LibraryEntries rows;
    std::ranges::copy_if(entries_, std::back_inserter(rows), [&](const auto& entry) {
        return operator_->currentIndex() <= 0 || entry->operators.contains(op);
    });
    table_->setSource([rows, folder = folder_.toStdString()] { return libraryTable(folder, rows); },
                      [this, rows] { listed_ = rows; });
}

void LibraryTab::showPages() {
    const Theme& theme = preferences_.theme();
    const int position = operators_->verticalScrollBar()->value();
    operators_->setHtml(operatorsPage(uses_, std::ssize(entries_), theme));
    operators_->verticalScrollBar()->setValue(position);
    duplicates_->setHtml(redundancy_ ? redundancyPage(folder_.toStdString(), entries_, *redundancy_, theme)
                                     : colored("This follows the scan.", theme.muted));
    verdict_->setHtml(verdictPage());
}

void LibraryTab::follow(const QUrl& url) {
    const auto number = [&](int part) {
        return static_cast<std::size_t>(url.path().section('/', part, part).toULongLong());
    };
    const auto pathAt = [&](int part) {
        return number(part) < entries_.size() ? qt(entries_[number(part)]->path) : QString();
    };
    if (url.scheme() == "model") Q_EMIT openRequested(pathAt(0));
    if (url.scheme() == "pair") Q_EMIT compareRequested(pathAt(0), pathAt(1));
    if (url.scheme() == "like") Q_EMIT compareRequested(pathAt(0), sample_);
    if (url.scheme() != "op" || number(0) >= uses_.size()) return;
    operator_->setCurrentIndex(operator_->findData(qt(uses_[number(0)].op)));
    showRows();
}

QString LibraryTab::status() const {
    const auto unreadable = std::ranges::count_if(entries_, [](const auto& entry) { return !entry->error.empty(); });
    const QString state = isComplete_ ? "" : scan_.isRunning() ? " so far" : " when the scan was stopped";
    return qt(counted(std::ssize(entries_), "model")) + state +
           (unreadable == 0 ? "" : QString(" · %1 unreadable").arg(unreadable));
}

void LibraryTab::saveJsonLines(const QString& path) {
    try {
        refuseToReplaceAny(entries_, path.toStdString());
        writeAtomically(path.toStdString(), [&](const ByteSink& sink) {
            for (const std::size_t row : table_->shownRows()) sink(entryJson(*listed_[row]) + "\n");
        });
    } catch (const Error& error) {
        Q_EMIT failed(folder_, qt(error.what()));
    }
}

} // namespace shapescope
