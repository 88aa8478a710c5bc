#pragma once

#include "ui/state/view.h"

namespace shapescope {

/// What the canvas should do when a new scene arrives.
struct Arrival {
    enum class Kind : std::uint8_t {
        Stay,    ///< keep what is in view where it is
        First,   ///< start at the inputs
        Restore, ///< go to `camera`
        Reveal,  ///< bring the selection into view
        Frame,   ///< show all of `block`; without one, centre the rows that are in view
    };

    Kind kind = Kind::Stay;
    Camera camera = {};
    BlockId block = {};
};

/// How a view differs from the one that it replaced.
struct ViewChange {
    std::shared_ptr<const View> before; ///< null for the first
    bool ofDocument = true;
    bool ofOutline = true;
    bool ofNames = true;
    bool ofMeasurements = true;
};

/// The document that is loaded, and its graph as it is laid out.
class ShownModel : public QObject {
    Q_OBJECT

public:
    explicit ShownModel(QObject* parent) : QObject(parent) {}
    ShownModel(const ShownModel&) = delete;
    ShownModel& operator=(const ShownModel&) = delete;
    ~ShownModel() override;

    bool isLoaded() const { return view_ != nullptr; }
    const std::shared_ptr<const View>& view() const { return view_; }

    // These need isLoaded().
    const std::shared_ptr<const Document>& sharedDocument() const { return view_->document(); }
    const Document& document() const { return *view_->document(); }
    const Model& model() const { return document().model(); }
    const Inference& inference() const { return document().inference(); }
    const Scene& scene() const { return view_->scene; }
    const Outline& outline() const { return scene().outline(); }
    GraphId graph() const { return outline().folded.graph; }
    const SymbolNames& names() const { return scene().source->names; }
    /// Null if there are none.
    const Measurements* measurements() const { return view_->measurements.get(); }
    bool isOpen(BlockId block) const { return view_->open[block]; }
    std::string nameOf(const Selection& selection) const;

    /// It emits nothing, so that whatever depends on the view can follow it before any widget looks.
    ViewChange replace(std::shared_ptr<const View> view);
    void announce(const ViewChange& change, const Arrival& arrival);

Q_SIGNALS:
    /// Before sceneChanged, when the model was read or inferred again, a symbol was renamed, or measurements came or
    /// went.
    void documentChanged();
    void sceneChanged(const shapescope::Arrival& arrival);

private:
    std::shared_ptr<const View> view_;
};

} // namespace shapescope
