#include "core/infer/rules/keras/common.h"

namespace shapescope::keras {
namespace {

/// The first of a list, whose others are states.
TensorType sequenceIn(Call& call) {
    return arguments::itemOf(call.tensors("inputs"), 0, "inputs");
}

/// What one direction of a recurrent layer gives.
struct Recurrence {
    Shape output;
    std::vector<Shape> states = {};
    Dim steps = {}; ///< how often each weight multiplies
};

Recurrence convolutionalRecurrence(Call& call, const Shape& input) {
    if (input.size() < 4) throw CannotRun{"its input has no spatial axis"};
    const Shape frame = shapes::without(input, 1);
    const Shape image = startsWithChannels(call) ? frame : shapes::channelsFirst(frame);
    const Shape slid =
        shapes::slide(call.ledger(), image, windowsOver(call, call.perAxis("kernel_size", image.size() - 2, {})));
    const Shape state = inOwnFormat(call, with(slid, 1, call.number("filters")));
    const Shape output = call.flag("return_sequences") ? shapes::inserted(state, 1, input[1]) : state;
    return {output, {state, state}, product(shapes::without(slid, 1)) * input[1]};
}

Recurrence recurrenceOf(Call& call, const std::string& kind, std::string_view unitsName) {
    const Shape input = tensors::shapeOf(sequenceIn(call));
    if (kind.starts_with("ConvLSTM")) return convolutionalRecurrence(call, input);
    if (input.size() != 3) throw Undetermined{"its input has not three axes"};
    std::vector<std::string> cells{kind + "Cell"};
    if (kind == "RNN") cells.clear();
    for (const Argument& cell : call.argument("cell").items) cells.push_back(cell.text);
    const std::size_t time = call.flag("time_major") ? 0 : 1;
    call.node().engine().markRole(input[time], AxisRole::Time);
    call.node().engine().markRole(input[1 - time], AxisRole::Batch);
    Recurrence result{.output = {}, .steps = input[0] * input[1]};
    for (std::size_t i = 0; i < cells.size(); ++i) {
        if (!hasWord("LSTMCell GRUCell SimpleRNNCell", cells[i]))
            throw Undetermined{"only its code knows what its cell gives"};
        const Shape state{input[1 - time], arguments::itemOf(call.numbers(unitsName), i, "units")};
        result.states.insert(result.states.end(), cells[i] == "LSTMCell" ? 2 : 1, state);
        result.output = call.flag("return_sequences") ? with(input, 2, state[1]) : state;
    }
    if (result.states.empty()) throw Undetermined{"it has no cell"};
    return result;
}

void giveAll(Call& call, const std::vector<Shape>& outputs, const std::vector<Shape>& states) {
    std::size_t position = 0;
    for (const Shape& shape : outputs) giveComputed(call, shape, position++);
    for (const Shape& shape : call.flag("return_state") ? states : std::vector<Shape>())
        giveComputed(call, shape, position++);
}

void recur(Call& call) {
    const Recurrence run = recurrenceOf(call, std::string(call.name()), "units");
    giveAll(call, {run.output}, run.states);
    call.setMacs(run.steps * elementsOfWeights(call, "kernel"));
}

void recurBothWays(Call& call) {
    const std::string kind = call.text("layer", "");
    const Recurrence forward = recurrenceOf(call, kind, "units");
    const Recurrence backward = recurrenceOf(call, kind, "backward_units|units");
    const std::string mode = call.text("merge_mode", "concat");
    std::vector<Shape> outputs{forward.output};
    if (mode == "none") outputs.push_back(backward.output);
    if (mode == "concat") outputs[0].back() = outputs[0].back() + backward.output.back();
    std::vector<Shape> states = forward.states;
    states.insert(states.end(), backward.states.begin(), backward.states.end());
    giveAll(call, outputs, states);
    call.setMacs(forward.steps * elementsOfWeights(call, "kernel"));
}

void attendWithHeads(Call& call) {
    const Shape& query = call.shape("query", 3);
    const Shape& value = call.shape("value", query.size(), query.size());
    const Shape& key = call.has("key") ? call.shape("key", query.size(), query.size()) : value;
    const Dim heads = call.number("num_heads|num_query_heads");
    const Dim cachedHeads = call.number("num_key_value_heads", heads);
    const Dim keyWidth = call.number("key_dim|head_dim");
    const Dim valueWidth = call.number("value_dim", keyWidth);
    const std::size_t last = query.size() - 1;
    const Shape width = call.has("output_shape") ? call.numbers("output_shape") : Shape{query[last]};
    std::vector<std::size_t> attended = shapes::axisIndices(call.integers("attention_axes"), query.size());
    for (std::size_t axis = 1; axis < last && !call.has("attention_axes"); ++axis) attended.push_back(axis);
    Shape outer;
    std::array<Shape, 2> inner;
    Shape result = part(query, 0, last);
    for (std::size_t axis = 0; axis < last; ++axis) {
        if (std::ranges::count(attended, axis) == 0) {
            result[axis] = call.ledger().requireBroadcast(query[axis], value[axis]);
            outer.push_back(result[axis]);
            continue;
        }
        inner[0].push_back(query[axis]);
        inner[1].push_back(
            call.ledger().requireEqual(key[axis], value[axis], "the lengths of the keys and the values"));
    }
    const Shape scores = chain(chain(outer, {heads}), chain(inner[0], inner[1]));
    giveComputed(call, chain(result, width));
    if (call.flag("return_attention_scores")) giveComputed(call, scores, 1);
    const Dim projections = product(query) * heads * keyWidth +
                            cachedHeads * (product(key) * keyWidth + product(value) * valueWidth) +
                            product(result) * heads * valueWidth * product(width);
    call.setMacs(projections + product(scores) * (keyWidth + valueWidth));
}

/// Many people have a layer of their own called Attention, and an .h5 does not tell it from this one.
void attendPlainly(Call& call) {
    if (!call.has("use_scale")) throw Undetermined{"it is a custom layer of that name"};
    const std::vector<TensorType> inputs = call.tensors("inputs");
    arguments::requireItems(inputs.size(), 2, "inputs");
    const Shape& keys = tensors::shapeOf(inputs.back());
    const auto [scores, scoring] = shapes::matmul(call.ledger(), tensors::shapeOf(inputs[0]), shapes::turned(keys));
    const auto [shape, weighing] = shapes::matmul(call.ledger(), scores, tensors::shapeOf(inputs[1]));
    giveComputed(call, shape);
    if (call.flag("return_attention_scores")) giveComputed(call, scores, 1);
    call.setMacs(scoring + weighing);
}

constexpr auto kSequenceRows = std::to_array<Operator>({
    {
        .name = "LSTM GRU SimpleRNN RNN ConvLSTM1D ConvLSTM2D ConvLSTM3D",
        .inputs = "inputs initial_state mask",
        .outputs = "output:? states*:?",
        .family = Recurrent,
        .rule = recur,
        .summary = "Runs a recurrent cell along a sequence.",
    },
    {
        .name = "Bidirectional",
        .inputs = "inputs initial_state mask",
        .outputs = "output:? states*:?",
        .defaults = "merge_mode=concat",
        .family = Recurrent,
        .rule = recurBothWays,
        .summary = "Runs a recurrent layer in both directions.",
    },
    {
        .name = "MultiHeadAttention GroupQueryAttention GroupedQueryAttention",
        .inputs = "query value key",
        .outputs = "output:? scores:?",
        .family = Attention,
        .rule = attendWithHeads,
        .summary = "Attention with several heads, and its projections.",
    },
    {
        .name = "Attention AdditiveAttention",
        .inputs = "inputs mask",
        .outputs = "output:? scores:?",
        .family = Attention,
        .rule = attendPlainly,
        .summary = "Weighs values by how well their keys match each query.",
    },
});

} // namespace

Dim elementsOfWeights(Call& call, std::string_view ending) {
    std::optional<Dim> count;
    for (const Attribute& attribute : call.node().engine().model().nodes[call.node().id()].attributes) {
        if (attribute.name.ends_with(ending) && call.argument(attribute.name).kind == Argument::Kind::Input)
            count = count.value_or(0) + product(call.shape(attribute.name));
    }
    return count.value_or(Dim());
}

std::span<const Operator> sequenceOperators() {
    return kSequenceRows;
}

} // namespace shapescope::keras
