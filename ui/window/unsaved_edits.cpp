#include "ui/window/unsaved_edits.h"

#include <QAbstractButton>
#include <QMessageBox>

namespace shapescope {

void askAboutUnsavedEdits(Tab& tab, const std::function<void()>& close) {
    auto* question = new QMessageBox(tab.window());
    question->setAttribute(Qt::WA_DeleteOnClose);
    question->setObjectName("unsavedEdits");
    question->setWindowTitle("Unsaved edits");
    question->setTextFormat(Qt::PlainText);
    question->setText("The edits of " + tab.title() + " are not saved in a copy.");
    question->setStandardButtons(QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
    question->button(QMessageBox::Save)->setText("Save a copy…");
    question->button(QMessageBox::Discard)->setText("Discard them");
    const auto follow = [&tab, close](int answer) {
        if (answer == QMessageBox::Save) tab.saveEdits(close);
        if (answer == QMessageBox::Discard) close();
    };
    QObject::connect(question, &QDialog::finished, &tab, follow, Qt::QueuedConnection);
    question->open();
}

} // namespace shapescope
