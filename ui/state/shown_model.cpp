#include "ui/state/shown_model.h"

#include <utility>

#include "ui/state/job.h"

namespace shapescope {

ShownModel::~ShownModel() {
    releaseInBackground(std::move(view_));
}

std::string ShownModel::nameOf(const Selection& selection) const {
    if (selection.node) return model().nodes[selection.node].name;
    if (selection.value) return model().values[selection.value].name;
    return selection.block ? outline().blocks[selection.block].path : std::string();
}

ViewChange ShownModel::replace(std::shared_ptr<const View> view) {
    ViewChange change{std::exchange(view_, std::move(view))};
    if (!change.before) return change;
    change.ofDocument = change.before->document() != sharedDocument();
    change.ofOutline = &change.before->scene.outline() != &outline();
    change.ofMeasurements = change.before->measurements != view_->measurements;
    change.ofNames = !std::ranges::equal(change.before->scene.source->names, names());
    return change;
}

void ShownModel::announce(const ViewChange& change, const Arrival& arrival) {
    if (change.ofDocument || change.ofNames || change.ofMeasurements) Q_EMIT documentChanged();
    Q_EMIT sceneChanged(arrival);
}

} // namespace shapescope
