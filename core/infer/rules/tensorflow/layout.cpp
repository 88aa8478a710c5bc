#include "core/infer/rules/tensorflow/shared.h"
#include "core/infer/rules/tensorflow/tables.h"

namespace shapescope::tensorflow {
namespace {

/// Its axis is the first or the last input.
template <bool AxisIsFirst>
void joinAlong(RuleContext& node) {
    const std::size_t position = AxisIsFirst ? 0 : node.inputCount() - 1;
    const Int axis = arguments::itemOf(node.constants(position), 0, "axis");
    const DType dtype = node.input(AxisIsFirst ? 1 : 0).dtype;
    std::vector<TensorType> parts = allInputs(node);
    parts.erase(parts.begin() + static_cast<std::ptrdiff_t>(position));
    node.set(0, tensors::joined(node.ledger(), parts, axis, dtype));
}

void shapesOfInputs(RuleContext& node) {
    node.ignoreData();
    for (std::size_t i = 0; i < node.outputCount(); ++i)
        node.set(i, tensors::vectorOf(node.output(i).dtype, node.shape(i)));
}

void sizeOfInput(RuleContext& node) {
    node.ignoreData();
    node.setShape(0, {});
    node.output(0).contents = Contents{{product(node.shape(0))}};
}

void onesLike(RuleContext& node) {
    node.ignoreData();
    const DType dtype = node.input(0).dtype;
    const TensorType one{dtype, Shape(), Contents{elements::cast({1}, DType::Int64, dtype)}};
    node.set(0, tensors::filled(dtype, node.shape(0), one));
}

void invertPermutation(RuleContext& node) {
    likeInput(node);
    const std::optional<std::vector<Int>> order = constantsOf(node.dims(0));
    if (!order) return;
    Shape inverse(order->size());
    for (Int position = 0; const std::size_t axis : shapes::axisIndices(*order, order->size()))
        inverse[axis] = position++;
    setSizes(node, inverse);
}

void evenlySpaced(RuleContext& node) {
    node.setShape(0, {node.scalarSize(2, "count")});
}

/// Each parameter of the distribution gets samples of that shape.
void randomForEach(RuleContext& node) {
    node.setShape(0, chain(node.sizes(0, "size"), node.shape(1)));
    node.output(0).fromData = true;
}

void keyAndCounter(RuleContext& node) {
    node.setShape(0, {1});
    node.setShape(1, {2});
}

void algorithmNumber(RuleContext& node) {
    node.setShape(0, {});
}

constexpr auto kLayoutRows = std::to_array<Operator>({
    {
        .name = "Reshape",
        .inputs = "tensor shape",
        .outputs = "output",
        .family = Layout,
        .traits = {Trait::View},
        .rule = reshape,
        .summary = "The same elements in another shape.",
    },
    {
        .name = "Squeeze",
        .inputs = "input",
        .outputs = "output",
        .family = Layout,
        .traits = {Trait::View},
        .rule = squeeze,
        .summary = "Drops axes of size 1.",
    },
    {
        .name = "ExpandDims",
        .inputs = "input axis",
        .outputs = "output",
        .family = Layout,
        .traits = {Trait::View},
        .rule = expandDims,
        .summary = "Adds an axis of size 1.",
    },
    {
        .name = "Transpose ConjugateTranspose",
        .inputs = "x perm",
        .outputs = "y",
        .family = Layout,
        .rule = transpose,
        .summary = "Reorders the axes.",
    },
    {
        .name = "ConcatV2",
        .inputs = "values*",
        .outputs = "output",
        .family = Layout,
        .rule = joinAlong<false>,
        .summary = "Joins tensors along the axis that its last input names.",
    },
    {
        .name = "Concat",
        .inputs = "axis values*",
        .outputs = "output:1",
        .family = Layout,
        .rule = joinAlong<true>,
        .summary = "Joins tensors along an axis.",
    },
    {
        .name = "Pack",
        .inputs = "values*",
        .outputs = "output",
        .family = Layout,
        .traits = {Trait::OneDType},
        .rule = pack,
        .summary = "Joins tensors along a new axis.",
    },
    {
        .name = "Unpack",
        .inputs = "value",
        .outputs = "output*",
        .family = Layout,
        .rule = unpack,
        .summary = "Each slice along an axis.",
    },
    {
        .name = "Split",
        .inputs = "axis value",
        .outputs = "output*:1",
        .family = Layout,
        .rule = splitEvenly,
        .summary = "Cuts an axis into equal parts.",
    },
    {
        .name = "SplitV",
        .inputs = "value sizes axis",
        .outputs = "output*",
        .family = Layout,
        .rule = splitBySizes,
        .summary = "Cuts an axis into parts of given sizes.",
    },
    {
        .name = "Pad PadV2 MirrorPad",
        .inputs = "input paddings value",
        .outputs = "output",
        .family = Layout,
        .rule = pad,
        .summary = "Adds elements at the ends of each axis.",
    },
    {
        .name = "SpaceToBatchND",
        .inputs = "input block_shape paddings",
        .outputs = "output",
        .family = Layout,
        .rule = spaceToBatch,
        .summary = "Moves the positions within each block into the batch.",
    },
    {
        .name = "BatchToSpaceND",
        .inputs = "input block_shape crops",
        .outputs = "output",
        .family = Layout,
        .rule = batchToSpace,
        .summary = "Moves parts of the batch back into blocks of positions.",
    },
    {
        .name = "SpaceToDepth",
        .inputs = "input",
        .outputs = "output",
        .family = Layout,
        .rule = spaceToDepth,
        .summary = "Moves the positions within each block into the channels.",
    },
    {
        .name = "DepthToSpace",
        .inputs = "input",
        .outputs = "output",
        .family = Layout,
        .rule = depthToSpace,
        .summary = "Spreads channels over blocks of positions.",
    },
    {
        .name = "Tile",
        .inputs = "input multiples",
        .outputs = "output",
        .family = Layout,
        .rule = tile,
        .summary = "Repeats a tensor along each axis.",
    },
    {
        .name = "BroadcastTo",
        .inputs = "input shape",
        .outputs = "output",
        .family = Layout,
        .traits = {Trait::Stretches},
        .rule = broadcastTo,
        .summary = "Stretches axes of size 1.",
    },
    {
        .name = "BroadcastArgs",
        .inputs = "s0 s1",
        .outputs = "r0",
        .family = Layout,
        .rule = commonShape,
        .summary = "The shape that two shapes stretch to.",
    },
    {
        .name = "ReverseV2 Reverse ReverseSequence Roll",
        .inputs = "input how*",
        .outputs = "output",
        .family = Layout,
        .rule = likeInput,
        .summary = "Moves elements along axes.",
    },
    {
        .name = "InvertPermutation",
        .inputs = "x",
        .outputs = "y",
        .family = Layout,
        .rule = invertPermutation,
        .summary = "The order that undoes an order.",
    },
    {
        .name = "Shape ShapeN VariableShape",
        .inputs = "input*",
        .outputs = "output*:@out_type=int32",
        .family = Layout,
        .rule = shapesOfInputs,
        .summary = "The sizes of a tensor's axes.",
    },
    {
        .name = "Size",
        .inputs = "input",
        .outputs = "output:@out_type=int32",
        .family = Layout,
        .rule = sizeOfInput,
        .summary = "The number of a tensor's elements.",
    },
    {
        .name = "Rank",
        .inputs = "input",
        .outputs = "output:int32",
        .family = Layout,
        .rule = rankOfInput,
        .summary = "The number of a tensor's axes.",
    },
    {
        .name = "Fill",
        .inputs = "dims value",
        .outputs = "output:1",
        .family = Source,
        .rule = fillShape,
        .summary = "One value throughout a given shape.",
    },
    {
        .name = "ZerosLike",
        .inputs = "x",
        .outputs = "y",
        .family = Source,
        .rule = zerosLike,
        .summary = "Zeros in the shape of a tensor.",
    },
    {
        .name = "OnesLike",
        .inputs = "x",
        .outputs = "y",
        .family = Source,
        .rule = onesLike,
        .summary = "Ones in the shape of a tensor.",
    },
    {
        .name = "Range",
        .inputs = "start limit delta",
        .outputs = "output",
        .family = Source,
        .rule = numberRange,
        .summary = "Evenly spaced numbers.",
    },
    {
        .name = "LinSpace",
        .inputs = "start stop num",
        .outputs = "output",
        .family = Source,
        .rule = evenlySpaced,
        .summary = "So many evenly spaced numbers.",
    },
    {
        .name = "RandomUniform RandomStandardNormal TruncatedNormal ParameterizedTruncatedNormal "
                "StatelessRandomUniform StatelessRandomUniformV2 StatelessRandomUniformInt "
                "StatelessRandomUniformIntV2 StatelessRandomUniformFullInt StatelessRandomUniformFullIntV2 "
                "StatelessRandomNormal StatelessRandomNormalV2 StatelessTruncatedNormal StatelessTruncatedNormalV2 "
                "Empty",
        .inputs = "shape settings*",
        .outputs = "output:@dtype=float32",
        .quiet = "seed seed2 Tseed",
        .family = Source,
        .rule = randomOfShape,
        .summary = "Arbitrary numbers in a given shape.",
    },
    {
        .name = "RandomUniformInt",
        .inputs = "shape minval maxval",
        .outputs = "output:1",
        .family = Source,
        .rule = randomOfShape,
        .summary = "Random integers in a given shape.",
    },
    {
        .name = "RandomGamma",
        .inputs = "shape alpha",
        .outputs = "output:1",
        .family = Source,
        .rule = randomForEach,
        .summary = "Samples of gamma distributions.",
    },
    {
        .name = "RandomPoissonV2",
        .inputs = "shape rate",
        .outputs = "output:@dtype=int64",
        .family = Source,
        .rule = randomForEach,
        .summary = "Samples of Poisson distributions.",
    },
    {
        .name = "RandomShuffle",
        .inputs = "value",
        .outputs = "output",
        .family = Layout,
        .rule = likeInput,
        .summary = "The rows in a random order.",
    },
    {
        .name = "Multinomial StatelessMultinomial",
        .inputs = "logits samples seed",
        .outputs = "output:@output_dtype=int64",
        .family = Source,
        .rule = drawSamples,
        .summary = "Draws classes by their scores.",
    },
    {
        .name = "StatelessRandomGetKeyCounter",
        .inputs = "seed",
        .outputs = "key:uint64 counter:uint64",
        .family = Source,
        .rule = keyAndCounter,
        .summary = "The state of a generator, from a seed.",
    },
    {
        .name = "StatelessRandomGetAlg",
        .inputs = "",
        .outputs = "alg:int32",
        .family = Source,
        .rule = algorithmNumber,
        .summary = "The number of the device's generator.",
    },
});

} // namespace

std::span<const Operator> layoutOperators() {
    return kLayoutRows;
}

} // namespace shapescope::tensorflow
