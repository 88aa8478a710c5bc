#pragma once

#include <QObject>
#include <QStringList>

#include "core/layout/cards.h"
#include "ui/render/theme.h"

class QSettings;

namespace shapescope {

/// How graphs are shown, in every tab.
struct ViewOptions {
    FoldOptions folding;
    Display display;
    ColorMode colorMode = ColorMode::Operator;
    bool dark = false;
    bool minimap = true;
    bool legend = true;
    bool leftPanel = true;
    bool rightPanel = true;

    bool operator==(const ViewOptions&) const = default;
};

/// What the user has set for the whole application. Without a QSettings it starts from the defaults and stores nothing.
class Preferences : public QObject {
    Q_OBJECT

public:
    explicit Preferences(QSettings* settings);

    QSettings* settings() const { return settings_; }
    const ViewOptions& options() const { return options_; }
    const Theme& theme() const { return Theme::of(options_.dark); }
    /// Stores what differs from the present options.
    void setOptions(const ViewOptions& options);
    /// For this run only, as a command line asks.
    void overrideOptions(const ViewOptions& options);

    const QStringList& recentFiles() const { return recent_; }
    void setRecentFiles(const QStringList& paths);
    void addRecentFile(const QString& path);

Q_SIGNALS:
    void optionsChanged();
    void recentFilesChanged();

private:
    QSettings* settings_;
    ViewOptions options_;
    QStringList recent_;
};

} // namespace shapescope
