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
    if (trips > kMostTrips || std::ranges::none_of(carried, &TensorType::isNumber)) return std::nullopt;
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

void autocast(Call& call) {
    // The rules know nothing of autocast's lists of operators, so dtypes under it are left to the file.
    if (call.flag("enabled", true)) throw Undetermined{"autocast decides the dtypes"};
    wrapped(call);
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

// clang-format off
constexpr auto kControl = std::to_array<Operator>({
    {"cond", "pred true_fn false_fn operands", "out*:?", Control, cond, "Runs one of two graphs."},
    {"prim.If", "pred", "out*:?", Control, cond, "Runs one of two branches."},
    {"while_loop", "cond_fn body_fn carried_inputs additional_inputs", "out*:?", Control, whileLoop, "Runs a graph for as long as another says so."},
    {"prim.Loop", "trip_count carried", "out*:?", Control, scriptedLoop, "Runs its body so many times, or while a condition holds."},
    {"map_impl", "f xs pos_args", "out*:?", Control, map, "Runs a graph on each slice of the first axis."},
    {"wrap_with_set_grad_enabled", "enabled body operands*", "out*:?", Control, wrapped, "Runs a graph with or without gradients."},
    {"wrap_with_autocast", "device_type dtype enabled cache_enabled body operands*", "out*:?", Control, autocast, "Runs a graph with or without autocast."},
    {"invoke_subgraph", "body identifier operands*", "out*:?", Control, wrapped, "Runs a graph."},
    {"_assert_scalar _check _assert _assert_async", "self assert_msg", "", Other, check, "Stops the run unless a condition holds."},
    {"_check_is_size sym_constrain_range_for_size sym_constrain_range", "size min max", "", Other, checkSize, "Stops the run unless a size is in a range."},
    {"prim.RaiseException", "message", "", Other, raise, "Stops the run with an exception, always or on a condition."},
    {"_assert_tensor_metadata", "a size stride dtype", "", Other, givesNothing, "Checks a tensor's dtype and device."},
    {"_log_api_usage_once warn print prim.Print", "message", "", Other, givesNothing, "Reports something, and computes nothing."},
    {"_set_grad_enabled set_grad_enabled", "mode", "", Other, givesNothing, "Turns gradients on or off."},
    {"_enter_autocast _exit_autocast", "device_type dtype enabled cache_enabled", "", Other, givesNothing, "Enters or leaves a region of autocast."},
    {"_vmap_increment_nesting _vmap_decrement_nesting lazy_load_decompositions FunctionCtx", "batch_size randomness", "", Other, givesNothing, "Prepares for vmap or for a custom function, and computes nothing."},
});
// clang-format on

} // namespace

std::span<const Operator> controlOperators() {
    return kControl;
}

} // namespace shapescope::aten
