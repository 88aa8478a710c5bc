#include "ui/window/edit_desk.h"

#include <QFileDialog>
#include <QInputDialog>
#include <QMenu>

#include "core/base/text.h"
#include "core/edit/save.h"
#include "ui/state/paths.h"
#include "ui/window/compare_tab.h"

namespace shapescope {
namespace {

std::string_view suffixFor(const Edits& edits) {
    if (!edits.from.empty() || !edits.to.empty() || !edits.scope.empty()) return "part";
    if (edits.sizes.fixes) return "fixed";
    return edits.freed.empty() ? "copy" : "dynamic";
}

} // namespace

EditDesk::EditDesk(Session& session, Tab& tab)
    : QObject(&tab), session_(session), tab_(tab), copy_(session.shown(), this) {
    connect(&copy_, &EditedCopy::changed, this, [this] {
        if (copy_.previewPath().isEmpty()) closePreview();
        Q_EMIT tab_.contextChanged();
    });
    connect(&copy_, &EditedCopy::saved, this, [this](const QString& path) {
        Q_EMIT tab_.loaded(session_.path());
        Q_EMIT tab_.announced("Saved " + path, {});
        session_.preferences().addRecentFile(path);
    });
    connect(&copy_.saveJob(), &Job::failed, this,
            [this](const QString& cause) { Q_EMIT tab_.failed(session_.path(), cause); });
}

bool EditDesk::allows(const Edits& edits) {
    const std::string problem = whyNotSavable(session_.shown().document(), edits);
    if (!problem.empty()) Q_EMIT tab_.announced({}, "No copy can be made, because " + qt(problem) + ".");
    return problem.empty();
}

void EditDesk::add(EditStep step) {
    if (allows(step.edits)) copy_.list().add(std::move(step));
}

void EditDesk::addMenuEntries(QMenu& menu, const Selection& selection) {
    const ShownModel& shown = session_.shown();
    if (shown.graph() != Model::kMainGraph || shown.model().holdsOnlyWeights()) return;
    menu.addSeparator();
    if (selection.block && selection.block != Outline::kRoot)
        menu.addAction("Save as a model", this, [this, path = shown.nameOf(selection)] { add(blockStep(path)); });
    if (selection.value) addValueEntries(menu, selection.value);
}

void EditDesk::addValueEntries(QMenu& menu, ValueId id) {
    const Value& value = session_.shown().model().values[id];
    if (value.graph != Model::kMainGraph || value.kind == ValueKind::Weight) return;
    const std::string name = value.name;
    const auto offer = [&](const QString& title, EditStep (*make)(const std::string&)) {
        menu.addAction(title, this, [this, make, name] { add(make(name)); });
    };
    if (value.kind == ValueKind::Intermediate) offer("Cut before\tit becomes an input", startingStep);
    if (value.kind != ValueKind::Input) offer("Cut after\tit becomes the output", endingStep);
    if (value.kind == ValueKind::Intermediate) return offer("Add as an output", exposingStep);
    menu.addAction("Rename in a copy…", this, [this, name] { askToRename(name); });
}

void EditDesk::askToRename(const std::string& old) {
    if (!allows(renamingStep(old, old).edits)) return;
    auto* dialog = new QInputDialog(&tab_);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Rename in a copy");
    dialog->setLabelText("New name");
    dialog->setTextValue(qt(old));
    connect(dialog, &QInputDialog::textValueSelected, this, [this, old](const QString& name) {
        if (name != qt(old)) add(renamingStep(old, name.toStdString()));
    });
    dialog->open();
}

void EditDesk::compare() {
    if (!preview_) {
        auto* both = new CompareTab({session_.path(), copy_.previewPath()}, {}, session_.preferences());
        both->offerSaving([desk = QPointer(this)] {
            if (desk) desk->askToSave([desk] { desk->closePreview(); });
        });
        preview_ = both;
    }
    Q_EMIT tab_.tabRequested(preview_);
}

void EditDesk::closePreview() {
    if (const QPointer<Tab> preview = std::exchange(preview_, nullptr)) Q_EMIT preview->closeRequested();
}

void EditDesk::askToSave(const std::function<void()>& then) {
    const Edits edits = copy_.list().combined();
    if (!allows(edits)) return;
    const std::filesystem::path suggested = suggestedCopyPath(session_.shown().document(), suffixFor(edits));
    const QDir folder(folderForSaving(fromPath(suggested.parent_path())));
    auto* dialog = new QFileDialog(tab_.window(), "Save a copy", folder.filePath(fromPath(suggested.filename())));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    connect(dialog, &QFileDialog::fileSelected, this, [this, then](const QString& path) {
        Q_EMIT tab_.tabRequested(&tab_); // the progress shows there
        copy_.saveTo(path, then);
    });
    dialog->open();
}

} // namespace shapescope
