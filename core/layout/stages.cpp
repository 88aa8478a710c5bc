#include "core/layout/stages.h"

#include <algorithm>
#include <numeric>

// A detector lists two dozen modules side by side, and no window shows that many boxes at a readable size. So start
// with a cut between each two members, and take away cuts until few are left: first those that many values cross, and
// those between small neighbours. The first member stays alone, since it shows what the model does to its input.

namespace shapescope {
namespace {

constexpr Int kFewestToGroup = 16;
constexpr Int kMostToGroup = 1000;
constexpr Int kVeryLongRow = 64;
constexpr std::size_t kMostStages = 7;

void markUnits(const Outline& outline, Member member, std::size_t position, IdVector<UnitId, std::size_t>& positions) {
    if (member.unit) {
        positions[member.unit] = position;
        return;
    }
    for (const Member inner : outline.blocks[member.block].members) markUnits(outline, inner, position, positions);
}

/// How many values are alive just before each member.
std::vector<int> valuesCrossing(const Outline& outline, std::span<const Member> members) {
    const FoldedGraph& folded = outline.folded;
    IdVector<UnitId, std::size_t> positions(folded.units.size());
    for (std::size_t i = 0; i < members.size(); ++i) markUnits(outline, members[i], i, positions);
    std::map<ValueId, std::size_t> lastUses;
    for (const UnitId unit : folded.units.ids()) {
        for (const ValueId wire : folded.units[unit].wires) {
            if (positions[folded.sourceOf[wire]] != positions[unit])
                lastUses[wire] = std::max(lastUses[wire], positions[unit]);
        }
    }
    std::vector<int> widths(members.size() + 1, 0);
    for (const auto& [value, last] : lastUses) {
        widths[positions[folded.sourceOf[value]] + 1] += 1;
        widths[last + 1] -= 1;
    }
    std::partial_sum(widths.begin(), widths.end(), widths.begin());
    return widths;
}

} // namespace

std::vector<std::size_t> findStages(const Outline& outline, std::span<const Member> members) {
    struct Stage {
        std::size_t begin = 0;
        Int units = 0;
    };
    std::vector<Stage> stages;
    Int blocks = 0;
    for (std::size_t i = 0; i < members.size(); ++i) {
        if (outline.isEnd(members[i])) continue;
        stages.push_back({i, members[i].block ? outline.blocks[members[i].block].unitCount : 1});
        blocks += members[i].block ? 1 : 0;
    }
    const Int count = std::ssize(stages);
    const Int membersPerBlock = count > kVeryLongRow ? 8 : 2;
    if (count < kFewestToGroup || count > kMostToGroup || membersPerBlock * blocks < count) return {};

    const std::vector<int> widths = valuesCrossing(outline, members);
    const auto worthOfCut = [&](std::size_t before) {
        const double width = std::max(widths[stages[before].begin], 1);
        return static_cast<double>(stages[before - 1].units + stages[before].units) / (width * width);
    };
    while (stages.size() > kMostStages) {
        const std::size_t cut = std::ranges::min(std::views::iota(std::size_t{2}, stages.size()), {}, worthOfCut);
        stages[cut - 1].units += stages[cut].units;
        stages.erase(stages.begin() + static_cast<std::ptrdiff_t>(cut));
    }
    std::vector<std::size_t> beginnings;
    for (const Stage& stage : stages) beginnings.push_back(stage.begin);
    beginnings.front() = 0;
    return beginnings;
}

} // namespace shapescope
