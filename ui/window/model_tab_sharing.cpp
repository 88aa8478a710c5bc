#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>

#include "core/base/error.h"
#include "core/layout/navigation.h"
#include "ui/render/caption.h"
#include "ui/state/paths.h"
#include "ui/web/web_page.h"
#include "ui/window/model_tab.h"

// The part of ModelTab that passes on what it shows: pictures, web pages and views.

namespace shapescope {
namespace {

QString viewFilter() {
    return "Views (*" + qt(kViewExtension) + ")";
}

} // namespace

void ModelTab::askToSaveView() {
    const QFileInfo model(session_.path());
    auto* dialog = new QFileDialog(this, "Save the view, with its notes", folderForSaving(model.path()), viewFilter());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(qt(kViewExtension));
    dialog->selectFile(model.completeBaseName() + qt(kViewExtension));
    connect(dialog, &QFileDialog::fileSelected, this, &ModelTab::saveViewTo);
    dialog->open();
}

void ModelTab::saveViewTo(const QString& path) {
    viewJob_.start([this, path, document = shown_.sharedDocument(),
                    view = session_.viewToShare()](const Progress& progress) -> std::function<void()> {
        document->refuseToOverwrite(toPath(path));
        ViewFile file = view;
        file.model = identityOf(*document, progress);
        writeViewFile(file, toPath(path));
        return [this, path] { Q_EMIT announced("Saved " + path, {}); };
    });
}

void ModelTab::askToOpenView() {
    const QString path = QFileDialog::getOpenFileName(this, "Open a view on this model",
                                                      QFileInfo(session_.path()).path(), viewFilter());
    if (path.isEmpty()) return;
    try {
        session_.openView(std::make_shared<const ViewFile>(readViewFile(toPath(path))));
    } catch (const Error& error) {
        Q_EMIT failed(path, qt(error.what()));
    }
}

bool ModelTab::hasSelectionToExport() const {
    return !selectedArea().isEmpty();
}

QRectF ModelTab::selectedArea() const {
    const Scene& scene = shown_.scene();
    QRectF area;
    const auto add = [&](Member member) {
        if (const auto rect = scene.rectOf(member)) area |= qt(rect->grown(24));
    };
    if (const auto& highlight = selector_.highlight()) {
        for (const UnitId unit : highlight->units.ids()) {
            if (highlight->units[unit]) add({unit});
        }
    } else if (const Member member = scene.visible(memberFor(shown_.model(), scene.outline(), selector_.selection()));
               member != Member()) {
        add(member);
        for (const Flow flow : {Flow::Upstream, Flow::Downstream})
            std::ranges::for_each(neighbours(scene, member, flow), add);
    }
    return withWholeLabels(scene, area);
}

std::function<Picture(const Progress&)> ModelTab::picture(ExportArea area, bool isSlide) const {
    Appearance appearance = look_.appearance();
    appearance.selected = {};
    const BlockId block = selector_.selection().block;
    const bool isBlock = area == ExportArea::Selection && block && !appearance.highlight;
    if (isBlock || area == ExportArea::Graph || !has(Needs::Graph)) {
        return [=, view = shown_.view()](const Progress& progress) {
            const Scene scene = isBlock ? view->builder->build(view->open, block, progress) : view->scene;
            return isSlide ? slideOf(scene, appearance, progress) : wholePicture(scene, appearance);
        };
    }
    const QRectF shown = area == ExportArea::View ? canvas_->visibleArea() : selectedArea();
    Picture part{shown_.scene(), appearance, isSlide ? Caption::asSlide(shown) : shown};
    return [part](const Progress&) { return part; };
}

void ModelTab::exportTo(const QString& path, ExportArea area, bool isSlide) {
    exportJob_.start([this, path, make = picture(area, isSlide), findings = session_.findings().all(),
                      notes = session_.notes().all()](const Progress& progress) -> std::function<void()> {
        std::string note;
        if (formatOf(toPath(path)) == ExportFormat::Html) {
            exportWebPage(make(progress), findings, notes, toPath(path), progress);
        } else {
            note = exportPicture(make(progress), toPath(path), progress);
        }
        return [this, path, note] { Q_EMIT announced("Exported " + path, qt(note)); };
    });
}

void ModelTab::copyPicture(ExportArea area, bool isSlide) {
    exportJob_.start([this, make = picture(area, isSlide)](const Progress& progress) -> std::function<void()> {
        return [this, raster = rasterise(make(progress))] {
            QGuiApplication::clipboard()->setImage(raster.image);
            Q_EMIT announced("Copied the picture", qt(raster.note));
        };
    });
}

} // namespace shapescope
