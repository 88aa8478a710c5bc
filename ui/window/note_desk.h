#pragma once

#include "ui/state/session.h"

class QMenu;

namespace shapescope {

/// Where the user writes, visits and removes the notes and bookmarks of one model.
class NoteDesk : public QObject {
    Q_OBJECT

public:
    NoteDesk(Session& session, QWidget& tab) : session_(session), tab_(tab) {}

    static bool takesNotes(const Selection& selection);

    /// Asks for its text.
    void edit(const Note& note);
    void toggleBookmark(const Selection& selection);
    /// To the note after the selected one, or before it.
    void step(int direction);
    void addMenuEntries(QMenu& menu, const Selection& selection);
    /// A link of a page. Those of other kinds do nothing.
    void follow(const QString& kind, std::size_t index);

private:
    void askToRemove(const Note& note);

    Session& session_;
    QWidget& tab_;
};

} // namespace shapescope
