#pragma once

#include <QColor>

#include "core/layout/blocks.h"

namespace shapescope {

enum class Difference : std::uint8_t { None, Added, Removed, Changed };

QColor colorOf(Difference difference);
/// So that they differ in more than colour.
std::string_view signOf(Difference difference);

/// How a model's nodes differ from another's, carried over to the boxes of one outline.
struct Differences {
    Differences(IdVector<NodeId, Difference> ofNodes, const Outline& outline);

    Difference of(Member member) const { return member.unit ? units[member.unit] : blocks[member.block]; }

    IdVector<NodeId, Difference> nodes;
    IdVector<UnitId, Difference> units;
    IdVector<BlockId, Difference> blocks;
};

} // namespace shapescope
