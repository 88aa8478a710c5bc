#include "core/infer/shapes/layers.h"

#include <fmt/format.h>
#include <algorithm>

namespace shapescope::shapes {
namespace {

/// Returns the axis of the channels.
std::size_t takeKernels(const Shape& input, const Shape& weight, std::vector<Window>& windows) {
    if (weight.size() != windows.size() + 2 || input.size() < windows.size() + 1 || input.size() > weight.size())
        throw CannotRun{
            fmt::format("an input of rank {} does not fit a weight of rank {}", input.size(), weight.size())};
    for (std::size_t i = 0; i < windows.size(); ++i) windows[i].kernel = weight[i + 2];
    return input.size() - windows.size() - 1;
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
    const std::size_t channels = takeKernels(input, weight, windows);
    ledger.requireEqual(input[channels], weight[0], kChannelSubject);
    Shape result = with(input, channels, weight[1] * groups);
    for (std::size_t i = 0; i < windows.size(); ++i)
        result[channels + 1 + i] = transposedWindow(ledger, input[channels + 1 + i], windows[i], extra[i]);
    return {result, product(input) * product(part(weight, 1))};
}

Product linear(Ledger& ledger, const Shape& input, const Shape& weight) {
    return matmul(ledger, input, {weight.rbegin(), weight.rend()});
}

Dim scaledExactly(const Dim& size, const Element& scale) {
    const Element length = elements::cast({size}, DType::Int64, DType::Float64);
    const Element factor = scale.real ? scale : elements::cast(scale, DType::Int64, DType::Float64);
    return elements::toInteger(elements::apply(elements::Binary::Multiply, length, factor, DType::Float64))
        .because(Reason::Scaled);
}

} // namespace shapescope::shapes
