#pragma once

#include "core/infer/inference.h"

namespace shapescope {

/// What a dynamic axis of an input stands for.
enum class SymbolRole : std::uint8_t {
    Unclear,
    Batch,
    Height,
    Width,
    Sequence,
    Past,   ///< what a cache already holds
    Total,  ///< the past and the sequence together
    Length, ///< of a signal that is convolved
    Channels,
};

using SymbolRoles = IdVector<SymbolId, SymbolRole>;

/// From the name that a person gave a symbol, or else from what the graph does with its axis.
SymbolRoles rolesOf(const Model& model, const Inference& inference);

/// Whether a tool made the name up, as with "unk__749", "s77" and "x_dim0".
bool isMadeUpName(std::string_view name);

/// The inference's display names, with each made-up one replaced by its role if that is clear.
SymbolNames namesByRole(const Model& model, const Inference& inference, const SymbolRoles& roles);

using NameChanges = std::map<std::string, std::string, std::less<>>;

/// From each made-up name to the one that is shown for it. Other names are left out, as they may be words of a message.
NameChanges madeUpToShown(const Inference& inference, const SymbolNames& shown);

/// It replaces whole words only.
std::string withNamesReplaced(std::string_view text, const NameChanges& changes);

} // namespace shapescope
