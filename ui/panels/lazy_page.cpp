#include "ui/panels/lazy_page.h"

#include <QVBoxLayout>

namespace shapescope {

void LazyPage::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    if (layout()) return;
    QWidget* page = make_();
    auto* holder = new QVBoxLayout(this);
    holder->setContentsMargins({});
    holder->addWidget(page);
    if (page->focusProxy() || page->focusPolicy() != Qt::NoFocus) setFocusProxy(page);
    page->show();
    holder->activate();
}

} // namespace shapescope
