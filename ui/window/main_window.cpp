#include "ui/window/main_window.h"

#include <fmt/format.h>
#include <QDropEvent>
#include <QFileDialog>
#include <QLineEdit>
#include <QMimeData>
#include <QSettings>
#include <QStackedWidget>
#include <QStatusBar>
#include <QTabBar>
#include <QToolBar>
#include <QVBoxLayout>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/document/summary.h"
#include "core/formats/formats.h"
#include "ui/window/banner.h"
#include "ui/window/breadcrumbs.h"
#include "ui/window/commands.h"
#include "ui/window/examples.h"
#include "ui/window/style.h"
#include "ui/window/welcome.h"

namespace shapescope {
namespace {

constexpr std::size_t kMostTabsFromFolder = 24;
constexpr int kMessageMs = 5000;

QStringList localFiles(const QMimeData& data) {
    QStringList paths;
    for (const QUrl& url : data.urls()) {
        if (url.isLocalFile()) paths += url.toLocalFile();
    }
    return paths;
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

    resize(1440, 900);
    if (const QSettings* settings = preferences.settings()) {
        restoreGeometry(settings->value("window/geometry").toByteArray());
        panelSizes_ = settings->value("window/panels").toByteArray();
    }
    showContext();
}

MainWindow::~MainWindow() {
    while (tabCount() > 0) closeTab(tabAt(0));
    qDeleteAll(pages_->findChildren<ModelTab*>());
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

ModelTab* MainWindow::tabAt(int index) const {
    return tabBar_->tabData(index).value<ModelTab*>();
}

ModelTab* MainWindow::currentTab() const {
    return tabAt(tabBar_->currentIndex());
}

void MainWindow::stepTab(int direction) {
    if (tabCount() > 0) tabBar_->setCurrentIndex((tabBar_->currentIndex() + direction + tabCount()) % tabCount());
}

void MainWindow::open(const QStringList& paths, const OpenRequest& request) {
    failure_->hide();
    for (const QString& path : paths) {
        try {
            const std::vector<std::filesystem::path> files = modelsAt(QFileInfo(path).absoluteFilePath().toStdString());
            if (files.size() > kMostTabsFromFolder)
                throw Error(fmt::format("the folder holds {} models, more than the {} that open at once", files.size(),
                                        kMostTabsFromFolder));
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

void MainWindow::browse() {
    const QString folder =
        preferences_.recentFiles().empty() ? QString() : QFileInfo(preferences_.recentFiles().front()).path();
    const QStringList paths =
        QFileDialog::getOpenFileNames(this, "Open models", folder,
                                      "Models (*.onnx *.json *.pt2 *.pt *.pth *.bin *.ckpt *.safetensors *.pte *.ptd "
                                      "*.bpte *.pdmodel *.pdiparams model.py __model__);;All files (*)");
    if (!paths.empty()) open(paths);
}

void MainWindow::addTab(const QString& path, const OpenRequest& request) {
    for (int index = 0; index < tabCount(); ++index) {
        if (QFileInfo(tabAt(index)->session().path()) == QFileInfo(path)) return tabBar_->setCurrentIndex(index);
    }
    auto* tab = new ModelTab(path, request, preferences_);
    Session* session = &tab->session();
    if (!panelSizes_.isEmpty()) tab->restoreState(panelSizes_);
    commands_->addContextMenu(tab->canvas());
    pages_->addWidget(tab);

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
    connect(tab, &ModelTab::exported, this, [this](const QString& message, const QString& note) {
        statusBar()->showMessage(message, kMessageMs);
        note_->say(note);
    });

    const int index = tabBar_->addTab(tabTitle(path).replace("&", "&&"));
    tabBar_->setTabData(index, QVariant::fromValue(tab));
    tabBar_->setTabToolTip(index, "<p style='white-space:pre'>" + path.toHtmlEscaped() + "</p>");
    tabBar_->setCurrentIndex(index);
    showContext();
}

void MainWindow::closeTab(ModelTab* tab) {
    for (int index = 0; index < tabCount(); ++index) {
        if (tabAt(index) == tab) tabBar_->removeTab(index);
    }
    // Later, because this may be called from one of its own signals.
    tab->session().disconnect(this);
    tab->session().job().disconnect(this);
    tab->session().job().cancel();
    tab->deleteLater();
    showContext();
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
    if (QWidget* page = tab ? tab : pages_->widget(0); pages_->currentWidget() != page) {
        pages_->setCurrentWidget(page);
        search_->setText(tab ? tab->navigator().search().query() : QString());
        page->setFocus();
    }
    Session* session = tab ? &tab->session() : nullptr;
    search_->setEnabled(tab != nullptr);
    breadcrumbs_->showPathIn(session);
    setWindowTitle(session ? tabTitle(session->path()) + " – Shapescope" : "Shapescope");
    if (session && session->isLoaded()) {
        const CostModel& cost = session->document().cost();
        status_->setText(
            qt(fmt::format("{} · {} · {} parameters · {}", printable(formatLine(session->model())),
                           sizeLine(session->model()), humanCount(cost.parameters()), knowledgeLine(cost))));
    } else {
        status_->clear();
    }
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
    open(localFiles(*event->mimeData()));
}

} // namespace shapescope
