#include "core/findings/recurrence.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/findings/rules.h"
#include "core/infer/operator.h"

namespace shapescope::findings {
namespace {

bool hasAxisInRole(const Inference& inference, ValueId value, AxisRole role) {
    if (!value) return false;
    return std::ranges::any_of(inference.types[value].shape.value_or(Shape()), [&](const Dim& dim) {
        return dim.from[0] && inference.causes[dim.from[0]].role == role && !dim.is(1);
    });
}

/// For each value, whether it is computed from the results of a recurrent layer.
IdVector<ValueId, bool> afterRecurrence(const Model& model, const Inference& inference) {
    IdVector<ValueId, bool> isAfter(model.values.size(), false);
    for (const Graph& graph : model.graphs) {
        for (const NodeId id : graph.order) {
            const Operator* op = inference.nodes[id].op;
            bool follows = op && op->family == Family::Recurrent;
            model.nodes[id].forEachOperand([&](ValueId operand) { follows = follows || isAfter[operand]; });
            for (const ValueId output : model.nodes[id].outputs) {
                if (output) isAfter[output] = follows;
            }
        }
    }
    return isAfter;
}

} // namespace

void addBatchReducedForTime(const Model& model, const Inference& inference, Findings& found) {
    const bool isReported = std::ranges::count(found, RuleName(RuleId::BatchFirst), &Finding::rule) > 0;
    if (inference.timeAxes.empty() || isReported) return;
    const IdVector<ValueId, bool> isAfter = afterRecurrence(model, inference);
    for (const NodeId id : model.nodes.ids()) {
        const Node& node = model.nodes[id];
        const Operator* op = inference.nodes[id].op;
        if (!op || op->family != Family::Reduction || node.inputs.empty() || node.outputs.empty()) continue;
        const ValueId input = node.inputs[0];
        const ValueId output = node.outputs[0];
        if (!hasAxisInRole(inference, input, AxisRole::Batch) || !isAfter[input]) continue;
        if (hasAxisInRole(inference, output, AxisRole::Batch) || !hasAxisInRole(inference, output, AxisRole::Time))
            continue;
        found.push_back({
            .severity = Severity::Warning,
            .rule = RuleId::BatchFirst,
            .message = fmt::format("After a recurrent layer, {} reduces the batch axis and keeps the time axis, so the "
                                   "samples of a batch are mixed.",
                                   nodePhrase(model, id)),
            .advice = "If it is meant to reduce over time, use the same batch_first to pack the sequences, run the "
                      "layer and pad them.",
            .nodes = {id},
        });
        return;
    }
}

} // namespace shapescope::findings
