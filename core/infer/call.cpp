#include "core/infer/call.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/infer/dialect.h"
#include "core/infer/engine.h"
#include "core/infer/shapes/join.h"
#include "core/model/builder.h"

namespace shapescope {
namespace {

using ArgumentKind = Argument::Kind;

std::string_view firstSpelling(std::string_view name) {
    return name.substr(0, name.find_first_of("|:* "));
}

std::string_view firstArgumentOf(const Node& node, const Operator& op, const Dialect& dialect) {
    const std::string_view own = firstSpelling(op.inputs);
    if (node.attribute(own)) return own;
    for (const std::string_view other : words(dialect.firstArguments)) {
        if (node.attribute(other)) return other;
    }
    return own;
}

} // namespace

TensorType numberType(DType dtype, const Element& element) {
    TensorType type{dtype, Shape()};
    if (element.known()) type.contents = Contents{element};
    type.isNumber = true;
    return type;
}

TensorType numberListType(const Shape& numbers) {
    TensorType type{DType::Int64, Shape{std::ssize(numbers)}, Contents()};
    for (const Dim& number : numbers) type.contents->push_back({number});
    type.isNumber = true;
    return type;
}

TensorType opaqueType() {
    return {.containers = std::vector<Container>{{Container::Kind::Opaque}}};
}

Call::Call(RuleContext& node, const Operator& op) : node_(node), op_(op) {
    const Model& model = node.engine().model();
    const Node& details = model.nodes[node.id()];
    name_ = shortName(model.format, details);
    arguments_.reserve(details.attributes.size());
    for (const Attribute& attribute : details.attributes)
        arguments_.emplace_back(attribute.name, asArgument(attribute.data));
    first_ = firstArgumentOf(details, op, dialect());
}

void Call::run(RuleContext& node, const Operator& op) {
    Call call(node, op);
    try {
        call.applyRule();
    } catch (...) {
        // Half a tuple must not pass for one tensor.
        if (node.outputCount() > 1 || op.outputs.find_first_of(" *") == std::string_view::npos) {
            call.result(
                op.outputs.find('*') == std::string_view::npos ? std::max<std::size_t>(node.outputCount(), 1) - 1 : 0);
            call.spread();
        }
        throw;
    }
    call.deliver();
}

/// An operator that works in place cannot change its tensor's dtype or shape, unless that is all that it does.
void Call::applyRule() {
    const Model& model = node_.engine().model();
    const bool keepsType = op_.family != Family::Layout && worksInPlace(model.format, model.nodes[node_.id()]) &&
                           has(first_) && !self().isNumber && self().isTensor();
    try {
        op_.rule.onCall(*this);
    } catch (const Undetermined&) {
        if (keepsType) results_.assign(1, {self().dtype, self().shape});
        throw;
    }
    if (keepsType && results_.size() == 1) keepTypeOf(self());
}

void Call::keepTypeOf(const TensorType& target) {
    TensorType& type = result();
    if (type.dtype != target.dtype) type.forgetElements();
    type.dtype = target.dtype;
    if (type.shape && target.shape && type.shape->size() == target.shape->size()) {
        for (std::size_t axis = 0; axis < type.shape->size(); ++axis)
            ledger().requireEqual((*target.shape)[axis], (*type.shape)[axis], "a tensor and what is written into it");
    }
    type.shape = target.shape;
}

const Dialect& Call::dialect() const {
    return node_.engine().dialect();
}

bool Call::spreadsLists() const {
    return node_.outputCount() != 1 || dialect().spreadsLists;
}

void Call::deliver() {
    if (op_.outputs.empty()) {
        for (std::size_t i = 0; i < node_.outputCount(); ++i) node_.set(i, opaqueType());
        return;
    }
    const bool spreads =
        givesList_ ? spreadsLists() : results_.size() <= 1 || node_.outputCount() != 1 || dialect().spreadsTuples;
    if (!spreads) return node_.set(0, shapes::tupleOf({results_.begin(), results_.end()}));
    if (givesList_ && results_.size() != node_.outputCount())
        throw CannotRun{fmt::format("it gives {}, but the graph expects {}", counted(std::ssize(results_), "tensor"),
                                    node_.outputCount())};
    spread();
}

void Call::spread() {
    const Node& details = node_.engine().model().nodes[node_.id()];
    for (std::size_t i = 0; i < node_.outputCount(); ++i) {
        if (const std::size_t position = resultPosition(op_, details, i); position < results_.size())
            node_.set(i, std::move(results_[position]));
    }
}

const Argument& Call::argument(std::string_view name) const {
    static const Argument kAbsent;
    while (!name.empty()) {
        const std::string_view spelling = name.substr(0, name.find('|'));
        for (const auto& [given, argument] : arguments_) {
            if (given == spelling && argument.kind != ArgumentKind::None) return argument;
        }
        name.remove_prefix(std::min(name.size(), spelling.size() + 1));
    }
    return kAbsent;
}

bool Call::has(std::string_view name) const {
    const Argument& found = argument(name);
    return found.kind == ArgumentKind::Input ? node_.has(found.position()) : found.kind != ArgumentKind::None;
}

const TensorType& Call::value(const Argument& argument) {
    if (argument.kind == ArgumentKind::Input) return node_.input(argument.position());
    if (argument.kind == ArgumentKind::Real)
        return constants_.emplace_front(numberType(DType::Float64, elements::real(argument.real, DType::Float64)));
    if (argument.isNumber())
        return constants_.emplace_front(
            numberType(argument.kind == ArgumentKind::Bool ? DType::Bool : DType::Int64, {argument.integer}));
    if (argument.kind != ArgumentKind::List) return constants_.emplace_front(opaqueType());
    std::vector<TensorType> items;
    for (const Argument& item : argument.items) items.push_back(value(item));
    return constants_.emplace_front(shapes::listOf(std::move(items)));
}

const TensorType& Call::tensor(std::string_view name) {
    if (!has(name)) throw Undetermined{fmt::format("it has no argument {}", firstSpelling(name))};
    return value(argument(name));
}

const Shape& Call::shape(std::string_view name, std::size_t least, std::size_t most) {
    const TensorType& type = tensor(name);
    if (!type.isTensor()) throw Undetermined{fmt::format("its argument {} is not a tensor", firstSpelling(name))};
    if (const Argument& given = argument(name); given.kind == ArgumentKind::Input)
        return node_.shape(given.position(), least, most);
    if (!type.shape || type.shape->size() < least || type.shape->size() > most)
        throw Undetermined{fmt::format("its argument {} is a constant of an unexpected rank", firstSpelling(name))};
    return *type.shape;
}

std::vector<TensorType> Call::tensors(std::string_view name) {
    std::vector<TensorType> found;
    if (const Argument& given = argument(name); given.kind == ArgumentKind::List) {
        for (const Argument& item : given.items) found.push_back(value(item));
        return found;
    }
    const TensorType& type = tensor(name);
    if (type.isTensor() && type.shape) return {type};
    if (!type.sequence || !type.sequence->items)
        throw Undetermined{fmt::format("the length of its list {} is unknown", firstSpelling(name))};
    return *type.sequence->items;
}

Contents Call::elements(const Argument& argument) {
    if (argument.kind == ArgumentKind::Real) return {elements::real(argument.real, DType::Float64)};
    if (argument.isNumber()) return {{argument.integer}};
    Contents all;
    const auto add = [&](const Contents& more) { all.insert(all.end(), more.begin(), more.end()); };
    if (argument.kind == ArgumentKind::List) {
        for (const Argument& item : argument.items) add(elements(item));
        return all;
    }
    if (argument.kind != ArgumentKind::Input) throw Undetermined{"an argument that should be a number is not one"};
    const TensorType& type = node_.input(argument.position());
    if (!type.sequence || !type.sequence->items) return node_.contents(argument.position());
    for (const TensorType& item : *type.sequence->items)
        add(item.contents.valueOr(Contents(item.smallCount().value_or(1))));
    return all;
}

Shape Call::numbers(std::string_view name) {
    Shape found;
    if (!has(name)) return found;
    for (const Element& element : elements(argument(name))) found.push_back(elements::toInteger(element));
    return found;
}

Dim Call::number(std::string_view name) {
    const Shape found = numbers(name);
    if (found.size() != 1) throw Undetermined{fmt::format("its argument {} is not one number", firstSpelling(name))};
    return found[0];
}

Shape Call::sizes(std::string_view name) {
    tensor(name);
    Shape found = numbers(name);
    for (Dim& size : found) {
        if (!size.known()) size = node_.runTimeSize(0, "size");
        ledger().requireAtLeast(size, 0, "a size");
    }
    return found;
}

Shape Call::perAxis(std::string_view name, std::size_t count, const Dim& fallback) {
    Shape found = numbers(name);
    if (found.size() <= 1) return Shape(count, found.empty() ? fallback : found[0]);
    if (found.size() != count)
        throw CannotRun{fmt::format("{} has {} numbers, but needs {}", firstSpelling(name), found.size(), count)};
    return found;
}

std::vector<Int> Call::integers(std::string_view name) {
    auto found = constantsOf(numbers(name));
    if (!found) throw Undetermined{fmt::format("its argument {} is not a constant", firstSpelling(name))};
    return std::move(*found);
}

Int Call::integer(std::string_view name) {
    const MaybeInt found = number(name).constant();
    if (!found) throw Undetermined{fmt::format("its argument {} is not a constant", firstSpelling(name))};
    return *found;
}

std::string Call::text(std::string_view name, std::string_view fallback) const {
    if (!has(name)) return std::string(fallback);
    if (argument(name).kind != ArgumentKind::Text)
        throw Undetermined{fmt::format("its argument {} is not constant text", firstSpelling(name))};
    return argument(name).text;
}

TensorType& Call::result(std::size_t position) {
    while (results_.size() <= position) {
        const std::string_view rule = outputDTypeRule(op_, results_.size());
        const bool likeSelf = rule.empty() && argument(first_).kind == ArgumentKind::Input && has(first_);
        results_.push_back({likeSelf ? self().dtype : rule == "?" ? DType::Unknown : findDType(rule)});
    }
    return results_[position];
}

void Call::give(std::size_t position, Shape shape) {
    RuleContext::checkShape(shape);
    result(position).shape = std::move(shape);
}

void Call::giveList(std::vector<TensorType> items) {
    results_.assign(std::make_move_iterator(items.begin()), std::make_move_iterator(items.end()));
    givesList_ = true;
}

} // namespace shapescope
