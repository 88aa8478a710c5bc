#include "core/infer/rule_context.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "core/infer/engine.h"
#include "core/model/builder.h"
#include "core/symbolic/prove.h"

namespace shapescope {
namespace {

[[noreturn]] void badAttribute(std::string_view name, std::string_view kind) {
    throw CannotRun{fmt::format("it needs the attribute {} as {}", name, kind)};
}

/// JSON tools do not tell 1 from 1.0.
Int whole(double number, std::string_view name) {
    if (number != std::trunc(number) || std::abs(number) > 0x1p63) badAttribute(name, "whole numbers");
    return std::abs(number) < 0x1p63 ? static_cast<Int>(number) : number > 0 ? kMaxInt : -kMaxInt;
}

/// `rule` is an attribute's name, perhaps with "=" and a default.
DType dtypeInAttribute(const Node& node, std::string_view rule) {
    const std::size_t sign = std::min(rule.find('='), rule.size());
    const Attribute* found = node.attribute(rule.substr(0, sign));
    const auto* name = found ? std::get_if<std::string>(&found->data) : nullptr;
    return findDType(name ? *name : rule.substr(std::min(sign + 1, rule.size())));
}

} // namespace

RuleContext::RuleContext(Engine& engine, NodeId id, const Operator* op)
    : engine_(engine), id_(id), node_(engine.model().nodes[id]), op_(op), outputs_(node_.outputs.size()) {
    for (std::size_t i = 0; op && op->rule.onNode && i < outputs_.size(); ++i) {
        const std::string_view rule = outputDTypeRule(*op, i);
        if (rule == "?") continue;
        if (rule.starts_with('@')) {
            outputs_[i].dtype = dtypeInAttribute(node_, rule.substr(1));
            continue;
        }
        const MaybeInt like = rule.empty() ? 0 : parseInt(rule);
        const auto position = static_cast<std::size_t>(like.value_or(0));
        outputs_[i].dtype = !like           ? findDType(rule)
                            : has(position) ? engine.result().types[node_.inputs[position]].dtype
                                            : DType::Unknown;
    }
}

Ledger& RuleContext::ledger() {
    return engine_.ledger();
}

std::string RuleContext::nameOf(std::size_t position) const {
    return inputName(op_, node_, position);
}

bool RuleContext::isInBody() const {
    return static_cast<bool>(engine_.model().graphs[node_.graph].parent);
}

bool RuleContext::has(std::size_t position) const {
    return position < inputCount() && node_.inputs[position] && !engine_.result().types[node_.inputs[position]].omitted;
}

const TensorType& RuleContext::input(std::size_t position) {
    if (!has(position)) throw CannotRun{fmt::format("its input {} is missing", nameOf(position))};
    return engine_.current(node_.inputs[position], scratch_);
}

const Shape& RuleContext::shape(std::size_t position) {
    const TensorType& type = input(position);
    if (!type.shape) throw Undetermined{fmt::format("the rank of its input {} is unknown", nameOf(position))};
    return *type.shape;
}

const Shape& RuleContext::shape(std::size_t position, std::size_t least, std::size_t most) {
    if (least == most && !input(position).shape) return scratch_.emplace_front().shape.emplace(least);
    const Shape& found = shape(position);
    if (found.size() < least || found.size() > most) {
        throw CannotRun{fmt::format("its input {} must have rank {}{}, but has rank {}", nameOf(position), least,
                                    least == most                    ? ""
                                    : most >= ModelBuilder::kMaxRank ? " or more"
                                                                     : fmt::format(" to {}", most),
                                    found.size())};
    }
    return found;
}

Contents RuleContext::contents(std::size_t position) {
    const TensorType& type = input(position);
    if (!type.contents || !std::ranges::all_of(*type.contents, &Element::known)) unreadInput_ = position;
    if (type.contents) return *type.contents;
    if (const auto count = type.smallCount()) return Contents(*count);
    throw Undetermined{fmt::format("the length of its input {} is unknown", nameOf(position))};
}

Shape RuleContext::dims(std::size_t position) {
    Shape found;
    for (const Element& element : contents(position)) found.push_back(elements::toInteger(element));
    return found;
}

Shape RuleContext::sizes(std::size_t position, std::string_view name, const Dim& limit) {
    Shape found = dims(position);
    for (std::size_t i = 0; i < found.size(); ++i) {
        if (!found[i].known() && input(position).fromData) {
            found[i] = ledger().dataSize(name, 0, limit);
            engine_.nameElement(node_.inputs[position], i, found[i]);
        }
        ledger().requireAtLeast(found[i], 0, "a size");
        ledger().requireAtLeast(limit, found[i], "the axis and what is taken from it");
    }
    return found;
}

Dim RuleContext::scalar(std::size_t position) {
    if (!input(position).smallCount()) return {};
    const Shape found = dims(position);
    if (found.size() != 1) throw CannotRun{fmt::format("its input {} must be one number", nameOf(position))};
    return found[0];
}

Dim RuleContext::scalarSize(std::size_t position, std::string_view name, const Dim& limit) {
    if (input(position).smallCount() != 1) return scalar(position);
    return sizes(position, name, limit)[0];
}

std::vector<Int> RuleContext::constants(std::size_t position) {
    auto found = constantsOf(dims(position));
    if (!found) throw Undetermined{whyIncomplete()};
    return std::move(*found);
}

Dim RuleContext::runTimeSize(std::size_t first, std::string_view name, const Dim& limit) {
    for (std::size_t i = first; i < inputCount(); ++i) {
        if (has(i) && input(i).fromData) return ledger().dataSize(name, 0, limit);
    }
    return {};
}

const Attribute::Data* RuleContext::attribute(std::string_view name) const {
    return engine_.attribute(node_, name);
}

Int RuleContext::integer(std::string_view name) const {
    if (const auto* real = std::get_if<double>(attribute(name))) return whole(*real, name);
    const auto* number = std::get_if<Int>(attribute(name));
    if (!number) badAttribute(name, "an integer");
    return std::max(*number, -kMaxInt);
}

Int RuleContext::integer(std::string_view name, Int fallback) const {
    return attribute(name) ? integer(name) : fallback;
}

std::string RuleContext::text(std::string_view name, std::string_view fallback) const {
    if (!attribute(name)) return std::string(fallback);
    const auto* found = std::get_if<std::string>(attribute(name));
    if (!found) badAttribute(name, "a string");
    return *found;
}

std::vector<Int> RuleContext::integers(std::string_view name) const {
    if (!attribute(name)) return {};
    std::vector<Int> numbers;
    if (const auto* found = std::get_if<std::vector<Int>>(attribute(name))) {
        for (const Int number : *found) numbers.push_back(std::max(number, -kMaxInt));
    } else if (const auto* reals = std::get_if<std::vector<double>>(attribute(name))) {
        for (const double number : *reals) numbers.push_back(whole(number, name));
    } else {
        badAttribute(name, "a list of integers");
    }
    return numbers;
}

std::vector<double> RuleContext::reals(std::string_view name) const {
    const Attribute::Data* data = attribute(name);
    if (const auto* one = std::get_if<double>(data)) return {*one};
    if (const auto* list = std::get_if<std::vector<double>>(data)) return *list;
    const std::vector<Int> numbers = std::get_if<Int>(data) ? std::vector{integer(name)} : integers(name);
    return {numbers.begin(), numbers.end()};
}

Int RuleContext::length(std::string_view name) const {
    const Attribute::Data* data = attribute(name);
    if (const auto* texts = std::get_if<std::vector<std::string>>(data)) return std::ssize(*texts);
    return std::ssize(reals(name));
}

GraphId RuleContext::graph(std::string_view name) const {
    const auto* found = std::get_if<GraphId>(attribute(name));
    if (!found) badAttribute(name, "a graph");
    return *found;
}

TensorType RuleContext::declared(std::size_t position) {
    const ValueId id = position < outputCount() ? node_.outputs[position] : ValueId();
    return id ? engine_.declared().resolve(engine_.model().values[id].declared) : TensorType();
}

TensorType RuleContext::stated() {
    if (node_.outputs.empty() || !node_.outputs[0]) return {};
    const Value& value = engine_.model().values[node_.outputs[0]];
    if (value.kind == ValueKind::Input) return engine_.result().types[node_.outputs[0]];
    return value.constant ? typeOf(*value.constant) : declared(0);
}

TensorType& RuleContext::output(std::size_t position) {
    return position < outputs_.size() ? outputs_[position] : spare_;
}

void RuleContext::checkShape(const Shape& shape) {
    if (shape.size() > ModelBuilder::kMaxRank) throw Undetermined{"the result has more than 64 axes"};
    for (const Dim& dim : shape) {
        if (dim.constant().value_or(0) < 0)
            throw CannotRun{fmt::format("a size comes out as {}", dim.constant().value_or(0))};
    }
}

void RuleContext::setShape(std::size_t position, Shape shape) {
    checkShape(shape);
    output(position).shape = std::move(shape);
}

Expr RuleContext::macs(bool interrupted) const {
    if (macs_) return *macs_;
    const Family family = op_ ? op_->family : Family::Other;
    const bool multiplies = family <= Family::Recurrent || family == Family::Control;
    return interrupted && multiplies ? Expr() : 0;
}

std::string RuleContext::whyIncomplete() const {
    if (!unreadInput_) return "no exact expression for it was found";
    const bool fromData = engine_.result().types[node_.inputs[*unreadInput_]].fromData;
    return fmt::format("the numbers in its input {} {}", nameOf(*unreadInput_),
                       fromData ? "are only known when the model runs" : "could not be worked out");
}

} // namespace shapescope
