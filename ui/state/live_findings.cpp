#include "ui/state/live_findings.h"

namespace shapescope {
namespace {

bool saysTheSame(const Finding& a, const Finding& b) {
    return a.severity == b.severity && a.message == b.message && a.nodes == b.nodes && a.values == b.values;
}

} // namespace

LiveFindings::LiveFindings(const ShownModel& shown, const BoundSizes& sizes, QObject* parent)
    : QObject(parent), shown_(shown), sizes_(sizes) {
    connect(&sizes, &BoundSizes::changed, this, &LiveFindings::search);
    connect(&job_, &Job::failed, this, &LiveFindings::failed);
}

void LiveFindings::follow(const ViewChange& change) {
    if (!change.ofDocument) return;
    keep(shown_.document().findings());
    search();
}

void LiveFindings::search() {
    job_.start([this, document = shown_.sharedDocument(), binding = sizes_.binding(),
                chosen = sizes_.values()](const Progress& /*progress*/) -> std::function<void()> {
        return [this, found = document->findingsAt(binding, chosen)] {
            if (std::ranges::equal(found, findings_, saysTheSame)) return;
            keep(found);
            Q_EMIT changed();
        };
    });
}

void LiveFindings::keep(Findings findings) {
    findings_ = std::move(findings);
    badges_ = badgesFor(findings_);
}

} // namespace shapescope
