#pragma once

#include "ui/window/tab.h"

class QVBoxLayout;

namespace shapescope {

/// What an empty window shows: an invitation to drop a model, the examples and the recent files.
class Welcome : public Tab {
    Q_OBJECT

public:
    explicit Welcome(Preferences& preferences);

private:
    void listRecentFiles();

    Preferences& preferences_;
    QVBoxLayout* recent_;
};

} // namespace shapescope
