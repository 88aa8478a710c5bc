#pragma once

#include <QLabel>
#include <QPointer>

#include "ui/state/session.h"

namespace shapescope {

/// The way from the file, through the graphs that hold the present one, to the blocks around the selection.
class Breadcrumbs : public QLabel {
    Q_OBJECT

public:
    explicit Breadcrumbs(QWidget* parent);

    /// Null for none.
    void showPathIn(Session* session);

private:
    QPointer<Session> session_;
};

} // namespace shapescope
