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

protected:
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    QPointer<Session> session_;
    QString hovered_; ///< the link under the pointer
};

} // namespace shapescope
