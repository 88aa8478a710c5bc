#pragma once

#include "ui/state/file_watcher.h"
#include "ui/state/history.h"
#include "ui/state/look.h"
#include "ui/state/navigation.h"

namespace shapescope {

/// One open model. It plans the view that the user wants, has its job prepare it, and hands it to its parts; until
/// then the old view stays. Only a tab knows the session: each of its panels takes the parts that it uses.
class Session : public QObject, public Navigation {
    Q_OBJECT

public:
    /// Sessions that are given the same `sizes` move together. Without any, it has its own.
    Session(const QString& path, const OpenRequest& request, Preferences& preferences,
            const std::shared_ptr<ChosenSizes>& sizes, QObject* parent);

    const QString& path() const { return path_; }
    Preferences& preferences() const { return preferences_; }
    Job& job() { return job_; }

    const ShownModel& shown() const { return shown_; }
    BoundSizes& sizes() { return sizes_; }
    const LiveFindings& findings() const { return findings_; }
    Selector& selector() { return selector_; }
    Look& look() { return look_; }
    Notes& notes() { return notes_; }

    void reveal(const Selection& selection) override;
    void setOpen(BlockId block, bool isOpen, bool deep) override;
    void enter(GraphId graph) override;
    void noteCamera(const Camera& camera) override { camera_ = camera; }
    void noteRoom(QSizeF room) override { room_ = room; }
    void fillMenu(QMenu& menu, const Pointed& pointed) override;
    void expandTo(int levels);
    void setOpenBlocks(const OpenBlocks& open, Arrival arrival = {});
    /// To the graph and the spot that the user came from. Returns false at the start.
    bool leaveGraph();

    /// Where the user is, or is returning to. It needs a loaded model.
    Stop here() const;
    /// It is no jump.
    void returnTo(const Stop& stop);
    /// `maker` is what `fillMenu` calls.
    void setMenuMaker(std::function<void(QMenu&, const Pointed&)> maker) { menuMaker_ = std::move(maker); }

    /// It fails if the name is no identifier or is taken. An empty name gives the old one back.
    void rename(SymbolId symbol, const std::string& name);
    /// Infers again with these inputs, in place of the earlier what-ifs. A number fixes its axis, as `--fixed` does.
    void whatIf(std::vector<InputRequest> inputs);

    /// They come after those that it has. A file that cannot be taken changes nothing.
    void addMeasurements(const std::vector<std::filesystem::path>& files);
    void removeMeasurements();

    void reload();
    /// Forgets sizes, names, what-ifs, open blocks and the position. The notes stay.
    void reset();
    void saveView() const;
    /// Takes its sizes, open blocks and position, and adds its notes to those that there are.
    void openView(const std::shared_ptr<const ViewFile>& file);
    /// All but the model's identity, which takes reading. It needs a loaded model.
    ViewFile viewToShare() const;
    /// To the place of a note that can be visited.
    void visitNote(std::size_t index);

Q_SIGNALS:
    void failed(const QString& cause);
    /// `difference` is empty if the view was saved for this very model.
    void viewOpened(const QString& difference);
    /// The user has gone elsewhere, or is on the way, and may want to come back.
    void jumped(const shapescope::Stop& from);

private:
    void run(Arrival arrival = {});
    void receive(const std::shared_ptr<const View>& view);
    Visit presentVisit() const;
    void restoreMarks(const Visit& visit);
    void startJump();
    /// Whether the view that is being prepared is somewhere else.
    bool isOnTheWay() const { return arrival_.kind != Arrival::Kind::Stay; }
    void adopt(const std::shared_ptr<const View>& view);
    std::optional<Selection> wantedSelection(const View& view) const;
    Arrival takeArrival(const View& view);
    void settleOn(const View& view, const SymbolValues& measuredSizes);
    void abandonPlan();
    void leaveFor(Spot spot);
    void applyOptions();
    void applySizes();
    void allowChosenZeros();
    std::string whyNotCalled(SymbolId symbol, const std::string& name) const;

    QString path_;
    Preferences& preferences_;
    ShownModel shown_{this};
    BoundSizes sizes_;
    LiveFindings findings_{shown_, sizes_, this};
    Selector selector_{shown_, this};
    Notes notes_{preferences_.settings(), path_, shown_, this};
    Look look_{preferences_, shown_, sizes_, findings_, selector_, notes_, this};
    ViewPlan plan_;    ///< where the job is going
    ViewPlan settled_; ///< where the view is
    Arrival arrival_;
    std::optional<Camera> camera_;
    QSizeF room_;
    std::vector<Visit> trail_;
    std::optional<Visit> returningTo_;
    std::optional<Question> lastAsked_;
    std::function<void(QMenu&, const Pointed&)> menuMaker_;
    FileWatcher watcher_;
    Job job_{this};
};

} // namespace shapescope
