#pragma once

#include <string_view>

// Rows of metadata in which a reader of captured code tells the rules and the findings what only it can know. As
// metadata they are shown, and survive in graph JSON.

namespace shapescope {

/// On a node: the framework may run it at another precision than that of its operands.
inline constexpr std::string_view kAutocastKey = "autocast";
/// On an input: the axes, between spaces, that were meant to be dynamic and that the exporter fixed.
inline constexpr std::string_view kFixedAxesKey = "axes fixed by export";
/// On an input: the file gives no shape, and the reader has guessed one from this node.
inline constexpr std::string_view kGuessedFromKey = "shape guessed from";
/// On a model: what to say of a frozen size, in place of the advice to export again.
inline constexpr std::string_view kFrozenSizesKey = "frozen sizes";

} // namespace shapescope
