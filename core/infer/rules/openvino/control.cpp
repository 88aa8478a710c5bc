#include "core/infer/control_flow.h"
#include "core/infer/rules/openvino/common.h"

namespace shapescope::openvino {
namespace {

// The body of a loop takes the number of the iteration if `counts`, then the carried values, then the others. It gives
// whether to go on if `tests`, then the carried values, then the others. `carried` and `taken` are the layer's inputs
// that the two kinds come from. `cuts` has an axis, a part's size or 0, a start and an end for each that is taken.
// `given` has three numbers for each of the layer's results: which result of the body it is, not counting the test; an
// axis; and whether the iterations are joined along it.

void giveStated(RuleContext& node) {
    node.set(0, node.stated());
}

void markEnd(RuleContext& /*node*/) {}

void branch(RuleContext& node) {
    control::conditional(node, contents::only(node.input(0)).value, node.graph("then_body"), node.graph("else_body"),
                         inputsFrom(node, 1));
}

/// Adds what the body takes in each iteration. Returns how many parts the cut inputs have, if there are any.
std::optional<Dim> takeInputs(RuleContext& node, control::Loop& loop) {
    const std::vector<Int> taken = listOf(node, "taken");
    const std::vector<Int> cuts = listOf(node, "cuts");
    arguments::requireItems(cuts.size(), 4 * taken.size(), "cuts");
    std::optional<Dim> parts;
    for (std::size_t i = 0; i < taken.size(); ++i) {
        TensorType& type = loop.trailing.emplace_back(node.input(static_cast<std::size_t>(taken[i])));
        const Int partSize = cuts[4 * i + 1];
        if (partSize <= 0) continue;
        const std::size_t axis = axisIndex(cuts[4 * i], tensors::shapeOf(type).size());
        const auto position = [&](Int index) { return index < 0 ? (*type.shape)[axis] + index : Dim(index); };
        const Dim start = position(cuts[4 * i + 2]);
        const Dim end = position(cuts[4 * i + 3]);
        parts = floorDiv(maxOf(start, end) - minOf(start, end) + 1, partSize);
        type = {.dtype = type.dtype, .shape = with(*type.shape, axis, partSize), .fromData = true};
    }
    return parts;
}

template <bool HasLimit>
void iterate(RuleContext& node) {
    const Graph& body = node.engine().model().graphs[node.graph("body")];
    const std::size_t tests = node.flag("tests") ? 1 : 0;
    control::Loop loop{node.graph("body"), {}, {}, {}, tests, {}};
    if (node.flag("counts")) loop.leading.push_back({.fromData = true});
    if (node.flag("counts") && !body.inputs.empty()) {
        const DeclaredType& counter = node.engine().model().values[body.inputs[0]].declared;
        loop.leading[0] = node.engine().declared().resolve(counter);
        loop.leading[0].fromData = true;
    }
    for (const Int source : listOf(node, "carried"))
        loop.carried.push_back(node.input(static_cast<std::size_t>(source)));
    const std::optional<Dim> parts = takeInputs(node, loop);
    loop.isUnchanged = [&](std::size_t slot) {
        return arguments::itemOf(body.inputs, loop.leading.size() + slot, "body") ==
               arguments::itemOf(body.outputs, tests + slot, "body");
    };
    loop.count = [&](const std::vector<TensorType>& outputs) {
        if (!HasLimit) return parts.value_or(Dim());
        const Dim stated = contents::only(node.input(0)).value;
        const Dim limit = stated.is(-1) ? parts.value_or(Dim()) : stated;
        const bool neverStops =
            contents::only(node.input(1)).value.is(1) && (tests == 0 || contents::only(outputs.at(0)).value.is(1));
        return neverStops && limit.known() ? limit : node.ledger().dataSize("iterations", 0, limit);
    };
    control::LoopResult result = control::loop(node, loop);
    result.carried.insert(result.carried.end(), result.perIteration.begin(), result.perIteration.end());
    const std::vector<Int> given = listOf(node, "given");
    for (std::size_t i = 0; 3 * i + 2 < given.size(); ++i) {
        TensorType type = arguments::itemOf(result.carried, static_cast<std::size_t>(given[3 * i]), "given");
        type.forgetElements();
        if (given[3 * i + 2] != 0 && type.shape) {
            Dim& size = (*type.shape)[axisIndex(given[3 * i + 1], type.shape->size())];
            size = (size * result.count).because(Reason::Repeated);
        }
        node.set(i, std::move(type));
    }
}

/// An axis that starts empty is as long as the earlier runs have made it.
void readState(RuleContext& node) {
    node.output(0).fromData = true;
    if (!node.has(0)) return;
    Shape shape = node.shape(0);
    const Dim past = node.engine().declared().resolve({.shape = std::vector<DeclaredDim>{"past"}}).shape->front();
    for (Dim& size : shape) {
        if (size.is(0)) size = past.known() ? past : node.ledger().dataSize("stored", 0, {});
    }
    node.setShape(0, shape);
}

constexpr auto kControlRows = std::to_array<Operator>({
    {
        .name = "Parameter",
        .inputs = "",
        .outputs = "y:?",
        .family = Source,
        .traits = {Trait::MarksEnd},
        .rule = giveStated,
        .summary = "Is an input of its graph.",
    },
    {
        .name = "Const Constant",
        .inputs = "",
        .outputs = "y:?",
        .family = Source,
        .rule = giveStated,
        .summary = "Gives a stored tensor.",
    },
    {
        .name = "Result",
        .inputs = "data",
        .outputs = "",
        .family = Source,
        .traits = {Trait::MarksEnd},
        .rule = markEnd,
        .summary = "Marks an output of its graph.",
    },
    {
        .name = "If",
        .inputs = "cond inputs*",
        .outputs = "outputs*:?",
        .family = Control,
        .rule = branch,
        .summary = "Runs one of two bodies.",
    },
    {
        .name = "Loop",
        .inputs = "trip_count cond inputs*",
        .outputs = "outputs*:?",
        .family = Control,
        .rule = iterate<true>,
        .summary = "Runs its body up to a number of times.",
    },
    {
        .name = "TensorIterator",
        .inputs = "inputs*",
        .outputs = "outputs*:?",
        .family = Control,
        .rule = iterate<false>,
        .summary = "Runs its body on each part of an axis.",
    },
    {
        .name = "ReadValue",
        .inputs = "initial",
        .outputs = "y",
        .quiet = "variable_shape variable_type",
        .family = Source,
        .rule = readState,
        .summary = "Gives what the last run left in a state.",
    },
    {
        .name = "Assign",
        .inputs = "value",
        .outputs = "y",
        .family = Source,
        .traits = {Trait::Mutates},
        .rule = likeInput,
        .summary = "Keeps a tensor for the next run.",
    },
});

} // namespace

std::span<const Operator> controlOperators() {
    return kControlRows;
}

} // namespace shapescope::openvino
