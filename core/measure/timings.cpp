#include "core/measure/timings.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/measure/seen_shapes.h"
#include "core/symbolic/polynomial.h"

namespace shapescope {
namespace {

using Origin = Kernel::Origin;

Int nanosecondsOf(double microseconds) {
    constexpr double kLongest = 1e12; // so that sums cannot overflow
    return std::isfinite(microseconds) ? std::llround(std::clamp(microseconds * 1000, 0.0, kLongest)) : 0;
}

/// A runtime renames a part of the nodes and may drop some, but it keeps most names, and the products.
void requireSameModel(const Document& document, const Profile& profile) {
    const auto countOf = [&](Origin origin) { return std::ranges::count(profile.kernels, origin, &Kernel::origin); };
    const Int unknown = countOf(Origin::Unknown);
    const Int known = countOf(Origin::Node) + countOf(Origin::Fused);
    if (profile.kernels.empty()) throw Error("the profile has no time for any operator");
    if (3 * unknown > known + unknown) {
        const Kernel& first = *std::ranges::find(profile.kernels, Origin::Unknown, &Kernel::origin);
        throw Error(fmt::format("it is a profile of another model: {} of its {} are not in this one, such as {}",
                                unknown, counted(std::ssize(profile.kernels), "operator"), shortened(first.name, 80)));
    }
    std::set<NodeId> timed;
    for (const Kernel& kernel : profile.kernels) timed.insert(kernel.nodes.begin(), kernel.nodes.end());
    const GraphId graph =
        timed.empty() ? Model::kMainGraph : document.model().entryOf(document.model().nodes[*timed.begin()].graph);
    Int heavy = 0;
    Int missed = 0;
    for (const NodeId id : document.model().graphs[graph].nodes) {
        if (!doesHeavyWork(document.inference(), id)) continue;
        heavy += 1;
        missed += timed.contains(id) ? 0 : 1;
    }
    if (countOf(Origin::Opaque) == 0 && 2 * missed > heavy)
        throw Error(fmt::format(
            "it is a profile of another model: it lacks {} of this one's {} products and convolutions", missed, heavy));
}

NodeAmounts withBodies(const Model& model, const NodeAmounts& own) {
    NodeAmounts whole = own;
    for (const auto& [node, amount] : own) {
        std::set<NodeId> seen{node};
        for (NodeId owner = model.graphs[model.nodes[node].graph].owner; owner && seen.insert(owner).second;
             owner = model.graphs[model.nodes[owner].graph].owner)
            whole[owner] += amount;
    }
    return whole;
}

/// Those of a body are left out, since it may have run any number of times.
MetricPtr workOf(const Document& document, const Profile& profile, const SymbolValues& sizes,
                 const std::string& suffix) {
    const Model& model = document.model();
    const Binding binding(document.inference(), sizes);
    NodeAmounts work;
    for (const Kernel& kernel : profile.kernels) {
        if (kernel.origin == Origin::Added) continue;
        for (const NodeId id : kernel.nodes) {
            const Expr macs = document.inference().nodes[id].macs;
            const auto isSeen = [&](SymbolId symbol) { return sizes.contains(document.inference().names[symbol]); };
            if (!model.graphs[model.nodes[id].graph].isEntry() || !std::ranges::all_of(symbolsOf(macs), isSeen))
                continue;
            if (const MaybeInt amount = binding(macs); amount > 0)
                work[kernel.nodes.front()] = checkedAdd(work[kernel.nodes.front()], amount).value_or(kMaxInt);
        }
    }
    Metric metric = measuredMetric("Multiply-adds a second" + suffix, Metric::Quantity::Count, std::move(work));
    metric.isRate = true;
    return std::make_shared<const Metric>(std::move(metric));
}

void addNotes(const Model& model, const Profile& profile, const std::string& suffix, Measurements& all) {
    Measurements::Note providers{"Provider" + suffix};
    Measurements::Note fusions{"Fused" + suffix};
    for (const Kernel& kernel : profile.kernels) {
        if (kernel.nodes.empty()) continue;
        const NodeId lead = kernel.nodes.front();
        if (kernel.origin != Origin::Added && !kernel.provider.empty()) providers.texts[lead] = kernel.provider;
        if (kernel.origin == Origin::Node) continue;
        std::string& text = fusions.texts[lead];
        text +=
            fmt::format("{}{} {}", text.empty() ? "" : ", ", kernel.origin == Origin::Added ? "with an added" : "as",
                        kernel.op.empty() ? kernel.name : kernel.op);
        for (const NodeId other : kernel.nodes | std::views::drop(1))
            fusions.texts.emplace(other, "into " + model.nodes[lead].name);
    }
    for (Measurements::Note* note : {&providers, &fusions}) {
        if (!note->texts.empty()) all.notes.push_back(std::move(*note));
    }
}

std::string summaryOf(const Profiler& profiler, const Profile& profile, Int placed, Int unplaced) {
    std::string text = fmt::format("{}: {} a run", profiler.title, humanTime(placed + unplaced));
    if (profile.runs > 1) text += fmt::format(", the mean of {}", withThousands(profile.runs));
    if (unplaced > 0) text += fmt::format("; {} of it belongs to no node", humanTime(unplaced));
    return text + "." + (profile.caveat.empty() ? "" : " " + profile.caveat);
}

} // namespace

bool doesHeavyWork(const Inference& inference, NodeId node) {
    const Expr macs = inference.nodes[node].macs;
    return macs.isSymbolic() || macs.constant() > 0;
}

NodeAmounts addProfile(const Document& document, const Profiler& profiler, const Profile& profile, BodyTimes bodies,
                       const std::string& suffix, Measurements& all) {
    requireSameModel(document, profile);
    NodeAmounts times;
    Int placed = 0;
    Int unplaced = 0;
    for (const Kernel& kernel : profile.kernels) {
        const Int time = nanosecondsOf(kernel.microseconds);
        if (kernel.nodes.empty()) {
            unplaced += time;
            continue;
        }
        placed += time;
        times[kernel.nodes.front()] += time;
    }
    if (bodies == BodyTimes::Included) times = withBodies(document.model(), times);
    const auto time =
        std::make_shared<const Metric>(measuredMetric("Time" + suffix, Metric::Quantity::Nanoseconds, times));
    for (const Kernel& kernel : profile.kernels) {
        if (kernel.nodes.empty())
            all.leftovers.push_back({kernel.name, kernel.op, {{time, nanosecondsOf(kernel.microseconds)}}});
    }
    const SymbolValues sizes = sizesBehind(document, profile.shapes);
    all.sizes.insert(sizes.begin(), sizes.end());
    if (std::optional<Finding> finding = contradictionIn(document, profile.shapes, sizes))
        all.findings.push_back(std::move(*finding));
    all.metrics.push_back(time);
    all.metrics.push_back(workOf(document, profile, sizes, suffix));
    addNotes(document.model(), profile, suffix, all);
    all.summaries.push_back(summaryOf(profiler, profile, placed, unplaced));
    return times;
}

MetricPtr timeDifference(const NodeAmounts& first, NodeAmounts second) {
    for (const auto& [node, amount] : first) second[node] -= amount;
    return std::make_shared<const Metric>(
        measuredMetric("Time difference", Metric::Quantity::Nanoseconds, std::move(second)));
}

} // namespace shapescope
