#include "core/infer/rules/stablehlo/common.h"

namespace shapescope::stablehlo {
namespace {

/// A window that does not fit gives an empty axis, which is no fault.
Dim positionsOf(const Dim& size, const Dim& spreading, const shapes::Window& window) {
    const Dim spread = spreading.is(1) ? size : maxOf((size - 1) * spreading + 1, 0);
    const Dim room = spread + window.padBefore + window.padAfter - window.extent();
    return maxOf(floorDiv(room, window.stride) + 1, 0).because(Reason::Window);
}

void contractAxes(RuleContext& node) {
    const Shape& left = node.shape(0);
    const Shape& right = node.shape(1);
    std::array<std::vector<std::size_t>, 2> used;
    const auto paired = [&](const std::string& kind, Subject subject) {
        const std::vector<std::size_t> ofLeft = axesNamed(node, "lhs_" + kind, left.size());
        const std::vector<std::size_t> ofRight = axesNamed(node, "rhs_" + kind, right.size());
        if (ofLeft.size() != ofRight.size()) throw CannotRun{"its operands have different numbers of paired axes"};
        Shape sizes;
        for (std::size_t i = 0; i < ofLeft.size(); ++i) {
            sizes.push_back(node.ledger().requireEqual(left[ofLeft[i]], right[ofRight[i]], subject));
            used[0].push_back(ofLeft[i]);
            used[1].push_back(ofRight[i]);
        }
        return sizes;
    };
    const Shape batch = paired("batching_dimensions", "the batches of the product");
    const Shape inner = paired("contracting_dimensions", "the inner sizes of the product");
    const Shape shape =
        chain(chain(batch, shapes::reduce(left, used[0], false)), shapes::reduce(right, used[1], false));
    node.setShape(0, shape);
    node.setMacs(product(shape) * product(inner));
}

void multiplyPlainly(RuleContext& node) {
    const std::string equation = node.text("einsum_config", "");
    const auto [shape, macs] = equation.empty()
                                   ? shapes::matmul(node.ledger(), node.shape(0), node.shape(1))
                                   : shapes::einsum(node.ledger(), equation, {node.shape(0), node.shape(1)});
    node.setShape(0, shape);
    node.setMacs(macs);
}

/// Its layouts are written like "b01f_01io->b01f".
void convolveGenerally(RuleContext& node) {
    const std::string layouts = node.text("dimension_numbers", "");
    const std::size_t rank = node.shape(0, 2, SIZE_MAX).size();
    if (layouts.size() != 3 * rank + 3) throw Undetermined{"the order of its axes cannot be read"};
    const std::array starts{std::size_t{0}, rank + 1, 2 * rank + 3};
    const auto placeOf = [&](std::size_t tensor, char letter) {
        const std::size_t place = layouts.substr(starts.at(tensor), rank).find(letter);
        if (place == std::string::npos) throw Undetermined{"the order of its axes cannot be read"};
        return place;
    };
    const auto sizeOf = [&](std::size_t tensor, char letter) {
        return node.shape(tensor, rank, rank)[placeOf(tensor, letter)];
    };
    const std::size_t count = rank - 2;
    const Shape pads = node.has(2) ? node.dims(2) : numbersOr(node, "padding", 2 * count, 0);
    arguments::requireItems(pads.size(), 2 * count, "padding");
    node.ledger().requireEqual(sizeOf(0, 'f'), sizeOf(1, 'i') * node.integer("feature_group_count", 1),
                               "the channels of the input and of the weight");
    Shape shape(rank);
    shape[placeOf(2, 'b')] = node.ledger().requireDivisible(sizeOf(0, 'b'), node.integer("batch_group_count", 1),
                                                            "the batch and its groups");
    shape[placeOf(2, 'f')] = sizeOf(1, 'o');
    Dim positions = shape[placeOf(2, 'b')];
    for (std::size_t i = 0; i < count; ++i) {
        const auto letter = static_cast<char>('0' + i);
        const Dim spreading = numbersOr(node, "lhs_dilation", count, 1)[i];
        const shapes::Window window{sizeOf(1, letter), numbersOr(node, "window_strides", count, 1)[i],
                                    numbersOr(node, "rhs_dilation", count, 1)[i], pads[2 * i], pads[2 * i + 1]};
        shape[placeOf(2, letter)] = positionsOf(sizeOf(0, letter), spreading, window);
        // The zeros that a transposed convolution puts between its elements cost nothing.
        positions = positions * (spreading.is(1) ? shape[placeOf(2, letter)] : sizeOf(0, letter));
    }
    node.setShape(0, shape);
    node.setMacs(positions * product(node.shape(1)));
}

void reduceAxes(RuleContext& node) {
    const Shape& shape = node.shape(0);
    const Shape rest = shapes::reduce(shape, axesNamed(node, "dimensions", shape.size()), false);
    for (std::size_t i = 0; i < node.outputCount(); ++i) node.setShape(i, rest);
}

/// The sizes, strides, dilations of the input and of the window, and pads.
void reduceWindowsOf(RuleContext& node, const std::array<Shape, 5>& lists) {
    Shape shape = node.shape(0);
    for (const Shape& list : lists)
        arguments::requireItems(list.size(), shape.size() * (&list == &lists.back() ? 2 : 1), "window");
    const auto& [sizes, strides, spreading, dilations, pads] = lists;
    for (std::size_t i = 0; i < shape.size(); ++i) {
        const Dim positions =
            positionsOf(shape[i], spreading[i], {sizes[i], strides[i], dilations[i], pads[2 * i], pads[2 * i + 1]});
        if (positions.size != shape[i].size) shape[i] = positions;
    }
    for (std::size_t i = 0; i < node.outputCount(); ++i) node.setShape(i, shape);
}

void reduceStatedWindows(RuleContext& node) {
    const std::size_t rank = node.shape(0).size();
    reduceWindowsOf(node, {numbersOr(node, "window_dimensions", rank, 1), numbersOr(node, "window_strides", rank, 1),
                           numbersOr(node, "base_dilations", rank, 1), numbersOr(node, "window_dilations", rank, 1),
                           numbersOr(node, "padding", 2 * rank, 0)});
}

void normaliseFeatures(RuleContext& node) {
    const Shape& shape = node.shape(0);
    node.setShape(0, shape);
    for (const std::size_t i : {1U, 2U})
        node.setShape(i, {shape[axisIndex(node.integer("feature_index"), shape.size())]});
}

void fourier(RuleContext& node) {
    const std::string kind = node.text("fft_type", "FFT");
    const Shape& shape = node.shape(0, 1, SIZE_MAX);
    const std::vector<Int> lengths = node.integers("fft_length");
    arguments::requireItems(lengths.size(), 1, "fft_length");
    if (kind == "FFT" || kind == "IFFT") return likeFirst(node);
    node.setShape(0, with(shape, shape.size() - 1, kind == "RFFT" ? lengths.back() / 2 + 1 : lengths.back()));
}

void likeSides(RuleContext& node) {
    node.setShape(0, node.shape(1));
}

constexpr auto kLayerRows = std::to_array<Operator>({
    {
        .name = "dot_general",
        .inputs = "lhs rhs",
        .outputs = "result:?",
        .family = Matrix,
        .rule = contractAxes,
        .summary = "Multiplies two tensors, and sums over paired axes.",
    },
    {
        .name = "dot einsum",
        .inputs = "lhs rhs",
        .outputs = "result:?",
        .family = Matrix,
        .rule = multiplyPlainly,
        .summary = "Multiplies vectors or matrices, or as an equation says.",
    },
    {
        .name = "convolution dynamic_conv",
        .inputs = "lhs rhs pads",
        .outputs = "result:?",
        .defaults = "dimension_numbers=b01f_01io->b01f",
        .family = Convolution,
        .rule = convolveGenerally,
        .summary = "Slides filters over a tensor whose axes may be in any order.",
    },
    {
        .name = "reduce",
        .inputs = "operands*",
        .outputs = "results*:?",
        .family = Reduction,
        .rule = reduceAxes,
        .summary = "Folds the elements along some axes into one.",
    },
    {
        .name = "reduce_window",
        .inputs = "operands*",
        .outputs = "results*:?",
        .family = Pooling,
        .rule = reduceStatedWindows,
        .summary = "Folds the elements of each window into one.",
    },
    {
        .name = "batch_norm_inference batch_norm_training batch_norm_grad",
        .inputs = "operand scale offset mean variance",
        .outputs = "output batch_mean batch_var",
        .family = Normalisation,
        .rule = normaliseFeatures,
        .summary = "Normalises each feature, then scales and shifts it.",
    },
    {
        .name = "fft",
        .inputs = "operand",
        .outputs = "result:?",
        .family = Arithmetic,
        .rule = fourier,
        .summary = "The Fourier transform over the last axes, or its inverse.",
    },
    {
        .name = "cholesky",
        .inputs = "a",
        .outputs = "result",
        .family = Arithmetic,
        .rule = likeFirst,
        .summary = "The triangular factor of each matrix.",
    },
    {
        .name = "triangular_solve",
        .inputs = "a b",
        .outputs = "result",
        .family = Arithmetic,
        .rule = likeSides,
        .summary = "Solves triangular systems of equations.",
    },
});

} // namespace

void reduceDynamicWindows(RuleContext& node) {
    const std::size_t first = 2 * node.outputCount();
    reduceWindowsOf(node, {node.dims(first), node.dims(first + 1), node.dims(first + 2), node.dims(first + 3),
                           node.dims(first + 4)});
}

std::span<const Operator> layerOperators() {
    return kLayerRows;
}

} // namespace shapescope::stablehlo
