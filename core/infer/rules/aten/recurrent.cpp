#include "core/infer/engine.h"
#include "core/infer/rules/aten/common.h"
#include "core/infer/shapes/facts.h"

namespace shapescope::aten {
namespace {

void markRoles(Call& call, const Dim& time, const Dim& batch) {
    call.node().engine().markRole(time, AxisRole::Time);
    call.node().engine().markRole(batch, AxisRole::Batch);
}

void recur(Call& call) {
    const bool packed = call.has("batch_sizes");
    const Shape& input = packed ? call.shape(2, 2) : call.shape(3, 3);
    const std::vector<TensorType> states = call.tensors("hx");
    const std::vector<TensorType> weights = call.tensors("params");
    if (states.empty() || weights.empty() || tensors::shapeOf(states[0]).size() != 3)
        throw CannotRun{"its state or its weights are missing"};
    const Shape& state = tensors::shapeOf(states[0]);
    if (!packed) {
        const bool batchFirst = call.flag("batch_first");
        markRoles(call, input[batchFirst ? 1 : 0], input[batchFirst ? 0 : 1]);
        call.ledger().requireEqual(input[batchFirst ? 0 : 1], state[1], "the batches of the input and of the state");
    }
    if (const Shape& first = tensors::shapeOf(weights[0]); first.size() == 2)
        call.ledger().requireEqual(input.back(), first[1], "the width of the input and of the weights");
    call.give(with(input, input.size() - 1, state[2] * (call.flag("bidirectional") ? 2 : 1)));
    for (std::size_t i = 0; i < states.size(); ++i) call.give(i + 1, tensors::shapeOf(states[i]));
    // Each step multiplies once by every matrix.
    Dim perStep = 0;
    for (const TensorType& weight : weights)
        perStep = perStep + (tensors::shapeOf(weight).size() == 2 ? product(tensors::shapeOf(weight)) : 0);
    call.setMacs(product(part(input, 0, input.size() - 1)) * perStep);
}

void cell(Call& call) {
    const std::vector<TensorType> states = call.tensors("hx");
    for (std::size_t i = 0; i < states.size(); ++i) call.give(i, tensors::shapeOf(states[i]));
    call.setMacs(call.shape(2, 2)[0] * (product(call.shape("w_ih")) + product(call.shape("w_hh"))));
}

/// The steps of all the sequences, and for each point in time how many sequences reach it.
std::pair<TensorType, TensorType> packed(Call& call) {
    const Shape& input = call.shape(2);
    const bool batchFirst = call.flag("batch_first");
    const Dim& time = input[batchFirst ? 1 : 0];
    markRoles(call, time, input[batchFirst ? 0 : 1]);
    const Dim batch = call.ledger().requireEqual(input[batchFirst ? 0 : 1], call.shape("lengths", 1, 1)[0],
                                                 "the batch and the number of lengths");
    call.node().engine().markRole(call.shape("lengths")[0], AxisRole::Batch);
    const TensorType& lengths = call.tensor("lengths");
    TensorType total{DType::Int64, Shape()};
    tensors::foldElements(total, lengths, Binary::Add);
    const Dim steps = total.contents ? contents::largest(total) : call.ledger().dataSize("steps", 1, time * batch);
    const Dim longest = total.contents ? contents::largest(lengths) : call.ledger().dataSize("longest", 1, time);
    TensorType counts{DType::Int64, Shape{longest}};
    counts.facts = facts::withLargest(batch);
    counts.facts.edit().startsAtLargest = batch.known();
    return {{call.self().dtype, chain({steps}, part(input, 2))}, counts};
}

void pack(Call& call) {
    std::tie(call.result(0), call.result(1)) = packed(call);
}

void packSequence(Call& call) {
    pack(call);
    const TensorType order =
        call.flag("enforce_sorted", true) ? opaqueType() : TensorType{DType::Int64, call.shape("lengths")};
    call.result(2) = call.result(3) = order;
}

void unpack(Call& call, const TensorType& data, const TensorType& counts) {
    if (tensors::shapeOf(counts).size() != 1) throw CannotRun{"batch_sizes is not a vector"};
    const Dim& longest = tensors::shapeOf(counts)[0];
    call.node().engine().markRole(longest, AxisRole::Time);
    const Dim padded = maxOf(call.number("total_length", 0), longest);
    const Dim& time = padded.size == longest.size ? longest : padded;
    const Dim known = contents::largest(counts);
    const Dim batch = known.known() ? known : call.ledger().dataSize("batch", 1, {});
    call.result(0) = {data.dtype, chain(call.flag("batch_first") ? Shape{batch, time} : Shape{time, batch},
                                        part(tensors::shapeOf(data), 1))};
    call.result(1) = {DType::Int64, Shape{batch}};
}

void padPacked(Call& call) {
    unpack(call, call.self(), call.tensor("batch_sizes"));
}

void padPackedSequence(Call& call) {
    const std::vector<TensorType> parts = call.tensors("sequence");
    if (parts.size() < 2) throw Undetermined{"its argument is not a packed sequence"};
    unpack(call, parts[0], parts[1]);
}

void padSequences(Call& call) {
    const std::vector<TensorType> sequences = call.tensors("sequences");
    Dim time = 0;
    for (const TensorType& sequence : sequences) time = maxOf(time, product(part(tensors::shapeOf(sequence), 0, 1)));
    if (sequences.empty()) throw CannotRun{"it has no sequences"};
    const Dim batch = std::ssize(sequences);
    call.give({sequences[0].dtype, chain(call.flag("batch_first") ? Shape{batch, time} : Shape{time, batch},
                                         part(tensors::shapeOf(sequences[0]), 1))});
}

constexpr std::string_view kRecurrence =
    "input hx params has_biases:b num_layers dropout train bidirectional batch_first|data batch_sizes hx params "
    "has_biases num_layers dropout train bidirectional";

constexpr auto kRecurrent = std::to_array<Operator>({
    {
        .name = "lstm quantized_lstm",
        .inputs = kRecurrence,
        .outputs = "output h_n c_n",
        .family = Recurrent,
        .rule = recur,
        .summary = "Layers of long short-term memory over a sequence.",
    },
    {
        .name = "gru quantized_gru",
        .inputs = kRecurrence,
        .outputs = "output h_n",
        .family = Recurrent,
        .rule = recur,
        .summary = "Layers of gated recurrent units over a sequence.",
    },
    {
        .name = "rnn_tanh rnn_relu",
        .inputs = kRecurrence,
        .outputs = "output h_n",
        .family = Recurrent,
        .rule = recur,
        .summary = "Plain recurrent layers over a sequence.",
    },
    {
        .name = "lstm_cell",
        .inputs = "input hx w_ih w_hh b_ih b_hh",
        .outputs = "h c",
        .family = Recurrent,
        .rule = cell,
        .summary = "One step of long short-term memory.",
    },
    {
        .name = "gru_cell rnn_tanh_cell rnn_relu_cell",
        .inputs = "input hx w_ih w_hh b_ih b_hh",
        .outputs = "h",
        .family = Recurrent,
        .rule = cell,
        .summary = "One recurrent step.",
    },
    {
        .name = "_pack_padded_sequence",
        .inputs = "input lengths batch_first",
        .outputs = "data batch_sizes:int64",
        .family = Layout,
        .rule = pack,
        .summary = "Drops the padding of a batch of sequences.",
    },
    {
        .name = "pack_padded_sequence",
        .inputs = "input lengths batch_first enforce_sorted",
        .outputs = "data batch_sizes:int64 sorted_indices:? unsorted_indices:?",
        .family = Layout,
        .rule = packSequence,
        .summary = "Drops the padding of a batch of sequences.",
    },
    {
        .name = "_pad_packed_sequence",
        .inputs = "data batch_sizes batch_first padding_value total_length",
        .outputs = "padded lengths:int64",
        .family = Layout,
        .rule = padPacked,
        .summary = "Pads packed sequences to one length.",
    },
    {
        .name = "pad_packed_sequence",
        .inputs = "sequence batch_first padding_value total_length",
        .outputs = "padded:? lengths:int64",
        .family = Layout,
        .rule = padPackedSequence,
        .summary = "Pads packed sequences to one length.",
    },
    {
        .name = "pad_sequence",
        .inputs = "sequences batch_first padding_value",
        .outputs = "out:?",
        .family = Layout,
        .rule = padSequences,
        .summary = "Stacks sequences, padded to the longest.",
    },
});

} // namespace

std::span<const Operator> recurrentOperators() {
    return kRecurrent;
}

} // namespace shapescope::aten
