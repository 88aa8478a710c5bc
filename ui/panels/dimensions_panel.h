#pragma once

#include <QWidget>

#include "ui/panels/page.h"

class QScrollArea;

namespace shapescope {

/// The symbols with their sliders, what the graph demands of them, and what the model costs at the present sizes.
class DimensionsPanel : public QWidget {
    Q_OBJECT

public:
    DimensionsPanel(Session& session, QWidget* parent);

private:
    void makeRows();
    void showConsequences();

    Session& session_;
    QScrollArea* rows_;
    PageView* consequences_;
};

} // namespace shapescope
