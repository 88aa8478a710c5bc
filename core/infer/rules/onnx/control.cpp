#include "core/infer/control_flow.h"
#include "core/infer/rules/onnx/common.h"
#include "core/symbolic/prove.h"

namespace shapescope::onnx {
namespace {

void ifElse(RuleContext& node) {
    control::conditional(node, contents::only(node.input(0)).value, node.graph("then_branch"),
                         node.graph("else_branch"));
}

TensorType stacked(TensorType each, const Dim& count, Int axis) {
    each.forgetElements();
    if (each.shape) each.shape = shapes::inserted(*each.shape, axisIndex(axis, each.shape->size() + 1), count);
    return each;
}

/// Whether the body hands on its condition untouched, or always says "go on".
bool neverBreaks(RuleContext& node, const TensorType& returned) {
    const Model& model = node.engine().model();
    const Graph& body = model.graphs[node.graph("body")];
    ValueId condition = body.outputs[0];
    for (int hops = 0; hops < 8; ++hops) {
        const NodeId producer = model.values[condition].producer;
        if (!producer || model.nodes[producer].op != "Identity" || model.nodes[producer].inputs.size() != 1 ||
            !model.nodes[producer].inputs[0])
            break;
        condition = model.nodes[producer].inputs[0];
    }
    return condition == body.inputs[1] || contents::only(returned).value.is(1);
}

/// Runs the body on the numbers themselves, for as long as they alone say whether it goes on. Unknown if they do not.
Dim countByRunning(RuleContext& node, const control::Loop& spec, const Dim& most) {
    constexpr std::size_t kMostSteps = 20'000;
    const std::size_t lastStep = node.engine().steps() + kMostSteps;
    const Ledger::Trial trial(node.ledger());
    std::vector<TensorType> inputs = spec.leading;
    inputs.insert(inputs.end(), spec.carried.begin(), spec.carried.end());
    inputs[1].contents = Contents{{1}};
    for (Int done = 0; node.engine().steps() < lastStep; ++done) {
        if (most.is(done)) return done;
        inputs[0].contents = Contents{{done}};
        const BodyResult body = node.engine().runBody(spec.body, inputs, Engine::Purpose::Explore);
        const Dim goesOn = contents::only(body.outputs[0]).value;
        if (trial.failure() || !goesOn.constant()) return {};
        if (goesOn.is(0)) return done + 1;
        for (std::size_t i = 0; i < spec.carried.size(); ++i) inputs[i + 2] = body.outputs[i + 1];
    }
    return {};
}

/// After no iterations, ONNX Runtime has only the body's declarations to take even the rank from.
void stackResults(RuleContext& node, const control::Loop& spec, const control::LoopResult& result) {
    const Model& model = node.engine().model();
    const bool mayNotRun = !result.count.known() || !provablyAtLeast(result.count.size, 1);
    bool isOpen = false;
    for (std::size_t i = 0; i < result.perIteration.size(); ++i) {
        const std::size_t output = result.carried.size() + i;
        const ValueId returned = model.graphs[spec.body].outputs[spec.firstCarriedOutput + output];
        node.output(output).dtype = result.perIteration[i].dtype;
        const bool mayLoseRank = mayNotRun && !model.values[returned].declared->shape;
        if (mayLoseRank || !node.ledger().holdsOnlyWhere(result.count, 1, "a loop has something to stack")) {
            isOpen = true;
        } else {
            node.set(output, stacked(result.perIteration[i], result.count, 0));
        }
    }
    if (isOpen) throw Undetermined{"it may run no iterations, and runtimes differ on the shape that it then stacks"};
}

void loop(RuleContext& node) {
    const auto scalarOf = [](DType dtype) { return TensorType{.dtype = dtype, .shape = Shape(), .fromData = true}; };
    control::Loop spec{node.graph("body"), {scalarOf(DType::Int64), scalarOf(DType::Bool)}, {}, {}, 1, {}};
    // A counter or condition may be a vector of one element, which only the body's own declaration tells.
    const Model& model = node.engine().model();
    const std::vector<ValueId>& bodyInputs = model.graphs[spec.body].inputs;
    for (std::size_t i = 0; i < std::min<std::size_t>(2, bodyInputs.size()); ++i) {
        const auto& declared = model.values[bodyInputs[i]].declared->shape;
        if (declared && declared->size() == 1) spec.leading[i].shape = Shape{1};
    }
    for (std::size_t i = 2; i < node.inputCount(); ++i) spec.carried.push_back(node.input(i));
    const Dim most = node.has(0) ? maxOf(contents::only(node.input(0)).value, 0) : Dim();
    const Dim starts = node.has(1) ? contents::only(node.input(1)).value : 1;
    spec.count = [&](const std::vector<TensorType>& outputs) {
        if (most.known() && starts.known() && neverBreaks(node, outputs[0])) return most * starts;
        if (most.is(0) || starts.is(0)) return Dim(0);
        const bool mayCount = starts.known() && !neverBreaks(node, outputs[0]);
        const Dim byRunning = mayCount ? countByRunning(node, spec, most) : Dim();
        // The limit comes in only here, where what the later iterations demand is no longer taken as true.
        if (byRunning.known()) return (node.has(0) ? minOf(most, byRunning) : byRunning) * starts;
        const bool runs = starts.is(1) && (!node.has(0) || provablyAtLeast(most.size, 1));
        return node.ledger().dataSize("iterations", runs ? 1 : 0, most);
    };
    const control::LoopResult result = control::loop(node, spec);
    std::size_t output = 0;
    for (const TensorType& type : result.carried) node.set(output++, type);
    stackResults(node, spec, result);
}

/// Version 8 has lengths as its first input, and a batch axis in front of everything.
template <bool Batched>
void scan(RuleContext& node) {
    const std::size_t first = Batched ? 1 : 0;
    const Int scanned = node.integer("num_scan_inputs");
    if (scanned < 1 || static_cast<std::size_t>(scanned) + first > node.inputCount())
        throw CannotRun{"num_scan_inputs does not fit its inputs"};
    const std::size_t firstScanned = node.inputCount() - static_cast<std::size_t>(scanned);
    const auto axisOf = [&](std::string_view name, std::size_t i) {
        const std::vector<Int> axes = node.integers(name);
        return i < axes.size() ? axes[i] : 0;
    };
    control::Loop spec{node.graph("body"), {}, {}, {}, 0, {}};
    Dim batch;
    Dim length;
    for (std::size_t i = first; i < node.inputCount(); ++i) {
        TensorType type = node.input(i);
        type.forgetElements();
        type.fromData = true;
        if (Batched && type.shape) {
            batch = node.ledger().requireEqual(batch, node.shape(i, 1, kAnyRank)[0], "the batches of its inputs");
            type.shape = shapes::without(*type.shape, 0);
        }
        if (i >= firstScanned && type.shape) {
            const std::size_t axis = axisIndex(axisOf("scan_input_axes", i - firstScanned), type.shape->size());
            length = node.ledger().requireEqual(length, (*type.shape)[axis], "the lengths of the scanned axes");
            type.shape = shapes::without(*type.shape, axis);
        }
        std::vector<TensorType>& group = i < firstScanned ? spec.carried : spec.trailing;
        group.push_back(std::move(type));
    }
    spec.count = [&](const std::vector<TensorType>&) { return length; };
    control::LoopResult result = control::loop(node, spec);
    for (std::size_t i = 0; i < spec.carried.size(); ++i) {
        if (spec.carried[i].isComplete()) result.carried[i] = spec.carried[i]; // unlike a Loop's, it keeps its shape
    }
    for (std::size_t i = 0; i < result.perIteration.size(); ++i) {
        result.carried.push_back(stacked(result.perIteration[i], length, axisOf("scan_output_axes", i)));
    }
    for (std::size_t i = 0; i < result.carried.size(); ++i)
        node.set(i, Batched ? stacked(result.carried[i], batch, 0) : result.carried[i]);
}

constexpr auto kControl = std::to_array<Operator>({
    {
        .name = "If",
        .inputs = "cond",
        .outputs = "outputs*:?",
        .family = Control,
        .rule = ifElse,
        .summary = "Runs one of two graphs.",
    },
    {
        .name = "Loop",
        .inputs = "M cond v_initial*",
        .outputs = "outputs*:?",
        .family = Control,
        .rule = loop,
        .summary = "Runs its body up to M times, while a condition holds.",
    },
    {
        .name = "Scan",
        .inputs = "sequence_lens inputs*",
        .outputs = "outputs*:?",
        .family = Control,
        .rule = scan<true>,
        .summary = "Runs its body on each slice of its inputs, carrying a state.",
    },
    {
        .name = "Scan",
        .since = 9,
        .inputs = "inputs*",
        .outputs = "outputs*:?",
        .family = Control,
        .rule = scan<false>,
        .summary = "Runs its body on each slice of its inputs, carrying a state.",
    },
});

} // namespace

std::span<const Operator> controlOperators() {
    return kControl;
}

} // namespace shapescope::onnx
