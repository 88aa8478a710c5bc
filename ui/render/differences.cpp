#include "ui/render/differences.h"

namespace shapescope {

QColor colorOf(Difference difference) {
    return {difference == Difference::Added ? 0x1f9d55U : difference == Difference::Removed ? 0xd93636U : 0xe08a00U};
}

std::string_view signOf(Difference difference) {
    return difference == Difference::Added ? "+" : difference == Difference::Removed ? "−" : "~";
}

Differences::Differences(IdVector<NodeId, Difference> ofNodes, const Outline& outline)
    : nodes(std::move(ofNodes)),
      units(outline.folded.units.size(), Difference::None),
      blocks(outline.blocks.size(), Difference::None) {
    for (const NodeId id : nodes.ids()) {
        const UnitId unit = outline.folded.unitOf[id];
        if (!unit || nodes[id] == Difference::None) continue;
        // A box that only holds a differing node, folded into it, has changed.
        if (outline.folded.units[unit].node == id) units[unit] = nodes[id];
        if (units[unit] == Difference::None) units[unit] = Difference::Changed;
    }
    IdVector<BlockId, bool> isSeen(blocks.size(), false);
    for (const UnitId unit : units.ids()) {
        for (BlockId block = outline.places[unit].block; block; block = outline.blocks[block].place.block) {
            blocks[block] = !isSeen[block] || blocks[block] == units[unit] ? units[unit] : Difference::Changed;
            isSeen[block] = true;
        }
    }
}

} // namespace shapescope
