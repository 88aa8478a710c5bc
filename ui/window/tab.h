#pragma once

#include <QSplitter>
#include <map>

#include "ui/state/view.h"

namespace shapescope {

class Session;

/// What the menus and the keys can ask of a tab.
enum class Command : std::uint8_t {
    Reload,
    Export,
    ExportBlock,
    AddMeasurements,
    JudgeSample,
    SaveCopy,
    UndoEdit,
    RedoEdit,
    FreeFrozenSizes,
    FixSizes,
    DeclareShapes,
    CompareCopy,
    SaveView,
    OpenView,
    EditNote,
    ToggleBookmark,
    NextNote,
    PreviousNote,
    CopyName,
    CopyPicture,
    CopyInputsAsPython,
    CopyInputsAsTrtexec,
    Find,
    FindNext,
    FindPrevious,
    Clear,
    Fit,
    ZoomIn,
    ZoomOut,
    ActualSize,
    ShowFindings,
    ShowCost,
    ShowTables,
    ShowValues,
    ShowMemoryPlan,
    ShowBudget,
    ShowTarget,
    ShowPrecision,
    CheckWeights,
    CompareWeights,
    ResetView,
    Back,
    Forward,
    Leave,
    HighlightUpstream,
    HighlightDownstream,
    WhatIf,
    OpenAllBlocks,
    CloseAllBlocks,
    NextChange,
    PreviousChange,
};

/// What a file must have for a control to mean anything.
enum class Needs : std::uint8_t {
    Nothing,
    Model,
    Graph,
    Blocks,
    Symbols,
    Quantisation,
    MemoryPlan,
    Inputs,
    DynamicInputs,
    SidePanels
};

/// All that the window knows of what it shows: a model, a comparison, a library or the start page. Its panes stand
/// side by side.
class Tab : public QSplitter {
    Q_OBJECT

public:
    /// Empty for the start page.
    virtual QString title() const { return {}; }
    /// The files or the folder that it shows.
    virtual QStringList paths() const { return {}; }
    /// For the status bar.
    virtual QString status() const { return {}; }
    /// Null unless it is about one model.
    virtual Session* onlySession() { return nullptr; }
    /// Empty unless it is about a folder.
    virtual QString folder() const { return {}; }

    /// What it is searching for; nothing if it has no search.
    virtual std::optional<QString> query() const { return std::nullopt; }
    virtual void setQuery(const QString& /*query*/) {}
    /// The window's actions for a canvas's context menu. `keys` are those of them whose keys work only on a canvas.
    virtual void addCanvasActions(const QList<QAction*>& /*keys*/, const QList<QAction*>& /*menu*/) {}

    /// Returns false, and does nothing, unless all the files are measurements of what it shows.
    virtual bool takeMeasurements(const QStringList& /*paths*/) { return false; }
    virtual bool hasUnsavedEdits() const { return false; }
    /// Asks where to. `then` follows only if they are saved.
    virtual void saveEdits(const std::function<void()>& /*then*/) {}
    /// Just before it is closed.
    virtual void leaveWindow() {}

    /// Whether any model that it shows has this.
    bool has(Needs needs) const;
    /// Whether it can ever run the command.
    bool offers(Command command) const { return offers_.contains(command); }
    bool canRun(Command command) const;
    /// Does nothing unless it can.
    void run(Command command);

    /// Whether any Job below it is running.
    bool isBusy() const;
    void cancelJobs();

Q_SIGNALS:
    /// Its status, its selection or the commands that it can run.
    void contextChanged();
    void failed(const QString& path, const QString& cause);
    /// What failed about this path before no longer does.
    void loaded(const QString& path);
    /// `message` passes, and `note` stays until it is dismissed.
    void announced(const QString& message, const QString& note);

    void closeRequested();
    void searchRequested();
    void searchDismissed();
    void browseRequested();
    /// A file or a folder, as if it had been dropped.
    void openRequested(const QString& path);
    /// Exactly this model, without hiding the messages about others.
    void modelRequested(const QString& path, const shapescope::OpenRequest& request);
    void exampleRequested(const QString& name);
    void compareRequested(const QString& first, const QString& second);
    /// The window brings it to the front, and takes it over if it is new.
    void tabRequested(shapescope::Tab* tab);

protected:
    /// Without `applies`, it can always be run.
    void offer(Command command, std::function<void()> action, std::function<bool()> applies = {});

private:
    struct Offer {
        std::function<void()> action;
        std::function<bool()> applies;
    };

    std::map<Command, Offer> offers_;
};

/// The name of a model or a folder, short enough for a tab.
QString tabTitle(const QString& path);

} // namespace shapescope
