#include "core/infer/control_flow.h"
#include "core/infer/rules/coreml/common.h"

namespace shapescope::coreml {
namespace {

// The later layers of NeuralNetworks work on any rank. They compute with sizes as floats.

TensorType floatOf(Call& call, std::string_view setting) {
    return {DType::Float32, Shape(), Contents{elements::real(call.argument(setting).asReal(), DType::Float32)}};
}

std::vector<TensorType> allBlobs(Call& call) {
    std::vector<TensorType> blobs;
    for (std::size_t i = 0; i < call.node().inputCount(); ++i) blobs.push_back(blobAt(call, i));
    return blobs;
}

void copyBlob(Call& call) {
    call.give(blobAt(call, 0));
}

template <Binary Operation>
void combineBlobs(Call& call) {
    combineAs(call, Operation, blobAt(call, 0),
              call.node().inputCount() > 1 ? blobAt(call, 1) : floatOf(call, "alpha"));
}

void stretchBlobs(Call& call) {
    call.give(
        shapes::broadcast(call.ledger(), call.shape(), call.node().inputCount() > 1 ? call.node().shape(1) : Shape()));
}

void divideBlobsDown(Call& call) {
    divideDown(call, blobAt(call, 0), blobAt(call, 1));
}

template <Unary Operation>
void applyToBlob(Call& call) {
    applyTo(call, Operation, blobAt(call, 0));
}

void chooseBlobs(Call& call) {
    chooseBetween(call, blobAt(call, 0), blobAt(call, 1), blobAt(call, 2));
}

void loadTensor(Call& call) {
    call.give(call.numbers("shape"));
    if (const TensorType stored = call.node().stated(); stored.contents)
        call.give(tensors::reshaped(stored, call.numbers("shape")));
}

void measureBlob(Call& call) {
    call.node().ignoreData();
    call.give(tensors::vectorOf(DType::Int32, call.shape()));
}

/// The layer's name says whether a blob has the shape, holds it, or a setting does.
Shape targetOf(Call& call) {
    if (call.name().ends_with("Like")) return call.node().shape(call.node().inputCount() - 1);
    return call.name().ends_with("Dynamic") ? call.node().dims(call.node().inputCount() - 1)
                                            : call.numbers("targetShape");
}

void reshapeBlob(Call& call) {
    Shape shape =
        shapes::reshape(call.ledger(), call.self().shape, targetOf(call), call.name() == "rankPreservingReshape");
    call.give(tensors::reshaped(call.self(), arguments::orRunTime(call.node(), std::move(shape), "reshaped")));
}

void stretchBlob(Call& call) {
    call.give(tensors::broadcastWith(call.ledger(), call.self(), targetOf(call)));
}

void fillBlob(Call& call) {
    call.give(tensors::filled(DType::Float32, targetOf(call), floatOf(call, "value")));
}

void drawBlob(Call& call) {
    call.give(targetOf(call));
    call.result().fromData = true;
}

void drawClasses(Call& call) {
    call.give(with(call.shape(1), call.shape().size() - 1, call.number("numSamples", 1)));
}

void countBlob(Call& call) {
    const auto bound = [&](std::size_t position, std::string_view setting) {
        return position < call.node().inputCount() ? blobAt(call, position) : floatOf(call, setting);
    };
    call.give(tensors::range(call.ledger(), DType::Float32, bound(1, "startValue"), bound(0, "endValue"),
                             bound(2, "stepSizeValue")));
}

void tileBlob(Call& call) {
    call.give(tensors::tiled(call.self(), call.sizes("repeats|reps")));
}

void stackBlobs(Call& call) {
    call.give(tensors::stacked(call.ledger(), allBlobs(call), call.integer("axis", 0), DType::Float32));
}

void joinBlobs(Call& call) {
    call.give(tensors::joined(call.ledger(), allBlobs(call), call.integer("axis", 0), DType::Float32));
    if (call.flag("interleave")) call.result().forgetElements();
}

void padBlob(Call& call) {
    Shape shape = call.shape();
    const Shape pads = call.perAxis("amounts|padAmounts", 2 * shape.size(), 0);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const Dim both = pads[2 * axis] + pads[2 * axis + 1];
        if (!both.is(0))
            shape[axis] = (call.flag("padToGivenOutputSizeMode") ? maxOf(shape[axis], both) : shape[axis] + both)
                              .because(Reason::Padded);
    }
    call.give(shape);
}

void gatherBlob(Call& call) {
    const TensorType indices = tensors::converted(call.node().input(1), DType::Int32);
    call.give(tensors::gathered(call.ledger(), call.self(), indices,
                                axisIndex(call.integer("axis", 0), call.shape().size())));
}

void gatherBlobTuples(Call& call) {
    call.node().shape(1, 1, SIZE_MAX);
    call.give(shapes::slicesAt(call.ledger(), call.shape(), call.node().input(1)));
}

void likeSecondBlob(Call& call) {
    call.give(call.node().shape(1));
}

void takeSized(Call& call) {
    call.give(with(call.shape(), axisIndex(call.integer("axis", 0), call.shape().size()), call.number("size")));
}

void takeTop(Call& call) {
    const Shape shape = with(call.shape(), axisIndex(call.integer("axis", 0), call.shape().size()), call.number("k|K"));
    call.give(0, shape);
    call.give(1, shape);
}

void locateExtreme(Call& call) {
    const std::array axes{axisIndex(call.integer("axis", 0), call.shape().size())};
    call.give(shapes::reduce(call.shape(), axes, !call.flag("removeDim")));
}

void markPositions(Call& call) {
    call.give(shapes::oneHot(call.shape(), call.integer("axis", 0), call.number("size|oneHotVectorSize")));
}

void embedBlob(Call& call) {
    call.give(with(call.shape(1), call.shape().size() - 1, call.number("embeddingSize")));
}

void multiplyBlobs(Call& call) {
    const bool hasWeight = call.has("weightMatrixFirstDimension") && !call.has("y");
    const auto side = [&](std::size_t position, std::string_view flag) {
        return call.flag(flag) && !hasWeight ? shapes::turned(call.node().shape(position))
                                             : call.node().shape(position);
    };
    Shape left = side(0, "transposeA");
    Shape right = hasWeight
                      ? Shape{call.number("weightMatrixFirstDimension"), call.number("weightMatrixSecondDimension")}
                      : side(1, "transposeB");
    if (left.size() == 1 && !hasWeight) left = chain({1}, left);
    if (right.size() == 1) right.emplace_back(1);
    const auto [shape, macs] = shapes::matmul(call.ledger(), left, right);
    call.give(shape);
    call.setMacs(macs);
}

void suppressBoxes(Call& call) {
    const Shape& scores = call.node().shape(1, 3, 3);
    const Dim count = call.number("max_boxes|maxBoxes");
    call.give(0, {scores[0], count, 4});
    call.give(1, with(scores, 1, count));
    call.give(2, {scores[0], count});
    call.give(3, {scores[0]});
}

void branchOnBlob(RuleContext& node) {
    const TensorType holds = tensors::converted(node.input(0), DType::Bool);
    control::conditional(node, contents::only(holds).value, node.graph("then"), node.graph("else"));
}

/// The blobs that it carries are its last inputs. Its body may break out at any time.
void repeatNetwork(RuleContext& node) {
    control::Loop loop{node.graph("body"), {}, {}, {}, 0, [&](const std::vector<TensorType>&) {
                           return node.ledger().dataSize("iterations", 0, {});
                       }};
    arguments::requireItems(node.inputCount(), node.outputCount(), "inputs");
    for (std::size_t i = node.inputCount() - node.outputCount(); i < node.inputCount(); ++i)
        loop.carried.push_back(tensors::converted(node.input(i), DType::Float32));
    for (std::size_t i = 0; TensorType & type : control::loop(node, loop).carried) node.set(i++, std::move(type));
}

void leaveIteration(RuleContext& node) {
    node.setMacs(0);
}

constexpr auto kTensorLayerRows = std::to_array<Operator>({
    {
        .name = "copy",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Layout,
        .traits = {Trait::Forwards},
        .rule = onBlobs<copyBlob>,
        .summary = "Gives its input.",
    },
    {
        .name = "addBroadcastable",
        .inputs = "x y",
        .outputs = "z:float32",
        .family = Arithmetic,
        .rule = onBlobs<combineBlobs<Binary::Add>>,
        .summary = "Adds.",
    },
    {
        .name = "subtractBroadcastable",
        .inputs = "x y",
        .outputs = "z:float32",
        .family = Arithmetic,
        .rule = onBlobs<combineBlobs<Binary::Subtract>>,
        .summary = "Subtracts.",
    },
    {
        .name = "multiplyBroadcastable",
        .inputs = "x y",
        .outputs = "z:float32",
        .family = Arithmetic,
        .rule = onBlobs<combineBlobs<Binary::Multiply>>,
        .summary = "Multiplies element by element.",
    },
    {
        .name = "divideBroadcastable",
        .inputs = "x y",
        .outputs = "z:float32",
        .family = Arithmetic,
        .rule = onBlobs<combineBlobs<Binary::Divide>>,
        .summary = "Divides.",
    },
    {
        .name = "floorDivBroadcastable",
        .inputs = "x y",
        .outputs = "z:float32",
        .family = Arithmetic,
        .rule = onBlobs<divideBlobsDown>,
        .summary = "Divides, and rounds down.",
    },
    {
        .name = "minBroadcastable",
        .inputs = "x y",
        .outputs = "z:float32",
        .family = Arithmetic,
        .rule = onBlobs<combineBlobs<Binary::Min>>,
        .summary = "Takes the smaller of each pair.",
    },
    {
        .name = "maxBroadcastable",
        .inputs = "x y",
        .outputs = "z:float32",
        .family = Arithmetic,
        .rule = onBlobs<combineBlobs<Binary::Max>>,
        .summary = "Takes the larger of each pair.",
    },
    {
        .name = "equal",
        .inputs = "x y",
        .outputs = "z:float32",
        .family = Arithmetic,
        .rule = onBlobs<combineBlobs<Binary::Equal>>,
        .summary = "Tests for equality.",
    },
    {
        .name = "lessThan",
        .inputs = "x y",
        .outputs = "z:float32",
        .family = Arithmetic,
        .rule = onBlobs<combineBlobs<Binary::Less>>,
        .summary = "Tests x < y.",
    },
    {
        .name = "greaterEqual",
        .inputs = "x y",
        .outputs = "z:float32",
        .family = Arithmetic,
        .rule = onBlobs<combineBlobs<Binary::GreaterOrEqual>>,
        .summary = "Tests x ≥ y.",
    },
    {
        .name = "notEqual lessEqual greaterThan logicalOr logicalXor logicalAnd modBroadcastable powBroadcastable",
        .inputs = "x y",
        .outputs = "z:float32",
        .family = Arithmetic,
        .rule = onBlobs<stretchBlobs>,
        .summary = "Combines two blobs element by element.",
    },
    {
        .name = "floor",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Arithmetic,
        .rule = onBlobs<applyToBlob<Unary::Floor>>,
        .summary = "Rounds down.",
    },
    {
        .name = "ceil",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Arithmetic,
        .rule = onBlobs<applyToBlob<Unary::Ceil>>,
        .summary = "Rounds up.",
    },
    {
        .name = "round",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Arithmetic,
        .rule = onBlobs<applyToBlob<Unary::Round>>,
        .summary = "Rounds to the nearest integer.",
    },
    {
        .name = "clip sign exp2 sin cos tan asin acos atan sinh cosh asinh acosh atanh erf logicalNot cumSum",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Arithmetic,
        .rule = onBlobs<keepShape>,
        .summary = "Computes a blob of the same shape.",
    },
    {
        .name = "tanh gelu clampedReLU",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Activation,
        .rule = onBlobs<keepShape>,
        .summary = "Applies an activation.",
    },
    {
        .name = "softmaxND",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Activation,
        .traits = {Trait::Softmax},
        .rule = onBlobs<keepShape>,
        .summary = "Turns scores into weights that sum to 1.",
    },
    {
        .name = "whereBroadcastable",
        .inputs = "cond x y",
        .outputs = "z:float32",
        .family = Indexing,
        .rule = onBlobs<chooseBlobs>,
        .summary = "Takes each element from one of two blobs.",
    },
    {
        .name = "reduceL1 reduceL2 reduceMax reduceMin reduceSum reduceProd reduceMean reduceLogSum reduceSumSquare "
                "reduceLogSumExp",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Reduction,
        .rule = onBlobs<reduceAxes>,
        .summary = "Reduces along axes.",
    },
    {
        .name = "argMin argMax",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Reduction,
        .rule = onBlobs<locateExtreme>,
        .summary = "Gives the position of the smallest or the largest.",
    },
    {
        .name = "loadConstantND",
        .inputs = "",
        .outputs = "y:float32",
        .family = Source,
        .rule = onBlobs<loadTensor>,
        .summary = "Gives a stored tensor.",
    },
    {
        .name = "getShape",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Layout,
        .rule = onBlobs<measureBlob>,
        .summary = "Gives the sizes of a blob.",
    },
    {
        .name = "reshapeStatic reshapeDynamic reshapeLike rankPreservingReshape",
        .inputs = "x target",
        .outputs = "y:float32",
        .family = Layout,
        .traits = {Trait::View},
        .rule = onBlobs<reshapeBlob>,
        .summary = "Gives the same elements in another shape.",
    },
    {
        .name = "broadcastToStatic broadcastToDynamic broadcastToLike",
        .inputs = "x target",
        .outputs = "y:float32",
        .family = Layout,
        .rule = onBlobs<stretchBlob>,
        .summary = "Stretches to a shape.",
    },
    {
        .name = "fillStatic fillDynamic fillLike",
        .inputs = "target",
        .outputs = "y:float32",
        .family = Source,
        .rule = onBlobs<fillBlob>,
        .summary = "Gives one number in every place.",
    },
    {
        .name = "randomNormalLike randomNormalStatic randomNormalDynamic randomUniformLike randomUniformStatic "
                "randomUniformDynamic randomBernoulliLike randomBernoulliStatic randomBernoulliDynamic",
        .inputs = "target",
        .outputs = "y:float32",
        .family = Source,
        .rule = onBlobs<drawBlob>,
        .summary = "Gives random numbers.",
    },
    {
        .name = "categoricalDistribution",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Source,
        .rule = onBlobs<drawClasses>,
        .summary = "Draws classes by their probabilities.",
    },
    {
        .name = "rangeStatic rangeDynamic",
        .inputs = "end start step",
        .outputs = "y:float32",
        .family = Source,
        .rule = onBlobs<countBlob>,
        .summary = "Gives evenly spaced numbers.",
    },
    {
        .name = "tile",
        .inputs = "x repeats",
        .outputs = "y:float32",
        .family = Layout,
        .rule = onBlobs<tileBlob>,
        .summary = "Repeats the whole blob.",
    },
    {
        .name = "stack",
        .inputs = "inputs*",
        .outputs = "y:float32",
        .family = Layout,
        .rule = onBlobs<stackBlobs>,
        .summary = "Joins blobs along a new axis.",
    },
    {
        .name = "concatND",
        .inputs = "inputs*",
        .outputs = "y:float32",
        .family = Layout,
        .rule = onBlobs<joinBlobs>,
        .summary = "Joins blobs along an axis.",
    },
    {
        .name = "splitND",
        .inputs = "x",
        .outputs = "parts*:float32",
        .family = Layout,
        .rule = onBlobs<splitAxis>,
        .summary = "Cuts an axis into parts.",
    },
    {
        .name = "transpose",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Layout,
        .rule = onBlobs<transposeAxes>,
        .summary = "Reorders the axes.",
    },
    {
        .name = "expandDims",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Layout,
        .traits = {Trait::View},
        .rule = onBlobs<addAxes>,
        .summary = "Adds axes of size 1.",
    },
    {
        .name = "squeeze",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Layout,
        .traits = {Trait::View},
        .rule = onBlobs<dropAxes>,
        .summary = "Drops axes of size 1.",
    },
    {
        .name = "flattenTo2D",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Layout,
        .traits = {Trait::View},
        .rule = onBlobs<flattenToMatrix>,
        .summary = "Gives the elements as a matrix.",
    },
    {
        .name = "constantPad",
        .inputs = "x amounts",
        .outputs = "y:float32",
        .family = Layout,
        .rule = onBlobs<padBlob>,
        .summary = "Adds a number at the ends of axes.",
    },
    {
        .name = "slidingWindows",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Layout,
        .rule = onBlobs<slideWindows>,
        .summary = "Gives each window of an axis.",
    },
    {
        .name = "reverse reverseSeq matrixBandPart lowerTriangular upperTriangular argSort scatter scatterND "
                "scatterAlongAxis",
        .inputs = "x others*",
        .outputs = "y:float32",
        .family = Indexing,
        .rule = onBlobs<keepShape>,
        .summary = "Moves or replaces elements, and keeps the shape.",
    },
    {
        .name = "sliceStatic sliceDynamic",
        .inputs = "x begin end stride begin_mask end_mask squeeze_mask",
        .outputs = "y:float32",
        .family = Indexing,
        .rule = onBlobs<sliceByMasks>,
        .summary = "Takes ranges and positions of axes.",
    },
    {
        .name = "sliceBySize",
        .inputs = "x begin",
        .outputs = "y:float32",
        .family = Indexing,
        .rule = onBlobs<takeSized>,
        .summary = "Takes a range of one axis.",
    },
    {
        .name = "gather",
        .inputs = "x indices",
        .outputs = "y:float32",
        .family = Indexing,
        .traits = {Trait::LooksUpRows},
        .rule = onBlobs<gatherBlob>,
        .summary = "Picks positions of an axis.",
    },
    {
        .name = "gatherND",
        .inputs = "x indices",
        .outputs = "y:float32",
        .family = Indexing,
        .rule = onBlobs<gatherBlobTuples>,
        .summary = "Picks slices by tuples of indices.",
    },
    {
        .name = "gatherAlongAxis",
        .inputs = "x indices",
        .outputs = "y:float32",
        .family = Indexing,
        .rule = onBlobs<likeSecondBlob>,
        .summary = "Picks an element for each index.",
    },
    {
        .name = "whereNonZero",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Indexing,
        .rule = onBlobs<findNonZero>,
        .summary = "Gives the positions of the elements that are not 0.",
    },
    {
        .name = "topK",
        .inputs = "x k",
        .outputs = "values:float32 indices:float32",
        .family = Indexing,
        .rule = onBlobs<takeTop>,
        .summary = "Takes the largest or the smallest few.",
    },
    {
        .name = "oneHot",
        .inputs = "x size",
        .outputs = "y:float32",
        .family = Indexing,
        .rule = onBlobs<markPositions>,
        .summary = "Marks one position for each index.",
    },
    {
        .name = "embeddingND",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Indexing,
        .rule = onBlobs<embedBlob>,
        .summary = "Looks up a vector for each index.",
    },
    {
        .name = "batchedMatmul",
        .inputs = "x y",
        .outputs = "z:float32",
        .family = Matrix,
        .rule = onBlobs<multiplyBlobs>,
        .summary = "Multiplies by another blob, or by a learned matrix.",
    },
    {
        .name = "NonMaximumSuppression",
        .inputs = "boxes scores iou_threshold score_threshold max_boxes",
        .outputs = "results*:float32",
        .family = Indexing,
        .rule = onBlobs<suppressBoxes>,
        .summary = "Drops boxes that overlap better ones.",
    },
    {
        .name = "branch",
        .inputs = "cond",
        .outputs = "results*:?",
        .family = Control,
        .rule = branchOnBlob,
        .summary = "Runs one of two networks.",
    },
    {
        .name = "loop",
        .inputs = "inputs*",
        .outputs = "results*:?",
        .family = Control,
        .rule = repeatNetwork,
        .summary = "Runs a network again and again.",
    },
    {
        .name = "loopBreak loopContinue",
        .inputs = "",
        .outputs = "",
        .family = Control,
        .traits = {Trait::Mutates},
        .rule = leaveIteration,
        .summary = "Ends an iteration, or the loop.",
    },
});

} // namespace

std::span<const Operator> tensorLayerOperators() {
    return kTensorLayerRows;
}

} // namespace shapescope::coreml
