#include "ui/window/main_window.h"

#include <fmt/format.h>
#include <QClipboard>
#include <QDropEvent>
#include <QFileDialog>
#include <QGuiApplication>
#include <QInputDialog>
#include <QLineEdit>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>
#include <QStatusBar>
#include <QTabBar>
#include <QToolBar>
#include <QVBoxLayout>
#include <QWindow>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/formats.h"
#include "core/formats/wrapped.h"
#include "ui/state/job.h"
#include "ui/state/paths.h"
#include "ui/window/banner.h"
#include "ui/window/breadcrumbs.h"
#include "ui/window/commands.h"
#include "ui/window/compare_tab.h"
#include "ui/window/examples.h"
#include "ui/window/file_open_events.h"
#include "ui/window/library_tab.h"
#include "ui/window/model_tab.h"
#include "ui/window/pasted_text.h"
#include "ui/window/style.h"
#include "ui/window/unsaved_edits.h"
#include "ui/window/welcome.h"

namespace shapescope {
namespace {

constexpr std::size_t kMostTabsFromFolder = 4;
constexpr int kMessageMs = 5000;

QStringList localFiles(const QMimeData& data) {
    QStringList paths;
    for (const QUrl& url : data.urls()) {
        if (url.isLocalFile()) paths += url.toLocalFile();
    }
    return paths;
}

/// The models that a path stands for, or none if it is a folder to browse as a library.
std::vector<std::filesystem::path> modelsToOpen(const QString& path) {
    try {
        const std::vector<std::filesystem::path> files =
            modelsAt(std::filesystem::absolute(toPath(path)).lexically_normal());
        return files.size() > kMostTabsFromFolder ? std::vector<std::filesystem::path>() : files;
    } catch (const Error&) {
        if (QDir(path).isEmpty(QDir::Dirs | QDir::NoDotAndDotDot)) throw;
        return {};
    }
}

/// Empty unless the path is one model.
QString onlyModelAt(const QString& path) {
    if (isViewFile(toPath(path))) return {};
    try {
        const std::vector<std::filesystem::path> files = modelsToOpen(path);
        return files.size() == 1 ? fromPath(files[0]) : QString();
    } catch (const Error&) {
        return {};
    }
}

} // namespace

MainWindow::MainWindow(Preferences& preferences) : preferences_(preferences) {
    applyStyle(preferences.theme(), *this);
    tabBar_ = new QTabBar;
    pages_ = new QStackedWidget;
    failure_ = new Banner("failure", nullptr);
    note_ = new Banner("notice", nullptr);
    breadcrumbs_ = new Breadcrumbs(nullptr);
    search_ = new QLineEdit;
    status_ = new QLabel;
    commands_ = new Commands(*this);
    new FileOpenEvents(*this);
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    makeToolBar();

    tabBar_->setObjectName("modelTabs");
    tabBar_->setTabsClosable(true);
    tabBar_->setMovable(true);
    tabBar_->setExpanding(false);
    tabBar_->setDrawBase(false);
    tabBar_->setAutoHide(true);
    welcome_ = new Welcome(preferences);
    addPage(welcome_);
    setCentralWidget(new QWidget);
    auto* layout = new QVBoxLayout(centralWidget());
    layout->setContentsMargins({});
    layout->setSpacing(0);
    for (QWidget* widget : std::initializer_list<QWidget*>{tabBar_, failure_, note_}) layout->addWidget(widget);
    layout->addWidget(pages_, 1);
    status_->setObjectName("muted");
    status_->setTextFormat(Qt::PlainText);
    status_->setContentsMargins(10, 2, 0, 2);
    statusBar()->setSizeGripEnabled(false);
    statusBar()->addWidget(status_);

    connect(tabBar_, &QTabBar::tabCloseRequested, this, [this](int index) { askToClose(*tabAt(index)); });
    connect(tabBar_, &QTabBar::currentChanged, this, &MainWindow::showContext);
    connect(&preferences, &Preferences::optionsChanged, this, [this] {
        applyStyle(preferences_.theme(), *this);
        showContext();
    });

    const QMargins roomForFrame(8, 40, 8, 8);
    resize(QSize(1440, 900).boundedTo(screen()->availableSize().shrunkBy(roomForFrame)));
    if (const QSettings* settings = preferences.settings()) {
        restoreGeometry(settings->value("window/geometry").toByteArray());
        panelSizes_ = settings->value("window/panels").toByteArray();
    }
    showContext();
}

MainWindow::~MainWindow() {
    while (tabCount() > 0) closeTab(*tabAt(0));
    while (pages_->count() > 1) delete pages_->widget(1);
    if (QSettings* settings = preferences_.settings()) {
        settings->setValue("window/geometry", saveGeometry());
        settings->setValue("window/panels", panelSizes_);
    }
}

void MainWindow::makeToolBar() {
    QToolBar* bar = addToolBar("Tools");
    bar->setObjectName("tools");
    bar->setMovable(false);
    commands_->addButtons(*bar);
    auto* stretch = new QWidget;
    stretch->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    (new QHBoxLayout(stretch))->addWidget(breadcrumbs_);
    stretch->layout()->setContentsMargins({});
    bar->addWidget(stretch);
    commands_->addChoices(*bar);
    search_->setObjectName("search");
    search_->setAccessibleName("Search");
    search_->setPlaceholderText("Search, or Ctrl+P for any command");
    search_->setToolTip("A name, op:MatMul, dtype:f32 or dim:seq");
    search_->setFixedWidth(290);
    search_->setAcceptDrops(false);
    search_->installEventFilter(this);
    searchPlace_ = bar->addWidget(search_);
    connect(search_, &QLineEdit::textChanged, this, [this](const QString& query) { currentTab().setQuery(query); });
}

void MainWindow::showEvent(QShowEvent* event) {
    windowHandle()->installEventFilter(this); // a table would take any button of the mouse for a click
    QMainWindow::showEvent(event);
}

bool MainWindow::takesHistoryButton(const QEvent& event) {
    const QEvent::Type type = event.type();
    if (type != QEvent::MouseButtonPress && type != QEvent::MouseButtonRelease && type != QEvent::MouseButtonDblClick)
        return false;
    const Qt::MouseButton button = static_cast<const QMouseEvent&>(event).button();
    if (button != Qt::BackButton && button != Qt::ForwardButton) return false;
    if (type == QEvent::MouseButtonPress) currentTab().run(button == Qt::BackButton ? Command::Back : Command::Forward);
    return true;
}

bool MainWindow::eventFilter(QObject* watched, QEvent* event) {
    if (watched->isWindowType()) return takesHistoryButton(*event);
    if (event->type() != QEvent::KeyPress) return QMainWindow::eventFilter(watched, event);
    const auto* press = static_cast<QKeyEvent*>(event);
    const bool isEnter = press->key() == Qt::Key_Return || press->key() == Qt::Key_Enter;
    if (!isEnter && press->key() != Qt::Key_Down && press->key() != Qt::Key_Up) return false;
    const bool goesBack = press->key() == Qt::Key_Up || press->modifiers().testFlag(Qt::ShiftModifier);
    currentTab().run(goesBack ? Command::FindPrevious : Command::FindNext);
    return true;
}

void MainWindow::focusSearch() {
    search_->setFocus();
    search_->selectAll();
}

void MainWindow::clearSearch() {
    search_->clear();
    currentTab().setFocus();
}

int MainWindow::tabCount() const {
    return tabBar_->count();
}

Tab* MainWindow::tabAt(int index) const {
    return tabBar_->tabData(index).value<Tab*>();
}

Tab& MainWindow::currentTab() const {
    Tab* tab = tabAt(tabBar_->currentIndex());
    return tab ? *tab : *welcome_;
}

bool MainWindow::isBusy() const {
    return std::ranges::any_of(pages_->findChildren<Tab*>(Qt::FindDirectChildrenOnly), &Tab::isBusy);
}

void MainWindow::stepTab(int direction) {
    if (tabCount() > 0) tabBar_->setCurrentIndex((tabBar_->currentIndex() + direction + tabCount()) % tabCount());
}

void MainWindow::open(const QStringList& paths, const OpenRequest& request) {
    failure_->hide();
    QStringList viewsLast = paths; // so that a view finds the model that came with it
    std::stable_partition(viewsLast.begin(), viewsLast.end(),
                          [](const QString& path) { return !isViewFile(toPath(path)); });
    for (const QString& path : viewsLast) {
        try {
            if (isViewFile(toPath(path))) {
                openView(path, request);
                continue;
            }
            const std::vector<std::filesystem::path> files = modelsToOpen(path);
            if (files.empty()) openLibrary(path);
            for (const std::filesystem::path& file : files) {
                if (mayHoldSeveralModels(file)) {
                    openArchive(fromPath(file), request);
                } else {
                    openModel(fromPath(file), request);
                }
            }
        } catch (const Error& error) {
            report(path, qt(error.what()));
        }
    }
}

void MainWindow::openView(const QString& path, OpenRequest request) {
    request.view = std::make_shared<const ViewFile>(readViewFile(toPath(path)));
    if (const QString model = modelForView(path, request.view->model); !model.isEmpty()) openModel(model, request);
}

/// An open model of its name, else the one beside the view, else the one in front.
QString MainWindow::modelForView(const QString& path, const ModelIdentity& model) {
    const QString name = QFileInfo(qt(model.name)).fileName();
    std::vector<const Session*> sessions{currentTab().onlySession()};
    for (int index = 0; index < tabCount(); ++index) sessions.push_back(tabAt(index)->onlySession());
    for (const Session* session : sessions) {
        if (session && QFileInfo(session->path()).fileName() == name) return session->path();
    }
    const QString beside = QFileInfo(path).dir().filePath(name);
    if (!name.isEmpty() && QFileInfo::exists(beside) && !onlyModelAt(beside).isEmpty()) return onlyModelAt(beside);
    if (sessions.front()) return sessions.front()->path();
    throw Error(
        fmt::format("this is a view of {}, which is not beside it. Open your copy of that model, and then drop "
                    "the view on it.",
                    shortened(model.name, 80)));
}

void MainWindow::openArchive(const QString& path, const OpenRequest& request) {
    auto* job = new Job(welcome_);
    connect(job, &Job::failed, this, [this, path](const QString& cause) { report(path, cause); });
    connect(job, &Job::ended, job, &QObject::deleteLater);
    job->start([this, path, request](const Progress& progress) -> std::function<void()> {
        QStringList models;
        for (const std::filesystem::path& model : modelsInArchive(toPath(path), progress)) models += fromPath(model);
        return [this, path, request, models] { openOrAsk(path, models, request); };
    });
}

void MainWindow::openOrAsk(const QString& archive, const QStringList& models, const OpenRequest& request) {
    if (std::cmp_less_equal(models.size(), kMostTabsFromFolder)) {
        for (const QString& model : models) openModel(model, request);
        return;
    }
    QStringList names;
    for (const QString& model : models) names += model.mid(archive.size() + 1);
    auto* dialog = new QInputDialog(this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tabTitle(archive));
    dialog->setLabelText("This archive holds several models. Choose one to open.");
    dialog->setOption(QInputDialog::UseListViewForComboBoxItems);
    dialog->setComboBoxItems(names);
    connect(dialog, &QInputDialog::textValueSelected, this,
            [this, archive, request](const QString& name) { openModel(archive + "/" + name, request); });
    dialog->open();
}

void MainWindow::openExample(const QString& name, const OpenRequest& request) {
    try {
        open({unpackExample(name)}, request);
    } catch (const Error& error) {
        report(name, qt(error.what()));
    }
}

void MainWindow::openPasted() {
    try {
        open({storePastedText(QGuiApplication::clipboard()->text())});
    } catch (const Error& error) {
        report("The clipboard", qt(error.what()));
    }
}

void MainWindow::compare(const QString& first, const QString& second, const OpenRequest& request) {
    failure_->hide();
    Both<QString> paths{first, second};
    for (QString& path : paths) path = onlyModelAt(path).isEmpty() ? path : onlyModelAt(path);
    addTab(new CompareTab(paths, request, preferences_));
}

void MainWindow::openLibrary(const QString& folder) {
    const QString path = QDir(folder).absolutePath();
    for (int index = 0; index < tabCount(); ++index) {
        if (tabAt(index)->folder() == path) return tabBar_->setCurrentIndex(index);
    }
    addTab(new LibraryTab(path, preferences_));
}

QStringList MainWindow::askForModels(const QString& title) {
    const QString folder =
        preferences_.recentFiles().empty() ? QString() : QFileInfo(preferences_.recentFiles().front()).path();
    const std::string filter = fmt::format("Models and views ({} *{});;All files (*)", filePatterns(), kViewExtension);
    return QFileDialog::getOpenFileNames(this, title, folder, qt(filter));
}

void MainWindow::browse() {
    if (const QStringList paths = askForModels("Open models"); !paths.empty()) open(paths);
}

void MainWindow::browseToCompare() {
    Tab& tab = currentTab();
    QStringList paths = tab.onlySession() ? tab.paths() : askForModels("Choose the first model, or both");
    if (paths.size() == 1) paths += askForModels("Compare " + tabTitle(paths[0]) + " with");
    if (paths.size() >= 2) compare(paths[paths.size() - 2], paths.back());
}

void MainWindow::browseForLibrary() {
    if (const QString folder = QFileDialog::getExistingDirectory(this, "Browse a folder of models"); !folder.isEmpty())
        openLibrary(folder);
}

void MainWindow::openModel(const QString& path, const OpenRequest& request) {
    for (int index = 0; index < tabCount(); ++index) {
        Session* other = tabAt(index)->onlySession();
        if (!other) continue;
        std::error_code gone;
        const bool isSame =
            other->path() == path || std::filesystem::equivalent(toPath(other->path()), toPath(path), gone);
        if (!isSame) continue;
        if (request.view) other->openView(request.view);
        return tabBar_->setCurrentIndex(index);
    }
    Tab* tab = new ModelTab(path, request, preferences_);
    if (!panelSizes_.isEmpty()) tab->restoreState(panelSizes_);
    connect(tab, &QSplitter::splitterMoved, this, [this, tab] { panelSizes_ = tab->saveState(); });
    addTab(tab);
}

void MainWindow::addPage(Tab* tab) {
    pages_->addWidget(tab);
    commands_->addToCanvases(*tab);
    connect(tab, &Tab::contextChanged, this, &MainWindow::showContext);
    connect(tab, &Tab::failed, this, &MainWindow::report);
    connect(tab, &Tab::loaded, this, &MainWindow::withdrawReport);
    connect(tab, &Tab::announced, this, &MainWindow::announce);
    connect(tab, &Tab::closeRequested, this, [this, tab] { closeTab(*tab); });
    connect(tab, &Tab::searchRequested, this, &MainWindow::focusSearch);
    connect(tab, &Tab::searchDismissed, this, &MainWindow::clearSearch);
    connect(tab, &Tab::browseRequested, this, &MainWindow::browse);
    connect(tab, &Tab::openRequested, this, [this](const QString& path) { open({path}); });
    connect(tab, &Tab::tabRequested, this, &MainWindow::showTab);
    connect(tab, &Tab::modelRequested, this, &MainWindow::openModel);
    connect(tab, &Tab::exampleRequested, this, [this](const QString& name) { openExample(name); });
    connect(tab, &Tab::compareRequested, this,
            [this](const QString& first, const QString& second) { compare(first, second); });
}

void MainWindow::addTab(Tab* tab) {
    addPage(tab);
    const int index = tabBar_->addTab(tab->title().replace("&", "&&"));
    tabBar_->setTabData(index, QVariant::fromValue(tab));
    tabBar_->setTabToolTip(index, "<p style='white-space:pre'>" + tab->paths().join('\n').toHtmlEscaped() + "</p>");
    tabBar_->setCurrentIndex(index);
    showContext();
}

void MainWindow::showTab(Tab* tab) {
    for (int index = 0; index < tabCount(); ++index) {
        if (tabAt(index) == tab) return tabBar_->setCurrentIndex(index);
    }
    addTab(tab);
}

void MainWindow::askToClose(Tab& tab, const std::function<void()>& then) {
    const auto closeIt = [this, &tab, then] {
        closeTab(tab);
        if (then) then();
    };
    if (!tab.hasUnsavedEdits()) return closeIt();
    showTab(&tab);
    askAboutUnsavedEdits(tab, closeIt);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    for (int index = 0; index < tabCount(); ++index) {
        if (!tabAt(index)->hasUnsavedEdits()) continue;
        event->ignore();
        return askToClose(*tabAt(index), [this] { close(); });
    }
}

void MainWindow::closeTab(Tab& tab) {
    if (&tab == welcome_) return;
    tab.leaveWindow();
    for (int index = 0; index < tabCount(); ++index) {
        if (tabAt(index) == &tab) tabBar_->removeTab(index);
    }
    tab.disconnect(this);
    tab.cancelJobs();
    tab.deleteLater(); // this may be called from one of its own signals
    showContext();
}

void MainWindow::announce(const QString& message, const QString& note) {
    statusBar()->showMessage(message, kMessageMs);
    note_->say(note);
}

void MainWindow::report(const QString& path, const QString& cause) {
    constexpr qsizetype kMostLines = 5;
    const QString message = qt(printable((path + ": " + cause).toStdString()));
    QStringList lines = failure_->text().split('\n', Qt::SkipEmptyParts);
    lines.removeAll(message);
    lines += message;
    failure_->say(lines.last(std::min(lines.size(), kMostLines)).join('\n'));
    Q_EMIT problemReported(message);
}

void MainWindow::withdrawReport(const QString& path) {
    if (failure_->text().startsWith(path + ":") && !failure_->text().contains('\n')) failure_->hide();
}

void MainWindow::showContext() {
    Tab& tab = currentTab();
    if (pages_->currentWidget() != &tab) {
        pages_->setCurrentWidget(&tab);
        search_->setText(tab.query().value_or(QString()));
        tab.setFocus();
    }
    searchPlace_->setVisible(tab.query().has_value());
    breadcrumbs_->showPathIn(tab.onlySession());
    setWindowTitle(&tab == welcome_ ? "Shapescope" : tab.title() + " – Shapescope");
    status_->setText(tab.status());
    Q_EMIT contextChanged();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (localFiles(*event->mimeData()).empty()) return;
    event->setDropAction(Qt::CopyAction); // a file manager would delete what it thinks was moved
    event->accept();
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    const QStringList paths = localFiles(*event->mimeData());
    failure_->hide();
    if (std::ranges::any_of(toPaths(paths), isViewFile)) return open(paths);
    if (currentTab().takeMeasurements(paths)) return;
    const QString first = paths.size() == 2 ? onlyModelAt(paths[0]) : QString();
    const QString second = first.isEmpty() ? first : onlyModelAt(paths[1]);
    if (second.isEmpty() || first == second) return open(paths);
    compare(first, second);
}

} // namespace shapescope
