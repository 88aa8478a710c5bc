#include "core/layout/cards.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/infer/dialect.h"
#include "core/infer/signature.h"

namespace shapescope {
namespace {

constexpr std::size_t kMostRows = 10;
constexpr std::size_t kLongestName = 40;

std::string fitName(std::string_view text, std::size_t limit = kLongestName) {
    return printable(shortened(text, limit));
}

/// Breaks after the commas between axes, not after those inside min() or max().
std::vector<StyledText> wrapped(StyledText text, std::size_t columns, std::size_t indent) {
    if (plainText(text).size() <= columns) return {std::move(text)};
    std::vector<StyledText> axes(1);
    int depth = 0;
    for (const Span& span : text) {
        Span piece = span;
        piece.text.clear();
        for (const char c : span.text) {
            depth += c == '(' ? 1 : c == ')' ? -1 : 0;
            const bool breaks = c == ' ' && depth == 0 && piece.text.ends_with(',');
            if (!breaks) piece.text += c;
            if (!breaks) continue;
            axes.back().push_back(piece);
            axes.emplace_back();
            piece.text.clear();
        }
        if (!piece.text.empty()) axes.back().push_back(piece);
    }
    std::vector<StyledText> lines{axes.front()};
    for (const StyledText& axis : axes | std::views::drop(1)) {
        const bool fits = plainText(lines.back()).size() + 1 + plainText(axis).size() <= columns;
        if (!fits) lines.emplace_back();
        append(lines.back(), Span{std::string(fits ? 1 : indent, ' ')});
        append(lines.back(), axis);
    }
    return lines;
}

/// Stands in for a shape's sizes while there are none, so that layout keeps room for them.
StyledText roomForSizes(const Shape& shape) {
    std::vector<std::string> sizes;
    for (const Dim& dim : shape) sizes.push_back(dim.size.isSymbolic() ? "0000" : print(dim.size, {}));
    return {{"[" + joined(sizes, ", ") + "]"}};
}

/// Whole pixels in steps of four, so that like blocks get the very same layout and share it.
double rounded(double width) {
    return std::ceil(width / 4) * 4;
}

} // namespace

template <typename Write>
StyledText CardWriter::sized(const Binding* binding, bool wantsSizes, Write write) const {
    if (binding || !wantsSizes) return write(wantsSizes ? binding : nullptr);
    constexpr std::size_t kDigits = 5;
    StyledText text = write(nullptr);
    for (Span& span : text) {
        if (span.symbol && span.text.size() < kDigits) span.text.resize(kDigits, '0');
    }
    return text;
}

StyledText CardWriter::constantText(ValueId value, const Binding* binding) const {
    constexpr std::size_t kShownElements = 8;
    constexpr std::size_t kMostScales = 5; // more floats than that are learnt, and their shape says more
    const ValueId packed = outline_.folded.packed[value];
    const TensorType& type = inference_.types[packed ? packed : value];
    const bool showsNumbers =
        !packed && type.contents && type.shape && type.shape->size() <= 1 &&
        (type.contents->size() <= 1 || type.dtype == DType::Int64 ||
         (model_.values[value].kind != ValueKind::Weight && type.contents->size() <= kMostScales));
    StyledText text = sized(binding, display_.shapes == ShapeMode::Sizes, [&](const Binding* sizes) {
        return showsNumbers ? types_.contents(type, kShownElements, sizes) : types_.type(type, sizes);
    });
    if (packed)
        append(text, Span{fmt::format(" → {}", infoOf(inference_.types[value].dtype).shortName), Span::Style::Muted});
    return text;
}

Card::Row CardWriter::linkRow(ValueId value, const Binding* binding) const {
    constexpr std::size_t kLongestLink = 26;
    // Exporters put the telling part of a name at its end.
    std::string_view name = model_.values[value].label();
    if (name.ends_with("_output_0")) name.remove_suffix(std::string_view("_output_0").size());
    while (name.size() > kLongestLink && name.find('/', 1) != std::string_view::npos)
        name.remove_prefix(name.find('/', 1) + 1);
    const auto write = [&](const Binding* sizes) { return types_.type(inference_.types[value], sizes); };
    return {fitName(name, kLongestLink), sized(binding, display_.shapes == ShapeMode::Sizes, write), value, {}, true};
}

bool CardWriter::isNumberOrOpaque(ValueId value) const {
    return inference_.types[value].isNumber || inference_.types[value].isOpaque();
}

bool CardWriter::onlyNamesTensors(const Node& node, const Attribute& attribute) const {
    if (!onlyNamesInputs(attribute)) return false;
    const Argument& argument = *std::get<ArgumentPtr>(attribute.data);
    const std::size_t position = (argument.items.empty() ? argument : argument.items.front()).position();
    const ValueId input = position < node.inputs.size() ? node.inputs[position] : ValueId();
    return !input || !inference_.types[input].isNumber || !inference_.types[input].contents;
}

StyledText CardWriter::argumentText(const Node& node, const Attribute& attribute, const Binding* binding) const {
    constexpr std::size_t kShownItems = 6;
    constexpr std::size_t kLongestPlain = 32;
    constexpr std::size_t kLongestStyled = 56;
    if (!std::holds_alternative<ArgumentPtr>(attribute.data))
        return {{fitName(attributeText(model_, node, attribute, kShownItems), kLongestPlain)}};
    // A size that the graph computed shows as its expression, in its symbols' colours. A null character holds its
    // place.
    std::vector<StyledText> inputs;
    const std::string whole = attributeText(model_, node, attribute, kShownItems, [&](ValueId input) {
        const bool known = inference_.types[input].isNumber && inference_.types[input].contents;
        inputs.push_back(known ? constantText(input, binding)
                               : StyledText{{fitName(model_.values[input].label(), 16), Span::Style::Muted}});
        return std::string(1, '\0');
    });
    StyledText text;
    for (std::size_t next = 0; const std::string_view piece : split(whole, '\0')) {
        append(text, Span{printable(piece)});
        if (next < inputs.size()) append(text, inputs[next++]);
    }
    return plainText(text).size() <= kLongestStyled ? text : StyledText{{fitName(plainText(text), kLongestStyled)}};
}

Card CardWriter::nodeCard(UnitId id, const Binding* binding) const {
    const FoldedGraph& folded = outline_.folded;
    const Unit& unit = folded.units[id];
    const Node& node = model_.nodes[unit.node];
    const Operator* op = inference_.nodes[unit.node].op;
    Card card{fitName(shortName(model_.format, node)), fitName(display_.names ? node.name : outline_.captions[id])};
    if (!display_.names && asciiLower(card.caption) == asciiLower(card.title)) card.caption.clear();

    for (const auto& [role, body] : node.bodies()) {
        card.rows.push_back(
            {fitName(role), {{counted(std::ssize(model_.graphs[body].nodes), "node"), Span::Style::Muted}}, {}, body});
    }
    for (const ValueId link : unit.links) {
        // A join can have thousands, of which only the number shows.
        card.rows.push_back(card.rows.size() < kMostRows ? linkRow(link, binding) : Card::Row());
    }
    for (std::size_t i = 0; i < node.inputs.size() && display_.weights; ++i) {
        const ValueId input = node.inputs[i];
        if (!input || folded.sourceOf[input] || (op && op->rule.onCall && isNumberOrOpaque(input))) continue;
        const auto& formal = node.function ? model_.graphs[node.function].inputs : std::vector<ValueId>();
        std::string name = i < formal.size() ? fitName(model_.values[formal[i]].name, 24) : inputName(op, node, i);
        if (folded.standIn[input]) {
            const DType narrow = inference_.types[folded.packed[input]].dtype;
            card.rows.push_back({std::move(name),
                                 {{"via ", Span::Style::Muted},
                                  {std::string(infoOf(narrow).shortName), Span::Style::DType, {}, narrow}},
                                 input});
        } else {
            card.rows.push_back({std::move(name), constantText(input, binding), input});
        }
    }
    // Attributes that say nothing special would make every convolution five rows taller. The inspector has them all.
    const Dialect& dialect = dialectOf(model_.format);
    std::vector<const Attribute*> attributes;
    for (const Attribute& attribute : node.attributes) {
        if (display_.attributes && !std::holds_alternative<GraphId>(attribute.data) &&
            !isUnremarkable(dialect, op, attribute) && !onlyNamesTensors(node, attribute))
            attributes.push_back(&attribute);
    }
    std::ranges::stable_sort(attributes, {}, &Attribute::name);
    for (const Attribute* attribute : attributes) {
        card.rows.push_back({fitName(attribute->name, 24), argumentText(node, *attribute, binding)});
    }
    if (card.rows.size() > kMostRows) {
        const std::size_t hidden = card.rows.size() - kMostRows + 1;
        card.rows.resize(kMostRows - 1);
        card.rows.push_back({fmt::format("… {} more", hidden), {}});
    }
    return card;
}

std::string CardWriter::blockTitle(const Block& block) {
    return fitName(block.name, kLongestName + kLongestName / 2);
}

std::string CardWriter::blockNote(const Block& block) {
    if (block.isSeries()) return fitName(block.like, 2 * kLongestName);
    const std::string nodes = counted(block.nodeCount, "node");
    return block.arithmeticCount == 0
               ? nodes
               : fmt::format("{} · {} of shape arithmetic folded", nodes, withThousands(block.arithmeticCount));
}

Card CardWriter::blockCard(const Block& block, const Binding* binding) const {
    std::vector<std::string> facts{block.isSeries() ? blockNote(block) : counted(block.nodeCount, "node")};
    if (block.parameters > 0)
        facts.push_back(humanCount(block.parameters) + (block.parameters == 1 ? " parameter" : " parameters"));
    Card card{blockTitle(block), joined(facts, " · ")};
    if (block.inputCount + block.outputCount > 0) {
        std::vector<std::string> ends;
        if (block.inputCount > 0) ends.push_back(counted(block.inputCount, "input"));
        if (block.outputCount > 0) ends.push_back(counted(block.outputCount, "output"));
        card.rows.push_back({"holds " + joined(ends, " and "), {}});
    }
    for (const ValueId link : block.links) card.rows.push_back(linkRow(link, binding));
    return card;
}

Card CardWriter::card(Member member, const Binding* binding) const {
    if (member.block) return blockCard(outline_.blocks[member.block], binding);
    const Unit& unit = outline_.folded.units[member.unit];
    if (unit.node) return nodeCard(member.unit, binding);
    const Value& value = model_.values[unit.value];
    const bool isSource = unit.kind == Unit::Kind::Input;
    const bool undefined = isSource && value.kind != ValueKind::Input && value.kind != ValueKind::Weight;
    return {fitName(value.label()), !isSource                              ? ""
                                    : value.graph != outline_.folded.graph ? "from outside"
                                    : undefined                            ? "undefined"
                                                                           : ""};
}

std::vector<StyledText> CardWriter::label(ValueId value, const Binding* binding, std::size_t columns) const {
    const TensorType& type = inference_.types[value];
    const std::size_t indent = infoOf(type.dtype).shortName.size() + 1; // so that the brackets line up
    std::vector<StyledText> lines = wrapped(sized(binding, display_.shapes == ShapeMode::Sizes,
                                                  [&](const Binding* sizes) { return types_.type(type, sizes); }),
                                            columns, indent + 1);
    if (display_.shapes != ShapeMode::Both || !type.shape || !hasSymbolicSize(type)) return lines;

    const auto hasValue = [&](const Dim& dim) { return dim.size.isSymbolic() && binding->sizeOf(dim); };
    if (binding && std::ranges::none_of(*type.shape, hasValue)) return lines;
    lines.push_back({{std::string(indent - 2, ' ') + "= ", Span::Style::Muted}});
    append(lines.back(), binding ? types_.sizes(*type.shape, *binding) : roomForSizes(*type.shape));
    return lines;
}

Extent CardWriter::measure(Member member, const TextWidth& width) const {
    using namespace metrics;
    constexpr double kNarrowest = 96;
    const Card text = card(member, nullptr);
    const bool isEnd = member.unit && !outline_.folded.units[member.unit].node;
    const double title = width(text.title, isEnd ? Font::Body : Font::Title);
    const double caption = width(text.caption, Font::Small);
    double widest = member.block ? kDisclosure + std::max(title, caption)
                                 : title + (caption > 0 ? kColumnGap + caption : 0) + (isEnd ? kPadding : 0);
    for (const Card::Row& row : text.rows) {
        const double marker = member.block || row.isLink || row.body ? kDisclosure : 0;
        widest = std::max(widest, marker + width(row.name, Font::Small) +
                                      (row.text.empty() ? 0 : kColumnGap + width(plainText(row.text), Font::Mono)));
    }
    const double rows = text.rows.empty() ? 0 : kRow * static_cast<double>(text.rows.size()) + 4;
    return {rounded(std::max(kNarrowest, widest + 2 * kPadding)), (member.block ? kClosedBlock : kHeader) + rows};
}

Extent CardWriter::measureLabel(ValueId value, const TextWidth& width, bool crowded) const {
    constexpr std::size_t kColumns = 56;
    constexpr std::size_t kCrowdedColumns = 30;
    Extent size;
    for (const StyledText& line : label(value, nullptr, crowded ? kCrowdedColumns : kColumns)) {
        size = {std::max(size.width, rounded(width(plainText(line), Font::Mono))), size.height + metrics::kLabelLine};
    }
    return size;
}

} // namespace shapescope
