#include "core/analysis/why.h"

#include <fmt/format.h>
#include <unordered_set>

#include "core/base/error.h"
#include "core/base/text.h"

namespace shapescope {
namespace {

constexpr std::size_t kMostWhySteps = 60;

Expr sizeAt(const Inference& inference, const Cause& cause) {
    const TensorType& type = inference.types[cause.value];
    if (cause.isElement)
        return type.contents && cause.index < type.contents->size() ? (*type.contents)[cause.index].value.size : Expr();
    return type.shape && cause.index < type.shape->size() ? (*type.shape)[cause.index].size : Expr();
}

bool onlyCarries(const Cause& cause) {
    return cause.reason == Reason::Carried && cause.from[0] && !cause.from[1];
}

} // namespace

Why traceDim(const Inference& inference, const Dim& dim) {
    Why why;
    std::unordered_set<CauseId> seen;
    std::vector<std::pair<CauseId, int>> pending;
    const auto follow = [&](const std::array<CauseId, 3>& sources, int depth) {
        for (const CauseId source : sources | std::views::reverse) {
            if (source) pending.emplace_back(source, depth + (sources[1] ? 1 : 0));
        }
    };
    for (follow(dim.from, 0); !pending.empty() && why.steps.size() < kMostWhySteps;) {
        auto [id, depth] = pending.back();
        pending.pop_back();
        if (seen.contains(id)) continue;
        const Cause& first = inference.causes[id];
        WhyStep step{first.value, first.index, first.isElement, first.reason, sizeAt(inference, first), depth};
        step.isOrigin = !first.from[0];
        // A run of carriers is one step. It ends where an element becomes an axis, which is worth a step of its own.
        const auto keepsKind = [&](const Cause& cause) {
            return onlyCarries(cause) && inference.causes[cause.from[0]].isElement == cause.isElement;
        };
        std::array<CauseId, 3> sources = first.from;
        for (CauseId at = id; seen.insert(at).second; at = sources[0]) {
            why.path.push_back(inference.causes[at].value);
            sources = inference.causes[at].from;
            step.carriers += keepsKind(first) ? 1 : 0;
            if (!keepsKind(first) || !keepsKind(inference.causes[sources[0]])) break;
        }
        why.steps.push_back(step);
        follow(sources, depth);
    }
    why.isCutShort = !pending.empty();
    return why;
}

Why traceAxis(const Model& model, const Inference& inference, ValueId value, Int axis) {
    const TensorType& type = inference.types[value];
    const std::string& name = model.values[value].name;
    if (!type.shape)
        throw Error(fmt::format("the rank of {} is unknown{}{}", name, type.gap ? ": " : "",
                                type.gap ? inference.gaps[type.gap].reason : ""));
    const auto rank = std::ssize(*type.shape);
    if (axis < -rank || axis >= rank)
        throw Error(fmt::format("{} has rank {}, so it has no axis {}", name, rank, axis));
    return traceDim(inference, (*type.shape)[static_cast<std::size_t>(axis < 0 ? axis + rank : axis)]);
}

std::string reasonText(const Model& model, const Inference& inference, const WhyStep& step) {
    static constexpr auto kReasons = std::to_array<std::string_view>(
        {"is a constant", "comes from an input", "is declared in the file", "is passed on", "is computed",
         "is broadcast", "is the sum of the joined parts", "is what the slice keeps",
         "counts the positions of the window", "is what the reshape leaves for it", "is repeated", "is padded",
         "is scaled", "is reduced to 1", "is new", "depends on which branch runs", "is decided by data"});
    const Value& value = model.values[step.value];
    const std::string place = fmt::format("{} {}", step.isElement ? "element" : "axis", step.index);
    if (const GapId gap = inference.types[step.value].gap; !step.size.known())
        return "unknown" + (gap ? ": " + inference.gaps[gap].reason : "");
    if (value.kind == ValueKind::Input && step.isOrigin) return place + " of the input";
    if (value.kind == ValueKind::Weight) return place + (step.isElement ? " of the constant" : " of the weight");
    if (step.carriers > 1) return "unchanged through " + counted(step.carriers, "node");
    if (step.reason == Reason::Carried && step.carriers == 0)
        return step.isElement ? "read from a tensor's shape" : place + " is taken from a shape that the node is given";
    if (step.carriers == 1) return "unchanged";
    return fmt::format("{} {}", place, kReasons.at(static_cast<std::size_t>(step.reason)));
}

Marks marksOf(const Model& model, const Why& why) {
    Marks marks(model);
    for (const ValueId value : why.path) {
        marks.values[value] = true;
        if (const NodeId producer = model.values[value].producer) marks.nodes[producer] = true;
    }
    return marks;
}

} // namespace shapescope
