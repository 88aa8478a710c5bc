#include "core/thaw/workbench.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/infer/call.h"
#include "core/infer/dialect.h"
#include "core/symbolic/assume.h"
#include "core/thaw/subscripts.h"

namespace shapescope::thaw {
namespace {

constexpr std::string_view kSubscript = "index";

/// They were for the traced sizes.
Model withoutDeclaredShapes(Model model) {
    for (Value& value : model.values) {
        if (value.producer && !value.constant) value.declared.edit().shape.reset();
    }
    return model;
}

} // namespace

Workbench::Workbench(const Model& model, const Trace& trace, const Progress& progress)
    : original_(model),
      trace_(trace),
      copy_(withoutDeclaredShapes(model)),
      engine_(copy_, trace.assumptions(), plan_, progress) {
    engine_.setInputs();
    engine_.setConstants(Model::kMainGraph);
}

Sizes Workbench::shape(ValueId value) {
    if (!value || !type(value).isTensor()) return {};
    Sizes sizes = sizesOf(type(value).shape.value_or(Shape()));
    for (Expr& size : sizes) size = simplified(size);
    return sizes;
}

std::string Workbench::text(const Sizes& sizes) {
    std::vector<std::string> texts;
    for (const Expr size : sizes) texts.push_back(text(size));
    return "[" + joined(texts, ", ") + "]";
}

const Operator* Workbench::op(NodeId id) {
    const Operator*& known = inference().nodes[id].op;
    if (!known && !node(id).function) known = findOperator(original_.format, original_.nodes[id]);
    return known;
}

ValueId Workbench::operand(NodeId id, std::size_t position) const {
    return position < node(id).inputs.size() ? node(id).inputs[position] : ValueId();
}

std::optional<Sizes> Workbench::integersIn(ValueId value) {
    if (!value) return std::nullopt;
    const TensorType& held = type(value);
    Contents all = held.contents.valueOr(Contents());
    if (!held.contents && (!held.sequence || !held.sequence->items)) return std::nullopt;
    for (const TensorType& item : held.contents ? std::vector<TensorType>() : *held.sequence->items)
        all.push_back(item.contents && item.contents->size() == 1 ? item.contents->front() : Element());
    Sizes sizes;
    for (const Element& element : all) {
        const bool isWhole = element.denominator == 1 && (!element.real || *element.real == std::trunc(*element.real));
        const Expr size = elements::toInteger(element).size;
        if (!isWhole || !size.known()) return std::nullopt;
        sizes.push_back(simplified(size));
    }
    return sizes;
}

std::optional<Sizes> Workbench::integersIn(const Node& node, const Argument& argument) {
    if (argument.kind == Argument::Kind::Integer) return Sizes{argument.integer};
    if (argument.kind == Argument::Kind::Input)
        return argument.position() < node.inputs.size() ? integersIn(node.inputs[argument.position()]) : std::nullopt;
    if (argument.kind != Argument::Kind::List) return std::nullopt;
    Sizes sizes;
    for (const Argument& item : argument.items) {
        const std::optional<Sizes> more = integersIn(node, item);
        if (!more) return std::nullopt;
        sizes.insert(sizes.end(), more->begin(), more->end());
    }
    return sizes;
}

std::optional<Numbers> Workbench::numbers(NodeId id, std::string_view names) {
    const Node& details = original_.nodes[id];
    const bool isPositional = op(id) && op(id)->rule.onNode;
    for (std::size_t position = 0; isPositional && position < details.inputs.size(); ++position) {
        std::string name = inputName(op(id), details, position);
        if (!hasWord(names, name)) continue;
        if (std::optional<Sizes> values = integersIn(details.inputs[position]); values && !values->empty())
            return Numbers{std::move(name), position, std::move(*values)};
    }
    for (const Attribute& attribute : details.attributes) {
        if (!hasWord(names, attribute.name)) continue;
        if (std::optional<Sizes> values = integersIn(details, asArgument(attribute.data)); values && !values->empty())
            return Numbers{attribute.name, {}, std::move(*values), isPositional};
    }
    return numbersOfSubscript(details, names);
}

std::optional<Numbers> Workbench::numbersOfSubscript(const Node& node, std::string_view names) {
    const std::vector<std::string_view> own = words("starts ends axes");
    const auto name = std::ranges::find_if(own, [&](std::string_view each) { return hasWord(names, each); });
    if (name == own.end() || !node.attribute(kSubscript)) return std::nullopt;
    const Argument subscript = asArgument(node.attribute(kSubscript)->data);
    Numbers numbers{.name = std::string(*name), .isOfSubscript = true};
    for (const BoundedSlice& slice : boundedSlicesOf(subscript)) {
        const bool isEnd = *name == "ends";
        const Argument& bound = subscript.items[slice.item].items[isEnd ? 1 : 0];
        std::optional<Sizes> number = integersIn(node, bound);
        if (bound.kind == Argument::Kind::None) number = Sizes{isEnd ? kMaxInt : 0};
        if (*name == "axes") number = Sizes{slice.axis};
        if (!number || number->size() != 1) return std::nullopt;
        numbers.values.push_back(number->front());
    }
    return numbers.values.empty() ? std::nullopt : std::optional(std::move(numbers));
}

bool Workbench::hasPlainSubscript(NodeId id) {
    const Attribute* subscript = original_.nodes[id].attribute(kSubscript);
    if (!subscript) return false;
    const Argument argument = asArgument(subscript->data);
    return argument.kind == Argument::Kind::List && std::ranges::none_of(argument.items, [](const Argument& item) {
               return item.kind == Argument::Kind::Input || item.kind == Argument::Kind::List;
           });
}

/// Each bound is an element of `list`, which gives it a cause that leads back there.
void Workbench::giveBounds(NodeId id, const Numbers& bounds, const TensorType& list) {
    Node& details = copy_.nodes[id];
    Attribute& attribute = *std::ranges::find(details.attributes, kSubscript, &Attribute::name);
    Argument subscript = asArgument(attribute.data);
    const std::vector<BoundedSlice> slices = boundedSlicesOf(subscript);
    for (std::size_t i = 0; i < slices.size(); ++i) {
        Argument& bound = subscript.items[slices[i].item].items[bounds.name == "ends" ? 1 : 0];
        if (bound.kind == Argument::Kind::None) continue;
        bound = Argument::ofInput(details.inputs.size());
        details.inputs.push_back(addValue(numberType(DType::Int64, list.contents.valueOr({}).at(i))));
    }
    attribute.data = std::make_shared<const Argument>(std::move(subscript));
}

bool Workbench::hasArgument(NodeId id, std::string_view names) {
    if (!op(id)) return false;
    return std::ranges::any_of(words(op(id)->inputs), [&](std::string_view formal) {
        return hasWord(names, formal.substr(0, formal.find_first_of(":*|")));
    });
}

ValueId Workbench::addValue(TensorType type) {
    const ValueId value = copy_.values.add({.name = {}, .graph = Model::kMainGraph});
    inference().types.add({});
    engine_.store(value, std::move(type));
    return value;
}

ValueId Workbench::give(NodeId id, std::size_t position, TensorType type) {
    const ValueId value = addValue(std::move(type));
    copy_.nodes[id].inputs[position] = value;
    return value;
}

ValueId Workbench::give(NodeId id, const Numbers& numbers) {
    TensorType list = numberListType({numbers.values.begin(), numbers.values.end()});
    if (numbers.input) {
        const TensorType& old = type(original_.nodes[id].inputs[*numbers.input]);
        for (Element& element : *list.contents) element = elements::cast(element, DType::Int64, old.dtype);
        return give(id, *numbers.input, {old.dtype, old.shape, std::move(list.contents)});
    }
    if (numbers.isOfSubscript) {
        const ValueId whole = addValue(std::move(list));
        giveBounds(id, numbers, TensorType(type(whole)));
        return whole;
    }
    Node& details = copy_.nodes[id];
    Attribute& attribute = *std::ranges::find(details.attributes, numbers.name, &Attribute::name);
    const Argument old = asArgument(attribute.data);
    const bool isList = old.kind == Argument::Kind::List ||
                        (old.kind == Argument::Kind::Input && !shape(details.inputs[old.position()]).empty());
    if (!isList && numbers.values.size() == 1) list = numberType(DType::Int64, {numbers.values.front()});
    attribute.data = std::make_shared<const Argument>(Argument::ofInput(details.inputs.size()));
    details.inputs.push_back(addValue(std::move(list)));
    return details.inputs.back();
}

} // namespace shapescope::thaw
