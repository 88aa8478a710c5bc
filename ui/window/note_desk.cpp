#include "ui/window/note_desk.h"

#include <QDialogButtonBox>
#include <QLabel>
#include <QMenu>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QShortcut>
#include <QVBoxLayout>

#include "core/base/text.h"
#include "ui/render/text.h"

namespace shapescope {

bool NoteDesk::takesNotes(const Selection& selection) {
    return !selection.empty() && selection.block != Outline::kRoot;
}

void NoteDesk::edit(const Note& note) {
    auto* dialog = new QDialog(&tab_);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Note");
    auto* place = new QLabel("On " + plainLine(shortened(nameOf(note.place), 60)));
    place->setTextFormat(Qt::PlainText);
    auto* text = new QPlainTextEdit(qt(note.text));
    text->setObjectName("note");
    text->setAccessibleName("Note");
    text->setTabChangesFocus(true);
    const QKeySequence keepKeys("Ctrl+Return");
    text->setPlaceholderText(keepKeys.toString(QKeySequence::NativeText) + " keeps the note. An empty one is removed.");
    text->moveCursor(QTextCursor::End);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    auto* layout = new QVBoxLayout(dialog);
    for (QWidget* part : std::initializer_list<QWidget*>{place, text, buttons}) layout->addWidget(part);
    dialog->resize(440, 220);
    connect(new QShortcut(keepKeys, dialog), &QShortcut::activated, dialog, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    connect(dialog, &QDialog::accepted, this, [this, note, text] {
        session_.notes().put({note.place, text->toPlainText().trimmed().toStdString(), note.isBookmark});
    });
    dialog->open();
}

void NoteDesk::toggleBookmark(const Selection& selection) {
    Note note = session_.notes().on(selection);
    note.isBookmark = !note.isBookmark;
    session_.notes().put(note);
}

void NoteDesk::step(int direction) {
    const Notes& notes = session_.notes();
    const Int count = std::ssize(notes.all());
    const NamedSelection selected = notes.on(session_.selector().selection()).place;
    Int position = std::ranges::find(notes.all(), selected, &Note::place) - notes.all().begin();
    if (position == count && direction > 0) position = -1;
    for (Int tried = 0; tried < count; ++tried) {
        position = (position + direction + count) % count;
        const auto index = static_cast<std::size_t>(position);
        if (notes.canBeVisited(index)) return session_.visitNote(index);
    }
}

void NoteDesk::addMenuEntries(QMenu& menu, const Selection& selection) {
    if (!takesNotes(selection)) return;
    const Note note = session_.notes().on(selection);
    menu.addSeparator();
    menu.addAction(note.text.empty() ? "Add a note…" : "Edit the note…", this, [this, note] { edit(note); });
    menu.addAction(note.isBookmark ? "Remove the bookmark" : "Bookmark", this,
                   [this, selection] { toggleBookmark(selection); });
}

void NoteDesk::askToRemove(const Note& note) {
    if (note.text.empty()) return session_.notes().put({note.place});
    auto* question = new QMessageBox(QMessageBox::NoIcon, "Remove the note", "Remove this note? That cannot be undone.",
                                     QMessageBox::Cancel, &tab_);
    question->setAttribute(Qt::WA_DeleteOnClose);
    const QPushButton* remove = question->addButton("Remove", QMessageBox::DestructiveRole);
    connect(remove, &QPushButton::clicked, this, [this, place = note.place] { session_.notes().put({place}); });
    question->open();
}

void NoteDesk::follow(const QString& kind, std::size_t index) {
    if (index >= session_.notes().all().size()) return;
    const Note note = session_.notes().all()[index];
    if (kind == "visit-note") session_.visitNote(index);
    if (kind == "edit-note") edit(note);
    if (kind == "remove-note") askToRemove(note);
}

} // namespace shapescope
