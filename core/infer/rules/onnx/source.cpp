#include "core/infer/rules/onnx/common.h"

namespace shapescope::onnx {
namespace {

/// Exporters compute sizes and indices from any tensor that they generate, so its elements are followed while they fit.
constexpr auto kMostFollowed = static_cast<std::size_t>(kMaxSmallElements);

void constant(RuleContext& node) {
    for (const auto* name : {"value", "sparse_value", "value_int", "value_ints", "value_float", "value_floats",
                             "value_string", "value_strings"}) {
        const Attribute::Data* data = node.attribute(name);
        const TensorPtr tensor = data ? asTensor(*data) : nullptr;
        if (!tensor) continue;
        node.set(0, typeOf(*tensor));
        // An empty list does not show what it is a list of.
        if (name == std::string_view("value_floats")) node.output(0).dtype = DType::Float32;
        if (name == std::string_view("value_strings")) node.output(0).dtype = DType::String;
        return;
    }
    throw Undetermined{"it states no value"};
}

void constantOfShape(RuleContext& node) {
    const TensorPtr stated = node.attribute("value") ? asTensor(*node.attribute("value")) : nullptr;
    const TensorType value =
        stated ? typeOf(*stated) : TensorType{DType::Float32, Shape(), Contents{elements::real(0, DType::Float32)}};
    node.output(0).dtype = value.dtype;
    node.set(0, tensors::filled(value.dtype, node.sizes(0, "size"), value, kMostFollowed));
}

void like(RuleContext& node) {
    dtypeFromAttribute(node, "dtype");
    node.output(0).fromData = true;
    sameShape(node);
}

void eyeLike(RuleContext& node) {
    dtypeFromAttribute(node, "dtype");
    node.ignoreData();
    node.setShape(0, node.shape(0, 2, 2));
}

void random(RuleContext& node) {
    dtypeFromAttribute(node, "dtype");
    node.output(0).fromData = true;
    node.setShape(0, shapeOf(node.integers("shape")));
}

void multinomial(RuleContext& node) {
    dtypeFromAttribute(node, "dtype");
    node.output(0).fromData = true;
    node.setShape(0, {node.shape(0, 2, 2)[0], node.integer("sample_size", 1)});
}

constexpr auto kSources = std::to_array<Operator>({
    {
        .name = "Bernoulli",
        .inputs = "input",
        .outputs = "output",
        .family = Source,
        .rule = like,
        .summary = "Draws 0 or 1 with the given probabilities.",
    },
    {
        .name = "Constant",
        .inputs = "",
        .outputs = "output:?",
        .family = Source,
        .rule = constant,
        .summary = "A fixed tensor.",
    },
    {
        .name = "ConstantOfShape",
        .inputs = "shape",
        .outputs = "output:?",
        .family = Source,
        .rule = constantOfShape,
        .summary = "A tensor of a given shape, filled with one value.",
    },
    {
        .name = "EyeLike",
        .inputs = "input",
        .outputs = "output",
        .family = Source,
        .rule = eyeLike,
        .summary = "Ones on a diagonal and zeros elsewhere.",
    },
    {
        .name = "Multinomial",
        .inputs = "input",
        .outputs = "output:int32",
        .family = Source,
        .rule = multinomial,
        .summary = "Draws classes by their log-probabilities.",
    },
    {
        .name = "RandomNormal",
        .inputs = "",
        .outputs = "output:float32",
        .family = Source,
        .rule = random,
        .summary = "Draws from a normal distribution.",
    },
    {
        .name = "RandomNormalLike",
        .inputs = "input",
        .outputs = "output",
        .family = Source,
        .rule = like,
        .summary = "Draws from a normal distribution, in another tensor's shape.",
    },
    {
        .name = "RandomUniform",
        .inputs = "",
        .outputs = "output:float32",
        .family = Source,
        .rule = random,
        .summary = "Draws evenly from a range.",
    },
    {
        .name = "RandomUniformLike",
        .inputs = "input",
        .outputs = "output",
        .family = Source,
        .rule = like,
        .summary = "Draws evenly from a range, in another tensor's shape.",
    },
    {
        .name = "Range",
        .inputs = "start limit delta",
        .outputs = "output",
        .family = Source,
        .traits = {Trait::OneDType},
        .rule = range,
        .summary = "Numbers from start up to limit, delta apart.",
    },
});

} // namespace

void range(RuleContext& node) {
    node.setShape(0, Shape(1));
    const DType dtype = node.input(0).dtype;
    const TensorType one{DType::Int64, Shape(), Contents{{1}}};
    const TensorType& delta = node.has(2) ? node.input(2) : one;
    node.set(0, tensors::range(node.ledger(), dtype, node.input(0), node.input(1), delta, dtype, kMostFollowed));
}

std::span<const Operator> sourceOperators() {
    return kSources;
}

} // namespace shapescope::onnx
