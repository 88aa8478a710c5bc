#include <QApplication>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <thread>

#include "app/commands.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/document/summary.h"
#include "core/io/unpacked.h"

namespace shapescope::app {

ViewOptions Arguments::painting(ViewOptions options) const {
    options.colorMode = colorMode.value_or(options.colorMode);
    options.dark = dark.value_or(options.dark);
    return options;
}

SizedDocument openAndWarn(const std::string& path, const Arguments& arguments) {
    SizedDocument sized = openDocument(path, arguments.request.sizes);
    warnOfDamage(*sized.document);
    return sized;
}

void warnOfDamage(const Document& document) {
    constexpr std::size_t kMostWarnings = 5;
    const std::vector<std::string> damage = damageOf(document.model());
    for (const std::string& message : damage | std::views::take(kMostWarnings))
        printProblem(document.file().string() + ": warning: " + message);
}

void startQt(bool headless) {
    if (headless) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
        // Standard error is for the one line that names a problem, not for Qt's remarks about a missing desktop.
        qInstallMessageHandler([](QtMsgType type, const QMessageLogContext&, const QString& message) {
            if (type == QtFatalMsg) printProblem(message.toStdString());
        });
    }
    static int count = 1;
    static std::string name = "shapescope";
    static std::array<char*, 2> values{name.data(), nullptr};
    new QApplication(count, values.data());
    QApplication::setOrganizationName("shapescope");
    QApplication::setApplicationName("shapescope");
    QApplication::setDesktopFileName("shapescope");
}

void printOut(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
        throw Error("cannot write to standard output: " + std::generic_category().message(errno));
    }
}

void printProblem(std::string_view text) {
    std::fputs(("shapescope: " + printable(text) + "\n").c_str(), stderr);
}

void cleanUpOnSignals() {
    sigset_t endings;
    sigemptyset(&endings);
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        // One that the caller has us ignore, as nohup does, stays ignored.
        if (std::signal(number, SIG_IGN) == SIG_IGN) continue;
        std::signal(number, SIG_DFL);
        sigaddset(&endings, number);
    }
    // A handler could not remove folders, so a thread of its own waits for the signal.
    pthread_sigmask(SIG_BLOCK, &endings, nullptr);
    std::thread([endings] {
        int number = 0;
        sigwait(&endings, &number);
        Unpacked::removeAll();
        pthread_sigmask(SIG_UNBLOCK, &endings, nullptr);
        std::raise(number);
    }).detach();
}

void finish(int status) {
    Unpacked::removeAll();
    std::_Exit(status);
}

} // namespace shapescope::app
