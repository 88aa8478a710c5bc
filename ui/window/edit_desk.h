#pragma once

#include <QPointer>

#include "ui/state/edit_steps.h"
#include "ui/state/edited_copy.h"
#include "ui/state/session.h"
#include "ui/window/tab.h"

namespace shapescope {

/// Takes a tab's requests for edits, shows their result beside the original, and saves it.
class EditDesk : public QObject {
    Q_OBJECT

public:
    EditDesk(Session& session, Tab& tab);

    EditedCopy& copy() { return copy_; }
    const EditedCopy& copy() const { return copy_; }

    /// If the model's format cannot have it, the tab says so instead.
    void add(EditStep step);
    void addMenuEntries(QMenu& menu, const Selection& selection);
    void compare();
    /// `then` follows only if a copy is saved.
    void askToSave(const std::function<void()>& then = {});
    void closePreview();

private:
    bool allows(const Edits& edits);
    void addValueEntries(QMenu& menu, ValueId id);
    void askToRename(const std::string& old);

    Session& session_;
    Tab& tab_;
    EditedCopy copy_;
    QPointer<Tab> preview_;
};

} // namespace shapescope
