#pragma once

#include "core/infer/shapes/shapes.h"

// Whole layers, with channels before the spatial axes. A dialect that has them last turns its shapes first.

namespace shapescope::shapes {

Shape channelsFirst(const Shape& shape);
Shape channelsLast(const Shape& shape);

/// The last axes of `input`, one for each window, after the windows have slid along them.
Shape slide(Ledger& ledger, Shape input, const std::vector<Window>& windows);
/// Pads so that there is one position for each stride.
Window paddedToSame(Window window);

/// `weight` is [out, in / groups, kernel…], and gives the windows their kernels. `input` may lack a batch.
Product convolution(Ledger& ledger, const Shape& input, const Shape& weight, std::vector<Window> windows,
                    const Dim& groups);
/// `weight` is [in, out / groups, kernel…].
Product transposedConvolution(Ledger& ledger, const Shape& input, const Shape& weight, std::vector<Window> windows,
                              const Shape& extra, const Dim& groups);
/// `weight` is [out, in].
Product linear(Ledger& ledger, const Shape& input, const Shape& weight);

/// `floor(size * scale)`, with the product taken in doubles.
Dim scaledExactly(const Dim& size, const Element& scale);

} // namespace shapescope::shapes
