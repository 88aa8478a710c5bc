#pragma once

#include <QWidget>

#include "ui/state/edited_copy.h"

class QLabel;
class QListWidget;
class QPlainTextEdit;
class QPushButton;

namespace shapescope {

/// The edits that the user has collected, and what they do to the copy.
class EditsPanel : public QWidget {
    Q_OBJECT

public:
    explicit EditsPanel(EditedCopy& copy);

Q_SIGNALS:
    void compareRequested();
    void saveRequested();

private:
    void listSteps();
    void showOutcome();

    EditedCopy& copy_;
    QListWidget* steps_;
    QLabel* verdict_;
    QPlainTextEdit* changes_;
    QPushButton* undo_;
    QPushButton* redo_;
    QPushButton* remove_;
    QPushButton* compare_;
    QPushButton* save_;
};

} // namespace shapescope
