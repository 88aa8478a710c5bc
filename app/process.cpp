#include <QApplication>
#include <cerrno>
#include <cstdio>

#include "app/commands.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace shapescope::app {

ViewOptions Arguments::painting(ViewOptions options) const {
    options.colorMode = colorMode.value_or(options.colorMode);
    options.dark = dark.value_or(options.dark);
    return options;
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
}

void printOut(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
        throw Error("cannot write to standard output: " + std::generic_category().message(errno));
    }
}

void printProblem(std::string_view text) {
    std::fputs(("shapescope: " + printable(text) + "\n").c_str(), stderr);
}

void finish(int status) {
    std::_Exit(status);
}

} // namespace shapescope::app
