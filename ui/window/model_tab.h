#pragma once

#include "ui/canvas/canvas.h"
#include "ui/panels/drawer.h"
#include "ui/panels/navigator.h"
#include "ui/render/picture.h"
#include "ui/state/session.h"
#include "ui/window/tab.h"

namespace shapescope {

enum class ExportArea : std::uint8_t { Graph, View, Selection };

/// One model: its navigator, its canvas, and its dimensions and inspector.
class ModelTab : public Tab {
    Q_OBJECT

public:
    /// Tabs that are given the same `sizes` move together.
    ModelTab(const QString& path, const OpenRequest& request, Preferences& preferences,
             const std::shared_ptr<ChosenSizes>& sizes = {});
    ModelTab(const ModelTab&) = delete;
    ModelTab& operator=(const ModelTab&) = delete;
    ~ModelTab() override;

    QString title() const override { return tabTitle(session_.path()); }
    QStringList paths() const override { return {session_.path()}; }
    QString status() const override;
    Session* onlySession() override { return &session_; }
    std::optional<QString> query() const override { return navigator_->search().query(); }
    void setQuery(const QString& query) override { navigator_->setQuery(query); }
    void addCanvasActions(const QList<QAction*>& keys, const QList<QAction*>& menu) override;

    Session& session() { return session_; }
    Canvas& canvas() { return *canvas_; }
    Drawer& drawer() { return *drawer_; }

    /// Whether there is a selection, or a highlight, to export.
    bool hasSelectionToExport() const;
    /// In the background, like `copyPicture`.
    void exportTo(const QString& path, ExportArea area);
    void copyPicture(ExportArea area);

private:
    QWidget* makeCentre();
    QWidget* makeDetails();
    void addDrawerPages();
    void relaySession();
    void offerCommands();
    /// It can be run once the model is loaded.
    void offerOnModel(Command command, std::function<void()> action, std::function<bool()> applies = {});
    void askWhatIf();
    void clearSearchOrMarks();
    void goBack();
    /// The result is a function, because a closed block has to be laid out first, off the UI thread.
    std::function<Picture(const Progress&)> picture(ExportArea area) const;
    QRectF selectedArea() const;

    Session session_;
    const ShownModel& shown_ = session_.shown();
    Selector& selector_ = session_.selector();
    Look& look_ = session_.look();
    Job exportJob_{this};
    Navigator* navigator_;
    Canvas* canvas_;
    Drawer* drawer_ = nullptr;
};

} // namespace shapescope
