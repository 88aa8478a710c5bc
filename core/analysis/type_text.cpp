#include "core/analysis/type_text.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/infer/dialect.h"

namespace shapescope {
namespace {

template <typename Items, typename Write>
std::string listText(const Items& items, std::size_t limit, Write write) {
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < std::min(items.size(), limit); ++i) parts.push_back(write(items[i]));
    if (items.size() > limit) parts.push_back(fmt::format("… {} more", items.size() - limit));
    return "[" + joined(parts, ", ") + "]";
}

struct AttributeWriter {
    const Model& model;
    std::size_t limit;
    std::function<std::string(std::size_t position)> inputText;

    std::string operator()(Int number) const { return std::to_string(number); }
    std::string operator()(double number) const { return fmt::to_string(number); }
    std::string operator()(const std::string& text) const { return text; }
    std::string operator()(GraphId graph) const { return model.graphs[graph].name; }
    std::string operator()(const TypePtr& type) const { return declaredText(*type); }
    std::string operator()(const AttributeReference& reference) const { return "the call's " + reference.name; }
    std::string operator()(const ForeignJson& json) const { return json.text; }
    std::string operator()(std::monostate /*nothing*/) const { return {}; }
    std::string operator()(const ArgumentPtr& argument) const { return (*this)(*argument); }

    std::string operator()(const Argument& argument) const {
        using enum Argument::Kind;
        const Argument::Kind kind = argument.kind;
        if (kind == Input) return inputText(argument.position());
        if (kind == List) return (*this)(argument.items);
        if (kind == Real) return (*this)(argument.real);
        if (kind == Bool) return argument.integer != 0 ? "True" : "False";
        if (kind != Slice)
            return kind == Integer ? (*this)(argument.integer)
                   : kind == Text  ? argument.text
                   : kind == None  ? "None"
                                   : "...";
        const auto bound = [&](std::size_t i) {
            return argument.items[i].kind == None ? "" : (*this)(argument.items[i]);
        };
        return bound(0) + ":" + bound(1) + (bound(2).empty() ? "" : ":" + bound(2));
    }
    std::string operator()(const TensorPtr& tensor) const {
        const std::string elements = std::visit(*this, tensor->elements);
        return fmt::format("{}{} {}{}{}", tensor->storedCount ? "sparse " : "", infoOf(tensor->dtype).shortName,
                           listText(tensor->dims, SIZE_MAX, *this), elements.empty() ? "" : " = ", elements);
    }
    template <typename Item>
    std::string operator()(const std::vector<Item>& items) const {
        return listText(items, limit, *this);
    }
};

Span muted(std::string text) {
    return {std::move(text), Span::Style::Muted};
}

void appendAxis(StyledText& text, StyledText size, std::size_t axis) {
    for (Span& span : size) {
        span.axis = static_cast<std::uint16_t>(axis);
        append(text, span);
    }
}

} // namespace

void append(StyledText& text, const Span& span) {
    const bool merges = !text.empty() && text.back().style == span.style && text.back().axis == span.axis &&
                        span.style <= Span::Style::Muted && !span.source && !text.back().source;
    if (merges) {
        text.back().text += span.text;
    } else {
        text.push_back(span);
    }
}

void append(StyledText& text, const StyledText& more) {
    for (const Span& span : more) append(text, span);
}

std::string plainText(const StyledText& text) {
    std::string whole;
    for (const Span& span : text) whole += span.text;
    return whole;
}

StyledText withoutAxes(const StyledText& text) {
    StyledText merged;
    merged.reserve(text.size());
    for (Span span : text) {
        span.axis.reset();
        append(merged, span);
    }
    return merged;
}

std::vector<std::pair<std::optional<std::size_t>, StyledText>> splitByAxis(const StyledText& text) {
    std::vector<std::pair<std::optional<std::size_t>, StyledText>> runs;
    for (const Span& span : text) {
        const std::optional<std::size_t> axis = span.axis;
        if (runs.empty() || runs.back().first != axis) runs.emplace_back(axis, StyledText());
        runs.back().second.push_back(span);
    }
    return runs;
}

std::optional<std::size_t> axisAtColumn(const StyledText& text, std::size_t column) {
    const auto startsLetter = [](unsigned char byte) { return byte >> 6U != 2; };
    std::optional<std::size_t> before;
    std::size_t start = 0;
    for (const Span& span : text) {
        const std::size_t end = start + static_cast<std::size_t>(std::ranges::count_if(span.text, startsLetter));
        if (span.axis) {
            // A separator counts to the axis before it, but what leads into another shape does not.
            if (column < start) return *span.axis == 0 ? std::nullopt : before;
            before = *span.axis;
            if (column < end) return before;
        }
        start = end;
    }
    return std::nullopt;
}

StyledText styled(const std::vector<ExprPiece>& pieces) {
    StyledText text;
    for (const ExprPiece& piece : pieces)
        append(text, Span{piece.text, piece.symbol ? Span::Style::Symbol : Span::Style::Plain, piece.symbol});
    return text;
}

std::vector<ExprPiece> TypeWriter::piecesOf(Expr expr) const {
    if (!forms_ || !forms_->contains(expr)) return printPieces(expr, names_);
    std::vector<ExprPiece> pieces = forms_->at(expr);
    for (ExprPiece& piece : pieces) {
        if (piece.symbol) piece.text = names_[piece.symbol];
    }
    return pieces;
}

StyledText TypeWriter::size(Expr expr, MaybeInt value) const {
    if (value && expr.isConstant()) return {{std::to_string(*value)}};
    if (value && !expr.known()) return {{.text = std::to_string(*value), .source = expr}};
    if (!expr.known()) return {{"?", Span::Style::Unknown}};
    if (const MaybeInt constant = expr.constant()) return {{std::to_string(*constant)}};
    if (value) {
        return {{.text = std::to_string(*value),
                 .style = Span::Style::Symbol,
                 .symbol = expr.polynomial()->symbols.back(),
                 .source = expr}};
    }
    const auto [entry, isNew] = printed_.try_emplace(expr);
    if (isNew) entry->second = styled(piecesOf(expr));
    return entry->second;
}

StyledText TypeWriter::shape(const TensorType& type, const Binding* binding) const {
    if (!type.shape) return {{"[…?]", Span::Style::Unknown}};
    StyledText text{{"["}};
    text.reserve(2 * type.shape->size() + 1);
    for (std::size_t axis = 0; axis < type.shape->size(); ++axis) {
        const Dim& dim = (*type.shape)[axis];
        if (axis > 0) append(text, Span{", "});
        const bool isExact = axis < 8 * sizeof(type.exactAxes) && (type.exactAxes & (1U << axis)) != 0;
        if (type.isUpperBound && !isExact) appendAxis(text, {{"≤", Span::Style::Bound}}, axis);
        appendAxis(text, size(dim.size, binding ? binding->sizeOf(dim) : std::nullopt), axis);
    }
    append(text, Span{"]"});
    return text;
}

StyledText TypeWriter::sizes(const Shape& axes, const Binding& binding) const {
    StyledText text{{"["}};
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        const Dim& dim = axes[axis];
        const MaybeInt value = binding.sizeOf(dim);
        const bool isBlank = dim.size.isSymbolic() && !value;
        if (axis > 0) append(text, Span{", "});
        appendAxis(text, isBlank ? StyledText{muted("_")} : size(dim.size, value), axis);
    }
    append(text, Span{"]"});
    return text;
}

StyledText TypeWriter::number(const TensorType& type, const Binding* binding) const {
    constexpr std::size_t kMostShown = 8;
    const std::string kind = isFloat(type.dtype)         ? "float"
                             : type.dtype == DType::Bool ? "bool"
                             : isInteger(type.dtype)     ? "int"
                                                         : "number";
    StyledText text{muted(type.shape && !type.shape->empty() ? "list<" + kind + ">" : kind)};
    if (type.contents) append(text, Span{" "});
    append(text, contents(type, kMostShown, binding));
    return text;
}

StyledText TypeWriter::type(const TensorType& type, const Binding* binding) const {
    if (type.omitted) return {muted("omitted")};
    if (type.dtype == DType::Unknown && !type.shape && type.containers->empty()) return {{"?", Span::Style::Unknown}};
    if (type.isNumber) return number(type, binding);
    if (type.isTuple() && type.sequence->items && (!type.hasWholeShape() || type.dtype == DType::Unknown))
        return {muted(fmt::format("tuple of {}", type.sequence->items->size()))};
    StyledText text;
    for (const Container container : *type.containers) {
        if (container.kind == Container::Kind::Opaque) return {muted("opaque")};
        if (type.isTuple()) {
            append(text, muted("tuple<"));
            continue;
        }
        append(text,
               muted(container.kind == Container::Kind::Map ? fmt::format("map<{}, ", infoOf(container.key).shortName)
                                                            : containerName(container) + "<"));
    }
    append(text, Span{std::string(infoOf(type.dtype).shortName), Span::Style::DType, {}, type.dtype});
    if (!type.sequence || !type.sequence->length.is(0)) {
        append(text, Span{" "});
        append(text, shape(type, binding));
    }
    if (!type.containers->empty()) append(text, muted(std::string(type.containers->size(), '>')));
    if (type.sequence && type.sequence->length.known()) {
        append(text, muted(" × "));
        append(text, size(type.sequence->length.size, binding ? binding->sizeOf(type.sequence->length) : std::nullopt));
    }
    return text;
}

StyledText TypeWriter::contents(const TensorType& type, std::size_t limit, const Binding* binding) const {
    if (!type.contents || !type.shape) return {};
    const Contents& all = *type.contents;
    StyledText text;
    if (!type.shape->empty()) append(text, Span{"["});
    for (std::size_t i = 0; i < std::min(all.size(), limit); ++i) {
        const Element& element = all[i];
        if (i > 0) append(text, Span{", "});
        if (element.real) {
            append(text, Span{fmt::format("{:.6g}", *element.real)});
        } else if (type.dtype == DType::Bool && element.value.constant()) {
            append(text, Span{element.value.is(0) ? "false" : "true"});
        } else if (const Int number = element.value.constant().value_or(0);
                   std::abs(number) == kMaxInt || number == INT32_MAX) {
            append(text, Span{number > 0 ? "∞" : "−∞"});
        } else {
            const bool wrapped = element.denominator != 1 && !asSymbol(element.value.size);
            if (wrapped) append(text, Span{"("});
            append(text, size(element.value.size, binding ? (*binding)(element.value.size) : std::nullopt));
            if (element.denominator != 1)
                append(text, Span{fmt::format("{}/{}", wrapped ? ")" : "", element.denominator)});
        }
    }
    if (all.size() > limit) append(text, muted(", …"));
    if (!type.shape->empty()) append(text, Span{"]"});
    return text;
}

bool hasSymbolicSize(const TensorType& type) {
    return type.shape && std::ranges::any_of(*type.shape, [](const Dim& dim) { return !dim.size.isConstant(); });
}

std::string attributeText(const Model& model, const Node& node, const Attribute& attribute, std::size_t limit,
                          const std::function<std::string(ValueId)>& inputText) {
    const auto* code = std::get_if<Int>(&attribute.data);
    if (const auto spell = dialectOf(model.format).dtypeOfCode; code && spell && !node.function) {
        if (std::string dtype = spell(attribute.name, *code); !dtype.empty()) return dtype;
    }
    const auto nameInput = [&](std::size_t position) {
        const ValueId input = position < node.inputs.size() ? node.inputs[position] : ValueId();
        if (!input) return std::string("None");
        return inputText ? inputText(input) : std::string(model.values[input].label());
    };
    return std::visit(AttributeWriter{model, limit, nameInput}, attribute.data);
}

std::string declaredText(const DeclaredType& type) {
    std::string text;
    for (const Container container : type.containers) text += containerName(container) + " of ";
    text += infoOf(type.dtype).shortName;
    if (!type.shape) return text;
    if (type.isUpperBound) text += " at most";
    return text + " " + listText(*type.shape, SIZE_MAX, [](const DeclaredDim& dim) {
               const auto* name = std::get_if<std::string>(&dim);
               return name ? *name : std::holds_alternative<Int>(dim) ? std::to_string(std::get<Int>(dim)) : "?";
           });
}

std::string quantisationText(const Quantisation& scaling) {
    constexpr std::size_t kShown = 4;
    if (scaling.scales.size() == 1)
        return fmt::format("scale {}, zero point {}", scaling.scales[0],
                           scaling.zeroPoints.empty() ? 0 : scaling.zeroPoints[0]);
    const auto text = [](auto number) { return fmt::to_string(number); };
    return fmt::format("along axis {}: scales {}{}", scaling.axis, listText(scaling.scales, kShown, text),
                       scaling.zeroPoints.empty() ? "" : ", zero points " + listText(scaling.zeroPoints, kShown, text));
}

std::string rangeText(Interval range) {
    if (range.min == range.max) return fmt::format("= {}", range.min);
    return range.max == kInfinity ? fmt::format("≥ {}", range.min) : fmt::format("{} to {}", range.min, range.max);
}

} // namespace shapescope
