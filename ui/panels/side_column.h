#pragma once

#include <QWidget>

namespace shapescope {

/// One panel above another, which keeps its own height. The column hides itself while both are hidden.
class SideColumn : public QWidget {
public:
    SideColumn(QWidget* top, QWidget* bottom);

    /// One that is not wanted shows only while its upper panel does.
    void setWanted(bool wanted);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void hideIfEmpty();

    QWidget* top_;
    QWidget* bottom_;
    bool isWanted_ = true;
};

} // namespace shapescope
