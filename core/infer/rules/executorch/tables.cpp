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
    const Dim channels =
        tensors::shapeOf(call.node().declared(0)).at(tensors::shapeOf(call.node().declared(0)).size() - 1);
    call.setMacs(floorDiv(resultCount(call), channels) * product(call.shape("weight")));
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

// clang-format off
constexpr auto kDelegates = std::to_array<Operator>({
    {"delegate", "inputs", "out*:?", Control, delegate, "Hands a part of the graph to a back end, which has it compiled in a blob."},
});

constexpr auto kInstructions = std::to_array<Operator>({
    {"MoveCall", "from or", "to:?", Control, move, "Makes a branch's result the result of the whole condition."},
    {"JumpFalseCall", "condition destination", "none:?", Control, asDeclared, "Goes on at another instruction if the condition is false."},
    {"FreeCall", "value", "", Other, asDeclared, "Releases the memory of an unbounded tensor."},
});

constexpr auto kXnnpack = std::to_array<Operator>({
    {"XNNConv2d XNNDepthwiseConv2d", "input weight bias", "output:?", Convolution, weighted, "Slides learnt kernels over an image whose channels come last."},
    {"XNNConvTranspose2d", "input weight bias", "output:?", Convolution, spreading, "Spreads each pixel over a kernel."},
    {"XNNFullyConnected", "input weight bias", "output:?", Matrix, weighted, "Multiplies by a weight, and adds a bias."},
    {"XNNBatchMatrixMultiply", "a b", "output:?", Matrix, matrixProduct, "The product of each pair of matrices in a batch."},
    {"XNNScaledDotProductAttention", "query key value scale mask", "output:?", Attention, attend, "Mixes the values by how well their keys match each query."},
    {"XNNAdd XNNSubtract XNNMultiply XNNDiv XNNMinimum XNNMaximum", "a b", "output:?", Arithmetic, asDeclared, "Combines each pair of elements, with broadcasting."},
    {"XNNAbs XNNCeiling XNNFloor XNNNegate XNNSquare XNNSquareRoot XNNReciprocalSquareRoot XNNLog XNNExp XNNSin XNNCos", "input", "output:?", Arithmetic, asDeclared, "A function of each element."},
    {"XNNClamp XNNELU XNNGelu XNNHardswish XNNLeakyReLU XNNPReLU XNNSigmoid XNNSoftmax XNNTanh", "input", "output:?", Activation, asDeclared, "An activation."},
    {"XNNAvgPooling2d XNNMaxPooling2d XNNArgMaxPooling2d XNNGlobalAvgPooling2d XNNStaticResizeBilinear2D", "input", "output*:?", Pooling, asDeclared, "Pools or resamples an image."},
    {"XNNConcatenate2 XNNConcatenate3 XNNConcatenate4 XNNConcatenate5", "input0", "output:?", Layout, asDeclared, "Joins tensors along an axis."},
    {"XNNStaticTranspose XNNStaticReshape XNNStaticConstantPad XNNCopy", "input", "output:?", Layout, asDeclared, "Rearranges or pads a tensor."},
    {"XNNStaticSlice", "input", "output:?", Indexing, asDeclared, "Takes a range of each axis."},
    {"XNNConvert", "input", "output:?", Conversion, asDeclared, "Converts, quantises or dequantises."},
});
// clang-format on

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
