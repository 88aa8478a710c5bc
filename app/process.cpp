#include <QApplication>
#include <QDir>
#include <QFontDatabase>
#include <cerrno>
#include <cstdio>

#include "app/commands.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/document/summary.h"
#include "core/io/temporary_folder.h"

namespace shapescope::app {
namespace {

/// An archive or a bundle brings its fonts along. Any other installation uses the system's.
void addBundledFonts() {
    const QDir folder(QApplication::applicationDirPath() + "/" SHAPESCOPE_FONTS);
    if (!folder.exists()) return;
    // The system's settings for fonts may be missing, or too new for the library that came with the program.
    qputenv("FONTCONFIG_FILE", QFile::encodeName(folder.filePath("fonts.conf")));
    for (const QFileInfo& font : folder.entryInfoList({"*.otf", "*.ttf"}, QDir::Files))
        QFontDatabase::addApplicationFont(font.filePath());
    qunsetenv("FONTCONFIG_FILE"); // it has been read, and is not for an editor or a browser that the window starts
}

} // namespace

ViewOptions Arguments::painting(ViewOptions options) const {
    options.colorMode = colorMode.value_or(options.colorMode);
    options.dark = dark.value_or(options.dark);
    return options;
}

SizedDocument openAndWarn(const std::string& path, const Arguments& arguments) {
    const std::shared_ptr<const ViewFile>& view = arguments.request.view;
    SizedDocument sized = openDocument(path, arguments.request.sizes, view ? view->saved.sizing : Sizing());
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
    addBundledFonts();
}

void printOut(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
        throw Error("cannot write to standard output: " + std::generic_category().message(errno));
    }
}

void printProblem(std::string_view text) {
    std::fputs(("shapescope: " + printable(text) + "\n").c_str(), stderr);
}

MeasuredDocument openMeasured(const std::string& path, const Arguments& arguments,
                              const std::vector<std::filesystem::path>& files, BodyTimes bodies) {
    MeasuredDocument opened{openAndWarn(path, arguments), nullptr};
    if (files.empty()) return opened;
    opened.measurements = std::make_shared<const Measurements>(measure(*opened.document, files, bodies));
    opened.values.insert(opened.measurements->sizes.begin(), opened.measurements->sizes.end());
    return opened;
}

void finish(int status) {
    TemporaryFolder::removeAll();
    std::_Exit(status);
}

} // namespace shapescope::app
