#include <cmath>

#include "core/infer/rules/onnx/common.h"

namespace shapescope::onnx {
namespace {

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
    node.setShape(0, node.sizes(0, "size"));
    if (value.contents && value.contents->size() == 1) {
        node.output(0).allNonZero = elements::cast(value.contents->front(), value.dtype, DType::Bool).value.is(1);
        contents::fill(node.output(0), [&](const contents::Index&) { return value.contents->front(); });
    }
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

Dim stepsOfReals(const Element& start, const Element& limit, const Element& delta, DType dtype) {
    using elements::apply;
    using elements::Binary;
    if (start.real && limit.real && delta.real) {
        // Runtimes subtract in the tensor's precision or in double; only where both agree is the count sure.
        const double count = std::ceil((*limit.real - *start.real) / *delta.real);
        const Element narrow = apply(Binary::Divide, apply(Binary::Subtract, limit, start, dtype), delta, dtype);
        const bool agree = !narrow.real || std::ceil(*narrow.real) == count;
        return agree ? elements::toInteger(elements::real(count, DType::Float64)) : Dim();
    }
    const Element steps = apply(Binary::Divide, apply(Binary::Subtract, limit, start, dtype), delta, dtype);
    return elements::toInteger(apply(elements::Unary::Ceil, steps, dtype));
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
    const auto first = [&](std::size_t input) { return contents::at(node.input(input), contents::Index(1, 0)); };
    const Element start = first(0);
    const Element delta = node.has(2) ? first(2) : elements::cast({1}, DType::Int64, dtype);
    const Dim steps = isFloat(dtype) ? stepsOfReals(start, first(1), delta, dtype)
                                     : ceilDiv(first(1).value - start.value, delta.value);
    if (steps.known()) {
        node.setShape(0, {maxOf(steps, 0)});
    } else {
        node.setShape(0, {node.runTimeSize(0, "range")});
    }
    if (isFloat(dtype)) return;
    if (delta.value.constant() > 0) contents::setLargest(node.output(0), start.value + delta.value * (steps - 1));
    contents::fill(node.output(0),
                   [&](const contents::Index& index) { return Element{start.value + delta.value * index[0]}; });
}

std::span<const Operator> sourceOperators() {
    return kSources;
}

} // namespace shapescope::onnx
