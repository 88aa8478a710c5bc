#include "ui/window/main_window.h"

#include <fmt/format.h>
#include <QDropEvent>
#include <QFileDialog>
#include <QLineEdit>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>
#include <QStatusBar>
#include <QTabBar>
#include <QToolBar>
#include <QVBoxLayout>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/compare/report.h"
#include "core/document/summary.h"
#include "core/formats/formats.h"
#include "ui/window/banner.h"
#include "ui/window/breadcrumbs.h"
#include "ui/window/commands.h"
#include "ui/window/compare_tab.h"
#include "ui/window/examples.h"
#include "ui/window/library_tab.h"
#include "ui/window/style.h"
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
        const std::vector<std::filesystem::path> files = modelsAt(QFileInfo(path).absoluteFilePath().toStdString());
        return files.size() > kMostTabsFromFolder ? std::vector<std::filesystem::path>() : files;
    } catch (const Error&) {
        if (QDir(path).isEmpty(QDir::Dirs | QDir::NoDotAndDotDot)) throw;
        return {};
    }
}

/// Empty unless the path is one model.
QString onlyModelAt(const QString& path) {
    try {
        const std::vector<std::filesystem::path> files = modelsToOpen(path);
        return files.size() == 1 ? qt(files[0].string()) : QString();
    } catch (const Error&) {
        return {};
    }
}

QString tabTitle(const QString& path) {
    return qt(printable(shortened(modelTitle(path.toStdString()), 48)));
}

} // namespace

MainWindow::MainWindow(Preferences& preferences) : preferences_(preferences) {
    applyStyle(preferences.theme());
    tabBar_ = new QTabBar;
    pages_ = new QStackedWidget;
    failure_ = new Banner("failure", nullptr);
    note_ = new Banner("notice", nullptr);
    breadcrumbs_ = new Breadcrumbs(nullptr);
    search_ = new QLineEdit;
    status_ = new QLabel;
    commands_ = new Commands(*this);
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    makeToolBar();

    tabBar_->setObjectName("modelTabs");
    tabBar_->setTabsClosable(true);
    tabBar_->setMovable(true);
    tabBar_->setExpanding(false);
    tabBar_->setDrawBase(false);
    tabBar_->setAutoHide(true);
    auto* welcome = new Welcome(preferences, nullptr);
    pages_->addWidget(welcome);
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

    connect(welcome, &Welcome::browseRequested, this, &MainWindow::browse);
    connect(welcome, &Welcome::exampleChosen, this, [this](const QString& name) { openExample(name); });
    connect(welcome, &Welcome::fileChosen, this, [this](const QString& path) { open({path}); });
    connect(tabBar_, &QTabBar::tabCloseRequested, this, [this](int index) { closeTab(tabAt(index)); });
    connect(tabBar_, &QTabBar::currentChanged, this, &MainWindow::showContext);
    connect(&preferences, &Preferences::optionsChanged, this, [this] {
        applyStyle(preferences_.theme());
        showContext();
    });

    resize(QSize(1440, 900).boundedTo(screen()->availableSize()));
    if (const QSettings* settings = preferences.settings()) {
        restoreGeometry(settings->value("window/geometry").toByteArray());
        panelSizes_ = settings->value("window/panels").toByteArray();
    }
    showContext();
}

MainWindow::~MainWindow() {
    while (tabCount() > 0) closeTab(tabAt(0));
    while (pages_->count() > 1) delete pages_->widget(1);
    if (QSettings* settings = preferences_.settings()) {
        settings->setValue("window/geometry", saveGeometry());
        settings->setValue("window/panels", panelSizes_);
    }
}

void MainWindow::makeToolBar() {
    QToolBar* bar = addToolBar("Tools");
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
    search_->setPlaceholderText("Search: op:MatMul dtype:f32 dim:seq");
    search_->setFixedWidth(290);
    search_->setAcceptDrops(false);
    search_->installEventFilter(this);
    bar->addWidget(search_);
    connect(search_, &QLineEdit::textChanged, this, [this](const QString& query) {
        if (ModelTab* tab = currentTab()) tab->navigator().setQuery(query);
    });
}

bool MainWindow::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() != QEvent::KeyPress || !currentTab()) return QMainWindow::eventFilter(watched, event);
    const auto* press = static_cast<QKeyEvent*>(event);
    const bool isEnter = press->key() == Qt::Key_Return || press->key() == Qt::Key_Enter;
    if (!isEnter && press->key() != Qt::Key_Down && press->key() != Qt::Key_Up) return false;
    currentTab()->navigator().search().step(
        press->key() == Qt::Key_Up || press->modifiers().testFlag(Qt::ShiftModifier) ? -1 : 1);
    return true;
}

void MainWindow::focusSearch() {
    search_->setFocus();
    search_->selectAll();
}

void MainWindow::clearSearch() {
    search_->clear();
    if (ModelTab* tab = currentTab()) tab->setFocus();
}

int MainWindow::tabCount() const {
    return tabBar_->count();
}

QWidget* MainWindow::tabAt(int index) const {
    return tabBar_->tabData(index).value<QWidget*>();
}

QWidget* MainWindow::currentPage() const {
    return tabAt(tabBar_->currentIndex());
}

ModelTab* MainWindow::currentTab() const {
    return qobject_cast<ModelTab*>(currentPage());
}

bool MainWindow::isBusy() const {
    return std::ranges::any_of(pages_->findChildren<ModelTab*>(), &ModelTab::isBusy) ||
           std::ranges::any_of(pages_->findChildren<CompareTab*>(), &CompareTab::isBusy) ||
           std::ranges::any_of(pages_->findChildren<LibraryTab*>(), &LibraryTab::isBusy);
}

void MainWindow::stepTab(int direction) {
    if (tabCount() > 0) tabBar_->setCurrentIndex((tabBar_->currentIndex() + direction + tabCount()) % tabCount());
}

void MainWindow::open(const QStringList& paths, const OpenRequest& request) {
    failure_->hide();
    for (const QString& path : paths) {
        try {
            const std::vector<std::filesystem::path> files = modelsToOpen(path);
            if (files.empty()) openLibrary(path);
            for (const std::filesystem::path& file : files) addTab(qt(file.string()), request);
        } catch (const Error& error) {
            report(path, qt(error.what()));
        }
    }
}

void MainWindow::openExample(const QString& name, const OpenRequest& request) {
    try {
        open({unpackExample(name)}, request);
    } catch (const Error& error) {
        report(name, qt(error.what()));
    }
}

void MainWindow::compare(const QString& first, const QString& second, const OpenRequest& request) {
    failure_->hide();
    Both<QString> paths{first, second};
    for (QString& path : paths) path = onlyModelAt(path).isEmpty() ? path : onlyModelAt(path);
    auto* tab = new CompareTab(paths, request, preferences_);
    for (const std::size_t side : {0U, 1U}) {
        Session* session = &tab->session(side);
        commands_->addFit(tab->canvas(side));
        connect(session, &Session::failed, this, [=, this](const QString& cause) {
            // There is nothing to compare, but the other can still be looked at.
            if (!session->isLoaded()) addTab(paths.at(1 - side), request);
            report(paths.at(side), cause);
        });
        connect(&session->job(), &Job::ended, this, [this, tab, session] {
            if (!session->isLoaded()) closeTab(tab);
        });
    }
    connect(tab, &CompareTab::compared, this, &MainWindow::showContext);
    connect(tab, &CompareTab::failed, this, [this, first](const QString& cause) { report(first, cause); });
    connect(tab, &CompareTab::exported, this, &MainWindow::announce);
    showInTab(tab, tabTitle(paths[0]) + " ↔ " + tabTitle(paths[1]), paths[0] + "\n" + paths[1]);
}

void MainWindow::openLibrary(const QString& folder) {
    const QString path = QDir(folder).absolutePath();
    for (int index = 0; index < tabCount(); ++index) {
        const auto* library = qobject_cast<LibraryTab*>(tabAt(index));
        if (library && library->folder() == path) return tabBar_->setCurrentIndex(index);
    }
    auto* tab = new LibraryTab(path, preferences_);
    connect(tab, &LibraryTab::openRequested, this, [this](const QString& model) { open({model}); });
    connect(tab, &LibraryTab::compareRequested, this,
            [this](const QString& first, const QString& second) { compare(first, second); });
    connect(tab, &LibraryTab::statusChanged, this, &MainWindow::showContext);
    connect(tab, &LibraryTab::failed, this, [this, path](const QString& cause) { report(path, cause); });
    showInTab(tab, tabTitle(path) + "/", path);
}

QStringList MainWindow::askForModels(const QString& title) {
    const QString folder =
        preferences_.recentFiles().empty() ? QString() : QFileInfo(preferences_.recentFiles().front()).path();
    const std::string filter =
        fmt::format("Models (*{} *.json *.bin *.ptd *.pdiparams *.gz *.zip model.py __model__);;All files (*)",
                    fmt::join(modelExtensions(), " *"));
    return QFileDialog::getOpenFileNames(this, title, folder, qt(filter));
}

void MainWindow::browse() {
    if (const QStringList paths = askForModels("Open models"); !paths.empty()) open(paths);
}

void MainWindow::browseToCompare() {
    QStringList paths =
        currentTab() ? QStringList(currentTab()->session().path()) : askForModels("Choose the first model, or both");
    if (paths.size() == 1) paths += askForModels("Compare " + tabTitle(paths[0]) + " with");
    if (paths.size() >= 2) compare(paths[paths.size() - 2], paths.back());
}

void MainWindow::browseForLibrary() {
    if (const QString folder = QFileDialog::getExistingDirectory(this, "Browse a folder of models"); !folder.isEmpty())
        openLibrary(folder);
}

void MainWindow::addTab(const QString& path, const OpenRequest& request) {
    for (int index = 0; index < tabCount(); ++index) {
        auto* other = qobject_cast<ModelTab*>(tabAt(index));
        if (other && QFileInfo(other->session().path()) == QFileInfo(path)) return tabBar_->setCurrentIndex(index);
    }
    auto* tab = new ModelTab(path, request, preferences_);
    Session* session = &tab->session();
    if (!panelSizes_.isEmpty()) tab->restoreState(panelSizes_);
    commands_->addContextMenu(tab->canvas());

    connect(tab, &QSplitter::splitterMoved, this, [this, tab] { panelSizes_ = tab->saveState(); });
    connect(session, &Session::selectionChanged, this, &MainWindow::showContext);
    connect(session, &Session::documentChanged, this, [this, path] {
        if (failure_->text().startsWith(path + ":") && !failure_->text().contains('\n')) failure_->hide();
    });
    connect(
        session, &Session::documentChanged, this, [this, path] { preferences_.addRecentFile(path); },
        Qt::SingleShotConnection);
    connect(session, &Session::failed, this, [this, path](const QString& cause) { report(path, cause); });
    connect(&session->job(), &Job::ended, this, [this, tab] {
        if (!tab->session().isLoaded()) closeTab(tab);
    });
    connect(&tab->exportJob(), &Job::failed, this, [this, path](const QString& cause) { report(path, cause); });
    connect(tab, &ModelTab::exported, this, &MainWindow::announce);
    showInTab(tab, tabTitle(path), path);
}

void MainWindow::showInTab(QWidget* page, const QString& title, const QString& paths) {
    page->setWindowTitle(title);
    pages_->addWidget(page);
    const int index = tabBar_->addTab(QString(title).replace("&", "&&"));
    tabBar_->setTabData(index, QVariant::fromValue(page));
    tabBar_->setTabToolTip(index, "<p style='white-space:pre'>" + paths.toHtmlEscaped() + "</p>");
    tabBar_->setCurrentIndex(index);
    showContext();
}

void MainWindow::closeTab(QWidget* tab) {
    for (int index = 0; index < tabCount(); ++index) {
        if (tabAt(index) == tab) tabBar_->removeTab(index);
    }
    std::vector<Session*> sessions;
    if (auto* model = qobject_cast<ModelTab*>(tab)) sessions = {&model->session()};
    if (auto* both = qobject_cast<CompareTab*>(tab)) sessions = {&both->session(0), &both->session(1)};
    for (Session* session : sessions) {
        session->disconnect(this);
        session->job().disconnect(this);
        session->job().cancel();
    }
    // Later, because this may be called from one of its own signals.
    tab->disconnect(this);
    tab->deleteLater();
    showContext();
}

void MainWindow::announce(const QString& message, const QString& note) {
    statusBar()->showMessage(message, kMessageMs);
    note_->say(note);
}

QString MainWindow::statusOf(QWidget* page) {
    if (const auto* library = qobject_cast<LibraryTab*>(page)) return library->status();
    if (const auto* both = qobject_cast<CompareTab*>(page))
        return both->comparison() ? qt(verdictOf(*both->comparison())) : QString();
    auto* tab = qobject_cast<ModelTab*>(page);
    if (!tab || !tab->session().isLoaded()) return {};
    const Model& model = tab->session().model();
    const CostModel& cost = tab->session().document().cost();
    return qt(fmt::format("{} · {} · {} parameters · {}", printable(formatLine(model)), sizeLine(model),
                          humanCount(cost.parameters()), knowledgeLine(cost)));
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

void MainWindow::showContext() {
    ModelTab* tab = currentTab();
    if (QWidget* page = currentPage() ? currentPage() : pages_->widget(0); pages_->currentWidget() != page) {
        pages_->setCurrentWidget(page);
        search_->setText(tab ? tab->navigator().search().query() : QString());
        page->setFocus();
    }
    Session* session = tab ? &tab->session() : nullptr;
    search_->setEnabled(tab != nullptr);
    breadcrumbs_->showPathIn(session);
    setWindowTitle(currentPage() ? currentPage()->windowTitle() + " – Shapescope" : "Shapescope");
    status_->setText(statusOf(currentPage()));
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
    const QString first = paths.size() == 2 ? onlyModelAt(paths[0]) : QString();
    const QString second = first.isEmpty() ? first : onlyModelAt(paths[1]);
    second.isEmpty() || first == second ? open(paths) : compare(first, second);
}

} // namespace shapescope
