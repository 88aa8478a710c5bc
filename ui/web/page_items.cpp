#include "ui/web/page_items.h"

#include "core/base/text.h"
#include "core/infer/dialect.h"
#include "core/infer/signature.h"
#include "ui/web/page_drawing.h"

namespace shapescope {
namespace {

/// Every box is described. What closed blocks hide is added only up to this, so that the page stays small.
constexpr std::size_t kMostPageItems = 3000;
constexpr int kMostPageOperands = 32;

} // namespace

std::string pageText(std::string_view text) {
    return printable(shortened(text, 1000));
}

PageItems::PageItems(const Picture& picture, PageFormulas& formulas, const Progress& progress)
    : picture_(picture),
      model_(picture.scene.source->document->model()),
      inference_(picture.scene.source->document->inference()),
      outline_(picture.scene.outline()),
      formulas_(formulas),
      writer_(picture.scene.source->names, &picture.scene.source->document->shortForms()) {
    if (model_.holdsOnlyWeights()) {
        addWeights();
        return;
    }
    std::vector<Member> members;
    for (const BlockId id : outline_.blocks.ids()) {
        if (id != Outline::kRoot) members.push_back({.block = id});
    }
    for (const UnitId id : outline_.folded.units.ids()) members.push_back({id});
    for (const bool wantsHidden : {false, true}) {
        for (const Member member : members) {
            progress.throwIfCancelled();
            const std::optional<Rect> rect = picture.scene.rectOf(member);
            if (!rect || (picture.scene.visible(member) != member) != wantsHidden) continue;
            if (!wantsHidden || items_.size() < kMostPageItems) {
                addMember(member, *rect, wantsHidden);
            } else if (member.unit) {
                leftOut_ += 1;
            }
        }
    }
}

void PageItems::addWeights() {
    for (const ValueId id : model_.values.ids()) {
        if (items_.size() == kMostPageItems) {
            leftOut_ += 1;
            continue;
        }
        itemOfWeight_[id] = items_.size();
        items_.push_back({{"name", pageText(model_.values[id].label())},
                          {"kind", "weight"},
                          {"gives", PageJson::array({operand("", id)})}});
    }
}

void PageItems::addMember(Member member, const Rect& rect, bool isHidden) {
    PageJson record;
    if (member.block) {
        itemOfBlock_[member.block] = items_.size();
        record = blockRecord(member.block);
    } else if (const Unit& unit = outline_.folded.units[member.unit]; unit.node) {
        itemOfUnit_[member.unit] = items_.size();
        record = nodeRecord(unit);
    } else {
        itemOfUnit_[member.unit] = items_.size();
        const bool isInput = unit.kind == Unit::Kind::Input;
        record = {{"name", pageText(model_.values[unit.value].label())}, {"kind", isInput ? "input" : "output"}};
        record[isInput ? "gives" : "takes"].push_back(operand("", unit.value));
    }
    const QPointF corner = qt(rect.origin()) - picture_.area.topLeft();
    record["box"] = {pageNumber(corner.x()), pageNumber(corner.y()), pageNumber(rect.width), pageNumber(rect.height)};
    record["cost"] = formulas_.addCost(member);
    if (isHidden) record["isHidden"] = true;
    items_.push_back(std::move(record));
}

PageJson PageItems::blockRecord(BlockId id) {
    const Block& block = outline_.blocks[id];
    const BlockSummary& summary = summaryOf(model_, inference_, outline_, id);
    PageJson record{{"name", pageText(block.path)}, {"kind", pageText(summary.title)}, {"isBlock", true}};
    if (!summary.detail.empty()) record["about"] = pageText(summary.detail);
    record["facts"].push_back(PageJson::array({"nodes", withThousands(block.nodeCount)}));
    if (block.parameters > 0) record["facts"].push_back(PageJson::array({"weights", withThousands(block.parameters)}));
    for (const Passage& passage : block.passages) {
        const bool isInput = passage.from == Passage::kBorder;
        if (!isInput && std::ranges::count(passage.to, Passage::kBorder) == 0) continue;
        PageJson& ends = record[isInput ? "takes" : "gives"];
        if (std::ssize(ends) < kMostPageOperands) ends.push_back(operand("", passage.value));
    }
    return record;
}

PageJson PageItems::nodeRecord(const Unit& unit) {
    constexpr std::size_t kShownItems = 6; // as on a box
    const Node& node = model_.nodes[unit.node];
    const Operator* op = inference_.nodes[unit.node].op;
    PageJson record{{"name", pageText(node.name)}, {"kind", pageText(shortName(model_.format, node))}};
    if (op) record["about"] = op->summary;
    for (std::size_t i = 0; const ValueId input : node.inputs | std::views::take(kMostPageOperands)) {
        if (input) record["takes"].push_back(operand(inputName(op, node, i), outline_.folded.drawn(input)));
        ++i;
    }
    for (std::size_t i = 0; const ValueId output : node.outputs | std::views::take(kMostPageOperands)) {
        if (output) record["gives"].push_back(operand(outputName(op, node, i), output));
        ++i;
    }
    for (const Attribute& attribute : node.attributes | std::views::take(kMostPageOperands)) {
        if (onlyNamesInputs(attribute)) continue;
        const std::string text = withOpenEnds(attributeText(model_, node, attribute, kShownItems), op);
        record["facts"].push_back(PageJson::array({pageText(attribute.name), printable(shortened(text, 120))}));
    }
    if (const std::string line = sourceLineOf(model_, unit.node); !line.empty()) record["source"] = pageText(line);
    return record;
}

PageJson PageItems::operand(const std::string& role, ValueId value) {
    const auto [entry, isNew] = valuePositions_.try_emplace(value, values_.size());
    if (isNew) {
        const TensorType& type = inference_.types[value];
        const Appearance& appearance = picture_.appearance;
        PageJson lines{{"sizes", formulas_.spans(writer_.type(type, &appearance.binding), *appearance.theme)}};
        if (hasSymbolicSize(type)) lines["symbolic"] = formulas_.spans(writer_.shape(type), *appearance.theme);
        values_.push_back(PageJson::array({pageText(model_.values[value].label()), types_.add(std::move(lines))}));
    }
    return PageJson::array({pageText(role), entry->second});
}

PageJson PageItems::find(const Selection& selection) const {
    if (const auto weight = itemOfWeight_.find(selection.value); weight != itemOfWeight_.end()) return weight->second;
    const Member wanted = memberFor(model_, outline_, selection);
    for (const Member member : {wanted, picture_.scene.visible(wanted)}) {
        if (const auto unit = itemOfUnit_.find(member.unit); unit != itemOfUnit_.end()) return unit->second;
        if (const auto block = itemOfBlock_.find(member.block); block != itemOfBlock_.end()) return block->second;
    }
    return nullptr;
}

void PageItems::addTo(PageJson& data) const {
    data["items"] = items_;
    data["values"] = values_;
    data["types"] = types_.all();
    data["leftOut"] = leftOut_;
}

} // namespace shapescope
