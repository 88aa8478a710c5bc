#include "ui/state/look.h"

#include <utility>

namespace shapescope {

Look::Look(const Preferences& preferences, const ShownModel& shown, const BoundSizes& sizes,
           const LiveFindings& findings, const Selector& selector, const Notes& notes, QObject* parent)
    : QObject(parent),
      preferences_(preferences),
      shown_(shown),
      sizes_(sizes),
      findings_(findings),
      selector_(selector),
      notes_(notes),
      mode_(preferences.options().colorMode),
      metric_(metricFor(preferences.options().colorMode)) {
    connect(&preferences, &Preferences::optionsChanged, this, &Look::applyOptions);
    connect(&sizes, &BoundSizes::changed, this, &Look::applySizes);
    connect(&findings, &LiveFindings::changed, this, &Look::changed);
    connect(&notes, &Notes::changed, this, &Look::changed);
    connect(&selector, &Selector::selectionChanged, this, &Look::changed);
    connect(&selector, &Selector::highlightChanged, this, &Look::recoloured);
    connect(this, &Look::recoloured, this, &Look::changed);
}

Appearance Look::appearance() const {
    const Measurements* measured = shown_.isLoaded() ? shown_.measurements() : nullptr;
    const bool isRecorded = measured && !measured->recordings.empty();
    return {.theme = &theme(),
            .colorMode = preferences_.options().colorMode,
            .metric = metric_,
            .binding = sizes_.binding(),
            .selected = selector_.marked(),
            .highlight = selector_.highlight(),
            .badges = findings_.badges(),
            .pins = notes_.pins(),
            .blockAmounts = blockAmounts_,
            .differences = differences_,
            .recording = isRecorded ? measured->recordings.back() : nullptr};
}

void Look::markDifferences(IdVector<NodeId, Difference> nodes) {
    differences_ = std::make_shared<Differences>(std::move(nodes), shown_.outline());
    Q_EMIT changed();
}

void Look::follow(const ViewChange& change) {
    if (change.ofDocument) differences_ = nullptr;
    if (change.ofMeasurements || change.ofDocument) {
        const Measurements* measured = shown_.measurements();
        measured_ = measured ? measured->metrics[measured->leading] : nullptr;
        chooseMetric();
    }
    if (!change.ofOutline) return;
    if (differences_) differences_ = std::make_shared<Differences>(differences_->nodes, shown_.outline());
    blockAmounts_ = nullptr;
    sumBlocks();
}

void Look::colourBy(MetricPtr measured) {
    measured_ = std::move(measured);
    chooseMetric();
    Q_EMIT recoloured();
}

void Look::applyOptions() {
    const bool picksOthers = std::exchange(mode_, options().colorMode) != options().colorMode;
    colourBy(picksOthers ? nullptr : measured_);
}

void Look::chooseMetric() {
    const MetricPtr before = std::exchange(metric_, measured_ ? measured_ : metricFor(mode_));
    if (metric_ == before) return;
    blockAmounts_ = nullptr;
    sumBlocks();
}

void Look::applySizes() {
    if (metric_) {
        sumBlocks();
        Q_EMIT recoloured();
    } else {
        Q_EMIT changed();
    }
}

void Look::sumBlocks() {
    if (!metric_ || !shown_.isLoaded()) return job_.cancel();
    job_.start([this, source = shown_.scene().source, binding = sizes_.binding(),
                metric = metric_](const Progress& /*progress*/) -> std::function<void()> {
        return [this, amounts = std::make_shared<const BlockAmounts>(measureBlocks(*source, binding, *metric))] {
            blockAmounts_ = amounts;
            Q_EMIT changed();
        };
    });
}

} // namespace shapescope
