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

constexpr auto kNormalisations = std::to_array<Operator>({
    {
        .name = "BatchNormalization",
        .inputs = "X scale B mean var",
        .outputs = "Y running_mean:3 running_var:4 saved_mean:3 saved_var:4",
        .defaults = "training_mode=0",
        .family = Normalisation,
        .rule = perChannel,
        .summary = "Normalises each channel by its mean and variance over the batch.",
    },
    {
        .name = "GroupNormalization",
        .inputs = "X scale bias",
        .outputs = "Y",
        .defaults = "stash_type=1",
        .family = Normalisation,
        .rule = groupNormalisation,
        .summary = "Normalises each group of channels in each sample.",
    },
    {
        .name = "Hardmax",
        .inputs = "input",
        .outputs = "output",
        .family = Activation,
        .rule = sameShape,
        .summary = "1 at the largest element along an axis, 0 elsewhere.",
    },
    {
        .name = "InstanceNormalization",
        .inputs = "input scale B",
        .outputs = "output",
        .family = Normalisation,
        .traits = {Trait::OneDType},
        .rule = perChannel,
        .summary = "Normalises each channel in each sample.",
    },
    {
        .name = "LRN",
        .inputs = "X",
        .outputs = "Y",
        .family = Normalisation,
        .rule = sameShape,
        .summary = "Divides by the energy of neighbouring channels.",
    },
    {
        .name = "LayerNormalization",
        .inputs = "X Scale B",
        .outputs = "Y Mean:? InvStdDev:?",
        .defaults = "stash_type=1",
        .family = Normalisation,
        .traits = {Trait::OneDType},
        .rule = layerNormalisation,
        .summary = "Normalises over the last axes, then scales and shifts.",
    },
    {
        .name = "LogSoftmax",
        .inputs = "input",
        .outputs = "output",
        .family = Activation,
        .rule = sameShape,
        .summary = "Logarithm of the softmax.",
    },
    {
        .name = "LpNormalization",
        .inputs = "input",
        .outputs = "output",
        .family = Normalisation,
        .rule = sameShape,
        .summary = "Scales to length 1 along an axis.",
    },
    {
        .name = "MeanVarianceNormalization",
        .inputs = "X",
        .outputs = "Y",
        .family = Normalisation,
        .rule = sameShape,
        .summary = "Shifts and scales to mean 0 and variance 1.",
    },
    {
        .name = "RMSNormalization",
        .inputs = "X scale",
        .outputs = "Y:1",
        .defaults = "stash_type=1",
        .family = Normalisation,
        .rule = layerNormalisation,
        .summary = "Divides by the root mean square of the last axes, then scales.",
    },
    {
        .name = "SimplifiedLayerNormalization",
        .inputs = "X scale",
        .outputs = "Y:1 inv_std_var:?",
        .defaults = "stash_type=1",
        .family = Normalisation,
        .rule = layerNormalisation,
        .summary = "ONNX Runtime's name for RMS normalisation.",
    },
    {
        .name = "Softmax",
        .inputs = "input",
        .outputs = "output",
        .family = Activation,
        .traits = {Trait::Softmax},
        .rule = sameShape,
        .summary = "Exponentials that sum to 1 along an axis.",
    },
});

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
