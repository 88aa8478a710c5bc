#include "core/layout/cards.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "core/analysis/precision.h"
#include "core/base/text.h"
#include "core/infer/dialect.h"
#include "core/infer/signature.h"
#include "core/layout/layers.h"
#include "core/model/remarks.h"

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

/// An expression that is too long for a line only names its symbols: "f(height,width)".
StyledText abridged(StyledText size) {
    constexpr std::size_t kLongestSize = 26;
    constexpr std::size_t kMostNamed = 2;
    if (plainText(size).size() <= kLongestSize) return size;
    if (size.size() == 1) return {{fitName(size[0].text, kLongestSize), size[0].style, size[0].symbol}};
    StyledText brief{{"f(", Span::Style::Muted}};
    std::size_t named = 0;
    for (const Span& span : size) {
        if (!span.symbol || std::ranges::count(brief, span.symbol, &Span::symbol) > 0) continue;
        if (named > 0) brief.push_back({named == kMostNamed ? ",…" : ",", Span::Style::Muted});
        if (named++ == kMostNamed) break;
        brief.push_back({fitName(span.text, kLongestSize), span.style, span.symbol});
    }
    brief.push_back({")", Span::Style::Muted});
    return brief;
}

/// Whole pixels in steps of four, so that like blocks get the very same layout and share it.
double rounded(double width) {
    return std::ceil(width / 4) * 4;
}

/// The nodes that give this one a side result or take one from it, as the two that pack and pad a sequence do.
std::vector<NodeId> partnersOf(const Model& model, const Node& node) {
    constexpr std::size_t kMostPartners = 16;
    std::vector<NodeId> partners;
    for (const ValueId input : node.inputs) {
        const NodeId giver = input ? model.values[input].producer : NodeId();
        if (giver && model.nodes[giver].outputs.front() != input) partners.push_back(giver);
    }
    for (const ValueId output : node.outputs | std::views::drop(1)) {
        if (output) std::ranges::copy(model.values[output].consumers, std::back_inserter(partners));
    }
    partners.resize(std::min(partners.size(), kMostPartners));
    return partners;
}

/// Whether a partner has another value for the argument. One that is only left unset does not count.
bool differsFromPartner(const Model& model, const Inference& inference, std::span<const NodeId> partners,
                        const Attribute& own) {
    const Dialect& dialect = dialectOf(model.format);
    return std::ranges::any_of(partners, [&](NodeId partner) {
        const Attribute* theirs = model.nodes[partner].attribute(own.name);
        if (!theirs || onlyNamesInputs(*theirs) || hasWord(dialect.quiet, own.name) || own.name == kOutputSlots)
            return false;
        const Argument ours = asArgument(own.data);
        const Argument other = asArgument(theirs->data);
        const bool isShown = !isUnremarkable(dialect, inference.nodes[partner].op, *theirs);
        return ours != other && (isShown || ours.kind == other.kind);
    });
}

/// Rows for the defaults that the node leaves unsaid, where a partner gives another value.
std::vector<Card::Row> unsaidRows(const Model& model, const Inference& inference, std::span<const NodeId> partners,
                                  NodeId id) {
    const Node& node = model.nodes[id];
    const Operator* op = inference.nodes[id].op;
    if (!op || partners.empty()) return {};
    std::vector<Card::Row> rows;
    for (const std::string_view entry : words(op->defaults)) {
        const std::string_view name = entry.substr(0, entry.find('='));
        const auto hasAnother = [&](NodeId partner) {
            const Attribute* theirs = model.nodes[partner].attribute(name);
            const bool isSet = theirs && asArgument(theirs->data).kind != Argument::Kind::None;
            return isSet && !onlyNamesInputs(*theirs) && !isDefault(dialectOf(model.format), op, node, *theirs);
        };
        if (name == entry || node.attribute(name) || std::ranges::none_of(partners, hasAnother)) continue;
        rows.push_back({std::string(name), {{std::string(entry.substr(name.size() + 1)), Span::Style::Muted}}});
    }
    return rows;
}

void replaceWord(std::string& text, std::string_view word, std::string_view by) {
    for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
        const std::string_view before = std::string_view(text).substr(0, at);
        if (!before.ends_with('-') && !before.ends_with("−")) text.replace(at, word.size(), by);
    }
}

} // namespace

std::string withOpenEnds(std::string text, const Operator* op) {
    static const std::string kLargest = std::to_string(kMaxInt);
    const bool slices = !op || op->family == Family::Indexing || op->family == Family::Layout;
    replaceWord(text, kLargest, "∞");
    if (slices) replaceWord(text, "∞", "end");
    return text;
}

StyledText withOpenEnds(StyledText text, const Operator* op) {
    for (Span& span : text) span.text = withOpenEnds(std::move(span.text), op);
    return text;
}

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
    return {fitName(name, kLongestLink), typeText(typeOnLine(value), binding), value, {}, true};
}

TensorType CardWriter::typeOnLine(ValueId value) const {
    TensorType type = inference_.types[value];
    type.dtype = outline_.folded.lineDType(inference_, value);
    return type;
}

bool CardWriter::putsNumbersFirst(const TensorType& type) const {
    return display_.shapes == ShapeMode::Both && type.isTensor() && !type.isNumber && type.shape &&
           hasSymbolicSize(type);
}

StyledText CardWriter::typeText(const TensorType& type, const Binding* binding) const {
    if (!putsNumbersFirst(type)) {
        const auto write = [&](const Binding* sizes) { return types_.type(type, sizes); };
        return sized(binding, display_.shapes == ShapeMode::Sizes, write);
    }
    StyledText text{{std::string(infoOf(type.dtype).shortName), Span::Style::DType, {}, type.dtype}, {" "}};
    append(text, binding ? types_.sizes(*type.shape, *binding) : roomForSizes(*type.shape));
    return text;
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

StyledText CardWriter::argumentText(NodeId id, const Attribute& attribute, const Binding* binding) const {
    constexpr std::size_t kShownItems = 6;
    constexpr std::size_t kLongestPlain = 32;
    constexpr std::size_t kLongestStyled = 56;
    const Node& node = model_.nodes[id];
    const Operator* op = inference_.nodes[id].op;
    if (!std::holds_alternative<ArgumentPtr>(attribute.data))
        return {{fitName(withOpenEnds(attributeText(model_, node, attribute, kShownItems), op), kLongestPlain)}};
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
    text = withOpenEnds(std::move(text), op);
    return plainText(text).size() <= kLongestStyled ? text : StyledText{{fitName(plainText(text), kLongestStyled)}};
}

Card CardWriter::nodeCard(UnitId id, const Binding* binding) const {
    const FoldedGraph& folded = outline_.folded;
    const Unit& unit = folded.units[id];
    const Node& node = model_.nodes[unit.node];
    const Operator* op = inference_.nodes[unit.node].op;
    Card card{fitName(shortName(model_.format, node)), fitName(display_.names ? node.name : *outline_.captions[id])};
    if (!display_.names && asciiLower(card.caption) == asciiLower(card.title)) card.caption.clear();

    card.hasCost = inference_.nodes[unit.node].macs != 0;
    card.isQuiet = LayerReader(model_, inference_).isPlumbing(unit.node);

    for (const auto& [role, body] : node.bodies()) {
        const BlockSummary& content = summaryOf(model_, inference_, outline_, body);
        const std::string text = content.title.empty() ? "empty" : printable(content.title);
        card.isQuiet = content.isPlumbing && (card.rows.empty() || card.isQuiet);
        card.rows.push_back({fitName(role), {{text, Span::Style::Muted}}, {}, body});
    }
    for (const ValueId link : *unit.links) {
        // A join can have thousands, of which only the number shows.
        card.rows.push_back(card.rows.size() < kMostRows ? linkRow(link, binding) : Card::Row());
    }
    for (std::size_t i = 0; i < node.inputs.size() && display_.weights; ++i) {
        const ValueId input = node.inputs[i];
        if (!input || folded.sourceOf[input] || (op && op->rule.onCall && isNumberOrOpaque(input))) continue;
        const auto& formal = node.function ? model_.graphs[node.function].inputs : std::vector<ValueId>();
        std::string name = i < formal.size() ? fitName(model_.values[formal[i]].name, 24) : inputName(op, node, i);
        const ValueId line = folded.standIn[input];
        const ValueId packed = folded.packed[input];
        if (line && (!packed || packed == line || folded.narrow[line])) continue; // its line says all
        if (line) {
            const DType narrow = inference_.types[packed].dtype;
            card.rows.push_back({std::move(name),
                                 {{"via ", Span::Style::Muted},
                                  {std::string(infoOf(narrow).shortName), Span::Style::DType, {}, narrow}},
                                 input});
        } else {
            const ValueId stored = storedBehind(model_, inference_, input);
            card.rows.push_back(
                {std::move(name), withOpenEnds(constantText(input, binding), op), stored ? stored : input});
        }
    }
    addArgumentRows(card, unit.node, binding);
    return card;
}

/// Attributes that say nothing special would make every convolution five rows taller. The inspector has them all.
void CardWriter::addArgumentRows(Card& card, NodeId id, const Binding* binding) const {
    const Node& node = model_.nodes[id];
    const Dialect& dialect = dialectOf(model_.format);
    const std::vector<NodeId> partners = partnersOf(model_, node);
    std::vector<const Attribute*> attributes;
    for (const Attribute& attribute : node.attributes) {
        const bool isBody = std::holds_alternative<GraphId>(attribute.data);
        if (display_.attributes && !isBody && !onlyNamesTensors(node, attribute)) attributes.push_back(&attribute);
    }
    std::ranges::stable_sort(attributes, {}, &Attribute::name);
    // Those that differ from a partner's come last, and are never cut.
    std::vector<Card::Row> differing;
    if (display_.attributes) differing = unsaidRows(model_, inference_, partners, id);
    for (const Attribute* attribute : attributes) {
        const bool differs = differsFromPartner(model_, inference_, partners, *attribute);
        if (!differs && isUnremarkable(dialect, inference_.nodes[id].op, *attribute)) continue;
        (differs ? differing : card.rows)
            .push_back({fitName(attribute->name, 24), argumentText(id, *attribute, binding)});
    }
    if (const std::size_t room = kMostRows - std::min(differing.size(), kMostRows / 2); card.rows.size() > room) {
        const std::size_t hidden = card.rows.size() - room + 1;
        card.rows.resize(room - 1);
        differing.push_back({fmt::format("… {} more", hidden), {}});
    }
    std::ranges::move(differing, std::back_inserter(card.rows));
}

std::string CardWriter::blockName(const Block& block) {
    return fitName(block.name, kLongestName + kLongestName / 2);
}

std::vector<std::string> CardWriter::blockNotes(BlockId id) const {
    const Block& block = outline_.blocks[id];
    const std::string nodes = counted(block.nodeCount, "node");
    if (block.isFound) return {nodes};
    return {fitName(summary(id).title) + " · " + nodes, fitName(summary(id).title), nodes};
}

Card CardWriter::blockCard(BlockId id, const Binding* binding) const {
    const Block& block = outline_.blocks[id];
    const BlockSummary& held = summary(id);
    Card card{.title = fitName(held.title),
              .caption = block.isFound ? "" : fitName(block.name),
              .detail = held.detail.empty() ? counted(block.nodeCount, "node") : fitName(held.detail, 2 * kLongestName),
              .hasCost = !held.costs.empty(),
              .isQuiet = held.isPlumbing};
    // The few numbers of a block without layers are constants, which nobody would call weights.
    if (block.parameters > 0 && !held.isPlumbing) {
        const bool isNarrow = card.hasCost && infoOf(held.dtype).bits > 0 && infoOf(held.dtype).bits <= 8;
        const std::string kind = isNarrow ? fmt::format("{} ", infoOf(held.dtype).shortName) : "";
        card.facts = fmt::format("{} {}weight{}", humanCount(block.parameters), kind, block.parameters == 1 ? "" : "s");
    }
    if (block.inputCount + block.outputCount > 0) {
        std::vector<std::string> ends;
        if (block.inputCount > 0) ends.push_back(counted(block.inputCount, "input"));
        if (block.outputCount > 0) ends.push_back(counted(block.outputCount, "output"));
        card.rows.push_back({"holds " + joined(ends, " and "), {}});
    }
    for (const ValueId link : *block.links) card.rows.push_back(linkRow(link, binding));
    return card;
}

Card CardWriter::card(Member member, const Binding* binding) const {
    if (member.block) return blockCard(member.block, binding);
    const Unit& unit = outline_.folded.units[member.unit];
    if (unit.node) return nodeCard(member.unit, binding);
    const Value& value = model_.values[unit.value];
    const bool isSource = unit.kind == Unit::Kind::Input;
    const bool undefined =
        isSource && value.kind != ValueKind::Input && value.kind != ValueKind::Weight && !isLoneView(value);
    return {fitName(value.label()), !isSource                              ? ""
                                    : value.graph != outline_.folded.graph ? "from outside"
                                    : undefined                            ? "undefined"
                                                                           : ""};
}

/// "height/2, width/2". Past the inputs, a plain batch in front goes without saying, unless nothing else is dynamic.
StyledText CardWriter::dynamicAxes(const Shape& shape, bool isInput) const {
    const auto count = std::ranges::count_if(shape, [](const Dim& dim) { return dim.size.isSymbolic(); });
    StyledText text;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (!shape[axis].size.isSymbolic()) continue;
        StyledText size = abridged(types_.size(shape[axis].size));
        const bool isPlainBatch = axis == 0 && size.size() == 1 && size[0].text.starts_with("batch");
        if (isPlainBatch && count > 1 && !isInput) continue;
        if (!text.empty()) text.push_back({", ", Span::Style::Muted});
        for (Span& span : size) {
            span.axis = static_cast<std::uint16_t>(axis);
            text.push_back(std::move(span));
        }
    }
    return text;
}

std::vector<StyledText> CardWriter::label(ValueId value, const Binding* binding, std::size_t columns) const {
    constexpr std::size_t kRecordedColumns = 20;
    const TensorType type = typeOnLine(value);
    const std::size_t indent = infoOf(type.dtype).shortName.size() + 1; // so that the brackets line up
    std::vector<StyledText> lines = wrapped(typeText(type, binding), columns, indent + 1);
    if (putsNumbersFirst(type)) {
        // It goes by the room for the sizes, so that a slider never moves the expressions to another line.
        const std::size_t taken = indent + plainText(roomForSizes(*type.shape)).size();
        const StyledText axes = dynamicAxes(*type.shape, !model_.values[value].producer);
        if (taken + 2 + plainText(axes).size() <= columns) {
            append(lines.back(), Span{"  "});
            append(lines.back(), axes);
        } else {
            std::ranges::copy(wrapped(axes, columns, 0), std::back_inserter(lines));
        }
    }
    if (display_.tensorNames)
        lines.insert(lines.begin(), {{fitName(model_.values[value].label()), Span::Style::Muted}});
    if (display_.recorded) lines.push_back({{std::string(kRecordedColumns, ' ')}});
    return lines;
}

Extent CardWriter::measure(Member member, const TextWidth& width) const {
    using namespace metrics;
    constexpr double kNarrowest = 96;
    constexpr double kNarrowestBlock = 200;
    const Card text = card(member, nullptr);
    const bool isEnd = outline_.isEnd(member);
    const auto beside = [&](const std::string& words) {
        return words.empty() ? 0 : kColumnGap + width(words, Font::Small);
    };
    const double share = text.hasCost ? kShare : 0;
    double widest = width(text.title, isEnd ? Font::Body : Font::Title) + beside(text.caption) + (isEnd ? kPadding : 0);
    if (member.block) {
        widest = std::max(widest + kDisclosure, width(text.detail, Font::Small) + beside(text.facts) + share);
    } else {
        widest += share;
    }
    for (const Card::Row& row : text.rows) {
        const double marker = row.isLink || row.body ? kDisclosure : 0;
        widest = std::max(widest, marker + width(row.name, Font::Small) +
                                      (row.text.empty() ? 0 : kColumnGap + width(plainText(row.text), Font::Mono)));
    }
    const double rows = text.rows.empty() ? 0 : kRow * static_cast<double>(text.rows.size()) + 4;
    const double sheets = member.block && outline_.blocks[member.block].isStack() ? kStack : 0;
    return {rounded(std::max(member.block ? kNarrowestBlock : kNarrowest, widest + 2 * kPadding)),
            (member.block ? kClosedBlock : kHeader) + rows + sheets};
}

Extent CardWriter::measureLabel(ValueId value, const TextWidth& width, bool crowded) const {
    constexpr std::size_t kColumns = 62;
    constexpr std::size_t kCrowdedColumns = 30;
    Extent size;
    for (const StyledText& line : label(value, nullptr, crowded ? kCrowdedColumns : kColumns)) {
        size = {std::max(size.width, rounded(width(plainText(line), Font::Mono))), size.height + metrics::kLabelLine};
    }
    return size;
}

} // namespace shapescope
