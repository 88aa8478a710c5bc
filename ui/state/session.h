#pragma once

#include "ui/state/file_watcher.h"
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

    void reveal(const Selection& selection) override;
    void setOpen(BlockId block, bool isOpen, bool deep) override;
    void enter(GraphId graph) override;
    bool goBack() override;
    void noteCamera(const Camera& camera) override { camera_ = camera; }
    void expandTo(int levels);

    /// It fails if the name is no identifier or is taken. An empty name gives the old one back.
    void rename(SymbolId symbol, const std::string& name);
    /// Infers again with these inputs, in place of the earlier what-ifs. A number fixes its axis, as `--fixed` does.
    void whatIf(std::vector<InputRequest> inputs);

    void reload();
    /// Forgets sizes, names, what-ifs, open blocks and the position.
    void reset();
    void saveView() const;

Q_SIGNALS:
    void failed(const QString& cause);

private:
    struct Visit {
        Spot spot;
        std::string selectedNode;
    };

    void run(Arrival arrival = {});
    void adopt(const std::shared_ptr<const View>& view);
    std::optional<Selection> takeWantedSelection(const View& view);
    Arrival takeArrival(const View& view);
    void settleOn(const View& view);
    void abandonPlan();
    void leaveFor(Spot spot);
    void setOpenBlocks(const OpenBlocks& open, Arrival arrival = {});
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
    Look look_{preferences_, shown_, sizes_, findings_, selector_, this};
    ViewPlan plan_;    ///< where the job is going
    ViewPlan settled_; ///< where the view is
    Arrival arrival_;
    std::optional<Camera> camera_;
    std::vector<Visit> history_;
    std::string nodeToSelect_;
    FileWatcher watcher_;
    Job job_{this};
};

} // namespace shapescope
