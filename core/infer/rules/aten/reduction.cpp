#include "core/infer/rules/aten/common.h"

namespace shapescope::aten {
namespace {

/// No axes, or an empty list, means all.
Shape reduced(Call& call) {
    const Shape& shape = call.shape();
    const std::vector<Int> named = call.integers(kDim);
    const bool all = shape.empty() || named.empty();
    return shapes::reduce(shape, all ? shapes::allAxes(shape.size()) : shapes::axisIndices(named, shape.size()),
                          call.flag(kKeepDim));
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
    call.has(kDim) ? pairOfReductions(call) : reduce(call);
}

template <Binary Operation>
void extreme(Call& call) {
    if (call.has("other")) return extremeOfPair(call, Operation);
    medianOf(call);
    if (call.has(kDim)) return;
    call.result().isNumber = call.self().isNumber;
    tensors::foldElements(call.result(), call.self(), Operation);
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
    const TensorType& input = call.self();
    if (call.name() != "cumsum" || !input.contents || call.shape().size() != 1 || !isInteger(call.result().dtype) ||
        isFloat(input.dtype))
        return;
    Dim total = 0;
    contents::fill(call.result(), [&](const contents::Index& index) {
        return Element{total = total + contents::at(input, index).value};
    });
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

// clang-format off
constexpr auto kReduction = std::to_array<Operator>({
    {"sum nansum", "self dim keepdim dtype", "out:?", Reduction, accumulate<Binary::Add>, "Adds up along axes."},
    {"prod", "self dim keepdim dtype", "out:?", Reduction, accumulate<Binary::Multiply>, "Multiplies along an axis."},
    {"mean nanmean", "self dim keepdim dtype", "out:?", Reduction, reduceAs<asFloat>, "The average along axes."},
    {"logsumexp special_logsumexp", "self dim keepdim", "out:?", Reduction, reduceAs<asFloat>, "The logarithm of a sum of exponentials."},
    {"amax amin", "self dim keepdim", "out", Reduction, reduce, "The largest or smallest along axes."},
    {"aminmax", "self dim keepdim", "min max", Reduction, pairOfReductions, "The smallest and the largest along an axis."},
    {"argmax argmin count_nonzero", "self dim keepdim", "out:int64", Reduction, reduce, "The position of an extreme, or a count, along an axis."},
    {"max", "self dim:i keepdim|self other|self dim keepdim", "values indices:int64", Reduction, extreme<Binary::Max>, "The largest: of all, along an axis, or of each pair."},
    {"min", "self dim:i keepdim|self other|self dim keepdim", "values indices:int64", Reduction, extreme<Binary::Min>, "The smallest: of all, along an axis, or of each pair."},
    {"prim.max", "self other", "out:?", Arithmetic, extreme<Binary::Max>, "The larger number."},
    {"prim.min", "self other", "out:?", Arithmetic, extreme<Binary::Min>, "The smaller number."},
    {"median nanmedian", "self dim keepdim", "values indices:int64", Reduction, medianOf, "The middle element, of all or along an axis."},
    {"mode", "self dim keepdim", "values indices:int64", Reduction, rankedAlongLast, "The commonest element along an axis."},
    {"kthvalue", "self k dim keepdim", "values indices:int64", Reduction, rankedAlongLast, "The k-th smallest along an axis."},
    {"quantile nanquantile", "self q dim keepdim", "out", Reduction, quantile, "The elements at given shares of the sorted order."},
    {"any all", "self dim keepdim", "out:bool", Reduction, anyOrAll, "Whether any, or all, are true along axes."},
    {"var std", "self unbiased:b|self dim unbiased keepdim", "out:?", Reduction, norm, "The variance, or its root, along axes."},
    {"var_mean std_mean", "self unbiased:b|self dim unbiased keepdim", "spread:? mean", Reduction, spreadAndMean, "The variance, or its root, and the mean."},
    {"norm", "self p dim keepdim dtype", "out:?", Reduction, norm, "A norm along axes."},
    {"linalg_norm linalg_vector_norm", "self ord dim keepdim dtype", "out:?", Reduction, norm, "A norm along axes."},
    {"frobenius_norm", "self dim keepdim", "out:?", Reduction, norm, "The root of the sum of squares."},
    {"linalg_matrix_norm", "self ord dim keepdim dtype", "out:?", Reduction, matrixNorm, "A norm of each matrix."},
    {"trace", "self", "out:?", Reduction, reduceAs<asAccumulator>, "The sum of a matrix's diagonal."},
    {"cumsum cumprod logcumsumexp", "self dim dtype", "out:?", Reduction, running, "A running total along an axis."},
    {"diff", "self n dim prepend append", "out", Arithmetic, difference, "The differences of neighbours along an axis."},
    {"cosine_similarity", "x1 x2 dim eps", "out:?", Reduction, similarity, "The cosine of the angle between vectors."},
    {"pairwise_distance", "x1 x2 p eps keepdim", "out:?", Reduction, similarity, "The distance between vectors."},
    {"mse_loss l1_loss smooth_l1_loss huber_loss kl_div soft_margin_loss", "self target reduction", "out:?", Reduction, elementLoss, "A loss between each element and its target."},
    {"F.mse_loss F.l1_loss F.smooth_l1_loss F.kl_div", "input target size_average reduce reduction", "out:?", Reduction, elementLoss, "A loss between each element and its target."},
    {"binary_cross_entropy", "self target weight reduction", "out:?", Reduction, elementLoss, "The loss of yes-or-no predictions."},
    {"binary_cross_entropy_with_logits", "self target weight pos_weight reduction", "out:?", Reduction, elementLoss, "The loss of yes-or-no scores."},
    {"F.binary_cross_entropy F.binary_cross_entropy_with_logits", "input target weight size_average reduce reduction pos_weight", "out:?", Reduction, elementLoss, "The loss of yes-or-no predictions."},
    {"cross_entropy_loss nll_loss nll_loss_nd nll_loss2d", "self target weight reduction ignore_index label_smoothing", "out", Reduction, classLoss, "The loss of scores for classes."},
    {"F.cross_entropy F.nll_loss", "input target weight size_average ignore_index reduce reduction label_smoothing", "out", Reduction, classLoss, "The loss of scores for classes."},
    {"nll_loss_forward nll_loss2d_forward", "self target weight reduction ignore_index", "out total_weight", Reduction, classLossWithWeight, "The loss of scores for classes."},
    {"batch_norm", "input weight bias running_mean running_var training momentum eps cudnn_enabled", "out", Normalisation, channelNorm, "Normalises each channel by its statistics over the data."},
    {"F.batch_norm", "input running_mean running_var weight bias training momentum eps", "out", Normalisation, channelNorm, "Normalises each channel by its statistics over the data."},
    {"_native_batch_norm_legit_no_training", "input weight bias running_mean running_var momentum eps", "out save_mean:? save_invstd:?", Normalisation, nativeBatchNorm, "Normalises each channel by its stored statistics."},
    {"native_batch_norm _native_batch_norm_legit _native_batch_norm_legit_functional", "input weight bias training:b momentum eps|input weight bias running_mean running_var training momentum eps", "out save_mean:? save_invstd:? running_mean:? running_var:?", Normalisation, nativeBatchNorm, "Normalises each channel by its statistics over the data."},
    {"instance_norm", "input weight bias running_mean running_var use_input_stats momentum eps cudnn_enabled", "out", Normalisation, channelNorm, "Normalises each channel of each sample."},
    {"F.instance_norm", "input running_mean running_var weight bias use_input_stats momentum eps", "out", Normalisation, channelNorm, "Normalises each channel of each sample."},
    {"group_norm", "input num_groups weight bias eps cudnn_enabled", "out", Normalisation, channelNorm, "Normalises groups of channels of each sample."},
    {"native_group_norm", "input weight bias N C HxW group eps", "out mean rstd", Normalisation, nativeGroupNorm, "Normalises groups of channels of each sample."},
    {"layer_norm", "input normalized_shape weight bias eps cudnn_enable", "out", Normalisation, layerNorm, "Normalises over the last axes."},
    {"native_layer_norm", "input normalized_shape weight bias eps", "out mean rstd", Normalisation, layerNorm, "Normalises over the last axes."},
    {"rms_norm", "input normalized_shape weight eps", "out", Normalisation, layerNorm, "Divides by the root mean square of the last axes."},
    {"normalize renorm", "input p dim eps", "out", Normalisation, likeSelf, "Scales vectors by their norm."},
    {"local_response_norm", "input size alpha beta k", "out", Normalisation, likeSelf, "Normalises by the neighbouring channels."},
    {"_weight_norm", "v g dim", "out", Normalisation, weightNorm, "A weight from its direction and its length."},
    {"_weight_norm_interface", "v g dim", "out norms:?", Normalisation, weightNorm, "A weight from its direction and its length."},
});
// clang-format on

} // namespace

std::span<const Operator> reductionOperators() {
    return kReduction;
}

} // namespace shapescope::aten
