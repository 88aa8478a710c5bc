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
/// The same where the spatial sizes of the result are stated.
Product transposedConvolutionTo(Ledger& ledger, const Shape& input, const Shape& weight, const Shape& sizes,
                                const Dim& groups);
/// `weight` is [out, in].
Product linear(Ledger& ledger, const Shape& input, const Shape& weight);

// These three work on the last three axes: channels, height and width.
Shape depthToSpace(Ledger& ledger, const Shape& input, const Dim& block);
Shape spaceToDepth(Ledger& ledger, const Shape& input, const Dim& block);
/// A column for each position of the two windows.
Shape patchesAsColumns(Ledger& ledger, const Shape& input, const std::vector<Window>& windows);

/// The positions of a window along one axis, with the elements under it as a new last axis.
Shape unfolded(Ledger& ledger, const Shape& input, std::size_t axis, const Dim& size, const Dim& step);
/// `grid` is [batch, positions…, coordinates]. Both have at least two axes.
Shape sampledAtGrid(Ledger& ledger, const Shape& input, const Shape& grid);
/// The grid that samples an image of this shape.
Shape gridFor(const Shape& image);

/// `floor(size * scale)`, with the product taken in doubles.
Dim scaledExactly(const Dim& size, const Element& scale);

} // namespace shapescope::shapes
