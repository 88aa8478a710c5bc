#include "core/infer/rules/onnx/common.h"

// Operators of the default domain that the specification has dropped, or never had, and that ONNX Runtime still runs.

namespace shapescope::onnx {
namespace {

/// `border` is left, top, right and bottom. With `scale`, a height and a width, only its first two count.
void cropBorder(RuleContext& node) {
    Shape shape = node.shape(0, 4, 4);
    const Shape border = shapeOf(node.integers("border"));
    const Shape kept = shapeOf(node.integers("scale"));
    if (border.size() != 4) throw CannotRun{"its border must have 4 elements"};
    if (!kept.empty()) arguments::requireItems(kept.size(), 2, "scale");
    for (const std::size_t i : {0U, 1U}) {
        Dim& size = shape[i + 2];
        const Dim& before = border[1 - i];
        const Dim both = before + border[3 - i];
        node.ledger().requireAtLeast(size, both, "the image and its border");
        if (!kept.empty()) node.ledger().requireAtLeast(size, before + kept[i], "the image and what is kept of it");
        size = (kept.empty() ? size - both : kept[i]).because(Reason::Sliced);
    }
    node.setShape(0, std::move(shape));
}

void scaleImage(RuleContext& node) {
    const Shape& image = node.shape(0, 4, 4);
    node.setShape(0, image);
    if (node.length("bias") > 0) node.ledger().requireEqual(image[1], node.length("bias"), "the channels and the bias");
}

constexpr auto kLegacy = std::to_array<Operator>({
    {
        .name = "Affine",
        .inputs = "X",
        .outputs = "Y",
        .family = Arithmetic,
        .rule = sameShape,
        .summary = "alpha × x + beta.",
    },
    {
        .name = "Crop",
        .inputs = "input",
        .outputs = "output",
        .family = Indexing,
        .rule = cropBorder,
        .summary = "Takes a border off an image.",
    },
    {
        .name = "DynamicSlice",
        .inputs = "data starts ends axes",
        .outputs = "output",
        .family = Indexing,
        .rule = slice,
        .summary = "Takes a range of each named axis.",
    },
    {
        .name = "ImageScaler",
        .inputs = "input",
        .outputs = "output",
        .family = Arithmetic,
        .rule = scaleImage,
        .summary = "Scales an image, and adds a bias to each channel.",
    },
    {
        .name = "MemcpyFromHost MemcpyToHost",
        .inputs = "X",
        .outputs = "Y",
        .family = Conversion,
        .rule = sameShape,
        .summary = "Copies a tensor between the host and a device.",
    },
    {
        .name = "ParametricSoftplus",
        .inputs = "X",
        .outputs = "Y",
        .family = Activation,
        .rule = sameShape,
        .summary = "alpha × log(1 + exp(beta × x)).",
    },
    {
        .name = "Scale",
        .inputs = "input",
        .outputs = "output",
        .family = Arithmetic,
        .rule = sameShape,
        .summary = "Multiplies by a number.",
    },
    {
        .name = "ScaledTanh",
        .inputs = "input",
        .outputs = "output",
        .family = Activation,
        .rule = sameShape,
        .summary = "alpha × tanh(beta × x).",
    },
});

} // namespace

std::span<const Operator> legacyOperators() {
    return kLegacy;
}

} // namespace shapescope::onnx
