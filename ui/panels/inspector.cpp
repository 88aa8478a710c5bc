#include "ui/panels/inspector.h"

#include <QTimer>

#include "ui/panels/note_sections.h"
#include "ui/panels/sections.h"

namespace shapescope {

Inspector::Inspector(const ShownModel& shown, const BoundSizes& sizes, const LiveFindings& found, const Notes& notes,
                     const LiveTotals& totals, Selector& selector, Navigation& navigation,
                     const Preferences& preferences, QWidget* parent)
    : PageView(shown, selector, navigation, parent),
      model_(shown),
      sizes_(sizes),
      found_(found),
      notes_(notes),
      totals_(totals),
      picks_(selector),
      preferences_(preferences) {
    setObjectName("inspector");
    setAccessibleName("Inspector");
    connect(&selector, &Selector::selectionChanged, this, [this] {
        topic_ = Topic::Model;
        // The formula and the metadata stay as the user left them; lists start again.
        if (std::exchange(described_, picks_.selection()) != picks_.selection())
            closeFoldsFrom(static_cast<std::size_t>(Fold::Inputs));
        refresh(true);
    });
    const auto refreshInPlace = [this] { refresh(false); };
    // Laying the page out takes as long as the rest of a slider's frame, so it is never a part of that frame. A single
    // step shows when its totals arrive, and a quick drag only where it pauses.
    auto* pause = new QTimer(this);
    pause->setObjectName("inspectorPause");
    pause->setSingleShot(true);
    pause->setInterval(50);
    connect(&sizes, &BoundSizes::changed, this, [this, pause] {
        isDragged_ = pause->isActive();
        pause->start();
    });
    connect(pause, &QTimer::timeout, this, [this] {
        isDragged_ = false;
        refresh(false);
    });
    connect(&totals, &LiveTotals::changed, this, [this] {
        if (!isDragged_) refresh(false);
    });
    connect(&selector, &Selector::highlightChanged, this, refreshInPlace);
    connect(&preferences, &Preferences::optionsChanged, this, refreshInPlace);
    connect(&notes, &Notes::changed, this, refreshInPlace);
    connect(&parts_, &LivePart::arrived, this, refreshInPlace);
    connect(&formulas_, &LiveFormulas::arrived, this, refreshInPlace);
    connect(&statistics_, &LiveStatistics::arrived, this, refreshInPlace);
    connect(this, &PageView::outdated, this, refreshInPlace);
    connect(&found, &LiveFindings::changed, this, [this] {
        if (picks_.selection().node && !isDragged_) refresh(false);
    });
    connect(this, &PageView::followed, this, [this](const QString& kind, std::size_t index) {
        if (kind == "topic") explain(static_cast<Topic>(index));
        if (kind == "values") Q_EMIT valuesRequested();
        if (kind == "picture") Q_EMIT pictureRequested();
    });
}

void Inspector::explain(Topic topic) {
    picks_.clear();
    topic_ = topic;
    closeFoldsFrom(static_cast<std::size_t>(Fold::Inputs));
    refresh(true);
}

void Inspector::refresh(bool fromTop) {
    if (!model_.isLoaded()) return;
    InspectorPage page{{model_, preferences_.theme(), *this},
                       sizes_.binding(),
                       found_.all(),
                       totals_.get(),
                       parts_,
                       formulas_,
                       statistics_};
    if (const std::optional<Why>& why = picks_.why()) addWhy(page, *why);
    const Selection& selection = picks_.selection();
    addNoteOn(page, notes_, selection);
    if (selection.node) {
        describeNode(page, selection.node);
    } else if (selection.value) {
        describeValue(page, selection.value);
    } else if (selection.block && selection.block != Outline::kRoot) {
        describeBlock(page, selection.block);
    } else {
        describeTopic(page, topic_);
    }
    present(page.finish(), fromTop);
}

} // namespace shapescope
