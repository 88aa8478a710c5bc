#include "core/layout/opening.h"

#include <algorithm>
#include <unordered_set>

namespace shapescope {

OpenBlocks openLevels(const Outline& outline, int levels, BlockId root) {
    OpenBlocks open(outline.blocks.size(), false);
    for (const BlockId id : outline.blocks.ids()) {
        open[id] = outline.blocks[id].depth - outline.blocks[root].depth <= levels && outline.contains(root, id);
    }
    openAround(outline, {.block = root}, open);
    return open;
}

bool openAround(const Outline& outline, Member member, OpenBlocks& open) {
    bool changed = false;
    for (BlockId id = outline.placeOf(member).block; id; id = outline.blocks[id].place.block) {
        changed = changed || (!open[id] && id != Outline::kRoot);
        open[id] = true;
    }
    return changed;
}

void setOpenDeep(const Outline& outline, BlockId block, bool isOpen, OpenBlocks& open) {
    open[block] = isOpen;
    for (const Member member : outline.blocks[block].members) {
        if (member.block) setOpenDeep(outline, member.block, isOpen, open);
    }
}

OpenBlocks openToFit(SceneBuilder& builder, Extent room, const Progress& progress) {
    constexpr std::size_t kMostMembers = 60;
    constexpr int kMostTries = 16;
    const Outline& outline = *builder.source()->outline;
    constexpr Int kFewNodes = 100;
    if (outline.blocks[Outline::kRoot].nodeCount <= kFewNodes) return openLevels(outline, kAllLevels);

    OpenBlocks open = openLevels(outline, 0);
    const auto fits = [&] {
        const Rect bounds = builder.build(open, Outline::kRoot, progress).bounds();
        return bounds.width <= room.width && bounds.height <= room.height;
    };
    std::vector<BlockId> candidates;
    const auto offerMembers = [&](BlockId id) {
        for (const Member member : outline.blocks[id].members) {
            const Block* block = member.block ? &outline.blocks[member.block] : nullptr;
            if (block && !block->isSeries() && block->members.size() <= kMostMembers)
                candidates.push_back(member.block);
        }
    };
    if (fits()) offerMembers(Outline::kRoot);
    std::unordered_set<std::size_t> tried;
    for (int tries = 0; tries < kMostTries && !candidates.empty();) {
        const auto largest =
            std::ranges::max_element(candidates, {}, [&](BlockId id) { return outline.blocks[id].unitCount; });
        const BlockId id = *largest;
        candidates.erase(largest);
        if (!tried.insert(outline.blocks[id].signature).second) continue;
        ++tries;
        open[id] = true;
        open[id] = fits();
        if (open[id]) offerMembers(id);
    }
    return open;
}

} // namespace shapescope
