#include "ui/state/live_part.h"

#include <unordered_set>

#include "core/analysis/precision.h"
#include "core/layout/cost_tables.h"

namespace shapescope {
namespace {

void findBlockEnds(const Outline& outline, BlockId block, PartOfView& found) {
    const auto isInside = [&](UnitId unit) { return unit && outline.contains(block, outline.places[unit].block); };
    std::unordered_set<ValueId> listed;
    const auto addOnce = [&](std::vector<ValueId>& ends, ValueId value) {
        if (listed.insert(value).second) ends.push_back(value);
    };
    for (const UnitId id : outline.folded.units.ids()) {
        const Unit& unit = outline.folded.units[id];
        const bool takerIsInside = isInside(id) && unit.kind != Unit::Kind::Output;
        for (const std::vector<ValueId>* values : {&unit.wires, &*unit.links}) {
            for (const ValueId value : *values) {
                const UnitId source = outline.folded.sourceOf[value];
                const bool makerIsInside = isInside(source) && outline.folded.units[source].node;
                if (takerIsInside != makerIsInside) addOnce(takerIsInside ? found.inputs : found.outputs, value);
            }
        }
    }
}

PartOfView partOfBlock(const SceneSource& source, BlockId block, const Progress& progress) {
    const FoldedGraph& folded = source.outline->folded;
    const auto hasBox = [&](NodeId node) {
        return folded.unitOf[node] && folded.units[folded.unitOf[node]].node == node;
    };
    const Document& document = *source.document;
    Part part(document.model(), document.inference(), source.names, nodesIn(source, block), hasBox, progress);
    const Tally weights = part.weights();
    PartOfView found{std::move(part), weights};
    if (block != Outline::kRoot) findBlockEnds(*source.outline, block, found);
    return found;
}

/// Also those that reach it through a dequantise or a cast, and those that it shares with an earlier node.
Tally weightsUsedBy(const Model& model, const Inference& inference, NodeId id) {
    Tally tally{.parameters = parametersInAttributes(model, model.nodes[id])};
    tally.weightBytes = checkedMultiply(tally.parameters, kBytesInAttribute).value_or(kMaxInt);
    std::unordered_set<ValueId> seen;
    model.nodes[id].forEachOperand([&](ValueId operand) {
        const ValueId stored = storedBehind(model, inference, operand);
        if (!stored || !seen.insert(stored).second) return;
        const Int count = parameterCount(model.values[stored], inference.types[stored]);
        tally.add({.parameters = count, .weightBytes = bytesOf(inference.types[stored].dtype, count).value_or(0)});
    });
    return tally;
}

PartOfView partOfNode(const ShownModel& shown, NodeId id) {
    return {Part(shown.model(), shown.inference(), shown.names(), {id}, [](NodeId) { return true; }),
            weightsUsedBy(shown.model(), shown.inference(), id)};
}

} // namespace

const PartOfView* LivePart::of(const Selection& selection) {
    const std::shared_ptr<const SceneSource>& source = shown_.scene().source;
    if (source_.lock() == source && asked_ == selection) return found_.get();
    source_ = source;
    asked_ = selection;
    found_ = nullptr;
    if (selection.node) {
        job_.cancel();
        found_ = std::make_shared<const PartOfView>(partOfNode(shown_, selection.node));
        return found_.get();
    }
    const BlockId block = selection.block ? selection.block : Outline::kRoot;
    job_.start([this, source, block](const Progress& progress) -> std::function<void()> {
        return [this, made = std::make_shared<const PartOfView>(partOfBlock(*source, block, progress))] {
            found_ = made;
            Q_EMIT arrived();
        };
    });
    return nullptr;
}

} // namespace shapescope
