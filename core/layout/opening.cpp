#include "core/layout/opening.h"

#include <algorithm>
#include <unordered_set>

namespace shapescope {

OpenBlocks openLevels(const Outline& outline, int levels, BlockId root) {
    OpenBlocks open(outline.blocks.size(), false);
    for (const BlockId id : outline.blocks.ids()) {
        const int below = outline.levelOf(outline.blocks[id]) - outline.levelOf(outline.blocks[root]);
        open[id] = below <= levels && outline.contains(root, id);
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

bool ignoresRoom(const Outline& outline) {
    constexpr Int kFewNodes = 100;
    return outline.blocks[Outline::kRoot].nodeCount <= kFewNodes || outline.blocks.size() == 1;
}

OpenBlocks openToFit(SceneBuilder& builder, Extent room, const Progress& progress) {
    constexpr std::size_t kMostMembers = 60;
    constexpr int kMostTries = 16;
    const Outline& outline = *builder.source()->outline;
    if (ignoresRoom(outline)) {
        OpenBlocks open;
        for (const Block& block : outline.blocks) open.add(!block.isOneLayer);
        return open;
    }

    OpenBlocks open = openLevels(outline, 0);
    const auto fits = [&] {
        const Rect bounds = builder.build(open, Outline::kRoot, progress).bounds();
        return bounds.width <= room.width && bounds.height <= room.height;
    };
    const CardWriter writer = builder.source()->cardWriter();
    const bool hasLayers = !writer.summary(Outline::kRoot).costs.empty();
    const auto isWorthOpening = [&](BlockId id) {
        const Block& block = outline.blocks[id];
        if (block.isSeries() || block.isSmall() || block.members.size() > kMostMembers) return false;
        return !hasLayers || writer.summary(id).doesWork;
    };
    std::vector<BlockId> candidates;
    const auto offerMembers = [&](BlockId id) {
        for (const Member member : outline.blocks[id].members) {
            if (member.block && isWorthOpening(member.block)) candidates.push_back(member.block);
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

std::set<std::string> openPaths(const Outline& outline, const OpenBlocks& open) {
    std::set<std::string> paths;
    for (const BlockId id : outline.blocks.ids()) {
        if (id != Outline::kRoot && open[id] != outline.blocks[id].isStage) paths.insert(outline.blocks[id].path);
    }
    return paths;
}

OpenBlocks openByPaths(const Outline& outline, const std::set<std::string>& paths) {
    OpenBlocks open;
    for (const Block& block : outline.blocks) open.add(paths.contains(block.path) != block.isStage);
    return open;
}

} // namespace shapescope
