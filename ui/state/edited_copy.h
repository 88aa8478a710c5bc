#pragma once

#include "ui/state/edit_list.h"
#include "ui/state/job.h"
#include "ui/state/shown_model.h"

namespace shapescope {

class TemporaryFolder;

/// The copy that a list of edits gives. Each change to the list is tried out at once, on a file without large weights.
class EditedCopy : public QObject {
    Q_OBJECT

public:
    EditedCopy(const ShownModel& shown, QObject* parent);

    EditList& list() { return list_; }
    const EditList& list() const { return list_; }
    /// Empty while the edits are tried out, and if they are refused. The file lasts until the next `changed`.
    const QString& previewPath() const { return trial_.path; }
    const std::vector<std::string>& changes() const { return trial_.changes; }
    /// Why the edits cannot be made; empty if they can, or if that is not known yet.
    const QString& refusal() const { return trial_.refusal; }
    bool canSave() const { return trial_.refusal.isEmpty() && !saveJob_.isRunning(); }

    /// `then` follows only if it succeeds.
    void saveTo(const QString& path, std::function<void()> then);
    Job& saveJob() { return saveJob_; }

Q_SIGNALS:
    void changed();
    void saved(const QString& path);

private:
    struct Trial {
        std::shared_ptr<const TemporaryFolder> folder = {};
        QString path = {};
        std::vector<std::string> changes = {};
        QString refusal = {};
    };

    void tryOut();
    void keep(Trial trial);

    const ShownModel& shown_;
    EditList list_{this};
    Trial trial_;
    Job trialJob_{this};
    Job saveJob_{this};
};

} // namespace shapescope
