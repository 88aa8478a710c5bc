#include "ui/window/banner.h"

#include <QBoxLayout>
#include <QLabel>
#include <QToolButton>

namespace shapescope {

Banner::Banner(const QString& kind, QWidget* parent, Qt::Orientation orientation)
    : QFrame(parent), label_(new QLabel(this)), action_(new QToolButton(this)) {
    setObjectName(kind);
    label_->setTextFormat(Qt::PlainText);
    label_->setWordWrap(true);
    label_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* dismiss = new QToolButton(this);
    dismiss->setText("Dismiss");
    auto* links = new QHBoxLayout;
    links->addStretch();
    auto* layout =
        new QBoxLayout(orientation == Qt::Horizontal ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom, this);
    layout->setContentsMargins(14, 5, 8, 5);
    layout->addWidget(label_, 1);
    layout->addLayout(links);
    for (QToolButton* button : {action_, dismiss}) {
        button->setObjectName("link");
        links->addWidget(button);
    }
    connect(action_, &QToolButton::clicked, this, &Banner::actionClicked);
    connect(dismiss, &QToolButton::clicked, this, &Banner::hide);
    hide();
}

void Banner::say(const QString& text, const QString& action) {
    label_->setText(text);
    action_->setText(action);
    action_->setVisible(!action.isEmpty());
    setVisible(!text.isEmpty());
}

QString Banner::text() const {
    return isHidden() ? QString() : label_->text();
}

} // namespace shapescope
