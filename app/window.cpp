#include <QApplication>
#include <QIcon>
#include <QSettings>
#include <QThreadPool>
#include <QTimer>

#include "app/allocator.h"
#include "app/commands.h"
#include "core/base/error.h"
#include "core/compare/paired_runs.h"
#include "core/io/output_file.h"
#include "core/platform/platform.h"
#include "ui/render/picture.h"
#include "ui/render/text.h"
#include "ui/state/paths.h"
#include "ui/state/session.h"
#include "ui/window/examples.h"
#include "ui/window/main_window.h"

namespace shapescope::app {
namespace {

void openAll(MainWindow& window, const Arguments& arguments) {
    QStringList paths;
    for (const std::string& path : arguments.paths) paths += fromPath(path);
    if (arguments.compares) {
        filesOfEachSide(arguments.request.data); // which refuses an odd number
        window.compare(paths[0], paths[1], arguments.request);
    } else {
        window.open(paths, arguments.request);
    }
    if (arguments.example) window.openExample(examples().front().name, arguments.request);
}

/// What a pool thread has allocated can be returned only after that thread has expired.
void returnMemoryWhenIdle(MainWindow& window) {
    constexpr int kSlackMs = 5000;
    auto* idle = new QTimer(&window);
    idle->setSingleShot(true);
    idle->setInterval(QThreadPool::globalInstance()->expiryTimeout() + kSlackMs);
    QObject::connect(&window, &MainWindow::contextChanged, idle, qOverload<>(&QTimer::start));
    QObject::connect(idle, &QTimer::timeout, idle, returnFreeMemory);
}

} // namespace

int runWindow(const Arguments& arguments) {
    if (!platform::hasDisplay())
        throw Error("there is no display for the window; the commands and --screenshot need none");
    startQt(false);
    QApplication::setWindowIcon(QIcon(":/icon.svg"));
    QSettings settings;
    Preferences preferences(&settings);
    preferences.overrideOptions(arguments.painting(preferences.options()));
    {
        MainWindow window(preferences);
        QObject::connect(&window, &MainWindow::problemReported,
                         [](const QString& message) { printProblem(message.toStdString()); });
        returnMemoryWhenIdle(window);
        openAll(window, arguments);
        window.show();
        QApplication::exec();
    }
    settings.sync();
    finish(0);
}

int runScreenshot(const Arguments& arguments) {
    if (formatOf(arguments.screenshot) != ExportFormat::Png) throw Error("the screenshot's name must end in .png");
    startQt(true);
    Preferences preferences(nullptr); // the same command gives the same picture, whatever the user did last
    preferences.overrideOptions(arguments.painting({}));
    MainWindow window(preferences);
    window.resize(arguments.screenshotSize[0], arguments.screenshotSize[1]);
    window.setAttribute(Qt::WA_DontShowOnScreen); // so that only the picture is painted
    QObject::connect(&window, &MainWindow::problemReported, [](const QString& message) {
        printProblem(message.toStdString());
        finish(kBadInput);
    });
    openAll(window, arguments);
    window.show();
    while (window.isBusy()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    // Panels take their sizes from their text, which takes the layouts a few rounds.
    for (int round = 0; round < 3; ++round) {
        for (const QEvent::Type type : {QEvent::MetaCall, QEvent::LayoutRequest})
            QApplication::sendPostedEvents(nullptr, type);
    }
    const Session* session = window.currentTab().onlySession();
    if (session && session->shown().isLoaded()) warnOfDamage(session->shown().document());
    const QImage picture = window.grab().toImage();
    for (const std::string& path : arguments.paths) refuseToOverwrite(path, arguments.screenshot);
    writeAtomically(arguments.screenshot, [&](const ByteSink& sink) { sink(encodePng(picture).toStdString()); });
    finish(0);
}

} // namespace shapescope::app
