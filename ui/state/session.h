#pragma once

#include "core/analysis/why.h"
#include "ui/render/appearance.h"
#include "ui/state/file_watcher.h"
#include "ui/state/job.h"
#include "ui/state/view.h"

namespace shapescope {

/// What the canvas should do when a new scene arrives.
struct Arrival {
    enum class Kind : std::uint8_t {
        Stay,    ///< keep what is in view where it is
        First,   ///< start at the inputs
        Restore, ///< go to `camera`
        Reveal,  ///< bring the selection into view
    };

    Kind kind = Kind::Stay;
    Camera camera = {};
};

/// One open model and all that the user has done with it. Widgets show it and tell it what the user wants; whatever
/// takes time runs in its job, and until that is done the old view stays.
class Session : public QObject {
    Q_OBJECT

public:
    Session(const QString& path, const OpenRequest& request, Preferences& preferences);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session() override;

    const QString& path() const { return path_; }
    Preferences& preferences() const { return preferences_; }
    Job& job() { return job_; }
    bool isLoaded() const { return view_ != nullptr; }

    // These need isLoaded().
    const std::shared_ptr<const Document>& sharedDocument() const { return view_->document(); }
    const Document& document() const { return *view_->document(); }
    const Model& model() const { return document().model(); }
    const Inference& inference() const { return document().inference(); }
    const std::shared_ptr<const View>& view() const { return view_; }
    const Scene& scene() const { return view_->scene; }
    const Outline& outline() const { return scene().outline(); }
    GraphId graph() const { return outline().folded.graph; }
    const SymbolNames& names() const { return scene().source->names; }
    const Binding& binding() const { return appearance_.binding; }
    const Appearance& appearance() const { return appearance_; }
    const Selection& selection() const { return selection_; }
    bool isOpen(BlockId block) const { return view_->open[block]; }
    /// Whether the user gave the symbol its value.
    bool isChosen(SymbolId symbol) const { return plan_.saved.sizing.values.contains(inference().names[symbol]); }
    const SymbolValues& chosenSizes() const { return plan_.saved.sizing.values; }
    /// At the present sizes.
    const Findings& findings() const { return findings_; }
    /// Of the axis that the user has asked about.
    const std::optional<Why>& why() const { return why_; }
    SymbolId highlightedSymbol() const { return highlightedSymbol_; }
    std::string nameOf(const Selection& selection) const;

    void select(const Selection& selection);
    /// Selects it, opens its graph and the blocks around it, and brings it into view.
    void reveal(const Selection& selection);
    void highlight(Flow flow);
    /// Selects the value, and lights up where this axis of it comes from.
    void explain(ValueId value, Int axis);
    /// Again for the same symbol turns it off.
    void toggleHighlight(SymbolId symbol);
    void clearMarks();
    /// Until the model is read or inferred again.
    void markDifferences(IdVector<NodeId, Difference> nodes);

    void setOpen(BlockId block, bool isOpen, bool deep = false);
    void expandTo(int levels);
    void enter(GraphId graph);
    /// To the graph and the spot that the user came from. Returns false at the start.
    bool goBack();

    void setValue(SymbolId symbol, MaybeInt value);
    /// Throws Error if the name is no identifier or is taken. An empty name gives the old one back.
    void rename(SymbolId symbol, const std::string& name);
    /// Infers again with these `--input` flags, and `--fixed`, in place of the earlier what-ifs.
    void whatIf(const std::vector<std::string>& inputs);

    void reload();
    /// Forgets sizes, names, what-ifs, open blocks and the position.
    void reset();
    void noteCamera(const Camera& camera) { camera_ = camera; }
    void saveView() const;

Q_SIGNALS:
    /// Before sceneChanged, when the model was read or inferred again, or a symbol was renamed.
    void documentChanged();
    void sceneChanged(const shapescope::Arrival& arrival);
    void bindingChanged();
    void selectionChanged();
    void revealed();
    void appearanceChanged();
    void failed(const QString& cause);

private:
    struct Visit {
        Spot spot;
        std::string selectedNode;
    };

    void run(Arrival arrival = {});
    void adopt(const std::shared_ptr<const View>& view);
    void abandonPlan();
    void carrySelectionOver(const View& before);
    void leaveFor(Spot spot);
    void applyOptions();
    void bind();
    void rebind();
    void setMarks(std::optional<Marks> marks, std::optional<Why> why = {});
    void setOpenBlocks(const OpenBlocks& open, Arrival arrival = {});

    QString path_;
    Preferences& preferences_;
    ViewPlan plan_;    ///< where the job is going
    ViewPlan settled_; ///< where the view is
    Arrival arrival_;
    std::shared_ptr<const View> view_;
    std::optional<Camera> camera_;
    std::vector<Visit> history_;
    std::string nodeToSelect_;
    Selection selection_;
    SymbolId highlightedSymbol_;
    Findings findings_;
    std::optional<Why> why_;
    Appearance appearance_;
    FileWatcher watcher_;
    Job job_;
};

} // namespace shapescope
