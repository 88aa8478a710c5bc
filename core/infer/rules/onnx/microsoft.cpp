#include "core/infer/rules/onnx/common.h"
#include "core/infer/shapes/selection.h"

namespace shapescope::onnx {
namespace {

void quantisedConcat(RuleContext& node) {
    concatEvery(node, 2, 3);
    node.output(0).forgetElements(); // each part is brought to the result's scale
}

void reduceByAttribute(RuleContext& node) {
    reduceAxes(node, node.integers("axes"));
}

void reduceSumInteger(RuleContext& node) {
    node.output(0).dtype = node.input(0).dtype == DType::UInt8 ? DType::UInt32 : DType::Int32;
    reduceByAttribute(node);
}

void gatherBlockQuantised(RuleContext& node) {
    Shape data = node.shape(0, 1, kAnyRank);
    const Int bits = node.integer("bits", 4);
    if (node.input(0).dtype == DType::UInt8 && bits > 0 && bits <= 8)
        data.back() = data.back() * (8 / bits); // several to a byte
    node.setShape(0, shapes::gather(data, node.shape(1), axisIndex(node.integer("gather_axis", 0), data.size())));
}

void torchEmbedding(RuleContext& node) {
    node.setShape(0, shapes::gather(node.shape(0, 2, 2), node.shape(1), 0));
}

void embedLayerNormalisation(RuleContext& node) {
    constexpr std::size_t kMask = 7;
    constexpr std::size_t kPositionIds = 8;
    Shape ids = node.shape(0, 2, 2);
    for (const std::size_t other : {std::size_t{1}, kMask}) {
        if (node.has(other)) ids = shapes::same(node.ledger(), ids, node.shape(other, 2, 2));
    }
    if (!node.has(kPositionIds))
        node.ledger().requireAtLeast(node.shape(3, 2, 2)[0], ids[1], "the table of positions and the sequence");
    const Shape result = chain(ids, {node.shape(2, 2, 2)[1]});
    node.setShape(0, result);
    node.setShape(1, {ids[0]});
    node.setShape(2, result);
}

void skipLayerNormalisation(RuleContext& node) {
    const Shape& input = node.shape(0, 1, kAnyRank);
    node.setShape(0, input);
    node.setShape(3, input);
    node.setShape(1, with(input, input.size() - 1, 1));
    node.setShape(2, with(input, input.size() - 1, 1));
}

void biasSplitGelu(RuleContext& node) {
    const Shape& x = node.shape(0, 3, 3);
    node.setShape(0, with(x, 2, node.ledger().requireDivisible(x[2], 2, "the features and their two halves")));
}

void expandDims(RuleContext& node) {
    const MaybeInt axis = node.scalar(1).constant();
    if (!axis) return node.setShape(0, Shape(node.shape(0).size() + 1));
    node.set(0, tensors::unsqueezed(rankedInput(node, 0), *axis));
}

void pairwiseDistance(RuleContext& node) {
    node.setShape(0, {node.shape(0, 2, 2)[0], node.shape(1, 2, 2)[0]});
}

void murmurHash(RuleContext& node) {
    node.output(0).dtype = node.flag("positive", true) ? DType::UInt32 : DType::Int32;
    sameShape(node);
}

void uniqueInOrder(RuleContext& node) {
    const Dim& length = node.shape(0, 1, 1)[0];
    const Dim count = shapes::distinctCount(node.ledger(), length);
    node.setShape(0, {count});
    node.setShape(1, {length});
    node.setShape(2, {count});
}

void tokenizer(RuleContext& node) {
    node.setShape(0, chain(node.shape(0), {node.ledger().dataSize("tokens", 0, {})}));
}

void unfold(RuleContext& node) {
    const Shape& x = node.shape(0);
    const std::size_t axis = axisIndex(node.integer("dim", -1), x.size());
    node.setShape(0, shapes::unfolded(node.ledger(), x, axis, node.integer("size"), node.integer("step", 1)));
}

constexpr auto kMicrosoft = std::to_array<Operator>({
    {
        .name = "BiasAdd",
        .inputs = "X bias skip",
        .outputs = "Y",
        .family = Arithmetic,
        .rule = sameShape,
        .summary = "Adds a bias and a skip connection.",
    },
    {
        .name = "BiasDropout",
        .inputs = "data bias residual ratio training_mode",
        .outputs = "output mask:bool",
        .family = Activation,
        .rule = sameShape,
        .summary = "Bias, dropout and a skip connection in one.",
    },
    {
        .name = "BiasGelu",
        .inputs = "A B",
        .outputs = "C",
        .family = Activation,
        .rule = sameShape,
        .summary = "GELU of the input plus a bias.",
    },
    {
        .name = "BiasSoftmax",
        .inputs = "data bias",
        .outputs = "output",
        .family = Activation,
        .rule = sameShape,
        .summary = "Softmax of the input plus a bias.",
    },
    {
        .name = "BiasSplitGelu",
        .inputs = "X bias",
        .outputs = "Y",
        .family = Activation,
        .rule = biasSplitGelu,
        .summary = "Adds a bias, then gates one half by the GELU of the other.",
    },
    {
        .name = "CDist",
        .inputs = "A B",
        .outputs = "C",
        .family = Reduction,
        .rule = pairwiseDistance,
        .summary = "The distance between each row of A and each of B.",
    },
    {
        .name = "ComplexMul",
        .inputs = "A B",
        .outputs = "C",
        .family = Arithmetic,
        .rule = broadcastOf<0, 1>,
        .summary = "Product of complex numbers.",
    },
    {
        .name = "ComplexMulConj",
        .inputs = "A B",
        .outputs = "C",
        .family = Arithmetic,
        .rule = broadcastOf<0, 1>,
        .summary = "Product of A and the conjugate of B.",
    },
    {
        .name = "DequantizeLinear",
        .inputs = "x x_scale x_zero_point",
        .outputs = "y:1",
        .family = Conversion,
        .traits = {Trait::Dequantises},
        .rule = sameShape,
        .summary = "(x − zero point) × scale.",
    },
    {
        .name = "EmbedLayerNormalization",
        .inputs =
            "input_ids segment_ids word_embedding position_embedding segment_embedding gamma beta mask position_ids",
        .outputs = "output:2 mask_index:int32 embedding_sum:2",
        .family = Normalisation,
        .rule = embedLayerNormalisation,
        .summary = "Sums word, position and segment embeddings, and normalises.",
    },
    {
        .name = "ExpandDims",
        .inputs = "X axis",
        .outputs = "Y",
        .family = Layout,
        .rule = expandDims,
        .summary = "Adds an axis of size 1.",
    },
    {
        .name = "FastGelu",
        .inputs = "X bias",
        .outputs = "Y",
        .family = Activation,
        .rule = sameShape,
        .summary = "GELU by way of tanh, after an optional bias.",
    },
    {
        .name = "GatherBlockQuantized",
        .inputs = "data indices scales zero_points",
        .outputs = "output:2",
        .family = Indexing,
        .rule = gatherBlockQuantised,
        .summary = "Picks rows of a block-quantised table, and dequantises them.",
    },
    {
        .name = "GatherND",
        .inputs = "data indices",
        .outputs = "output",
        .defaults = "batch_dims=0",
        .family = Indexing,
        .rule = gatherNd,
        .summary = "Picks slices by tuples of indices.",
    },
    {
        .name = "Gelu",
        .inputs = "X",
        .outputs = "Y",
        .family = Activation,
        .rule = sameShape,
        .summary = "x times the normal distribution's probability of less than x.",
    },
    {
        .name = "GroupNorm",
        .inputs = "X gamma beta",
        .outputs = "Y",
        .defaults = "groups=1",
        .family = Normalisation,
        .rule = sameShape,
        .summary = "Group normalisation, with an optional SiLU.",
    },
    {
        .name = "Inverse",
        .inputs = "X",
        .outputs = "Y",
        .family = Arithmetic,
        .rule = sameShape,
        .summary = "The inverse of each matrix.",
    },
    {
        .name = "MulInteger",
        .inputs = "A A_zero_point B B_zero_point",
        .outputs = "C:int32",
        .family = Arithmetic,
        .rule = broadcastOf<0, 2>,
        .summary = "Product of 8-bit integers, in 32 bits.",
    },
    {
        .name = "MurmurHash3",
        .inputs = "X",
        .outputs = "Y:?",
        .family = Conversion,
        .rule = murmurHash,
        .summary = "A 32-bit hash of each element.",
    },
    {
        .name = "NGramRepeatBlock",
        .inputs = "input_ids scores",
        .outputs = "scores_out:1",
        .family = Indexing,
        .rule = sameShape<1>,
        .summary = "Forbids tokens that would repeat an n-gram.",
    },
    {
        .name = "Pad",
        .inputs = "data pads value",
        .outputs = "output",
        .defaults = "pads=0",
        .family = Layout,
        .rule = pad,
        .summary = "Adds elements at the ends of axes.",
    },
    {
        .name = "QEmbedLayerNormalization",
        .inputs = "input_ids segment_ids word_embedding_quant position_embedding_quant segment_embedding gamma_quant "
                  "beta_quant mask quantisation*",
        .outputs = "layernorm_out:float32 mask_index_out:int32",
        .family = Normalisation,
        .rule = embedLayerNormalisation,
        .summary = "EmbedLayerNormalization with 8-bit tables.",
    },
    {
        .name = "QLinearAdd",
        .inputs = "A A_scale A_zero_point B B_scale B_zero_point C_scale C_zero_point",
        .outputs = "C",
        .family = Arithmetic,
        .rule = broadcastOf<0, 3>,
        .summary = "A quantised sum.",
    },
    {
        .name = "QLinearConcat",
        .inputs = "Y_scale Y_zero_point inputs*",
        .outputs = "Y:1",
        .family = Layout,
        .rule = quantisedConcat,
        .summary = "Joins quantised tensors along an axis.",
    },
    {
        .name = "QLinearLeakyRelu",
        .inputs = "X X_scale X_zero_point Y_scale Y_zero_point",
        .outputs = "Y",
        .family = Activation,
        .rule = sameShape,
        .summary = "A quantised leaky ReLU.",
    },
    {
        .name = "QLinearMul",
        .inputs = "A A_scale A_zero_point B B_scale B_zero_point C_scale C_zero_point",
        .outputs = "C",
        .family = Arithmetic,
        .rule = broadcastOf<0, 3>,
        .summary = "A quantised product.",
    },
    {
        .name = "QLinearReduceMean",
        .inputs = "data data_scale data_zero_point reduced_scale reduced_zero_point",
        .outputs = "reduced",
        .family = Reduction,
        .rule = reduceByAttribute,
        .summary = "A quantised average over axes.",
    },
    {
        .name = "QLinearSigmoid",
        .inputs = "X X_scale X_zero_point Y_scale Y_zero_point",
        .outputs = "Y",
        .family = Activation,
        .rule = sameShape,
        .summary = "A quantised sigmoid.",
    },
    {
        .name = "QLinearSoftmax",
        .inputs = "X X_scale x_zero_point y_scale y_zero_point",
        .outputs = "Y",
        .family = Activation,
        .rule = sameShape,
        .summary = "A quantised softmax.",
    },
    {
        .name = "QLinearWhere",
        .inputs = "condition X x_scale x_zero_point Y y_scale y_zero_point z_scale z_zero_point",
        .outputs = "Z:1",
        .family = Arithmetic,
        .rule = broadcastOf<0, 1, 4>,
        .summary = "A quantised Where.",
    },
    {
        .name = "QuantizeLinear",
        .inputs = "x y_scale y_zero_point",
        .outputs = "y:2",
        .family = Conversion,
        .traits = {Trait::Quantises},
        .rule = quantise,
        .summary = "x / scale + zero point, rounded and saturated.",
    },
    {
        .name = "QuickGelu",
        .inputs = "X",
        .outputs = "Y",
        .family = Activation,
        .rule = sameShape,
        .summary = "x × sigmoid(αx).",
    },
    {
        .name = "Range",
        .inputs = "start limit delta",
        .outputs = "Y",
        .family = Source,
        .rule = range,
        .summary = "Numbers from start up to limit, delta apart.",
    },
    {
        .name = "ReduceSumInteger",
        .inputs = "data",
        .outputs = "reduced:?",
        .family = Reduction,
        .rule = reduceSumInteger,
        .summary = "Sum of 8-bit integers over axes, in 32 bits.",
    },
    {
        .name = "SkipGroupNorm",
        .inputs = "X gamma beta skip bias",
        .outputs = "Y S",
        .defaults = "groups=1",
        .family = Normalisation,
        .rule = sameShape,
        .summary = "Adds a skip connection and a bias, then normalises groups.",
    },
    {
        .name = "SkipLayerNormalization",
        .inputs = "input skip gamma beta bias",
        .outputs = "output mean:float32 inv_std_var:float32 input_skip_bias_sum",
        .family = Normalisation,
        .rule = skipLayerNormalisation,
        .summary = "Adds a skip connection and a bias, then normalises.",
    },
    {
        .name = "SkipSimplifiedLayerNormalization",
        .inputs = "input skip gamma bias",
        .outputs = "output mean:float32 inv_std_var:float32 input_skip_bias_sum",
        .family = Normalisation,
        .rule = skipLayerNormalisation,
        .summary = "Adds a skip connection and a bias, then normalises by the RMS.",
    },
    {
        .name = "Tokenizer",
        .inputs = "X",
        .outputs = "Y:string",
        .family = Conversion,
        .rule = tokenizer,
        .summary = "Cuts each string into tokens.",
    },
    {
        .name = "TorchEmbedding",
        .inputs = "weight indices padding_idx scale_grad_by_freq",
        .outputs = "Y",
        .family = Indexing,
        .rule = torchEmbedding,
        .summary = "Picks rows of a table.",
    },
    {
        .name = "Trilu",
        .inputs = "X k",
        .outputs = "Y",
        .family = Indexing,
        .rule = sameShape,
        .summary = "Zeroes all but one triangle of each matrix.",
    },
    {
        .name = "UnfoldTensor",
        .inputs = "input",
        .outputs = "output",
        .family = Layout,
        .rule = unfold,
        .summary = "Every window along an axis, on a new last axis.",
    },
    {
        .name = "Unique",
        .inputs = "x",
        .outputs = "y idx:int64 counts:int64",
        .family = Indexing,
        .rule = uniqueInOrder,
        .summary = "Each distinct element, in order of appearance.",
    },
});

} // namespace

std::span<const Operator> microsoftOperators() {
    return kMicrosoft;
}

} // namespace shapescope::onnx
