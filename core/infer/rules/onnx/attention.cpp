#include "core/infer/rules/onnx/common.h"

namespace shapescope::onnx {
namespace {

/// [batch, heads, length, head size], from that or from [batch, length, heads × head size].
Shape byHeads(RuleContext& node, std::size_t input, std::string_view headsAttribute) {
    const Shape& shape = node.shape(input, 3, 4);
    if (shape.size() == 4) return shape;
    const Dim heads = node.integer(headsAttribute);
    return {shape[0], heads, shape[1],
            node.ledger().requireDivisible(shape[2], heads, "the hidden size and the heads")};
}

void attention(RuleContext& node) {
    constexpr std::size_t kPastKey = 4;
    Ledger& ledger = node.ledger();
    const Shape query = byHeads(node, 0, "q_num_heads");
    Shape key = byHeads(node, 1, "kv_num_heads");
    Shape value = byHeads(node, 2, "kv_num_heads");
    if (node.has(kPastKey)) {
        key = shapes::concat(ledger, node.shape(kPastKey, 4, 4), key, 2);
        value = shapes::concat(ledger, node.shape(kPastKey + 1, 4, 4), value, 2);
    }
    ledger.requireEqual(query[0], key[0], "the batches of query and key");
    ledger.requireEqual(key[0], value[0], "the batches of key and value");
    ledger.requireEqual(query[3], key[3], "the head sizes of query and key");
    ledger.requireDivisible(query[1], key[1], "the heads of query and key");
    const Dim total = ledger.requireEqual(key[2], value[2], "the lengths of key and value");
    const Shape scores = with(query, 3, total);
    // A mask that is too short is padded, but one that is too long is an error.
    if (node.has(3) && node.input(3).shape && !node.shape(3).empty()) {
        const Shape& mask = node.shape(3);
        ledger.requireAtLeast(maxOf(total, 1), mask.back(), "the keys and the mask");
        shapes::stretch(ledger, part(mask, 0, mask.size() - 1), part(scores, 0, 3));
    }
    node.setShape(
        0, node.shape(0).size() == 4 ? with(query, 3, value[3]) : Shape{query[0], query[2], query[1] * value[3]});
    node.setShape(1, key);
    node.setShape(2, value);
    node.setShape(3, scores);
    node.setMacs(product(scores) * (query[3] + value[3]));
}

/// The caches are tables that positions index, or else have a row for each step of each sample.
void rotaryEmbedding(RuleContext& node) {
    sameShape(node);
    const std::size_t source = node.has(3) ? 3 : 1;
    if (!node.input(source).shape || !node.input(1).shape) return;
    const Shape& x = node.shape(0, 3, 4);
    shapes::stretch(node.ledger(), part(node.shape(source), 0, 2), {x[0], x[x.size() - 2]});
    if (node.has(3)) tensors::requireIndices(node.ledger(), node.input(3), node.shape(1, 2, 2)[0]);
}

constexpr auto kAttention = std::to_array<Operator>({
    {
        .name = "Attention",
        .inputs = "Q K V attn_mask past_key past_value nonpad_kv_seqlen",
        .outputs = "Y present_key present_value:2 qk_matmul_output",
        .family = Attention,
        .rule = attention,
        .summary = "softmax(QKᵀ × scale + mask) V, for each head.",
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
        .name = "RotaryEmbedding",
        .inputs = "X cos_cache sin_cache position_ids",
        .outputs = "Y",
        .family = Attention,
        .rule = rotaryEmbedding,
        .summary = "Turns pairs of features by an angle that grows with position.",
    },
});

constexpr auto kPreview = std::to_array<Operator>({
    {
        .name = "FlexAttention",
        .inputs = "Q K V",
        .outputs = "Y",
        .family = Attention,
        .rule = attention,
        .summary = "Attention whose scores pass through a graph of the model's own.",
    },
});

} // namespace

void linearAttention(RuleContext& node) {
    const Shape query = byHeads(node, 0, "q_num_heads");
    const Shape value = byHeads(node, 2, "kv_num_heads");
    if (node.has(3)) node.output(1).dtype = node.input(3).dtype;
    node.setShape(0, {query[0], query[2], maxOf(query[1], value[1]) * value[3]});
    node.setShape(1, windowOfStates(node, {query[0], value[1], query[3], value[3]}));
    node.setMacs(query[0] * query[2] * (query[1] + value[1]) * query[3] * value[3]);
}

std::span<const Operator> attentionOperators() {
    return kAttention;
}

std::span<const Operator> previewOperators() {
    return kPreview;
}

} // namespace shapescope::onnx
