#pragma once

#include <QSplitter>

#include "ui/canvas/canvas.h"
#include "ui/panels/drawer.h"
#include "ui/panels/navigator.h"
#include "ui/render/picture.h"

namespace shapescope {

enum class ExportArea : std::uint8_t { Graph, View, Selection };

/// One model: its navigator, its canvas, and its dimensions and inspector.
class ModelTab : public QSplitter {
    Q_OBJECT

public:
    ModelTab(const QString& path, const OpenRequest& request, Preferences& preferences);
    ModelTab(const ModelTab&) = delete;
    ModelTab& operator=(const ModelTab&) = delete;
    ~ModelTab() override;

    Session& session() { return session_; }
    Canvas& canvas() { return *canvas_; }
    Navigator& navigator() { return *navigator_; }
    Drawer& drawer() { return *drawer_; }
    bool isBusy();
    Job& exportJob() { return exportJob_; }

    /// Whether there is a selection, or a highlight, to export.
    bool hasSelectionToExport() const;
    /// In the background, like `copyPicture`.
    void exportTo(const QString& path, ExportArea area);
    void copyPicture(ExportArea area);

Q_SIGNALS:
    void exported(const QString& message, const QString& note);

private:
    void addDrawerPages();
    /// The result is a function, because a closed block has to be laid out first, off the UI thread.
    std::function<Picture(const Progress&)> picture(ExportArea area) const;
    QRectF selectedArea() const;

    Session session_;
    Job exportJob_;
    Navigator* navigator_;
    Canvas* canvas_;
    Drawer* drawer_ = nullptr;
};

} // namespace shapescope
