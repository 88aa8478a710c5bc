#pragma once

#include "core/layout/scene.h"

// Which blocks to open.

namespace shapescope {

inline constexpr int kAllLevels = INT32_MAX;

/// The blocks down to `levels` below `root`, and those around `root`.
OpenBlocks openLevels(const Outline& outline, int levels, BlockId root = Outline::kRoot);

/// Opens the blocks around a member. Returns whether any was closed.
bool openAround(const Outline& outline, Member member, OpenBlocks& open);

/// Opens or closes a block and all the blocks in it.
void setOpenDeep(const Outline& outline, BlockId block, bool isOpen, OpenBlocks& open);

/// Whether `openToFit` gives the same in any room.
bool ignoresRoom(const Outline& outline);

/// For a first look: all but spelled-out attentions if the graph is small, else as many blocks as leave it within
/// `room`, the largest first, and of like blocks only one. Plumbing stays closed.
OpenBlocks openToFit(SceneBuilder& builder, Extent room, const Progress& progress = {});

/// What is open, in a form that outlasts a reload: the paths of the open blocks, and of the stages that are closed. So
/// a set that knows of no stages still shows all its blocks.
std::set<std::string> openPaths(const Outline& outline, const OpenBlocks& open);
OpenBlocks openByPaths(const Outline& outline, const std::set<std::string>& paths);

} // namespace shapescope
