#pragma once

#include <QFrame>

class QLabel;
class QToolButton;

namespace shapescope {

/// A message across the top that stays until it is dismissed, and never blocks the window. Its text is always plain.
class Banner : public QFrame {
    Q_OBJECT

public:
    /// A narrow one is vertical, with its links below the text.
    Banner(const QString& kind, QWidget* parent, Qt::Orientation orientation = Qt::Horizontal);

    /// With `action`, a link of that name follows the text.
    void say(const QString& text, const QString& action = {});
    /// Empty while it is hidden.
    QString text() const;

Q_SIGNALS:
    void actionClicked();

private:
    QLabel* label_;
    QToolButton* action_;
};

} // namespace shapescope
