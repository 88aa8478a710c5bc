#include "core/infer/shapes/layers.h"

#include <fmt/format.h>
#include <algorithm>

namespace shapescope::shapes {
namespace {

std::size_t channelAxis(const Shape& input, const Shape& weight, std::size_t spatialAxes) {
    if (weight.size() != spatialAxes + 2 || input.size() < spatialAxes + 1 || input.size() > weight.size())
        throw CannotRun{
            fmt::format("an input of rank {} does not fit a weight of rank {}", input.size(), weight.size())};
    return input.size() - spatialAxes - 1;
}

/// Returns the axis of the channels.
std::size_t takeKernels(const Shape& input, const Shape& weight, std::vector<Window>& windows) {
    const std::size_t channels = channelAxis(input, weight, windows.size());
    for (std::size_t i = 0; i < windows.size(); ++i) windows[i].kernel = weight[i + 2];
    return channels;
}

/// Where channels, height and width begin.
std::size_t imageStart(const Shape& input) {
    if (input.size() < 3) throw CannotRun{"its input has too few axes for an image"};
    return input.size() - 3;
}

constexpr std::string_view kChannelSubject = "the channels of the input and of the weight";

} // namespace

Shape channelsFirst(const Shape& shape) {
    return shape.size() > 2 ? inserted(without(shape, shape.size() - 1), 1, shape.back()) : shape;
}

Shape channelsLast(const Shape& shape) {
    return shape.size() > 2 ? chain(without(shape, 1), {shape[1]}) : shape;
}

Shape slide(Ledger& ledger, Shape input, const std::vector<Window>& windows) {
    if (input.size() < windows.size()) throw CannotRun{"its input has too few axes for its kernel"};
    for (std::size_t i = 0; i < windows.size(); ++i) {
        Dim& size = input[input.size() - windows.size() + i];
        size = window(ledger, size, windows[i]);
    }
    return input;
}

Window paddedToSame(Window window) {
    window.padBefore = 0;
    window.padAfter = window.extent() - 1;
    window.roundUp = false;
    window.coversInput = true;
    return window;
}

Product convolution(Ledger& ledger, const Shape& input, const Shape& weight, std::vector<Window> windows,
                    const Dim& groups) {
    const std::size_t channels = takeKernels(input, weight, windows);
    ledger.requireEqual(input[channels], weight[1] * groups, kChannelSubject);
    const Shape result = with(slide(ledger, input, windows), channels, weight[0]);
    return {result, product(result) * product(part(weight, 1))};
}

Product transposedConvolution(Ledger& ledger, const Shape& input, const Shape& weight, std::vector<Window> windows,
                              const Shape& extra, const Dim& groups) {
    const std::size_t first = takeKernels(input, weight, windows) + 1;
    Product result = transposedConvolutionTo(ledger, input, weight, Shape(windows.size()), groups);
    for (std::size_t i = 0; i < windows.size(); ++i)
        result.shape[first + i] = transposedWindow(ledger, input[first + i], windows[i], extra[i]);
    return result;
}

Product transposedConvolutionTo(Ledger& ledger, const Shape& input, const Shape& weight, const Shape& sizes,
                                const Dim& groups) {
    const std::size_t channels = channelAxis(input, weight, sizes.size());
    ledger.requireEqual(input[channels], weight[0], kChannelSubject);
    const Shape result = chain(chain(part(input, 0, channels), {weight[1] * groups}), sizes);
    return {result, product(input) * product(part(weight, 1))};
}

Product linear(Ledger& ledger, const Shape& input, const Shape& weight) {
    return matmul(ledger, input, {weight.rbegin(), weight.rend()});
}

Shape depthToSpace(Ledger& ledger, const Shape& input, const Dim& block) {
    const std::size_t first = imageStart(input);
    const Dim channels = ledger.requireDivisible(input[first], block * block, "the channels and the block");
    return chain(part(input, 0, first), {channels, input[first + 1] * block, input[first + 2] * block});
}

Shape spaceToDepth(Ledger& ledger, const Shape& input, const Dim& block) {
    const std::size_t first = imageStart(input);
    const Dim height = ledger.requireDivisible(input[first + 1], block, "the image and the block");
    const Dim width = ledger.requireDivisible(input[first + 2], block, "the image and the block");
    return chain(part(input, 0, first), {input[first] * block * block, height, width});
}

Shape patchesAsColumns(Ledger& ledger, const Shape& input, const std::vector<Window>& windows) {
    const std::size_t first = imageStart(input);
    Dim rows = input[first];
    for (const Window& each : windows) rows = rows * each.kernel;
    const Dim columns = product(slide(ledger, part(input, first + 1), windows)).because(Reason::Window);
    return chain(part(input, 0, first), {rows, columns});
}

Shape unfolded(Ledger& ledger, const Shape& input, std::size_t axis, const Dim& size, const Dim& step) {
    return chain(with(input, axis, window(ledger, input[axis], {size, step})), {size});
}

Shape sampledAtGrid(Ledger& ledger, const Shape& input, const Shape& grid) {
    const Dim batch = ledger.requireEqual(input[0], grid[0], "the batches of the input and the grid");
    return chain({batch, input[1]}, part(grid, 1, grid.size() - 1));
}

Shape gridFor(const Shape& image) {
    return chain(without(image, 1), {std::ssize(image) - 2});
}

Dim scaledExactly(const Dim& size, const Element& scale) {
    const Element length = elements::cast({size}, DType::Int64, DType::Float64);
    const Element factor = scale.real ? scale : elements::cast(scale, DType::Int64, DType::Float64);
    return elements::toInteger(elements::apply(elements::Binary::Multiply, length, factor, DType::Float64))
        .because(Reason::Scaled);
}

} // namespace shapescope::shapes
