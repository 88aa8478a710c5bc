#include "core/infer/rules/executorch/tables.h"

#include <array>

#include "core/infer/call.h"
#include "core/infer/engine.h"
#include "core/infer/shapes/tensors.h"

namespace shapescope::executorch {
namespace {

using enum Family;

void asDeclared(Call& /*call*/) {}

void delegate(Call& call) {
    if (!call.node().attribute("graph")) throw Undetermined{"only its back end can read its blob"};
    const GraphId body = call.node().graph("graph");
    Engine& engine = call.node().engine();
    const TensorType fed{.fromData = true};
    call.setMacs(engine.runBody(body, std::vector(engine.model().graphs[body].inputs.size(), fed)).macs);
}

void move(Call& call) {
    call.give(tensors::converted(call.tensor("from"), call.tensor("from").dtype));
}

Dim resultCount(Call& call) {
    return product(tensors::shapeOf(call.node().declared(0)));
}

/// Each element of the result takes one product for each weight of its channel.
void weighted(Call& call) {
    const Shape result = tensors::shapeOf(call.node().declared(0));
    if (result.empty()) throw Undetermined{"its result has no axis for its channels"};
    call.setMacs(floorDiv(product(result), result.back()) * product(call.shape("weight")));
}

void spreading(Call& call) {
    const Shape& input = call.shape("input", 1);
    call.setMacs(product(shapes::part(input, 0, input.size() - 1)) * product(call.shape("weight")));
}

void matrixProduct(Call& call) {
    call.setMacs(resultCount(call) * call.shape("a", 1).back());
}

void attend(Call& call) {
    const Shape& key = call.shape("key", 2);
    call.setMacs((resultCount(call) + product(call.shape("query"))) * key[key.size() - 2]);
}

constexpr auto kDelegates = std::to_array<Operator>({
    {
        .name = "delegate",
        .inputs = "inputs",
        .outputs = "out*:?",
        .family = Control,
        .traits = {Trait::Delegates},
        .rule = delegate,
        .summary = "Hands a part of the graph to a back end, which has it compiled in a blob.",
    },
});

constexpr auto kInstructions = std::to_array<Operator>({
    {
        .name = "MoveCall",
        .inputs = "from or",
        .outputs = "to:?",
        .family = Control,
        .traits = {Trait::Directs},
        .rule = move,
        .summary = "Makes a branch's result the result of the whole condition.",
    },
    {
        .name = "JumpFalseCall",
        .inputs = "condition destination",
        .outputs = "none:?",
        .family = Control,
        .traits = {Trait::Directs},
        .rule = asDeclared,
        .summary = "Goes on at another instruction if the condition is false.",
    },
    {
        .name = "FreeCall",
        .inputs = "value",
        .outputs = "",
        .family = Other,
        .rule = asDeclared,
        .summary = "Releases the memory of an unbounded tensor.",
    },
});

constexpr auto kXnnpack = std::to_array<Operator>({
    {
        .name = "XNNConv2d XNNDepthwiseConv2d",
        .inputs = "input weight bias",
        .outputs = "output:?",
        .defaults = "groups=1",
        .family = Convolution,
        .rule = weighted,
        .summary = "Slides learnt kernels over an image whose channels come last.",
    },
    {
        .name = "XNNConvTranspose2d",
        .inputs = "input weight bias",
        .outputs = "output:?",
        .defaults = "groups=1",
        .family = Convolution,
        .rule = spreading,
        .summary = "Spreads each pixel over a kernel.",
    },
    {
        .name = "XNNFullyConnected",
        .inputs = "input weight bias",
        .outputs = "output:?",
        .family = Matrix,
        .rule = weighted,
        .summary = "Multiplies by a weight, and adds a bias.",
    },
    {
        .name = "XNNBatchMatrixMultiply",
        .inputs = "a b",
        .outputs = "output:?",
        .family = Matrix,
        .rule = matrixProduct,
        .summary = "The product of each pair of matrices in a batch.",
    },
    {
        .name = "XNNScaledDotProductAttention",
        .inputs = "query key value scale mask",
        .outputs = "output:?",
        .family = Attention,
        .rule = attend,
        .summary = "Mixes the values by how well their keys match each query.",
    },
    {
        .name = "XNNAdd XNNSubtract XNNMultiply XNNDiv XNNMinimum XNNMaximum",
        .inputs = "a b",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = asDeclared,
        .summary = "Combines each pair of elements, with broadcasting.",
    },
    {
        .name = "XNNAbs XNNCeiling XNNFloor XNNNegate XNNSquare XNNSquareRoot XNNReciprocalSquareRoot XNNLog XNNExp "
                "XNNSin XNNCos",
        .inputs = "input",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = asDeclared,
        .summary = "A function of each element.",
    },
    {
        .name = "XNNSoftmax",
        .inputs = "input",
        .outputs = "output:?",
        .family = Activation,
        .traits = {Trait::Softmax},
        .rule = asDeclared,
        .summary = "Turns scores along the last axis into weights that sum to 1.",
    },
    {
        .name = "XNNClamp XNNELU XNNGelu XNNHardswish XNNLeakyReLU XNNPReLU XNNSigmoid XNNTanh",
        .inputs = "input",
        .outputs = "output:?",
        .family = Activation,
        .rule = asDeclared,
        .summary = "An activation.",
    },
    {
        .name = "XNNAvgPooling2d XNNMaxPooling2d XNNArgMaxPooling2d XNNGlobalAvgPooling2d XNNStaticResizeBilinear2D",
        .inputs = "input",
        .outputs = "output*:?",
        .family = Pooling,
        .rule = asDeclared,
        .summary = "Pools or resamples an image.",
    },
    {
        .name = "XNNConcatenate2 XNNConcatenate3 XNNConcatenate4 XNNConcatenate5",
        .inputs = "input0",
        .outputs = "output:?",
        .family = Layout,
        .rule = asDeclared,
        .summary = "Joins tensors along an axis.",
    },
    {
        .name = "XNNStaticTranspose XNNStaticReshape XNNStaticConstantPad XNNCopy",
        .inputs = "input",
        .outputs = "output:?",
        .family = Layout,
        .rule = asDeclared,
        .summary = "Rearranges or pads a tensor.",
    },
    {
        .name = "XNNStaticSlice",
        .inputs = "input",
        .outputs = "output:?",
        .family = Indexing,
        .rule = asDeclared,
        .summary = "Takes a range of each axis.",
    },
    {
        .name = "XNNConvert",
        .inputs = "input",
        .outputs = "output:?",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = asDeclared,
        .summary = "Converts, quantises or dequantises.",
    },
});

} // namespace

std::span<const Operator> delegateOperators() {
    return kDelegates;
}

std::span<const Operator> instructionOperators() {
    return kInstructions;
}

std::span<const Operator> xnnpackOperators() {
    return kXnnpack;
}

} // namespace shapescope::executorch
