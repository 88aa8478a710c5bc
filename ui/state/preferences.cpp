#include "ui/state/preferences.h"

#include <QSettings>

namespace shapescope {
namespace {

/// Each option with its key and its last value. The keys and numbers are in users' settings files: never reuse one.
template <typename Visit>
void forEachOption(ViewOptions& a, const ViewOptions& b, Visit visit) {
    visit("view/foldShapeArithmetic", a.folding.shapeArithmetic, b.folding.shapeArithmetic, true);
    visit("view/foldQuantisation", a.folding.quantisation, b.folding.quantisation, true);
    visit("view/nameFarUses", a.folding.farUses, b.folding.farUses, true);
    visit("view/blocks", a.folding.blocks, b.folding.blocks, true);
    visit("view/direction", a.display.direction, b.display.direction, Direction::Right);
    visit("view/shapes", a.display.shapes, b.display.shapes, ShapeMode::Both);
    visit("view/attributes", a.display.attributes, b.display.attributes, true);
    visit("view/weights", a.display.weights, b.display.weights, true);
    visit("view/names", a.display.names, b.display.names, true);
    visit("view/tensorNames", a.display.tensorNames, b.display.tensorNames, true);
    visit("view/colour", a.colorMode, b.colorMode, ColorMode::Flops);
    visit("view/dark", a.dark, b.dark, true);
    visit("view/minimap", a.minimap, b.minimap, true);
    visit("view/legend", a.legend, b.legend, true);
    visit("view/leftPanel", a.leftPanel, b.leftPanel, true);
    visit("view/rightPanel", a.rightPanel, b.rightPanel, true);
}

} // namespace

Preferences::Preferences(QSettings* settings) : settings_(settings) {
    if (!settings_) return;
    recent_ = settings_->value("recentFiles").toStringList();
    forEachOption(options_, options_,
                  [&]<typename Option>(const char* key, Option& option, Option fallback, Option last) {
                      const int stored = settings_->value(key, static_cast<int>(fallback)).toInt();
                      if (stored >= 0 && stored <= static_cast<int>(last)) option = static_cast<Option>(stored);
                  });
}

void Preferences::setOptions(const ViewOptions& options) {
    forEachOption(options_, options, [&](const char* key, auto before, auto after, auto /*last*/) {
        if (settings_ && before != after) settings_->setValue(key, static_cast<int>(after));
    });
    overrideOptions(options);
}

void Preferences::overrideOptions(const ViewOptions& options) {
    if (options == options_) return;
    options_ = options;
    Q_EMIT optionsChanged();
}

void Preferences::setRecentFiles(const QStringList& paths) {
    constexpr qsizetype kMostRecent = 10;
    recent_ = paths.mid(0, kMostRecent);
    if (settings_) settings_->setValue("recentFiles", recent_);
    Q_EMIT recentFilesChanged();
}

void Preferences::addRecentFile(const QString& path) {
    if (settings_) settings_->sync(); // another instance may have added some
    QStringList paths = settings_ ? settings_->value("recentFiles").toStringList() : recent_;
    paths.removeAll(path);
    paths.prepend(path);
    setRecentFiles(paths);
}

} // namespace shapescope
