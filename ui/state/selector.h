#pragma once

#include "core/analysis/why.h"
#include "ui/render/appearance.h"
#include "ui/state/shown_model.h"

namespace shapescope {

/// What the user has selected and lit up in one view.
class Selector : public QObject {
    Q_OBJECT

public:
    Selector(const ShownModel& shown, QObject* parent) : QObject(parent), shown_(shown) {}

    const Selection& selection() const { return selection_; }
    /// The box, line or row that shows the selection.
    const Hit& marked() const { return marked_; }
    /// Null while nothing is lit.
    const std::shared_ptr<const Highlight>& highlight() const { return highlight_; }
    /// Of the axis that the user has asked about.
    const std::optional<Why>& why() const { return why_; }
    SymbolId highlightedSymbol() const { return highlightedSymbol_; }

    void select(const Selection& selection);
    void highlightFlow(Flow flow);
    /// Selects the value, and lights up where this axis of it comes from. The box in which the user asked stays lit:
    /// `askedIn`, or else the selected one. A weight's sizes have no cause, so it is only selected.
    void explain(ValueId value, Int axis, Member askedIn = {});
    /// Again for the same symbol turns it off.
    void toggleHighlight(SymbolId symbol);
    void clear();

    /// For a new view: takes `wanted`, or else keeps by name what is selected. It emits nothing, and marks nothing
    /// until the next `select`.
    void follow(const ViewChange& change, const std::optional<Selection>& wanted);

Q_SIGNALS:
    void selectionChanged();
    void highlightChanged();
    /// The selection should be brought into view.
    void revealed();
    /// While the old selection still stands.
    void aboutToExplain(shapescope::ValueId value, shapescope::Int axis);

private:
    Selection carriedOver(const View& before) const;
    void setMarks(std::optional<Marks> marks, std::optional<Why> why = {});

    const ShownModel& shown_;
    Selection selection_;
    Hit marked_;
    std::shared_ptr<const Highlight> highlight_;
    std::optional<Why> why_;
    SymbolId highlightedSymbol_;
};

} // namespace shapescope
