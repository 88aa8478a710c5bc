#include "ui/state/edited_copy.h"

#include "core/edit/save.h"
#include "core/io/temporary_folder.h"
#include "ui/state/paths.h"

namespace shapescope {

EditedCopy::EditedCopy(const ShownModel& shown, QObject* parent) : QObject(parent), shown_(shown) {
    connect(&list_, &EditList::changed, this, &EditedCopy::tryOut);
    connect(&shown, &ShownModel::documentChanged, this, [this, model = std::weak_ptr<const Model>()]() mutable {
        const bool isReloaded = std::exchange(model, shown_.document().sharedModel()).lock().get() != &shown_.model();
        if (isReloaded && !list_.steps().empty()) tryOut();
    });
    connect(&trialJob_, &Job::failed, this, [this](const QString& cause) { keep({.refusal = cause}); });
    connect(&saveJob_, &Job::started, this, &EditedCopy::changed);
    connect(&saveJob_, &Job::ended, this, &EditedCopy::changed);
}

void EditedCopy::keep(Trial trial) {
    std::swap(trial_, trial); // the old file goes only when those who show it have been told
    Q_EMIT changed();
}

void EditedCopy::tryOut() {
    trialJob_.cancel();
    keep({});
    if (list_.steps().empty()) return;
    trialJob_.start([this, document = shown_.sharedDocument(),
                     edits = list_.combined()](const Progress& progress) -> std::function<void()> {
        const auto folder = std::make_shared<const TemporaryFolder>(std::filesystem::temp_directory_path(),
                                                                    "shapescope-", "cannot try the edits out");
        const std::filesystem::path file = folder->path() / suggestedCopyPath(*document, "copy").filename();
        const SaveReport report = savePreview(*document, edits, file, progress);
        return [this, trial = Trial{folder, fromPath(file), report.changes}] { keep(trial); };
    });
}

void EditedCopy::saveTo(const QString& path, std::function<void()> then) {
    saveJob_.start([this, path, then = std::move(then), document = shown_.sharedDocument(), steps = list_.steps(),
                    edits = list_.combined()](const Progress& progress) -> std::function<void()> {
        saveCopy(*document, edits, toPath(path), progress);
        return [this, path, then, steps] {
            list_.markSaved(steps);
            Q_EMIT saved(path);
            if (then) then();
        };
    });
}

} // namespace shapescope
