#pragma once

#include "core/model/builder.h"

// What PyTorch prints about a graph's values, beside its code.

namespace shapescope::fx {

/// Of "f32[s0, 3][3, 1]cpu" or "Sym(2*s0)", with or without quotes. Empty for any other text.
DeclaredType annotatedType(std::string_view annotation);

/// An input of an exported program, as its signature has it.
struct SignedInput {
    std::string kind;   ///< "PARAMETER"
    std::string target; ///< its name in the state dict
};

using Signature = std::map<std::string, SignedInput, std::less<>>;

Signature signatureIn(std::span<const std::string> lines);
/// The symbols of inputs that a line of range constraints bounds.
std::vector<DeclaredSymbol> rangesIn(std::span<const std::string> lines);

} // namespace shapescope::fx
