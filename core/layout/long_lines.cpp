#include "core/layout/long_lines.h"

#include <algorithm>
#include <map>

// A line costs layout a vertex in each row that it passes. Usually that is a few for each box. But an unrolled
// recurrence, or a backward pass that uses each activation again, keeps thousands of values alive across thousands of
// rows, and the product fits neither memory nor a picture. Such lines become named rows, the longest first.

namespace shapescope {
namespace {

constexpr Int kMostRowsPerUnit = 32;
// Once lines have to go, enough go that the rest can be followed by eye.
constexpr Int kRowsPerUnitThatStay = 3;
constexpr Int kFreeRows = 8192;

/// The rows that layout would give the units with all blocks open: each is just above its first user.
IdVector<UnitId, Int> rowsOfUnits(const FoldedGraph& folded) {
    IdVector<UnitId, Int> rows(folded.units.size(), 0);
    for (const UnitId id : folded.units.ids()) {
        for (const ValueId wire : folded.units[id].wires)
            rows[id] = std::max(rows[id], rows[folded.sourceOf[wire]] + 1);
    }
    IdVector<UnitId, Int> firstUse(folded.units.size(), kMaxInt);
    for (const UnitId id : folded.units.ids() | std::views::reverse) {
        if (firstUse[id] != kMaxInt) rows[id] = firstUse[id] - 1;
        for (const ValueId wire : folded.units[id].wires) {
            Int& first = firstUse[folded.sourceOf[wire]];
            first = std::min(first, rows[id]);
        }
    }
    return rows;
}

/// How many values have a trunk of each length.
std::map<Int, Int> trunksByLength(const FoldedGraph& folded, const IdVector<UnitId, Int>& rows) {
    IdVector<ValueId, Int> lengths(folded.sourceOf.size(), 0);
    for (const UnitId id : folded.units.ids()) {
        for (const ValueId wire : folded.units[id].wires) {
            lengths[wire] = std::max(lengths[wire], rows[id] - rows[folded.sourceOf[wire]]);
        }
    }
    std::map<Int, Int> counts;
    for (const Int length : lengths) counts[length] += 1;
    return counts;
}

/// The greatest length up to which all trunks fit the budget; kMaxInt if all do. A step to the next row is free.
Int longestWithin(const std::map<Int, Int>& trunks, Int budget) {
    for (const auto& [length, count] : trunks) {
        budget -= std::max<Int>(length - 1, 0) * count;
        if (budget < 0) return length - 1;
    }
    return kMaxInt;
}

} // namespace

void nameLongLines(FoldedGraph& folded) {
    const IdVector<UnitId, Int> rows = rowsOfUnits(folded);
    const std::map<Int, Int> trunks = trunksByLength(folded, rows);
    const Int units = std::ssize(folded.units);
    if (longestWithin(trunks, kMostRowsPerUnit * units + kFreeRows) == kMaxInt) return;
    const Int longest = longestWithin(trunks, kRowsPerUnitThatStay * units);
    for (const UnitId id : folded.units.ids()) {
        Unit& unit = folded.units[id];
        if (unit.kind != Unit::Kind::Node) continue;
        const auto isLong = [&](ValueId wire) { return rows[id] - rows[folded.sourceOf[wire]] > longest; };
        for (const ValueId wire : unit.wires | std::views::filter(isLong)) unit.links.edit().push_back(wire);
        std::erase_if(unit.wires, isLong);
    }
}

} // namespace shapescope
