#include "core/compare/change_list.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>

#include "core/analysis/breakdown.h"
#include "core/base/text.h"
#include "core/compare/report.h"
#include "core/compare/weight_table.h"
#include "core/compare/weight_values.h"
#include "core/infer/operator.h"

namespace shapescope {
namespace {

enum class Telling : std::uint8_t { NotFinite, Ends, Layers, Operators, Plumbing, UnusedWeights };

struct RankedChange {
    ListedChange listed;
    Telling telling = Telling::Plumbing;
    Tally touched = {};
};

Telling tellingOf(const Document& document, NodeId node) {
    const NodeFacts& facts = document.inference().nodes[node];
    if (facts.macs != Expr(0)) return Telling::Layers;
    const Family family = facts.op ? facts.op->family : Family::Other;
    const bool isPlumbing = family == Family::Layout || family == Family::Conversion || family == Family::Source;
    return isPlumbing ? Telling::Plumbing : Telling::Operators;
}

/// ", with 3.1 M int8 weights", if that is much of the model. It is what tells a quantised model from its original.
std::string weightsOfAdded(const Document& document, const ChangeGroup& group) {
    constexpr Int kLeastPart = 100;
    std::set<ValueId> operands;
    for (const Change& change : group.changes) {
        for (const NodeId id : change.nodes[1])
            document.model().nodes[id].forEachOperand([&](ValueId operand) { operands.insert(operand); });
    }
    std::map<DType, Int> counts;
    for (const ValueId id : operands) {
        const TensorType& type = document.inference().types[id];
        Int& count = counts[type.dtype];
        count = checkedAdd(count, parameterCount(document.model().values[id], type)).value_or(kMaxInt);
    }
    const auto most = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
    if (most == counts.end() || most->second <= std::max<Int>(document.cost().parameters() / kLeastPart, 1)) return {};
    return fmt::format(", with {} {} weights", humanCount(most->second), infoOf(most->first).name);
}

RankedChange rankedGroup(const Both<const Document*>& documents, const ChangeGroup& group) {
    RankedChange ranked{{headlineOf(group), group.changes.front().kind}};
    if (ranked.listed.kind == Change::Kind::Added || ranked.listed.kind == Change::Kind::Replaced)
        ranked.listed.headline += weightsOfAdded(*documents[1], group);
    for (const Change& change : group.changes) {
        ChangedPlace place{change.nodes, {}, joined(change.what, "; ")};
        if (isAboutNonFinite(place.detail)) ranked.telling = Telling::NotFinite;
        if (group.text.ends_with(place.detail)) place.detail.clear();
        for (const std::size_t side : {0U, 1U}) {
            const Document& document = *documents.at(side);
            std::vector<NodeId>& nodes = place.nodes.at(side);
            std::ranges::stable_sort(nodes, {}, [&](NodeId id) { return tellingOf(document, id); });
            if (!nodes.empty()) ranked.telling = std::min(ranked.telling, tellingOf(document, nodes.front()));
            for (const NodeId id : nodes) ranked.touched.add(tallyWeights(document.model(), document.inference(), id));
        }
        ranked.listed.places.push_back(std::move(place));
    }
    return ranked;
}

Change::Kind kindOfValues(const Both<ValueId>& values) {
    if (values[0] && values[1]) return Change::Kind::Changed;
    return values[0] ? Change::Kind::Removed : Change::Kind::Added;
}

RankedChange rankedValue(const Both<const Document*>& documents, const ValueChange& change) {
    const std::size_t side = change.values[0] ? 0 : 1;
    const bool isWeight = isStoredWeight(documents.at(side)->model().values[change.values.at(side)]);
    return {{change.text, kindOfValues(change.values), {{.values = change.values}}},
            isWeight ? Telling::UnusedWeights : Telling::Ends};
}

std::string weightHeadline(const Both<const Document*>& documents, WeightChange change, const ChangedPlace& first,
                           Int count) {
    const auto dtypeOn = [&](std::size_t side) {
        return infoOf(documents.at(side)->inference().types[first.values.at(side)].dtype).name;
    };
    const std::string tensors = counted(count, "tensor");
    if (change == WeightChange::NotFinite) return tensors + " with a NaN or an infinity in only one file";
    if (change == WeightChange::Reshaped) return tensors + " with another shape";
    if (change == WeightChange::Removed) return tensors + " only in A";
    if (change == WeightChange::Added) return tensors + " only in B";
    if (change == WeightChange::DType) return fmt::format("{} from {} to {}", tensors, dtypeOn(0), dtypeOn(1));
    return tensors + " with other values";
}

/// A checkpoint has hundreds of tensors, and mostly the same thing has happened to them all.
std::vector<ListedChange> listWeightChanges(const Both<const Document*>& documents, const Comparison& comparison) {
    std::map<std::pair<WeightChange, Both<DType>>, std::vector<ChangedPlace>> groups;
    for (const WeightPair& pair : comparison.weights) {
        const WeightChange change = changeOf(documents, pair);
        Both<DType> dtypes{};
        if (change == WeightChange::DType)
            dtypes = {documents[0]->inference().types[pair.values[0]].dtype,
                      documents[1]->inference().types[pair.values[1]].dtype};
        if (change != WeightChange::None)
            groups[{change, dtypes}].push_back({.values = pair.values, .detail = pair.valueDifference});
    }
    std::vector<ListedChange> list;
    list.reserve(groups.size());
    for (auto& [key, places] : groups) {
        list.push_back({weightHeadline(documents, key.first, places.front(), std::ssize(places)),
                        kindOfValues(places.front().values)});
        list.back().places = std::move(places);
    }
    return list;
}

} // namespace

std::vector<ListedChange> listChanges(const Both<const Document*>& documents, const Comparison& comparison) {
    if (documents[0]->model().holdsOnlyWeights() && documents[1]->model().holdsOnlyWeights())
        return listWeightChanges(documents, comparison);
    std::vector<RankedChange> all;
    all.reserve(comparison.elsewhere.size() + comparison.groups.size());
    for (const ValueChange& change : comparison.elsewhere) all.push_back(rankedValue(documents, change));
    for (const ChangeGroup& group : comparison.groups) all.push_back(rankedGroup(documents, group));
    std::ranges::stable_sort(all, {}, [](const RankedChange& each) {
        return std::tuple(each.telling, -each.touched.parameters, -each.touched.nodes);
    });
    std::vector<ListedChange> list;
    list.reserve(all.size());
    for (RankedChange& each : all) list.push_back(std::move(each.listed));
    return list;
}

} // namespace shapescope
