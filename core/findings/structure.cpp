#include <fmt/format.h>
#include <algorithm>

#include "core/analysis/cost.h"
#include "core/base/text.h"
#include "core/findings/rules.h"
#include "core/formats/catalogue.h"
#include "core/infer/dialect.h"
#include "core/infer/operator.h"
#include "core/infer/program.h"

namespace shapescope::findings {
namespace {

/// Whether running it matters even if nobody reads its results.
bool hasEffect(const Model& model, const Inference& inference, NodeId id) {
    const Node& node = model.nodes[id];
    const Operator* op = inference.nodes[id].op;
    if (!op) return !node.function && dialectOf(model.format).hasEffects;
    if (op->outputs.empty() || node.outputs.empty()) return true;
    return hasTrait(op, Trait::MarksEnd) || hasTrait(op, Trait::Mutates) || worksInPlace(model.format, node);
}

IdVector<NodeId, bool> liveNodes(const Model& model, const Inference& inference) {
    IdVector<NodeId, bool> live(model.nodes.size(), false);
    std::vector<NodeId> pending;
    const auto keep = [&](NodeId id) {
        if (!id || live[id]) return;
        live[id] = true;
        pending.push_back(id);
    };
    for (const Graph& graph : model.graphs) {
        for (const ValueId output : graph.outputs) keep(model.values[output].producer);
    }
    for (const NodeId id : model.nodes.ids()) {
        if (hasEffect(model, inference, id)) keep(id);
    }
    while (!pending.empty()) {
        const Node& node = model.nodes[pending.back()];
        pending.pop_back();
        node.forEachOperand([&](ValueId operand) { keep(model.values[operand].producer); });
    }
    return live;
}

void addDeadNodes(const Model& model, const Inference& inference, Findings& found) {
    const IdVector<NodeId, bool> live = liveNodes(model, inference);
    Finding finding{Severity::Warning, RuleId::DeadNodes, ""};
    Int count = 0;
    for (const NodeId id : model.nodes.ids()) {
        const Node& node = model.nodes[id];
        // Leftover arithmetic on shapes, and an unread item of a tuple, cost nothing.
        const auto costs = [&](ValueId output) {
            return output && inference.types[output].fromData && !takesNoMemory(inference.types[output]);
        };
        const bool picksItem = !node.inputs.empty() && node.inputs[0] && inference.types[node.inputs[0]].isTuple() &&
                               node.inputs.size() == 1;
        if (live[id] || picksItem || reachOf(model, id) == Reach::Never || std::ranges::none_of(node.outputs, costs))
            continue;
        ++count;
        const bool isEnd = std::ranges::all_of(
            node.outputs, [&](ValueId output) { return !output || model.values[output].consumers.empty(); });
        if (finding.nodes.empty() || (isEnd && finding.nodes.size() < Finding::kMostNodes)) finding.nodes.push_back(id);
    }
    if (count == 0) return;
    // A trace keeps whatever the Python computed, so there it is no sign of a fault.
    if (flavourOf(model.format).isCapturedCode) finding.severity = Severity::Note;
    finding.message = fmt::format("No output depends on {}{}.", model.nodes[finding.nodes[0]].name,
                                  count == 1 ? "" : ", or on " + counted(count - 1, "other node"));
    found.push_back(std::move(finding));
}

void addUnusedWeights(const Model& model, const Inference& inference, Findings& found) {
    if (model.nodes.empty()) return;
    std::set<std::string_view> tiedToUsed;
    for (const Value& value : model.values) {
        if (!value.tiedTo().empty() && !value.consumers.empty()) tiedToUsed.insert(value.tiedTo());
    }
    Finding finding{flavourOf(model.format).isCapturedCode ? Severity::Note : Severity::Warning, RuleId::UnusedWeights,
                    ""};
    std::vector<std::string> names;
    Int bytes = 0;
    for (const ValueId id : model.values.ids()) {
        const Value& value = model.values[id];
        const Int count =
            value.kind == ValueKind::Weight && value.consumers.empty() ? parameterCount(value, inference.types[id]) : 0;
        if (count <= 1 || tiedToUsed.contains(value.name) ||
            std::ranges::count(model.graphs[value.graph].outputs, id) > 0)
            continue;
        names.emplace_back(value.label());
        bytes = checkedAdd(bytes, bytesOf(inference.types[id].dtype, count)).value_or(bytes);
        if (finding.values.size() < Finding::kMostNodes) finding.values.push_back(id);
    }
    if (names.empty()) return;
    finding.message = fmt::format("No node uses {} ({}).", listed(names, 3), humanBytes(bytes));
    found.push_back(std::move(finding));
}

void addUnbounded(const Model& model, const Inference& inference, Findings& found) {
    // An input's axis is the user's to bound. One that data decides is nobody's.
    std::vector<NodeId> deciders;
    for (const Symbol& symbol : inference.symbols) {
        if (symbol.used && symbol.node && symbol.range.max == kInfinity && !symbol.limit.known() &&
            symbol.range.min >= 0)
            deciders.push_back(symbol.node);
    }
    const std::size_t byData = deciders.size();
    // A compiled program states a bound for each size that has one.
    const bool statesBounds = flavourOf(model.format).isCompiled();
    for (const Value& value : model.values) {
        if (!statesBounds || !value.producer || !value.declared->shape) continue;
        if (std::ranges::count(*value.declared->shape, DeclaredDim()) > 0) deciders.push_back(value.producer);
    }
    if (deciders.empty()) return;
    const std::size_t total = deciders.size();
    deciders.resize(std::min(total, Finding::kMostNodes));
    found.push_back({byData == total ? Severity::Note : Severity::Warning,
                     RuleId::UnboundedTensor,
                     fmt::format("The result of {} has no upper bound, so its memory cannot be planned{}.",
                                 model.nodes[deciders[0]].name, andOthers(total)),
                     {},
                     deciders});
}

void addBatchAsTime(const Model& model, const Inference& inference, Findings& found) {
    std::set<SymbolId> reported;
    for (const auto& [node, size] : inference.timeAxes) {
        const SymbolId id = asSymbol(size);
        const std::string name = id ? asciiLower(inference.names[id]) : "";
        const bool soundsLikeBatch =
            name.find("batch") != std::string::npos || name == "b" || name == "bs" || name == "bsz";
        if (!soundsLikeBatch || !reported.insert(id).second) continue;
        found.push_back(
            {Severity::Warning,
             RuleId::BatchFirst,
             fmt::format("In {}, {} is used as the time axis, so each sample of a batch is mixed with those before it.",
                         nodePhrase(model, node), inference.names[id]),
             {},
             {node},
             {},
             id});
    }
}

/// A compiled program refuses an input that is larger than it was planned for.
void addExceededBounds(const Model& model, const Inference& inference, Findings& found) {
    if (!flavourOf(model.format).isCompiled()) return;
    for (const ValueId id : model.entryInputs()) {
        const Value& input = model.values[id];
        const std::vector<DeclaredDim> stated = input.declared->shape.value_or(std::vector<DeclaredDim>());
        const Shape given = inference.types[id].shape.value_or(Shape());
        for (std::size_t axis = 0; axis < std::min(stated.size(), given.size()); ++axis) {
            const auto* bound = std::get_if<Int>(&stated[axis]);
            const MaybeInt size = given[axis].constant();
            if (!bound || !size || *size == *bound || (*size < *bound && input.declared->isUpperBound)) continue;
            found.push_back({Severity::Error,
                             RuleId::BrokenConstraint,
                             fmt::format("Axis {} of the input {} must be {}{}, but is {}.", axis, input.label(),
                                         input.declared->isUpperBound ? "at most " : "", *bound, *size),
                             "Export the program again with a bound that is large enough.",
                             {input.consumers.begin(), input.consumers.begin() + (input.consumers.empty() ? 0 : 1)}});
            return;
        }
    }
}

} // namespace

void addAboutStructure(const Model& model, const Inference& inference, Findings& found) {
    for (const auto add : {addExceededBounds, addBatchAsTime, addUnbounded, addDeadNodes, addUnusedWeights})
        add(model, inference, found);
}

} // namespace shapescope::findings
