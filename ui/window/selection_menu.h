#pragma once

#include "ui/state/session.h"
#include "ui/window/tab.h"

namespace shapescope {

class EditDesk;
class NoteDesk;

/// Gives every widget of the session the same right-click menu for the same thing, through `Navigation::fillMenu`.
/// A new entry is one more function in the list at the end of selection_menu.cpp.
/// With a `desk`, they also offer edits.
void offerSelectionMenus(Session& session, Tab& tab, EditDesk* desk = nullptr, NoteDesk* notes = nullptr);

/// Puts the inputs of the present graph on the clipboard, or has the tab say why it cannot.
void copyInputsAsPython(Session& session, Tab& tab);
void copyInputsAsTrtexec(Session& session, Tab& tab);
bool hasInputs(const ShownModel& shown);
/// A static model takes no shapes.
bool hasDynamicInputs(const ShownModel& shown);

} // namespace shapescope
