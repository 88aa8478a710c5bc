#include "core/infer/rules/ncnn/common.h"

namespace shapescope::ncnn {
namespace {

void giveInput(Call& call) {
    call.give(call.node().stated());
}

/// Whatever it is stored as, a blob is float32.
void giveData(Call& call) {
    Shape shape;
    for (const char* name : {"c", "d", "h", "w"}) {
        if (call.integer(name, 0) != 0) shape.push_back(call.number(name));
    }
    call.give(shape.empty() ? Shape{1} : shape);
}

void handOnEach(Call& call) {
    for (std::size_t i = 0; i < call.node().outputCount(); ++i)
        call.result(i) = call.node().input(std::min(i, call.node().inputCount() - 1));
}

/// A blob of fewer axes has the outer ones, except that a vector may also have the innermost.
void combine(Call& call) {
    if (call.node().inputCount() < 2) return keepShape(call);
    Shape larger = blobOf(call, 0);
    Shape smaller = blobOf(call, 1);
    if (smaller.size() > larger.size()) std::swap(smaller, larger);
    if (smaller.size() == 1 && larger.size() > 1 && !provablyEqual(smaller[0].size, larger[0].size)) {
        const bool isInnermost =
            provablyUnequal(smaller[0].size, larger[0].size) || provablyEqual(smaller[0].size, larger.back().size);
        return call.give(isInnermost ? shapes::broadcast(call.ledger(), larger, smaller) : larger);
    }
    smaller.resize(larger.size(), 1);
    call.give(shapes::broadcast(call.ledger(), larger, smaller));
}

void combineAlike(Call& call) {
    Shape shape = blobOf(call);
    for (std::size_t i = 1; i < call.node().inputCount(); ++i) {
        if (blobOf(call, i).size() == shape.size()) shape = shapes::same(call.ledger(), shape, blobOf(call, i));
    }
    call.give(shape);
}

void castBlob(Call& call) {
    constexpr std::array kTypes{DType::Unknown, DType::Float32, DType::Float16, DType::Int8, DType::BFloat16};
    call.result().dtype = kTypes.at(axisIndex(call.integer("type_to", 0), kTypes.size()));
    keepShape(call);
}

void gate(Call& call) {
    const std::size_t axis = axisIndex(call.integer("axis", 0), blobOf(call).size());
    call.give(with(blobOf(call), axis, floorDiv(blobOf(call)[axis], 2)));
}

void reduceBlob(Call& call) {
    const Shape& shape = blobOf(call);
    const std::vector<Int> named = call.integers("axes");
    if (!named.empty() && !call.flag("fixbug0"))
        throw Undetermined{"its axes may count a batch, as those of old files do"};
    const bool takesAll = call.flag("reduce_all", true) || shape.size() == 1;
    const Shape rest =
        shapes::reduce(shape, takesAll ? shapes::allAxes(shape.size()) : shapes::distinctAxes(named, shape.size()),
                       call.flag("keepdims"));
    call.give(rest.empty() ? Shape{1} : rest);
}

void findLargest(Call& call) {
    call.give({call.flag("out_max_val") ? 2 : 1, call.number("topk", 1)});
}

void poolStatistics(Call& call) {
    call.give({sizeCalled(blobOf(call), 'c') * (call.flag("include_stddev") ? 2 : 1)});
}

void placePriors(Call& call) {
    const Dim cells = sizeCalled(blobOf(call), 'w') * sizeCalled(blobOf(call), 'h');
    const Int sizes = std::ssize(call.numbers("min_sizes"));
    const Int largest = std::ssize(call.numbers("max_sizes"));
    const Int ratios = std::ssize(call.numbers("aspect_ratios"));
    const bool isOfMxnet = call.node().inputCount() == 1 && largest == 0 && call.integer("image_width", 0) == kUnset &&
                           call.integer("image_height", 0) == kUnset;
    if (isOfMxnet) return call.give({4 * cells * (sizes - 1 + ratios)});
    call.give({2, 4 * cells * (Dim(sizes) * ratios * (call.flag("flip", true) ? 2 : 1) + sizes + largest)});
}

void detect(Call& call) {
    const Int kept = call.integer("keep_top_k", -1);
    call.give({call.ledger().dataSize("detections", 0, kept > 0 ? Dim(kept) : Dim()), 6});
}

void propose(Call& call) {
    const Dim count = call.ledger().dataSize("proposals", 0, call.number("after_nms_topN", 300));
    call.give(0, {count, 1, 4});
    call.give(1, {count, 1, 1});
}

constexpr auto kElementwiseRows = std::to_array<Operator>({
    {
        .name = "Input",
        .inputs = "",
        .outputs = "y:?",
        .family = Source,
        .traits = {Trait::MarksEnd},
        .rule = giveInput,
        .summary = "Is an input of the model.",
    },
    {
        .name = "MemoryData",
        .inputs = "",
        .outputs = "y:float32",
        .family = Source,
        .rule = giveData,
        .summary = "Gives a stored blob.",
    },
    {
        .name = "Split Noop DeepCopy",
        .inputs = "x",
        .outputs = "y*:?",
        .family = Layout,
        .traits = {Trait::Forwards},
        .rule = handOnEach,
        .summary = "Hands a blob to each of its readers.",
    },
    {
        .name = "BinaryOp",
        .inputs = "x y",
        .outputs = "z",
        .defaults = "op_type=add",
        .family = Arithmetic,
        .rule = combine,
        .summary = "Combines a blob with another, or with a number.",
    },
    {
        .name = "Eltwise",
        .inputs = "inputs*",
        .outputs = "y:float32",
        .family = Arithmetic,
        .rule = combineAlike,
        .summary = "Combines blobs of one shape.",
    },
    {
        .name = "UnaryOp AbsVal Exp Log Power Erf CumulativeSum RotaryEmbed Dropout",
        .inputs = "x cos sin",
        .outputs = "y",
        .family = Arithmetic,
        .rule = keepShape,
        .summary = "Computes a blob of the same shape.",
    },
    {
        .name = "Scale Bias",
        .inputs = "x scale",
        .outputs = "y",
        .family = Normalisation,
        .rule = keepShape,
        .summary = "Scales or shifts each channel.",
    },
    {
        .name = "ReLU PReLU Sigmoid TanH Clip ELU CELU SELU GELU Swish HardSigmoid HardSwish Mish Softplus BNLL Shrink "
                "Threshold",
        .inputs = "x",
        .outputs = "y",
        .family = Activation,
        .rule = keepShape,
        .summary = "Applies an activation.",
    },
    {
        .name = "Softmax",
        .inputs = "x",
        .outputs = "y",
        .family = Activation,
        .traits = {Trait::Softmax},
        .rule = keepShape,
        .summary = "Turns scores into weights that sum to 1.",
    },
    {
        .name = "GLU",
        .inputs = "x",
        .outputs = "y",
        .family = Activation,
        .rule = gate,
        .summary = "Lets one half of an axis gate the other.",
    },
    {
        .name = "BatchNorm InstanceNorm GroupNorm LayerNorm RMSNorm Normalize LRN MVN",
        .inputs = "x",
        .outputs = "y",
        .family = Normalisation,
        .rule = keepShape,
        .summary = "Normalises, and may then scale and shift.",
    },
    {
        .name = "Cast",
        .inputs = "x",
        .outputs = "y:?",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castBlob,
        .summary = "Changes the dtype.",
    },
    {
        .name = "Quantize Requantize",
        .inputs = "x",
        .outputs = "y:int8",
        .family = Conversion,
        .rule = keepShape,
        .summary = "Scales, and rounds to int8.",
    },
    {
        .name = "Dequantize",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Conversion,
        .rule = keepShape,
        .summary = "Scales integers to floats.",
    },
    {
        .name = "Reduction",
        .inputs = "x",
        .outputs = "y",
        .family = Reduction,
        .rule = reduceBlob,
        .summary = "Reduces along axes.",
    },
    {
        .name = "ArgMax",
        .inputs = "x",
        .outputs = "y",
        .family = Reduction,
        .rule = findLargest,
        .summary = "Gives the positions of the largest few.",
    },
    {
        .name = "StatisticsPooling",
        .inputs = "x",
        .outputs = "y",
        .family = Pooling,
        .rule = poolStatistics,
        .summary = "Gives the mean of each channel, and perhaps its deviation.",
    },
    {
        .name = "PriorBox",
        .inputs = "x image",
        .outputs = "y:float32",
        .family = Source,
        .rule = placePriors,
        .summary = "Gives the default boxes of each cell.",
    },
    {
        .name = "DetectionOutput YoloDetectionOutput Yolov3DetectionOutput",
        .inputs = "inputs*",
        .outputs = "y:float32",
        .family = Indexing,
        .rule = detect,
        .summary = "Decodes boxes, and lists the best.",
    },
    {
        .name = "Proposal",
        .inputs = "scores deltas image",
        .outputs = "boxes:float32 scores:float32",
        .family = Indexing,
        .rule = propose,
        .summary = "Proposes regions.",
    },
});

} // namespace

std::span<const Operator> elementwiseOperators() {
    return kElementwiseRows;
}

} // namespace shapescope::ncnn
