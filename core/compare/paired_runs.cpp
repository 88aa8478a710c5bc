#include "core/compare/paired_runs.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/measure/name_index.h"

namespace shapescope {

std::optional<PairedRuns> pairRuns(const Both<const Document*>& documents, const Comparison& comparison,
                                   const Both<const Measurements*>& measured, const Progress& progress) {
    if (std::ranges::any_of(measured, [](const Measurements* each) { return !each || each->recordings.empty(); }))
        return std::nullopt;
    const Model& a = documents[0]->model();
    const Model& b = documents[1]->model();
    const NameIndex names(a);
    const auto counterpart = [&](ValueId value) -> ValueId {
        const NodeId maker = b.values[value].producer;
        const NodeId partner = maker ? comparison.matching.partners[1][maker] : NodeId();
        const ValueId namesake = names.value(b.values[value].name);
        // Exporters number their values, so one name alone may be that of another tensor.
        const NodeId other = namesake ? a.values[namesake].producer : NodeId();
        const bool isSame = namesake && (!maker || !other || !partner || partner == other ||
                                         a.nodes[other].name == b.nodes[maker].name);
        if (isSame || !partner) return namesake;
        const std::vector<ValueId>& ours = b.nodes[maker].outputs;
        const auto position = static_cast<std::size_t>(std::ranges::find(ours, value) - ours.begin());
        return position < a.nodes[partner].outputs.size() ? a.nodes[partner].outputs[position] : ValueId();
    };
    const Divergence found =
        divergenceOf(b, *measured[1]->recordings.back(), *measured[0]->recordings.back(), counterpart, progress);
    std::unordered_map<ValueId, double> inFirst;
    for (const auto& [value, error] : found.errors) inFirst[counterpart(value)] = error;
    return PairedRuns{{errorMetric(a, inFirst), errorMetric(b, found.errors)},
                      {found.first ? counterpart(found.first) : ValueId(), found.first},
                      found.verdict};
}

Both<std::vector<std::filesystem::path>> filesOfEachSide(const std::vector<std::filesystem::path>& files) {
    if (files.size() % 2 != 0)
        throw Error("two models take as many files of measurements each, first those of A and then those of B");
    const auto middle = files.begin() + std::ssize(files) / 2;
    return {std::vector(files.begin(), middle), std::vector(middle, files.end())};
}

} // namespace shapescope
