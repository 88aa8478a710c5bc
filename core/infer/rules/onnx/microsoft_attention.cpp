#include "core/infer/rules/onnx/common.h"

namespace shapescope::onnx {
namespace {

/// A two-dimensional mask has a place for each key, past ones included.
void requireKeyMask(RuleContext& node, std::size_t mask, const Dim& batch, const Dim& total) {
    if (!node.has(mask) || !node.input(mask).shape || node.shape(mask).size() != 2) return;
    shapes::stretch(node.ledger(), node.shape(mask), {batch, total});
}

/// The hidden sizes of query, key and value in a joint projection of this width.
Shape projectionSizes(RuleContext& node, const Dim& width) {
    const Shape stated = shapeOf(node.integers("qkv_hidden_sizes"));
    return stated.size() == 3
               ? stated
               : Shape(3, node.ledger().requireDivisible(width, 3, "the projection and its three parts"));
}

template <std::size_t Mask, std::size_t Past>
void projectedAttention(RuleContext& node) {
    const Shape& x = node.shape(0, 3, 3);
    const Shape& weights = node.shape(1, 2, 2);
    node.ledger().requireEqual(x[2], weights[0], "the features and the weights' input size");
    const Shape hidden = projectionSizes(node, weights[1]);
    const Dim heads = node.integer("num_heads");
    node.setShape(0, with(x, 2, hidden[2]));

    Shape present{2, x[0], heads, x[1], floorDiv(hidden[1], heads)};
    if (node.has(Past)) {
        const Shape& past = node.shape(Past, 5, 5);
        present = node.flag("past_present_share_buffer") ? past : shapes::concat(node.ledger(), past, present, 3);
    }
    if (!node.flag("past_present_share_buffer")) requireKeyMask(node, Mask, x[0], present[3]);
    node.setShape(1, present);
    node.setMacs(x[0] * x[1] * (product(weights) + present[3] * (hidden[0] + hidden[2])));
}

void packedAttention(RuleContext& node) {
    node.setShape(0, {node.shape(0, 2, 2)[0], projectionSizes(node, node.shape(1, 2, 2)[1])[2]});
    node.setMacs({}); // depends on how long each packed sequence is
}

void packedMultiHeadAttention(RuleContext& node) {
    const Shape& query = node.shape(0, 2, 4);
    node.setShape(0, {query[0], query.size() == 4 ? query[1] * query[3] : node.shape(2, 2, 2)[1]});
    node.setMacs({});
}

/// The new keys or values as [batch, heads, length, head size], from any of the ways to pass them.
Shape newSteps(RuleContext& node, std::size_t input, const Dim& heads) {
    const Shape& shape = node.shape(node.has(input) ? input : node.has(1) ? 1 : 0, 3, 5);
    if (shape.size() == 4) return shape;
    if (shape.size() == 5) return {shape[0], shape[2], shape[1], shape[4]};
    return {shape[0], heads, shape[1], floorDiv(shape[2], node.has(1) ? heads : 3 * heads)};
}

template <std::size_t PastKey>
void multiHeadAttention(RuleContext& node) {
    const Shape& query = node.shape(0, 3, 5);
    const Dim heads = node.integer("num_heads");
    Shape key = newSteps(node, 1, heads);
    Shape value = newSteps(node, 2, heads);
    node.setShape(0, {query[0], query[1], heads * value[3]});
    if (node.has(PastKey)) {
        // Given the past's length, the cache is one buffer of fixed size.
        const bool shared = node.has(PastKey + 2);
        key = shared ? node.shape(PastKey, 4, 4) : shapes::concat(node.ledger(), node.shape(PastKey, 4, 4), key, 2);
        value = shared ? node.shape(PastKey + 1, 4, 4)
                       : shapes::concat(node.ledger(), node.shape(PastKey + 1, 4, 4), value, 2);
    }
    node.setShape(1, key);
    node.setShape(2, value);
    node.setShape(3, {query[0], heads, query[1], node.has(PastKey + 2) ? Dim() : key[2]});
    node.setMacs(query[0] * heads * query[1] * key[2] * (key[3] + value[3]));
}

template <std::size_t TotalLength>
void groupQueryAttention(RuleContext& node) {
    constexpr std::size_t kPastKey = 3;
    const Shape& query = node.shape(0, 3, 3);
    const Dim heads = node.integer("num_heads");
    const Dim sharedHeads = node.integer("kv_num_heads");
    const Dim headSize = node.ledger().requireDivisible(query[2], node.has(1) ? heads : heads + 2 * sharedHeads,
                                                        "the hidden size and the heads");
    node.setShape(0, with(query, 2, heads * headSize));

    // The cache grows to the total length, unless it is a buffer that is already as long.
    const Dim total = node.scalarSize(TotalLength, "total_length");
    for (const std::size_t cache : {0U, 1U}) {
        const bool hasPast = node.has(kPastKey + cache);
        const Shape past = hasPast ? node.shape(kPastKey + cache, 4, 4) : Shape{query[0], sharedHeads, 0, headSize};
        if (hasPast) node.output(1 + cache).dtype = node.input(kPastKey + cache).dtype;
        node.setShape(1 + cache, node.flag("sliding_window_cache") ? past : with(past, 2, maxOf(past[2], total)));
    }
    node.setShape(3, {query[0], heads, query[1], total});
    node.setMacs(2 * query[0] * heads * query[1] * total * headSize);
}

void relativePositionBias(RuleContext& node) {
    node.setShape(0, {1, node.shape(0, 2, 2)[1], node.scalarSize(1, "query_length"), node.scalarSize(2, "key_length")});
}

void gatedRelativePositionBias(RuleContext& node) {
    const Shape& tokens = node.has(6) ? node.shape(6, 2, 2) : node.shape(0, 3, 3);
    node.setShape(0, {tokens[0], node.integer("num_heads"), tokens[1], tokens[1]});
}

void removePadding(RuleContext& node) {
    const Shape& x = node.shape(0, 3, 3);
    node.setShape(0, {node.ledger().dataSize("tokens", 0, x[0] * x[1]), x[2]});
    node.setShape(1, {x[0], x[1]});
    node.setShape(2, {x[0] + 1});
    node.setShape(3, {1});
}

void restorePadding(RuleContext& node) {
    node.setShape(0, chain(node.shape(1, 2, 2), {node.shape(0, 2, 2)[1]}));
}

void longformerAttention(RuleContext& node) {
    sameShape(node);
    node.setMacs({}); // depends on how many tokens are global
}

constexpr auto kMicrosoftAttention = std::to_array<Operator>({
    {
        .name = "Attention",
        .inputs = "input weights bias mask_index past attention_bias past_sequence_length",
        .outputs = "output present",
        .family = Attention,
        .rule = projectedAttention<3, 4>,
        .summary = "Projects to query, key and value, and attends.",
    },
    {
        .name = "DecoderMaskedMultiHeadAttention",
        .inputs = "query key value mask_index attention_bias past_key past_value past_sequence_length beam_width "
                  "cache_indirection bias",
        .outputs = "output present_key present_value qk:?",
        .family = Attention,
        .rule = multiHeadAttention<5>,
        .summary = "Attention for one new token, over a shared cache.",
    },
    {
        .name = "DecoderMaskedSelfAttention",
        .inputs = "input weights bias mask_index past attention_bias past_sequence_length beam_width cache_indirection",
        .outputs = "output present",
        .family = Attention,
        .rule = projectedAttention<3, 4>,
        .summary = "Projects one new token and attends over a shared cache.",
    },
    {
        .name = "GatedRelativePositionBias",
        .inputs = "query_layer query_bias rel_pos weight bias eco_a token_offset",
        .outputs = "output",
        .family = Attention,
        .rule = gatedRelativePositionBias,
        .summary = "A position bias, gated by the query.",
    },
    {
        .name = "GroupQueryAttention",
        .inputs = "query key value past_key past_value seqlens_k total_sequence_length cos_cache sin_cache "
                  "position_ids attention_bias head_sink k_scale v_scale",
        .outputs = "output present_key present_value output_qk",
        .family = Attention,
        .rule = groupQueryAttention<6>,
        .summary = "Attention in which several query heads share a key and a value.",
    },
    {
        .name = "LinearAttention",
        .inputs = "query key value past_state decay beta",
        .outputs = "output present_state",
        .family = Attention,
        .rule = linearAttention,
        .summary = "Attention through a running state of fixed size.",
    },
    {
        .name = "LongformerAttention",
        .inputs = "input weight bias mask global_weight global_bias global",
        .outputs = "output",
        .family = Attention,
        .rule = longformerAttention,
        .summary = "Attention within a window, and to a few global tokens.",
    },
    {
        .name = "MultiHeadAttention",
        .inputs = "query key value bias key_padding_mask attention_bias past_key past_value past_sequence_length "
                  "cache_indirection",
        .outputs = "output present_key present_value qk",
        .family = Attention,
        .rule = multiHeadAttention<6>,
        .summary = "Attention over query, key and value that are already projected.",
    },
    {
        .name = "PackedAttention",
        .inputs = "input weights bias token_offset cumulative_sequence_length attention_bias",
        .outputs = "output",
        .family = Attention,
        .rule = packedAttention,
        .summary = "Projects and attends over tokens without padding.",
    },
    {
        .name = "PackedMultiHeadAttention",
        .inputs = "query key value bias token_offset cumulative_sequence_length attention_bias",
        .outputs = "output",
        .family = Attention,
        .rule = packedMultiHeadAttention,
        .summary = "Attention over tokens without padding.",
    },
    {
        .name = "QAttention",
        .inputs = "input weight bias input_scale weight_scale mask_index input_zero_point weight_zero_point past",
        .outputs = "output:2 present:2",
        .family = Attention,
        .rule = projectedAttention<5, 8>,
        .summary = "Attention with a quantised projection.",
    },
    {
        .name = "RelativePositionBias",
        .inputs = "bias_table query_length key_length",
        .outputs = "output",
        .family = Attention,
        .rule = relativePositionBias,
        .summary = "A bias for each head, by the distance between tokens.",
    },
    {
        .name = "RemovePadding",
        .inputs = "input sequence_token_count",
        .outputs = "output token_offset:int32 cumulated_seq_len:int32 max_seq_len:int32",
        .family = Layout,
        .rule = removePadding,
        .summary = "Packs the real tokens of a batch together.",
    },
    {
        .name = "RestorePadding",
        .inputs = "input token_offset",
        .outputs = "output",
        .family = Layout,
        .rule = restorePadding,
        .summary = "Spreads packed tokens out into a padded batch.",
    },
    {
        .name = "RotaryEmbedding",
        .inputs = "input position_ids cos_cache sin_cache",
        .outputs = "output",
        .family = Attention,
        .rule = sameShape,
        .summary = "Turns pairs of features by an angle that grows with position.",
    },
    {
        .name = "SparseAttention",
        .inputs = "query key value past_key past_value block_row_indices block_col_indices total_sequence_length "
                  "key_total_sequence_lengths cos_cache sin_cache",
        .outputs = "output present_key present_value",
        .family = Attention,
        .rule = groupQueryAttention<7>,
        .summary = "Grouped attention over chosen blocks of keys.",
    },
});

} // namespace

std::span<const Operator> microsoftAttentionOperators() {
    return kMicrosoftAttention;
}

} // namespace shapescope::onnx
