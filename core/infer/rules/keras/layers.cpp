#include "core/infer/rules/keras/common.h"
#include "core/infer/shapes/selection.h"

namespace shapescope::keras {
namespace {

void castAlike(Call& call) {
    giveMoved(call, call.shape());
}

void computeAlike(Call& call) {
    giveComputed(call, call.shape());
}

/// These are of keras.applications, and an .h5 does not tell them from a user's layer of the same name.
void scaleInApplication(Call& call) {
    if (!call.has("projection_dim|drop_path_rate|scale")) throw Undetermined{"it is a custom layer of that name"};
    giveComputed(call, tensors::shapeOf(arguments::itemOf(call.tensors("inputs"), 0, "inputs")));
}

void activate(Call& call) {
    const std::string name = call.text("activation", "");
    const Shape& shape = call.shape();
    if (name != "glu") return giveMoved(call, shape);
    giveMoved(call, with(shape, axisIndex(-1, shape.size()), floorDiv(shape.back(), 2)));
}

void normalise(Call& call) {
    computeAlike(call);
    const std::vector<Int> axes = call.integers("axis");
    if (!call.has("gamma|moving_mean") || axes.size() != 1 || call.shape("gamma|moving_mean").size() != 1) return;
    call.ledger().requireEqual(call.shape()[axisIndex(axes[0], call.shape().size())],
                               call.shape("gamma|moving_mean")[0], "the channels and their scales");
}

void dense(Call& call) {
    const Shape& shape = call.shape(1);
    const Dim units = call.number("units");
    giveComputed(call, with(shape, shape.size() - 1, units));
    call.setMacs(product(shape) * units);
    if (call.has("kernel") && isFloat(call.tensor("kernel").dtype))
        call.ledger().requireEqual(shape.back(), call.shape("kernel", 2, 2)[0], "the inner sizes of the product");
}

void einsumDense(Call& call) {
    call.result().dtype = policyDType(call);
    const auto [shape, macs] =
        shapes::einsum(call.ledger(), call.text("equation", ""), {call.shape(), call.shape("kernel")});
    call.give(shape);
    call.setMacs(macs);
}

void embed(Call& call) {
    if (call.flag("reverse")) {
        call.setMacs(product(call.shape(1)) * call.number("input_dim"));
        return giveComputed(call, with(call.shape(), call.shape().size() - 1, call.number("input_dim")));
    }
    giveComputed(call, chain(call.shape(), {call.number("output_dim")}));
}

void flatten(Call& call) {
    const Shape& shape = call.shape(1);
    giveMoved(call, {shape[0], shapes::merged(part(shape, 1))});
}

void reshapeSamples(Call& call) {
    const Shape& shape = call.shape(1);
    call.tensor("target_shape");
    giveMoved(call,
              chain({shape[0]}, shapes::reshape(call.ledger(), part(shape, 1), call.numbers("target_shape"), false)));
}

void permuteSamples(Call& call) {
    std::vector<Int> order = call.integers("dims");
    order.insert(order.begin(), 0);
    giveMoved(call,
              shapes::transpose(call.shape(order.size(), order.size()), shapes::axisIndices(order, order.size())));
}

void repeatVector(Call& call) {
    giveMoved(call, shapes::inserted(call.shape(2, 2), 1, call.number("n")));
}

DType mergedDType(Call& call, const std::vector<TensorType>& parts) {
    if (parts.empty()) throw CannotRun{"it has nothing to merge"};
    TensorType all{afterAutocast(call, parts.front().dtype), parts.front().shape};
    all.isNumber = parts.front().isNumber;
    for (TensorType each : parts) {
        each.dtype = afterAutocast(call, each.dtype);
        all = {promoted(all, each)};
    }
    return all.dtype;
}

/// A tensor of fewer axes gets the further ones after its batch.
void mergeElements(Call& call) {
    const std::vector<TensorType> parts = call.tensors("inputs");
    const DType dtype = mergedDType(call, parts);
    call.result().dtype = call.name() == "Average" && !isFloat(dtype) ? DType::Unknown : dtype;
    std::size_t rank = 0;
    for (const TensorType& each : parts) rank = std::max(rank, tensors::shapeOf(each).size());
    Shape shape;
    for (const TensorType& each : parts) {
        Shape own = *each.shape;
        while (!own.empty() && own.size() < rank) own = shapes::inserted(own, 1, 1);
        shape = shapes::broadcast(call.ledger(), shape, own);
    }
    call.give(shape);
}

void concatenateAll(Call& call) {
    const std::vector<TensorType> parts = call.tensors("inputs");
    call.give(tensors::joined(call.ledger(), parts, call.integer("axis", -1), mergedDType(call, parts)));
}

void dotSamples(Call& call) {
    const std::vector<TensorType> parts = call.tensors("inputs");
    const std::vector<Int> axes = call.integers("axes");
    arguments::requireItems(parts.size(), 2, "inputs");
    arguments::requireItems(axes.size(), 1, "axes");
    call.result().dtype = mergedDType(call, parts);
    const Shape& left = tensors::shapeOf(parts[0]);
    const Shape& right = tensors::shapeOf(parts[1]);
    const std::array own{axisIndex(axes.front(), left.size()), axisIndex(axes.back(), right.size())};
    if (own[0] == 0 || own[1] == 0) throw CannotRun{"it cannot multiply along the batch"};
    const Dim inner = call.ledger().requireEqual(left[own[0]], right[own[1]], "the inner sizes of the product");
    Shape shape = chain(shapes::without(left, own[0]), part(shapes::without(right, own[1]), 1));
    shape[0] = call.ledger().requireBroadcast(left[0], right[0]);
    call.setMacs(product(shape) * inner);
    call.give(shape.size() == 1 ? chain(shape, {1}) : shape);
}

/// `count` is the number of categories.
void giveEncoded(Call& call, const Dim& count, DType ofIndices, DType ofCounts) {
    const std::string mode = call.text("output_mode", "int");
    Shape shape = call.shape();
    call.result().dtype = mode == "int" ? ofIndices : ofCounts;
    if (mode == "int") return call.give(shape);
    if (!shape.empty() && mode == "one_hot" && !shape.back().constant())
        throw Undetermined{"it drops its last axis if that is 1"};
    if (!shape.empty() && (mode != "one_hot" || shape.back().is(1))) shape.pop_back();
    call.give(chain(shape, {count}));
}

void encodeCategories(Call& call) {
    const DType policy = policyDType(call);
    if (call.name() == "CategoryEncoding") return giveEncoded(call, call.number("num_tokens"), DType::Unknown, policy);
    if (call.name() == "Hashing") return giveEncoded(call, call.number("num_bins"), DType::Int64, policy);
    if (call.name() == "Discretization") {
        const Dim bins = call.has("bin_boundaries") ? std::ssize(call.argument("bin_boundaries").items) + 1
                                                    : call.number("num_bins");
        return giveEncoded(call, bins, DType::Unknown, DType::Unknown);
    }
    const Dim count = call.number(call.flag("pad_to_max_tokens") ? "max_tokens" : "vocabulary_size", {});
    const bool givesText = call.flag("invert") && call.name() == "StringLookup";
    giveEncoded(call, count, givesText ? DType::String : DType::Int64, DType::Unknown);
}

void vectoriseText(Call& call) {
    const bool givesIndices = call.text("output_mode", "int") == "int";
    if (givesIndices) call.result().dtype = DType::Int64;
    if (!call.has("split")) throw Undetermined{"it does not split its strings"};
    Dim width = call.number(call.flag("pad_to_max_tokens") ? "max_tokens" : "vocabulary_size", {});
    if (givesIndices) width = call.number("output_sequence_length", {});
    if (givesIndices && !width.known()) width = call.ledger().dataSize("tokens", 0, {});
    call.give({call.shape(1, 2)[0], width});
}

/// A TimeDistributed sees its first two axes as one batch.
void runWrapped(Call& call) {
    const bool isByStep = call.name() == "TimeDistributed";
    const Shape& shape = call.shape(isByStep ? 2 : 0);
    const TensorType input{
        .dtype = call.self().dtype, .shape = isByStep ? shapes::without(shape, 1) : shape, .fromData = true};
    const BodyResult body = call.node().engine().runBody(call.node().graph("body"), {input});
    const TensorType result = arguments::itemOf(body.outputs, 0, "body");
    call.result().dtype = result.dtype;
    call.setMacs(isByStep ? shape[1] * body.macs : body.macs);
    if (tensors::shapeOf(result).empty()) throw Undetermined{"its layer gives no batch"};
    call.give(isByStep ? shapes::inserted(*result.shape, 1, shape[1]) : *result.shape);
}

constexpr auto kLayerRows = std::to_array<Operator>({
    {
        .name = "Dense",
        .inputs = "inputs",
        .outputs = "output:?",
        .quiet = "units",
        .family = Matrix,
        .rule = dense,
        .summary = "Multiplies the last axis by a matrix, and adds a bias.",
    },
    {
        .name = "EinsumDense",
        .inputs = "inputs",
        .outputs = "output:?",
        .family = Matrix,
        .rule = einsumDense,
        .summary = "Multiplies by a weight as its equation says.",
    },
    {
        .name = "Embedding ReversibleEmbedding",
        .inputs = "inputs reverse",
        .outputs = "output:?",
        .family = Indexing,
        .rule = embed,
        .summary = "Looks up a row of a table for each index.",
    },
    {
        .name = "Activation",
        .inputs = "inputs",
        .outputs = "output:?",
        .family = Activation,
        .rule = activate,
        .summary = "Applies the activation that it names.",
    },
    {
        .name = "ReLU LeakyReLU PReLU ELU ThresholdedReLU",
        .inputs = "inputs",
        .outputs = "output:?",
        .family = Activation,
        .rule = castAlike,
        .summary = "Applies this activation to each element.",
    },
    {
        .name = "Softmax",
        .inputs = "inputs mask",
        .outputs = "output:?",
        .defaults = "axis=-1",
        .family = Activation,
        .traits = {Trait::Softmax},
        .rule = castAlike,
        .summary = "Turns scores along an axis into probabilities.",
    },
    {
        .name = "BatchNormalization SyncBatchNormalization LayerNormalization GroupNormalization RMSNormalization "
                "UnitNormalization Normalization",
        .inputs = "inputs",
        .outputs = "output:?",
        .defaults = "axis=-1",
        .family = Normalisation,
        .rule = normalise,
        .summary = "Normalises, and may then scale and shift.",
    },
    {
        .name = "LayerScale StochasticDepth CustomScaleLayer",
        .inputs = "inputs",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = scaleInApplication,
        .summary = "Scales a residual branch.",
    },
    {
        .name = "Rescaling",
        .inputs = "inputs",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = computeAlike,
        .summary = "Scales and shifts by constants.",
    },
    {
        .name = "Dropout SpatialDropout1D SpatialDropout2D SpatialDropout3D AlphaDropout GaussianDropout "
                "GaussianNoise ActivityRegularization Identity",
        .inputs = "inputs training",
        .outputs = "output:?",
        .family = Layout,
        .rule = castAlike,
        .summary = "Changes nothing outside training.",
    },
    {
        .name = "Masking",
        .inputs = "inputs",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = castAlike,
        .summary = "Marks the steps that only hold one value.",
    },
    {
        .name = "Flatten",
        .inputs = "inputs",
        .outputs = "output:?",
        .family = Layout,
        .rule = flatten,
        .summary = "Makes one axis of all after the batch.",
    },
    {
        .name = "Reshape",
        .inputs = "inputs",
        .outputs = "output:?",
        .family = Layout,
        .rule = reshapeSamples,
        .summary = "Gives each sample another shape.",
    },
    {
        .name = "Permute",
        .inputs = "inputs",
        .outputs = "output:?",
        .family = Layout,
        .rule = permuteSamples,
        .summary = "Reorders the axes after the batch.",
    },
    {
        .name = "RepeatVector",
        .inputs = "inputs",
        .outputs = "output:?",
        .family = Layout,
        .rule = repeatVector,
        .summary = "Repeats each vector n times.",
    },
    {
        .name = "Add Subtract Multiply Average Maximum Minimum",
        .inputs = "inputs",
        .outputs = "output:?",
        .family = Arithmetic,
        .rule = mergeElements,
        .summary = "Combines tensors, element by element.",
    },
    {
        .name = "Concatenate",
        .inputs = "inputs",
        .outputs = "output:?",
        .family = Layout,
        .rule = concatenateAll,
        .summary = "Joins tensors along an axis.",
    },
    {
        .name = "Dot",
        .inputs = "inputs",
        .outputs = "output:?",
        .family = Matrix,
        .rule = dotSamples,
        .summary = "Multiplies the samples of two tensors along one axis each.",
    },
    {
        .name = "CategoryEncoding Hashing Discretization IntegerLookup StringLookup",
        .inputs = "inputs",
        .outputs = "output:?",
        .quiet = "vocabulary",
        .family = Conversion,
        .rule = encodeCategories,
        .summary = "Turns values into categories, or categories into vectors.",
    },
    {
        .name = "TextVectorization",
        .inputs = "inputs",
        .outputs = "output:?",
        .quiet = "vocabulary",
        .family = Conversion,
        .rule = vectoriseText,
        .summary = "Turns each string into its tokens' numbers or counts.",
    },
    {
        .name = "TimeDistributed SpectralNormalization",
        .inputs = "inputs",
        .outputs = "output:?",
        .family = Control,
        .rule = runWrapped,
        .summary = "Runs the layer that it wraps.",
    },
});

} // namespace

std::span<const Operator> layerOperators() {
    return kLayerRows;
}

} // namespace shapescope::keras
