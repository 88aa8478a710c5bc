#include "ui/panels/drawer.h"

#include <QBoxLayout>
#include <QStackedWidget>
#include <QStyle>
#include <QTabBar>

namespace shapescope {

Drawer::Drawer(QWidget* above) : QSplitter(Qt::Vertical), tabs_(new QTabBar), pages_(new QStackedWidget) {
    tabs_->setObjectName("drawerTabs");
    tabs_->setAccessibleName("Details");
    tabs_->setDrawBase(false);
    tabs_->setExpanding(false);
    auto* holder = new QWidget;
    auto* layout = new QVBoxLayout(holder);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(tabs_);
    layout->addWidget(pages_, 1);
    addWidget(above);
    addWidget(holder);
    setHandleWidth(1);
    setChildrenCollapsible(false);
    setStretchFactor(0, 1);
    close();
    connect(tabs_, &QTabBar::tabBarClicked, this, [this](int index) {
        if (index >= 0) toggle(pages_->widget(index));
    });
    connect(tabs_, &QTabBar::currentChanged, pages_, &QStackedWidget::setCurrentIndex);
}

void Drawer::addPage(QWidget* page, const QString& title) {
    pages_->addWidget(page);
    tabs_->addTab(title);
    close();
}

void Drawer::setAvailable(QWidget* page, bool available) {
    if (!available && openPage() == page) close();
    // Setting it again would cancel the layout that an earlier change is waiting for.
    if (tabs_->isTabVisible(pages_->indexOf(page)) != available) tabs_->setTabVisible(pages_->indexOf(page), available);
}

QWidget* Drawer::page(const QString& title) const {
    for (int i = 0; i < tabs_->count(); ++i) {
        if (tabs_->tabText(i) == title) return pages_->widget(i);
    }
    return nullptr;
}

QWidget* Drawer::openPage() const {
    return pages_->isHidden() ? nullptr : pages_->currentWidget();
}

void Drawer::toggle(QWidget* page) {
    if (openPage() == page) {
        close();
    } else {
        open(page);
    }
    // A page that only follows the selection leaves the keys with whatever makes it.
    const bool takesKeys = openPage() && (page->focusProxy() || page->focusPolicy() != Qt::NoFocus);
    QWidget* focused = takesKeys ? page : widget(0);
    focused->setFocus(Qt::ShortcutFocusReason); // which selects the text of a field
}

void Drawer::open(QWidget* page) {
    constexpr int kHeight = 340;
    if (!tabs_->isTabVisible(pages_->indexOf(page))) return;
    tabs_->setCurrentIndex(pages_->indexOf(page));
    if (openPage()) return;
    pages_->show();
    widget(1)->setMaximumHeight(QWIDGETSIZE_MAX);
    const int own = std::min(kHeight, height() / 2);
    setSizes({height() - own, own});
    tabs_->setProperty("closed", false);
    tabs_->style()->polish(tabs_);
}

void Drawer::close() {
    pages_->hide();
    widget(1)->setMaximumHeight(tabs_->sizeHint().height());
    setSizes({height(), tabs_->sizeHint().height()});
    tabs_->setProperty("closed", true);
    tabs_->style()->polish(tabs_);
    tabs_->update();
}

} // namespace shapescope
