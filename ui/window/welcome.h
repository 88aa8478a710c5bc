#pragma once

#include <QWidget>

#include "ui/state/preferences.h"

class QVBoxLayout;

namespace shapescope {

/// What an empty window shows: an invitation to drop a model, the examples and the recent files.
class Welcome : public QWidget {
    Q_OBJECT

public:
    Welcome(Preferences& preferences, QWidget* parent);

Q_SIGNALS:
    void browseRequested();
    void exampleChosen(const QString& name);
    void fileChosen(const QString& path);

private:
    void listRecentFiles();

    Preferences& preferences_;
    QVBoxLayout* recent_;
};

} // namespace shapescope
