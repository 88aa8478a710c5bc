#include "ui/state/live_findings.h"

#include "core/analysis/symbol_roles.h"
#include "core/findings/feasible.h"

namespace shapescope {
namespace {

bool saysTheSame(const Finding& a, const Finding& b) {
    return a.severity == b.severity && a.message == b.message && a.nodes == b.nodes && a.values == b.values &&
           a.places.size() == b.places.size() && a.obstacle == b.obstacle;
}

/// The sizes that findings are about. An example is no fault of the user's or the model's, so it has a part in them
/// only to put numbers to a failure of the chosen sizes, or in place of the file's own example.
Binding bindingToJudge(const Binding& shown, const SymbolValues& chosen) {
    const Inference& inference = shown.inference();
    const auto isChosen = [&](SymbolId id) { return chosen.contains(inference.names[id]); };
    const Constraint* broken = shown.firstBroken();
    if (broken && std::ranges::all_of(findings::symbolsIn(*broken), isChosen)) return shown;
    SymbolValues values = chosen;
    for (const SymbolId id : inference.symbols.ids()) {
        const MaybeInt size = shown.value(id);
        if (!chosen.empty() && size && inference.symbols[id].example) values.emplace(inference.names[id], *size);
    }
    return {inference, values};
}

Findings inShownNames(Findings found, const Inference& inference, const SymbolNames& names) {
    const NameChanges changes = madeUpToShown(inference, names);
    for (Finding& finding : found) {
        finding.message = withNamesReplaced(finding.message, changes);
        finding.obstacle = withNamesReplaced(finding.obstacle, changes);
        for (FrozenPlace& place : finding.places) place.change = withNamesReplaced(place.change, changes);
    }
    return found;
}

} // namespace

LiveFindings::LiveFindings(const ShownModel& shown, const BoundSizes& sizes, QObject* parent)
    : QObject(parent), shown_(shown), sizes_(sizes) {
    connect(&sizes, &BoundSizes::changed, this, &LiveFindings::search);
    connect(&job_, &Job::failed, this, &LiveFindings::failed);
}

void LiveFindings::follow(const ViewChange& change) {
    if (!change.ofDocument && !change.ofNames && !change.ofMeasurements) return;
    keep(inShownNames(shown_.document().findings(), shown_.inference(), shown_.names()));
    search();
}

void LiveFindings::search() {
    job_.start([this, document = shown_.sharedDocument(), binding = sizes_.binding(), chosen = sizes_.values(),
                measured = shown_.view()->measurements,
                names = shown_.names()](const Progress& /*progress*/) -> std::function<void()> {
        Findings atSizes = document->findingsAt(bindingToJudge(binding, chosen), chosen);
        if (measured) atSizes = withMeasured(std::move(atSizes), *measured);
        return [this, found = inShownNames(std::move(atSizes), document->inference(), names)] {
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
