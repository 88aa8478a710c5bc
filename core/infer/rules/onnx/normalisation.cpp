#include "core/infer/rules/onnx/common.h"

namespace shapescope::onnx {
namespace {

void perChannel(RuleContext& node) {
    if (node.input(0).shape) {
        const Shape& x = node.shape(0);
        const std::optional<Shape>& scale = node.input(1).shape;
        const bool comparable = x.size() > 1 && scale && scale->size() == 1;
        node.setShape(
            0, comparable ? with(x, 1, node.ledger().requireEqual(x[1], scale->front(), "the channels and the scale"))
                          : x);
    }
    for (std::size_t i = 1; i < node.outputCount(); ++i) node.setShape(i, node.shape(3));
}

void groupNormalisation(RuleContext& node) {
    sameShape(node);
    node.ledger().requireDivisible(node.shape(0, 2, kAnyRank)[1], node.integer("num_groups"),
                                   "the channels and their groups");
    // Before version 21 the scale is one for each group.
    if (node.version() >= 21 && node.input(1).shape)
        node.ledger().requireEqual(node.shape(0)[1], product(node.shape(1)), "the channels and the scale");
}

// clang-format off
constexpr auto kNormalisations = std::to_array<Operator>({
    {"BatchNormalization", "X scale B mean var", "Y running_mean:3 running_var:4 saved_mean:3 saved_var:4", Normalisation, perChannel, "Normalises each channel by its mean and variance over the batch."},
    {"GroupNormalization", "X scale bias", "Y", Normalisation, groupNormalisation, "Normalises each group of channels in each sample."},
    {"Hardmax", "input", "output", Activation, sameShape, "1 at the largest element along an axis, 0 elsewhere."},
    {"InstanceNormalization", "input scale B", "output", Normalisation, perChannel, "Normalises each channel in each sample."},
    {"LRN", "X", "Y", Normalisation, sameShape, "Divides by the energy of neighbouring channels."},
    {"LayerNormalization", "X Scale B", "Y Mean:? InvStdDev:?", Normalisation, layerNormalisation, "Normalises over the last axes, then scales and shifts."},
    {"LogSoftmax", "input", "output", Activation, sameShape, "Logarithm of the softmax."},
    {"LpNormalization", "input", "output", Normalisation, sameShape, "Scales to length 1 along an axis."},
    {"MeanVarianceNormalization", "X", "Y", Normalisation, sameShape, "Shifts and scales to mean 0 and variance 1."},
    {"RMSNormalization", "X scale", "Y:1", Normalisation, layerNormalisation, "Divides by the root mean square of the last axes, then scales."},
    {"SimplifiedLayerNormalization", "X scale", "Y:1 inv_std_var:?", Normalisation, layerNormalisation, "ONNX Runtime's name for RMS normalisation."},
    {"Softmax", "input", "output", Activation, sameShape, "Exponentials that sum to 1 along an axis."},
});
// clang-format on

} // namespace

void layerNormalisation(RuleContext& node) {
    node.output(1).dtype = node.output(2).dtype = dtypeFromOnnx(node.integer("stash_type", 1));
    const Shape& x = node.shape(0);
    const std::size_t axis = axisIndex(node.integer("axis", -1), x.size());
    node.setShape(0, x);
    const Shape statistics = chain(part(x, 0, axis), Shape(x.size() - axis, Dim(1).because(Reason::Reduced)));
    node.setShape(1, statistics);
    node.setShape(2, statistics);
    // Runtimes also take a scale that is flattened over several axes, which is left unchecked.
    const std::optional<Shape>& scale = node.input(1).shape;
    if (scale && axis + scale->size() == x.size()) shapes::stretch(node.ledger(), *scale, x);
}

std::span<const Operator> normalisationOperators() {
    return kNormalisations;
}

} // namespace shapescope::onnx
