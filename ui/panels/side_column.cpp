#include "ui/panels/side_column.h"

#include <QEvent>
#include <QVBoxLayout>

namespace shapescope {

SideColumn::SideColumn(QWidget* top, QWidget* bottom) : top_(top), bottom_(bottom) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(top, 1000); // the stretch below takes over when it is hidden
    layout->addWidget(bottom);
    layout->addStretch(1);
    top->installEventFilter(this);
    bottom->installEventFilter(this);
}

void SideColumn::setWanted(bool wanted) {
    isWanted_ = wanted;
    hideIfEmpty();
}

void SideColumn::hideIfEmpty() {
    const bool isEmpty = top_->isHidden() && (bottom_->isHidden() || !isWanted_);
    if (parentWidget() && isEmpty != isHidden()) setVisible(!isEmpty);
}

bool SideColumn::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::ShowToParent || event->type() == QEvent::HideToParent) hideIfEmpty();
    return QWidget::eventFilter(watched, event);
}

} // namespace shapescope
