#include "ui/state/selector.h"

namespace shapescope {
namespace {

/// Marks the nodes that take the value, of those whose boxes `wasAskedIn` accepts.
template <typename Accepts>
void markTakers(Marks& marks, const ShownModel& shown, ValueId value, Accepts wasAskedIn) {
    const Outline& outline = shown.outline();
    const ValueId drawn = outline.folded.drawn(value);
    for (const UnitId id : outline.folded.units.ids()) {
        const Unit& unit = outline.folded.units[id];
        if (!unit.node || !wasAskedIn(id)) continue;
        const bool takesIt = std::ranges::count(unit.wires, drawn) + std::ranges::count(*unit.links, drawn) > 0;
        const bool isRow = std::ranges::count(shown.model().nodes[unit.node].inputs, value) > 0;
        if (isRow || takesIt) marks.nodes[unit.node] = true;
    }
}

} // namespace

void Selector::select(const Selection& selection) {
    const Model& model = shown_.model();
    // Following the chain keeps it; picking anything else ends it.
    const auto isPicked = [&](ValueId step) {
        return step == selection.value || (selection.node && model.values[step].producer == selection.node);
    };
    if (why_ && std::ranges::none_of(why_->path, isPicked)) setMarks({});
    selection_ = selection;
    const Member member = memberFor(model, shown_.outline(), selection);
    const bool isLineOrRow = selection.value && member.unit && shown_.outline().folded.units[member.unit].node;
    marked_ = {isLineOrRow ? Member() : member, selection.value};
    Q_EMIT selectionChanged();
}

void Selector::setMarks(std::optional<Marks> marks, std::optional<Why> why) {
    why_ = std::move(why);
    highlight_ = marks ? std::make_shared<Highlight>(std::move(*marks), shown_.model(), shown_.outline()) : nullptr;
    Q_EMIT highlightChanged();
}

void Selector::highlightFlow(Flow flow) {
    if (!selection_.node && !selection_.value) return;
    highlightedSymbol_ = {};
    setMarks(reachable(shown_.model(), selection_.node, selection_.value, flow));
}

void Selector::explain(ValueId value, Int axis, Member askedIn) {
    Q_EMIT aboutToExplain(value, axis);
    const std::optional<Shape>& shape = shown_.inference().types[value].shape;
    const bool isWeight = shown_.model().values[value].kind == ValueKind::Weight;
    Why chain = !isWeight && shape && axis < std::ssize(*shape)
                    ? traceAxis(shown_.model(), shown_.inference(), value, axis)
                    : Why();
    if (!chain.steps.empty()) {
        highlightedSymbol_ = {};
        Marks marks = marksOf(shown_.model(), chain);
        const Outline& outline = shown_.outline();
        const Member box = askedIn == Member() ? marked_.member : askedIn;
        const bool asksAgain = box == Member() && why_ && selection_.value == value;
        markTakers(marks, shown_, value, [&](UnitId id) -> bool {
            if (asksAgain) return highlight_->units[id];
            return box.block ? outline.contains(box.block, outline.places[id].block) : id == box.unit;
        });
        setMarks(std::move(marks), std::move(chain));
    }
    select({.value = value});
}

void Selector::toggleHighlight(SymbolId symbol) {
    highlightedSymbol_ = symbol == highlightedSymbol_ ? SymbolId() : symbol;
    if (!highlightedSymbol_) return setMarks({});
    setMarks(carrying(shown_.model(), shown_.inference(), symbol));
}

void Selector::clear() {
    highlightedSymbol_ = {};
    setMarks({});
    select({});
}

void Selector::follow(const ViewChange& change, const std::optional<Selection>& wanted) {
    marked_ = {};
    if (wanted) {
        selection_ = *wanted;
    } else if (change.before && change.ofOutline) {
        selection_ = carriedOver(*change.before);
    }
    if (change.ofDocument) {
        highlight_ = nullptr;
        highlightedSymbol_ = {};
        why_.reset();
    }
    if (change.ofOutline && highlight_)
        highlight_ = std::make_shared<Highlight>(highlight_->marks, shown_.model(), shown_.outline());
}

Selection Selector::carriedOver(const View& before) const {
    const Model& old = before.document()->model();
    const Outline& oldOutline = before.scene.outline();
    const Model& model = shown_.model();
    if (old.graphs[oldOutline.folded.graph].name != model.graphs[shown_.graph()].name) return {};
    Selection same;
    if (selection_.node) same.node = nodeCalled(model, shown_.graph(), old.nodes[selection_.node].name);
    if (selection_.value) same.value = valueCalled(model, shown_.graph(), old.values[selection_.value].name);
    if (selection_.block) same.block = shown_.outline().find(oldOutline.blocks[selection_.block].path);
    return same;
}

} // namespace shapescope
