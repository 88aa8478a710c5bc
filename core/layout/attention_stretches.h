#pragma once

#include "core/layout/blocks.h"

namespace shapescope {

/// The stretches of `members` in which an exporter has spelled out an attention in many small steps. Each lies between
/// two layers that have weights, or a block, or an end of the graph.
std::vector<std::span<const Member>> findAttentionStretches(const Model& model, const Inference& inference,
                                                            const Outline& outline, std::span<const Member> members);

} // namespace shapescope
