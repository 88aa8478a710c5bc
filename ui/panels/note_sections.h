#pragma once

#include "ui/panels/sheet.h"
#include "ui/state/notes.h"

namespace shapescope {

/// All notes and bookmarks, each with a link to its place.
void addNotes(Sheet& page, const Notes& notes);
/// The text of the note on the selection, if it has one.
void addNoteOn(Sheet& page, const Notes& notes, const Selection& selection);

} // namespace shapescope
