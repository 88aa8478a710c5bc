#include "core/infer/rules/coreml/common.h"

namespace shapescope::coreml {
namespace {

std::vector<shapes::Window> paddedWindows(Call& call, const Shape& kernel) {
    const std::string padding = call.text("pad_type", "valid");
    const Shape strides = call.perAxis("strides", kernel.size(), 1);
    const Shape dilations = call.perAxis("dilations", kernel.size(), 1);
    const Shape pads = padding == "custom" ? call.perAxis("pad", 2 * kernel.size(), 0) : Shape(2 * kernel.size(), 0);
    std::vector<shapes::Window> windows;
    for (std::size_t i = 0; i < kernel.size(); ++i) {
        const shapes::Window window{kernel[i], strides[i], dilations[i], pads[2 * i], pads[2 * i + 1]};
        windows.push_back(padding.starts_with("same") ? shapes::paddedToSame(window) : window);
    }
    return windows;
}

void giveWithCost(Call& call, const shapes::Product& result) {
    call.give(result.shape);
    call.setMacs(result.macs);
}

void convolveWeight(Call& call) {
    const Shape& weight = call.shape("weight", 3);
    giveWithCost(call, shapes::convolution(call.ledger(), call.shape(weight.size(), weight.size()), weight,
                                           paddedWindows(call, part(weight, 2)), call.number("groups", 1)));
}

void spreadThroughWeight(Call& call) {
    const Shape& weight = call.shape("weight", 3);
    const Shape& input = call.shape(weight.size(), weight.size());
    Shape sizes;
    for (const shapes::Window& window : paddedWindows(call, part(weight, 2))) {
        const Dim& size = input[sizes.size() + 2];
        sizes.push_back(window.coversInput ? size * window.stride
                                           : shapes::transposedWindow(call.ledger(), size, window, 0));
    }
    if (call.has("output_shape")) sizes = part(call.perAxis("output_shape", input.size(), {}), 2);
    giveWithCost(call, shapes::transposedConvolutionTo(call.ledger(), input, weight, sizes, call.number("groups", 1)));
}

void poolWindows(Call& call) {
    const Shape& input = call.shape(3);
    const std::vector<shapes::Window> windows = paddedWindows(call, call.perAxis("kernel_sizes", input.size() - 2, {}));
    call.give(shapes::slide(call.ledger(), input,
                            call.flag("ceil_mode") && !windows[0].coversInput ? roundedUp(windows) : windows));
}

void giveImageOf(Call& call, const Dim& height, const Dim& width) {
    call.give(chain(part(call.shape(3), 0, call.shape().size() - 2), {height, width}));
}

void upsampleBy(Call& call) {
    const auto scaled = [&](std::size_t back, std::string_view name) {
        const Element factor =
            call.has(name) ? arguments::itemOf(call.elements(call.argument(name)), 0, name) : Element{1};
        return shapes::scaledExactly(call.shape(3)[call.shape().size() - back], factor).because(Reason::Scaled);
    };
    giveImageOf(call, scaled(2, "scale_factor_height"), scaled(1, "scale_factor_width"));
}

void resizeTo(Call& call) {
    giveImageOf(call, call.number("target_size_height|output_height", 1),
                call.number("target_size_width|output_width", 1));
}

/// The sizes are for the last axes, and a 0 keeps one.
void resizeAxes(Call& call) {
    const Shape sizes = call.sizes("shape");
    const auto count = static_cast<std::size_t>(call.integer("resized_dims"));
    arguments::requireItems(sizes.size(), count, "shape");
    Shape shape = call.shape(count);
    for (std::size_t back = 1; back <= count; ++back) {
        if (!sizes[sizes.size() - back].is(0)) shape[shape.size() - back] = sizes[sizes.size() - back];
    }
    call.give(shape);
}

void cropEdges(Call& call) {
    const auto cropped = [&](std::size_t back, std::string_view name) {
        const Shape ends = call.perAxis(name, 2, 0);
        return (call.shape(3)[call.shape().size() - back] - ends[0] - ends[1]).because(Reason::Sliced);
    };
    giveImageOf(call, cropped(2, "crop_height"), cropped(1, "crop_width"));
}

void cropRegions(Call& call) {
    const Shape region{call.shape(4, 4)[1], call.number("target_height", 1), call.number("target_width", 1)};
    if (call.has("boxes")) return call.give(chain({call.shape("boxes", 2, 2)[0]}, region));
    call.give(chain({call.shape("roi", 5, 5)[0], call.shape()[0]}, region));
}

void resample(Call& call) {
    call.give(shapes::sampledAtGrid(call.ledger(), call.shape(4, 4), call.shape("coordinates", 4, 4)));
}

void project(Call& call) {
    giveWithCost(call, shapes::linear(call.ledger(), call.shape(1), call.shape("weight", 2, 2)));
}

void multiplyMatrices(Call& call) {
    const auto side = [&](std::string_view name, std::string_view flag) {
        return call.flag(flag) ? shapes::turned(call.shape(name)) : call.shape(name);
    };
    giveWithCost(call, shapes::matmul(call.ledger(), side("x", "transpose_x"), side("y", "transpose_y")));
}

void contract(Call& call) {
    std::vector<Shape> operands;
    for (const TensorType& each : call.tensors("values")) {
        operands.push_back(tensors::shapeOf(each));
        call.result().dtype = each.dtype;
    }
    giveWithCost(call, shapes::einsum(call.ledger(), call.text("equation", ""), operands));
}

void attend(Call& call) {
    const shapes::Product scores = shapes::matmul(call.ledger(), call.shape(2), shapes::turned(call.shape("key", 2)));
    const shapes::Product mixed = shapes::matmul(call.ledger(), scores.shape, call.shape("value", 2));
    giveWithCost(call, {mixed.shape, scores.macs + mixed.macs});
}

void recurOverSteps(Call& call) {
    const Shape& input = call.shape(3, 3);
    const Shape& recurrence = call.shape("weight_hh", 2, 2);
    const Dim directions = call.text("direction", "") == "bidirectional" ? 2 : 1;
    call.node().engine().markRole(input[0], AxisRole::Time);
    call.node().engine().markRole(input[1], AxisRole::Batch);
    const Shape state{input[1], directions * recurrence[1]};
    call.give(0, chain({call.flag("output_sequence") ? input[0] : 1}, state));
    call.give(1, state);
    call.give(2, state);
    call.setMacs(input[0] * input[1] * directions * (product(call.shape("weight_ih")) + product(recurrence)));
}

constexpr auto kProgramLayerRows = std::to_array<Operator>({
    {
        .name = "conv conv_quantized",
        .inputs = "x weight bias",
        .outputs = "y",
        .defaults = "pad_type=custom",
        .family = Convolution,
        .rule = convolveWeight,
        .summary = "Slides learned kernels over its input.",
    },
    {
        .name = "conv_transpose",
        .inputs = "x weight bias",
        .outputs = "y",
        .family = Convolution,
        .rule = spreadThroughWeight,
        .summary = "Spreads each position through a kernel.",
    },
    {
        .name = "avg_pool max_pool l2_pool",
        .inputs = "x",
        .outputs = "y",
        .family = Pooling,
        .rule = poolWindows,
        .summary = "Reduces each window.",
    },
    {
        .name = "upsample_nearest_neighbor upsample_bilinear",
        .inputs = "x",
        .outputs = "y",
        .family = Pooling,
        .rule = upsampleBy,
        .summary = "Resizes by factors.",
    },
    {
        .name = "resize_nearest_neighbor resize_bilinear affine",
        .inputs = "x",
        .outputs = "y",
        .family = Pooling,
        .rule = resizeTo,
        .summary = "Resamples to a size.",
    },
    {
        .name = "resize",
        .inputs = "x shape",
        .outputs = "y",
        .family = Pooling,
        .rule = resizeAxes,
        .summary = "Resizes its last axes.",
    },
    {
        .name = "crop",
        .inputs = "x",
        .outputs = "y",
        .family = Indexing,
        .rule = cropEdges,
        .summary = "Takes rows and columns off the edges.",
    },
    {
        .name = "crop_resize",
        .inputs = "x",
        .outputs = "y",
        .family = Pooling,
        .rule = cropRegions,
        .summary = "Resizes each region to one size.",
    },
    {
        .name = "resample",
        .inputs = "x coordinates",
        .outputs = "y",
        .family = Pooling,
        .rule = resample,
        .summary = "Reads an image at given coordinates.",
    },
    {
        .name = "linear",
        .inputs = "x weight bias",
        .outputs = "y",
        .family = Matrix,
        .rule = project,
        .summary = "Multiplies by a learned matrix.",
    },
    {
        .name = "matmul",
        .inputs = "x y",
        .outputs = "z",
        .family = Matrix,
        .rule = multiplyMatrices,
        .summary = "Multiplies matrices.",
    },
    {
        .name = "einsum",
        .inputs = "values",
        .outputs = "y:?",
        .family = Matrix,
        .rule = contract,
        .summary = "Multiplies and sums as an equation says.",
    },
    {
        .name = "scaled_dot_product_attention",
        .inputs = "query key value attn_mask",
        .outputs = "y",
        .family = Attention,
        .rule = attend,
        .summary = "Mixes values by how well their keys fit each query.",
    },
    {
        .name = "batch_norm instance_norm l2_norm layer_norm local_response_norm",
        .inputs = "x",
        .outputs = "y",
        .family = Normalisation,
        .rule = keepShape,
        .summary = "Normalises, and may then scale and shift.",
    },
    {
        .name = "rnn gru lstm",
        .inputs = "x initial_h initial_c",
        .outputs = "y h c",
        .family = Recurrent,
        .rule = recurOverSteps,
        .summary = "Runs a recurrent layer over a sequence.",
    },
});

} // namespace

std::span<const Operator> programLayerOperators() {
    return kProgramLayerRows;
}

} // namespace shapescope::coreml
