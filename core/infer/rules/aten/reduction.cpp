#include "core/infer/rules/aten/common.h"

namespace shapescope::aten {
namespace {

/// No axes, or an empty list, means all.
Shape reduced(Call& call) {
    const Shape& shape = call.shape();
    return shapes::reduce(shape, shapes::namedOrAllAxes(call.integers(kDim), shape.size()), call.flag(kKeepDim));
}

template <DType (*Adjust)(DType)>
void reduceAs(Call& call) {
    call.result().dtype = dtypeArgument(call, Adjust(call.self().dtype));
    call.give(reduced(call));
}

void reduce(Call& call) {
    call.give(reduced(call));
}

template <Binary Operation>
void accumulate(Call& call) {
    reduceAs<asAccumulator>(call);
    tensors::foldElements(call.result(), call.self(), Operation);
}

void norm(Call& call) {
    reduceAs<asFloat>(call);
    call.result().dtype = asReal(call.result().dtype);
}

void matrixNorm(Call& call) {
    if (call.has(kDim)) return norm(call);
    call.result().dtype = asReal(dtypeArgument(call, call.self().dtype));
    const std::size_t rank = call.shape(2).size();
    call.give(shapes::reduce(call.shape(), std::array{rank - 2, rank - 1}, call.flag(kKeepDim)));
}

void spreadAndMean(Call& call) {
    norm(call);
    call.give(1, reduced(call));
}

void anyOrAll(Call& call) {
    if (call.self().isNumber || !call.self().isTensor()) return call.give(numberType(DType::Bool, {}));
    if (call.self().dtype == DType::UInt8 || call.self().dtype == DType::Unknown)
        call.result().dtype = call.self().dtype;
    const bool noAxes = call.argument(kDim).kind == Argument::Kind::List && call.argument(kDim).items.empty();
    call.give(noAxes ? call.shape() : reduced(call));
}

void pairOfReductions(Call& call) {
    call.give(0, reduced(call));
    call.give(1, reduced(call));
}

void medianOf(Call& call) {
    if (call.has(kDim)) return pairOfReductions(call);
    reduce(call);
}

template <Binary Operation>
void extreme(Call& call) {
    if (call.has("other")) return extremeOfPair(call, Operation);
    medianOf(call);
    if (call.has(kDim)) return;
    call.result().isNumber = call.self().isNumber;
    // Unlike a sum, this rounds nothing, so real numbers can be followed too.
    const Element found = contents::folded(call.self(), Operation, call.result().dtype);
    if (found.known() && call.result().smallCount() == 1) call.result().contents = Contents{found};
}

void rankedAlongLast(Call& call) {
    const Shape shape = shapes::reduce(call.shape(), std::array{axisOf(call, -1)}, call.flag(kKeepDim));
    call.give(0, shape);
    call.give(1, shape);
}

void quantile(Call& call) {
    call.give(chain(call.shape("q", 0, 1), reduced(call)));
}

void running(Call& call) {
    call.result().dtype = dtypeArgument(call, asAccumulator(call.self().dtype));
    likeSelf(call);
    if (call.name() == "cumsum" && isInteger(call.result().dtype) && !isFloat(call.self().dtype))
        contents::accumulate(call.result(), Binary::Add, call.self());
}

void difference(Call& call) {
    const std::size_t axis = axisOf(call, -1);
    Dim size = call.shape(1)[axis];
    if (call.number("n", 1).is(0)) return likeSelf(call);
    for (const std::string_view name : {"prepend", "append"}) {
        if (!call.has(name)) continue;
        size = size + call.shape(name, axis + 1)[axis];
        call.result().dtype = promoted(call.result().dtype, call.tensor(name).dtype);
    }
    call.give(with(call.shape(), axis, maxOf(size - call.number("n", 1), 0)));
}

Shape pairedShape(Call& call, std::string_view other) {
    call.result().dtype = asFloat(resultType({&call.self(), &call.tensor(other)}));
    return shapes::broadcast(call.ledger(), call.shape(), call.shape(other));
}

void similarity(Call& call) {
    const Shape shape = pairedShape(call, "x2");
    const Int axis = call.name() == "cosine_similarity" ? call.integer(kDim, 1) : -1;
    call.give(shapes::reduce(shape, std::array{axisIndex(axis, std::max<std::size_t>(shape.size(), 1))},
                             call.flag(kKeepDim)));
}

/// ATen counts 0 for none, where Python has a word.
bool keepsEachLoss(Call& call) {
    if (call.has("reduce") || call.has("size_average")) return !call.flag("reduce", true);
    return call.argument("reduction").kind == Argument::Kind::Text ? call.text("reduction", "") == "none"
                                                                   : call.integer("reduction", 1) == 0;
}

void elementLoss(Call& call) {
    const Shape shape = pairedShape(call, "target");
    call.give(keepsEachLoss(call) ? shape : Shape());
}

void classLoss(Call& call) {
    const Shape& shape = call.shape(1);
    call.give(keepsEachLoss(call) ? shapes::without(shape, shape.size() == 1 ? 0 : 1) : Shape());
}

void classLossWithWeight(Call& call) {
    classLoss(call);
    call.give(1, {});
}

/// The channels of the first argument are as many as these per-channel arguments have.
void requireChannels(Call& call) {
    const Shape& shape = call.shape();
    for (const std::string_view name : {"weight", "running_mean"}) {
        if (shape.size() > 1 && call.has(name) && call.tensor(name).shape)
            call.ledger().requireEqual(shape[1], product(call.shape(name)), "the channels and their parameters");
    }
}

void channelNorm(Call& call) {
    likeSelf(call);
    requireChannels(call);
}

void nativeBatchNorm(Call& call) {
    channelNorm(call);
    // What it saves for training has sizes and dtypes that differ by device.
    call.result(2);
    if (!call.name().ends_with("functional")) return;
    call.result(3) = call.tensor("running_mean");
    call.result(4) = call.tensor("running_var");
}

/// Half precision keeps its statistics in float32 on some devices.
void giveStatistics(Call& call, const Shape& shape) {
    for (const std::size_t position : {1U, 2U}) {
        call.give(position, shape);
        if (infoOf(call.self().dtype).bits < 32) call.result(position).dtype = DType::Unknown;
    }
}

void layerNorm(Call& call) {
    const Shape sizes = call.numbers("normalized_shape");
    likeSelf(call);
    const Shape& shape = call.shape(sizes.size());
    const std::size_t kept = shape.size() - sizes.size();
    for (std::size_t i = 0; i < sizes.size(); ++i)
        call.ledger().requireEqual(shape[kept + i], sizes[i], "the last axes and normalized_shape");
    if (call.name().starts_with("native")) giveStatistics(call, chain(part(shape, 0, kept), Shape(sizes.size(), 1)));
}

void nativeGroupNorm(Call& call) {
    channelNorm(call);
    giveStatistics(call, {call.number("N"), call.number("group")});
}

void weightNorm(Call& call) {
    likeSelf(call);
    if (call.name().ends_with("interface")) call.give(1, call.shape("g"));
}

constexpr auto kReduction = std::to_array<Operator>({
    {
        .name = "sum nansum",
        .inputs = "self dim keepdim dtype",
        .outputs = "out:?",
        .family = Reduction,
        .rule = accumulate<Binary::Add>,
        .summary = "Adds up along axes.",
    },
    {
        .name = "prod",
        .inputs = "self dim keepdim dtype",
        .outputs = "out:?",
        .family = Reduction,
        .rule = accumulate<Binary::Multiply>,
        .summary = "Multiplies along an axis.",
    },
    {
        .name = "mean nanmean",
        .inputs = "self dim keepdim dtype",
        .outputs = "out:?",
        .family = Reduction,
        .rule = reduceAs<asFloat>,
        .summary = "The average along axes.",
    },
    {
        .name = "logsumexp special_logsumexp",
        .inputs = "self dim keepdim",
        .outputs = "out:?",
        .family = Reduction,
        .rule = reduceAs<asFloat>,
        .summary = "The logarithm of a sum of exponentials.",
    },
    {
        .name = "amax amin",
        .inputs = "self dim keepdim",
        .outputs = "out",
        .family = Reduction,
        .rule = reduce,
        .summary = "The largest or smallest along axes.",
    },
    {
        .name = "aminmax",
        .inputs = "self dim keepdim",
        .outputs = "min max",
        .family = Reduction,
        .rule = pairOfReductions,
        .summary = "The smallest and the largest along an axis.",
    },
    {
        .name = "argmax argmin count_nonzero",
        .inputs = "self dim keepdim",
        .outputs = "out:int64",
        .family = Reduction,
        .rule = reduce,
        .summary = "The position of an extreme, or a count, along an axis.",
    },
    {
        .name = "max",
        .inputs = "self dim:i keepdim|self other|self dim keepdim",
        .outputs = "values indices:int64",
        .family = Reduction,
        .rule = extreme<Binary::Max>,
        .summary = "The largest: of all, along an axis, or of each pair.",
    },
    {
        .name = "min",
        .inputs = "self dim:i keepdim|self other|self dim keepdim",
        .outputs = "values indices:int64",
        .family = Reduction,
        .rule = extreme<Binary::Min>,
        .summary = "The smallest: of all, along an axis, or of each pair.",
    },
    {
        .name = "prim.max",
        .inputs = "self other",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = extreme<Binary::Max>,
        .summary = "The larger number.",
    },
    {
        .name = "prim.min",
        .inputs = "self other",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = extreme<Binary::Min>,
        .summary = "The smaller number.",
    },
    {
        .name = "median nanmedian",
        .inputs = "self dim keepdim",
        .outputs = "values indices:int64",
        .family = Reduction,
        .rule = medianOf,
        .summary = "The middle element, of all or along an axis.",
    },
    {
        .name = "mode",
        .inputs = "self dim keepdim",
        .outputs = "values indices:int64",
        .family = Reduction,
        .rule = rankedAlongLast,
        .summary = "The commonest element along an axis.",
    },
    {
        .name = "kthvalue",
        .inputs = "self k dim keepdim",
        .outputs = "values indices:int64",
        .family = Reduction,
        .rule = rankedAlongLast,
        .summary = "The k-th smallest along an axis.",
    },
    {
        .name = "quantile nanquantile",
        .inputs = "self q dim keepdim",
        .outputs = "out",
        .family = Reduction,
        .rule = quantile,
        .summary = "The elements at given shares of the sorted order.",
    },
    {
        .name = "any all",
        .inputs = "self dim keepdim",
        .outputs = "out:bool",
        .family = Reduction,
        .rule = anyOrAll,
        .summary = "Whether any, or all, are true along axes.",
    },
    {
        .name = "var std",
        .inputs = "self unbiased:b|self dim unbiased keepdim",
        .outputs = "out:?",
        .family = Reduction,
        .rule = norm,
        .summary = "The variance, or its root, along axes.",
    },
    {
        .name = "var_mean std_mean",
        .inputs = "self unbiased:b|self dim unbiased keepdim",
        .outputs = "spread:? mean",
        .family = Reduction,
        .rule = spreadAndMean,
        .summary = "The variance, or its root, and the mean.",
    },
    {
        .name = "norm",
        .inputs = "self p dim keepdim dtype",
        .outputs = "out:?",
        .family = Reduction,
        .rule = norm,
        .summary = "A norm along axes.",
    },
    {
        .name = "linalg_norm linalg_vector_norm",
        .inputs = "self ord dim keepdim dtype",
        .outputs = "out:?",
        .family = Reduction,
        .rule = norm,
        .summary = "A norm along axes.",
    },
    {
        .name = "frobenius_norm",
        .inputs = "self dim keepdim",
        .outputs = "out:?",
        .family = Reduction,
        .rule = norm,
        .summary = "The root of the sum of squares.",
    },
    {
        .name = "linalg_matrix_norm",
        .inputs = "self ord dim keepdim dtype",
        .outputs = "out:?",
        .family = Reduction,
        .rule = matrixNorm,
        .summary = "A norm of each matrix.",
    },
    {
        .name = "trace",
        .inputs = "self",
        .outputs = "out:?",
        .family = Reduction,
        .rule = reduceAs<asAccumulator>,
        .summary = "The sum of a matrix's diagonal.",
    },
    {
        .name = "cumsum cumprod logcumsumexp",
        .inputs = "self dim dtype",
        .outputs = "out:?",
        .family = Reduction,
        .rule = running,
        .summary = "A running total along an axis.",
    },
    {
        .name = "diff",
        .inputs = "self n dim prepend append",
        .outputs = "out",
        .family = Arithmetic,
        .rule = difference,
        .summary = "The differences of neighbours along an axis.",
    },
    {
        .name = "cosine_similarity",
        .inputs = "x1 x2 dim eps",
        .outputs = "out:?",
        .family = Reduction,
        .rule = similarity,
        .summary = "The cosine of the angle between vectors.",
    },
    {
        .name = "pairwise_distance",
        .inputs = "x1 x2 p eps keepdim",
        .outputs = "out:?",
        .family = Reduction,
        .rule = similarity,
        .summary = "The distance between vectors.",
    },
    {
        .name = "mse_loss l1_loss smooth_l1_loss huber_loss kl_div soft_margin_loss",
        .inputs = "self target reduction",
        .outputs = "out:?",
        .family = Reduction,
        .rule = elementLoss,
        .summary = "A loss between each element and its target.",
    },
    {
        .name = "F.mse_loss F.l1_loss F.smooth_l1_loss F.kl_div",
        .inputs = "input target size_average reduce reduction",
        .outputs = "out:?",
        .family = Reduction,
        .rule = elementLoss,
        .summary = "A loss between each element and its target.",
    },
    {
        .name = "binary_cross_entropy",
        .inputs = "self target weight reduction",
        .outputs = "out:?",
        .family = Reduction,
        .rule = elementLoss,
        .summary = "The loss of yes-or-no predictions.",
    },
    {
        .name = "binary_cross_entropy_with_logits",
        .inputs = "self target weight pos_weight reduction",
        .outputs = "out:?",
        .family = Reduction,
        .rule = elementLoss,
        .summary = "The loss of yes-or-no scores.",
    },
    {
        .name = "F.binary_cross_entropy F.binary_cross_entropy_with_logits",
        .inputs = "input target weight size_average reduce reduction pos_weight",
        .outputs = "out:?",
        .family = Reduction,
        .rule = elementLoss,
        .summary = "The loss of yes-or-no predictions.",
    },
    {
        .name = "cross_entropy_loss nll_loss nll_loss_nd nll_loss2d",
        .inputs = "self target weight reduction ignore_index label_smoothing",
        .outputs = "out",
        .family = Reduction,
        .rule = classLoss,
        .summary = "The loss of scores for classes.",
    },
    {
        .name = "F.cross_entropy F.nll_loss",
        .inputs = "input target weight size_average ignore_index reduce reduction label_smoothing",
        .outputs = "out",
        .family = Reduction,
        .rule = classLoss,
        .summary = "The loss of scores for classes.",
    },
    {
        .name = "nll_loss_forward nll_loss2d_forward",
        .inputs = "self target weight reduction ignore_index",
        .outputs = "out total_weight",
        .family = Reduction,
        .rule = classLossWithWeight,
        .summary = "The loss of scores for classes.",
    },
    {
        .name = "batch_norm",
        .inputs = "input weight bias running_mean running_var training momentum eps cudnn_enabled",
        .outputs = "out",
        .family = Normalisation,
        .rule = channelNorm,
        .summary = "Normalises each channel by its statistics over the data.",
    },
    {
        .name = "F.batch_norm",
        .inputs = "input running_mean running_var weight bias training momentum eps",
        .outputs = "out",
        .family = Normalisation,
        .rule = channelNorm,
        .summary = "Normalises each channel by its statistics over the data.",
    },
    {
        .name = "_native_batch_norm_legit_no_training",
        .inputs = "input weight bias running_mean running_var momentum eps",
        .outputs = "out save_mean:? save_invstd:?",
        .family = Normalisation,
        .rule = nativeBatchNorm,
        .summary = "Normalises each channel by its stored statistics.",
    },
    {
        .name = "native_batch_norm _native_batch_norm_legit _native_batch_norm_legit_functional",
        .inputs = "input weight bias training:b momentum eps|input weight bias running_mean running_var training "
                  "momentum eps",
        .outputs = "out save_mean:? save_invstd:? running_mean:? running_var:?",
        .family = Normalisation,
        .rule = nativeBatchNorm,
        .summary = "Normalises each channel by its statistics over the data.",
    },
    {
        .name = "instance_norm",
        .inputs = "input weight bias running_mean running_var use_input_stats momentum eps cudnn_enabled",
        .outputs = "out",
        .family = Normalisation,
        .rule = channelNorm,
        .summary = "Normalises each channel of each sample.",
    },
    {
        .name = "F.instance_norm",
        .inputs = "input running_mean running_var weight bias use_input_stats momentum eps",
        .outputs = "out",
        .family = Normalisation,
        .rule = channelNorm,
        .summary = "Normalises each channel of each sample.",
    },
    {
        .name = "group_norm",
        .inputs = "input num_groups weight bias eps cudnn_enabled",
        .outputs = "out",
        .family = Normalisation,
        .rule = channelNorm,
        .summary = "Normalises groups of channels of each sample.",
    },
    {
        .name = "native_group_norm",
        .inputs = "input weight bias N C HxW group eps",
        .outputs = "out mean rstd",
        .defaults = "group=1",
        .family = Normalisation,
        .rule = nativeGroupNorm,
        .summary = "Normalises groups of channels of each sample.",
    },
    {
        .name = "layer_norm",
        .inputs = "input normalized_shape weight bias eps cudnn_enable",
        .outputs = "out",
        .family = Normalisation,
        .rule = layerNorm,
        .summary = "Normalises over the last axes.",
    },
    {
        .name = "native_layer_norm",
        .inputs = "input normalized_shape weight bias eps",
        .outputs = "out mean rstd",
        .family = Normalisation,
        .rule = layerNorm,
        .summary = "Normalises over the last axes.",
    },
    {
        .name = "rms_norm",
        .inputs = "input normalized_shape weight eps",
        .outputs = "out",
        .family = Normalisation,
        .rule = layerNorm,
        .summary = "Divides by the root mean square of the last axes.",
    },
    {
        .name = "normalize renorm",
        .inputs = "input p dim eps",
        .outputs = "out",
        .family = Normalisation,
        .rule = likeSelf,
        .summary = "Scales vectors by their norm.",
    },
    {
        .name = "local_response_norm",
        .inputs = "input size alpha beta k",
        .outputs = "out",
        .defaults = "alpha=1 beta=1",
        .family = Normalisation,
        .rule = likeSelf,
        .summary = "Normalises by the neighbouring channels.",
    },
    {
        .name = "_weight_norm",
        .inputs = "v g dim",
        .outputs = "out",
        .family = Normalisation,
        .rule = weightNorm,
        .summary = "A weight from its direction and its length.",
    },
    {
        .name = "_weight_norm_interface",
        .inputs = "v g dim",
        .outputs = "out norms:?",
        .family = Normalisation,
        .rule = weightNorm,
        .summary = "A weight from its direction and its length.",
    },
});

} // namespace

std::span<const Operator> reductionOperators() {
    return kReduction;
}

} // namespace shapescope::aten
