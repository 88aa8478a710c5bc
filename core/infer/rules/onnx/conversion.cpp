#include "core/base/text.h"
#include "core/infer/rules/onnx/common.h"

namespace shapescope::onnx {
namespace {

void castTo(RuleContext& node, DType dtype) {
    node.output(0).dtype = dtype;
    node.set(0, tensors::converted(rankedInput(node, 0), dtype));
}

void cast(RuleContext& node) {
    castTo(node, dtypeFromOnnx(node.integer("to")));
}

void castByName(RuleContext& node) {
    if (!std::holds_alternative<std::string>(node.attribute("to") ? *node.attribute("to") : Attribute::Data()))
        return cast(node);
    const std::string name = asciiLower(node.text("to", ""));
    if (name == "float") return castTo(node, DType::Float32);
    if (name == "double") return castTo(node, DType::Float64);
    castTo(node, findDType(name));
}

void castLike(RuleContext& node) {
    castTo(node, node.input(1).dtype);
}

void bitCast(RuleContext& node) {
    dtypeFromAttribute(node, "to");
    sameShape(node);
}

/// A vector of several scales has one for each position of an axis.
void rescaled(RuleContext& node) {
    sameShape(node);
    const std::optional<Shape>& scale = node.input(1).shape;
    if (!scale || scale->size() != 1 || scale->front().constant() <= 1 || node.integer("block_size", 0) != 0) return;
    const Shape& x = node.shape(0);
    node.ledger().requireEqual(x[axisIndex(node.integer("axis", x.size() > 1 ? 1 : 0), x.size())], scale->front(),
                               "the axis and its scales");
}

void dequantise(RuleContext& node) {
    dtypeFromAttribute(node, "output_dtype");
    if (node.output(0).dtype == DType::Float8E8M0) node.output(0).dtype = DType::Unknown; // only a scale can be that
    rescaled(node);
}

void dynamicQuantise(RuleContext& node) {
    node.setShape(1, {});
    node.setShape(2, {});
    node.setShape(0, node.shape(0));
}

constexpr auto kConversions = std::to_array<Operator>({
    {
        .name = "BitCast",
        .inputs = "input",
        .outputs = "output:?",
        .family = Conversion,
        .rule = bitCast,
        .summary = "The same bits, read as another dtype.",
    },
    {
        .name = "Cast",
        .inputs = "input",
        .outputs = "output:?",
        .defaults = "saturate=1",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castByName,
        .summary = "Converts to another dtype.",
    },
    {
        .name = "Cast",
        .since = 6,
        .inputs = "input",
        .outputs = "output:?",
        .defaults = "saturate=1",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = cast,
        .summary = "Converts to another dtype.",
    },
    {
        .name = "CastLike",
        .inputs = "input target_type",
        .outputs = "output:1",
        .defaults = "saturate=1",
        .family = Conversion,
        .traits = {Trait::Casts},
        .rule = castLike,
        .summary = "Converts to the dtype of another tensor.",
    },
    {
        .name = "DequantizeLinear",
        .inputs = "x x_scale x_zero_point",
        .outputs = "y:1",
        .family = Conversion,
        .traits = {Trait::Dequantises},
        .rule = dequantise,
        .summary = "(x − zero point) × scale.",
    },
    {
        .name = "DynamicQuantizeLinear",
        .inputs = "x",
        .outputs = "y:uint8 y_scale:float32 y_zero_point:uint8",
        .family = Conversion,
        .rule = dynamicQuantise,
        .summary = "Quantises with a scale taken from the tensor's own range.",
    },
    {
        .name = "QuantizeLinear",
        .inputs = "x y_scale y_zero_point",
        .outputs = "y:2",
        .defaults = "saturate=1",
        .family = Conversion,
        .traits = {Trait::Quantises},
        .rule = quantise,
        .summary = "x / scale + zero point, rounded and saturated.",
    },
});

} // namespace

void quantise(RuleContext& node) {
    if (!node.has(2)) node.output(0).dtype = DType::UInt8;
    dtypeFromAttribute(node, "output_dtype");
    rescaled(node);
}

std::span<const Operator> conversionOperators() {
    return kConversions;
}

} // namespace shapescope::onnx
