#pragma once

#include "ui/canvas/canvas.h"
#include "ui/panels/drawer.h"
#include "ui/panels/inspector.h"
#include "ui/panels/navigator.h"
#include "ui/render/picture.h"
#include "ui/state/session.h"
#include "ui/state/weight_readings.h"
#include "ui/window/edit_desk.h"
#include "ui/window/note_desk.h"

namespace shapescope {

enum class ExportArea : std::uint8_t { Graph, View, Selection };

/// One model: its navigator and sizes, its canvas, and its inspector.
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
    bool takeMeasurements(const QStringList& paths) override;
    bool hasUnsavedEdits() const override { return desk_.copy().list().isUnsaved(); }
    void saveEdits(const std::function<void()>& then) override { desk_.askToSave(then); }
    void leaveWindow() override { desk_.closePreview(); }

    Session& session() { return session_; }
    Canvas& canvas() { return *canvas_; }
    WeightReadings& readings() { return readings_; }
    Drawer& drawer() { return *drawer_; }

    /// Whether there is a selection, or a highlight, to export.
    bool hasSelectionToExport() const;
    /// In the background, like `copyPicture`.
    void exportTo(const QString& path, ExportArea area, bool isSlide = false);
    void copyPicture(ExportArea area, bool isSlide = false);
    void saveViewTo(const QString& path);

private:
    QWidget* makeSide();
    QWidget* makeCentre();
    QWidget* makeDetails();
    void explain(Topic topic);
    void addDrawerPages();
    void relaySession();
    void offerCommands();
    /// It can be run once the model is loaded.
    void offerOnModel(Command command, std::function<void()> action, std::function<bool()> applies = {});
    void askWhatIf();
    void askForMeasurements();
    void askForReference();
    QWidget* makeTables();
    void clearSearchOrMarks();
    void leave();
    void offerHistory();
    void offerEdits();
    void offerNotes();
    void askToSaveView();
    void askToOpenView();
    void showPanels();
    /// The result is a function, because a closed block has to be laid out first, off the UI thread.
    std::function<Picture(const Progress&)> picture(ExportArea area, bool isSlide) const;
    QRectF selectedArea() const;

    Session session_;
    const ShownModel& shown_ = session_.shown();
    Selector& selector_ = session_.selector();
    Look& look_ = session_.look();
    LiveTotals totals_{shown_, session_.sizes(), this};
    WeightReadings readings_{shown_, this};
    History<Stop> history_;
    Job exportJob_{this};
    Job viewJob_{this}; ///< its own, so that an export does not cancel it
    EditDesk desk_{session_, *this};
    NoteDesk noteDesk_{session_, *this};
    Navigator* navigator_;
    Canvas* canvas_;
    Inspector* inspector_ = nullptr;
    Drawer* drawer_ = nullptr;
};

} // namespace shapescope
