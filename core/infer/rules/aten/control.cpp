#include "core/infer/control_flow.h"
#include "core/infer/engine.h"
#include "core/infer/rules/aten/common.h"

namespace shapescope::aten {
namespace {

/// 0, 1, an expression that is one of them, or unknown.
Dim truthOf(Call& call, std::string_view name) {
    const TensorType& type = call.tensor(name);
    return type.contents && type.contents->size() == 1
               ? elements::cast(type.contents->front(), type.dtype, DType::Bool).value
               : Dim();
}

std::vector<TensorType> operandsOf(Call& call, std::string_view name) {
    return call.has(name) ? call.tensors(name) : std::vector<TensorType>();
}

/// The primitives set the node's outputs themselves.
void takeOutputsAsResults(Call& call) {
    std::vector<TensorType> outputs;
    for (std::size_t i = 0; i < call.node().outputCount(); ++i) outputs.push_back(call.node().output(i));
    for (std::size_t i = 0; i < outputs.size(); ++i) call.result(i) = std::move(outputs[i]);
}

void cond(Call& call) {
    RuleContext& node = call.node();
    const bool scripted = node.attribute("then_branch") != nullptr;
    control::conditional(node, truthOf(call, "pred"), node.graph(scripted ? "then_branch" : "true_fn"),
                         node.graph(scripted ? "else_branch" : "false_fn"), operandsOf(call, "operands"));
    takeOutputsAsResults(call);
}

void giveEach(Call& call, std::vector<TensorType> types) {
    for (std::size_t i = 0; i < types.size(); ++i) call.result(i) = std::move(types[i]);
}

void whileLoop(Call& call) {
    const std::vector<TensorType> constant = operandsOf(call, "additional_inputs");
    const auto count = [&](const std::vector<TensorType>&) { return call.ledger().dataSize("iterations", 0, {}); };
    const control::LoopResult result = control::loop(
        call.node(), {call.node().graph("body_fn"), {}, operandsOf(call, "carried_inputs"), constant, 0, count});
    std::vector<TensorType> inputs = result.carried;
    inputs.insert(inputs.end(), constant.begin(), constant.end());
    call.node().engine().runBody(call.node().graph("cond_fn"), std::move(inputs), Engine::Purpose::Repeats);
    giveEach(call, result.carried);
}

/// Scripts work out lists of sizes in short loops over the axes. Only following each iteration keeps those numbers.
std::optional<std::vector<TensorType>> unrolled(Call& call, GraphId body) {
    constexpr Int kMostTrips = 8;
    std::vector<TensorType> carried = operandsOf(call, "carried");
    const Int trips = call.number("trip_count", {}).constant().value_or(kMaxInt);
    const auto isNumber = [](const TensorType& type) { return type.isNumber; };
    if (trips > kMostTrips || std::ranges::none_of(carried, isNumber)) return std::nullopt;
    for (Int trip = 0; trip < trips; ++trip) {
        carried.insert(carried.begin(), numberType(DType::Int64, {trip}));
        carried = call.node().engine().runBody(body, std::move(carried), Engine::Purpose::Explore).outputs;
    }
    return carried;
}

/// The body takes the iteration's number and the carried values, and returns the carried values.
void scriptedLoop(Call& call) {
    TensorType counter = numberType(DType::Int64, {});
    counter.fromData = true;
    const auto count = [&](const std::vector<TensorType>&) {
        const Dim trips = call.has("trip_count") ? maxOf(call.number("trip_count"), 0) : Dim();
        return trips.known() ? trips : call.ledger().dataSize("iterations", 0, {});
    };
    const GraphId body = call.node().graph("body");
    const auto exact = unrolled(call, body);
    giveEach(call, control::loop(call.node(), {body, {counter}, operandsOf(call, "carried"), {}, 0, count}).carried);
    if (exact) giveEach(call, *exact);
}

void map(Call& call) {
    std::vector<TensorType> inputs = operandsOf(call, "xs");
    Dim count;
    for (TensorType& type : inputs) {
        if (tensors::shapeOf(type).empty()) throw CannotRun{"it maps over a tensor without axes"};
        count = call.ledger().requireEqual(count, tensors::shapeOf(type)[0], "the axes that are mapped over");
        type = {.dtype = type.dtype, .shape = part(tensors::shapeOf(type), 1), .fromData = true};
    }
    for (const TensorType& type : operandsOf(call, "pos_args")) inputs.push_back(type);
    BodyResult body = call.node().engine().runBody(call.node().graph("f"), std::move(inputs), Engine::Purpose::Repeats);
    for (TensorType& type : body.outputs)
        type = {type.dtype, type.shape ? std::optional(chain({count}, *type.shape)) : std::nullopt};
    giveEach(call, std::move(body.outputs));
    call.setMacs(count * body.macs);
}

void wrapped(Call& call) {
    BodyResult body = call.node().engine().runBody(call.node().graph("body"), operandsOf(call, "operands"));
    giveEach(call, std::move(body.outputs));
    call.setMacs(body.macs);
}

void check(Call& call) {
    const Dim holds = truthOf(call, "self|cond");
    if (holds.known()) call.ledger().requireCondition(holds, true, "an assertion");
}

void checkSize(Call& call) {
    const Dim size = call.number("size");
    call.ledger().requireAtLeast(size, call.number("min", call.name() == "sym_constrain_range" ? Dim() : 0),
                                 "an assertion");
    call.ledger().requireAtLeast(call.number("max", {}), size, "an assertion");
}

void raise(Call& call) {
    const bool negated = call.has("unless");
    const Dim condition = negated || call.has("when") ? truthOf(call, negated ? "unless" : "when") : Dim(1);
    if (condition.is(negated ? 0 : 1))
        throw CannotRun{"it raises an exception: " + shortened(call.argument("message").text, 200)};
    if (condition.known()) call.ledger().requireCondition(condition, negated, "a check that would raise an exception");
}

constexpr auto kControl = std::to_array<Operator>({
    {
        .name = "cond",
        .inputs = "pred true_fn false_fn operands",
        .outputs = "out*:?",
        .family = Control,
        .rule = cond,
        .summary = "Runs one of two graphs.",
    },
    {
        .name = "prim.If",
        .inputs = "pred",
        .outputs = "out*:?",
        .family = Control,
        .rule = cond,
        .summary = "Runs one of two branches.",
    },
    {
        .name = "while_loop",
        .inputs = "cond_fn body_fn carried_inputs additional_inputs",
        .outputs = "out*:?",
        .family = Control,
        .rule = whileLoop,
        .summary = "Runs a graph for as long as another says so.",
    },
    {
        .name = "prim.Loop",
        .inputs = "trip_count carried",
        .outputs = "out*:?",
        .family = Control,
        .rule = scriptedLoop,
        .summary = "Runs its body so many times, or while a condition holds.",
    },
    {
        .name = "map_impl",
        .inputs = "f xs pos_args",
        .outputs = "out*:?",
        .family = Control,
        .rule = map,
        .summary = "Runs a graph on each slice of the first axis.",
    },
    {
        .name = "wrap_with_set_grad_enabled",
        .inputs = "enabled body operands*",
        .outputs = "out*:?",
        .family = Control,
        .rule = wrapped,
        .summary = "Runs a graph with or without gradients.",
    },
    {
        .name = "wrap_with_autocast",
        .inputs = "device_type dtype enabled cache_enabled body operands*",
        .outputs = "out*:?",
        .family = Control,
        .rule = wrapped,
        .summary = "Runs a graph with or without autocast.",
    },
    {
        .name = "invoke_subgraph",
        .inputs = "body identifier operands*",
        .outputs = "out*:?",
        .family = Control,
        .rule = wrapped,
        .summary = "Runs a graph.",
    },
    {
        .name = "_assert_scalar _check _assert _assert_async",
        .inputs = "self assert_msg",
        .outputs = "",
        .family = Other,
        .rule = check,
        .summary = "Stops the run unless a condition holds.",
    },
    {
        .name = "_check_is_size sym_constrain_range_for_size sym_constrain_range",
        .inputs = "size min max",
        .outputs = "",
        .family = Other,
        .rule = checkSize,
        .summary = "Stops the run unless a size is in a range.",
    },
    {
        .name = "prim.RaiseException",
        .inputs = "message",
        .outputs = "",
        .family = Other,
        .rule = raise,
        .summary = "Stops the run with an exception, always or on a condition.",
    },
    {
        .name = "prim.SetAttr",
        .inputs = "name value",
        .outputs = "",
        .family = Other,
        .rule = givesNothing,
        .summary = "Leaves a value in a module's attribute for the next call.",
    },
    {
        .name = "_assert_tensor_metadata",
        .inputs = "a size stride dtype",
        .outputs = "",
        .defaults = "stride=1",
        .family = Other,
        .rule = givesNothing,
        .summary = "Checks a tensor's dtype and device.",
    },
    {
        .name = "_log_api_usage_once warn print prim.Print",
        .inputs = "message",
        .outputs = "",
        .family = Other,
        .rule = givesNothing,
        .summary = "Reports something, and computes nothing.",
    },
    {
        .name = "_set_grad_enabled set_grad_enabled",
        .inputs = "mode",
        .outputs = "",
        .family = Other,
        .rule = givesNothing,
        .summary = "Turns gradients on or off.",
    },
    {
        .name = "_enter_autocast _exit_autocast",
        .inputs = "device_type dtype enabled cache_enabled",
        .outputs = "",
        .family = Other,
        .rule = givesNothing,
        .summary = "Enters or leaves a region of autocast.",
    },
    {
        .name = "_vmap_increment_nesting _vmap_decrement_nesting lazy_load_decompositions FunctionCtx",
        .inputs = "batch_size randomness",
        .outputs = "",
        .family = Other,
        .rule = givesNothing,
        .summary = "Prepares for vmap or for a custom function, and computes nothing.",
    },
});

} // namespace

std::span<const Operator> controlOperators() {
    return kControl;
}

} // namespace shapescope::aten
