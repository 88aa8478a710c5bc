#include "core/infer/rules/ncnn/common.h"

namespace shapescope::ncnn {
namespace {

std::size_t spatialAxesOf(const Call& call) {
    if (call.name().ends_with("1D")) return 1;
    return call.name().ends_with("3D") ? 3 : 2;
}

/// One for each spatial axis, outermost first. A height or a depth that is not set is as the width.
Shape eachAxis(Call& call, const std::string& stem, const Dim& fallback) {
    const Dim width = call.number(stem + "w", fallback);
    return part({call.number(stem + "d", width), call.number(stem + "h", width), width}, 3 - spatialAxesOf(call));
}

std::vector<shapes::Window> windowsOf(Call& call, const Shape& kernel) {
    const std::size_t skipped = 3 - kernel.size();
    const Dim left = call.number("pad_left", 0);
    const Shape before{call.number("pad_front", left), call.number("pad_top", left), left};
    const Shape after{call.number("pad_behind", before[0]), call.number("pad_bottom", before[1]),
                      call.number("pad_right", left)};
    const Shape strides = eachAxis(call, "stride_", 1);
    const Shape dilations = eachAxis(call, "dilation_", 1);
    std::vector<shapes::Window> windows;
    for (std::size_t i = 0; i < kernel.size(); ++i) {
        const shapes::Window window{kernel[i], strides[i], dilations[i], maxOf(before[skipped + i], 0),
                                    maxOf(after[skipped + i], 0)};
        windows.push_back(left.is(kUnset) || left.is(kUnset - 1) ? shapes::paddedToSame(window) : window);
    }
    return windows;
}

/// A blob of fewer axes has a size of 1 on the others.
Shape imageOf(Call& call) {
    const std::size_t count = spatialAxesOf(call);
    const Shape& blob = blobOf(call);
    if (blob.size() > count + 1) throw Undetermined{"its blob has more axes than it slides over"};
    Shape image;
    for (const char letter : lettersOf(count + 1)) image.push_back(sizeCalled(blob, letter));
    return image;
}

void convolve(Call& call) {
    constexpr Int kRequantises = 100;
    if (call.integer("int8_scale_term", 0) > kRequantises) call.result().dtype = DType::Int8;
    const bool isDynamic = call.flag("dynamic_weight");
    const Shape weight = isDynamic ? blobOf(call, 1) : call.shape("weight");
    if (weight.size() != spatialAxesOf(call) + 2) throw Undetermined{"its number of weights fits no kernel"};
    if (call.name() == "Convolution" && blobOf(call).size() == 1 && product(part(weight, 2)).is(1) &&
        !blobOf(call)[0].is(1)) {
        call.setMacs(product(weight));
        return call.give({weight[0]});
    }
    const auto [shape, macs] = shapes::convolution(call.ledger(), chain({1}, imageOf(call)), weight,
                                                   windowsOf(call, part(weight, 2)), call.number("group", 1));
    call.give(part(shape, 1));
    call.setMacs(macs);
}

void convolveTransposed(Call& call) {
    if (call.flag("dynamic_weight")) throw Undetermined{"its weight is a blob"};
    Shape shape = imageOf(call);
    const Shape kernel = eachAxis(call, "kernel_", 0);
    call.setMacs(product(part(shape, 1)) * product(call.shape("weight")));
    const Dim right = call.number("output_pad_right", 0);
    const Shape extra = part({call.number("output_pad_behind", right), call.number("output_pad_bottom", right), right},
                             3 - kernel.size());
    const Shape stated = eachAxis(call, "output_", 0);
    for (std::size_t i = 0; const shapes::Window& window : windowsOf(call, kernel)) {
        const bool isStated = stated[i].constant() > 0 && call.integer("pad_left", 0) <= 0;
        const Dim pads = window.coversInput ? 0 : window.padBefore + window.padAfter;
        const Dim whole = (shape[i + 1] - 1) * window.stride + window.extent() + extra[i] - pads;
        shape[i + 1] = isStated ? stated[i] : whole.because(Reason::Window);
        ++i;
    }
    call.give(with(shape, 0, call.number("num_output")));
}

void pool(Call& call) {
    if (call.flag("global_pooling")) return call.give({sizeCalled(blobOf(call), spatialAxesOf(call) == 1 ? 'h' : 'c')});
    Shape shape = imageOf(call);
    if (call.flag("adaptive_pooling")) {
        for (std::size_t axis = 1; const Dim& size : eachAxis(call, "out_", 0)) {
            if (!size.is(kUnset)) shape[axis] = size;
            ++axis;
        }
        return call.give(shape);
    }
    const Int mode = call.integer("pad_mode", 0);
    std::vector<shapes::Window> windows = windowsOf(call, eachAxis(call, "kernel_", 0));
    for (std::size_t axis = 1; shapes::Window & window : windows) {
        const Dim padded = shape[axis++] + window.padBefore + window.padAfter;
        if (mode == 0 && !call.ledger().holdsOnlyWhere(padded, window.kernel, "the padded input and the window"))
            throw Undetermined{"its window is larger than its input"};
        if (mode == 0) window.padAfter = window.padAfter + window.stride - 1;
        if (mode > 1) window = shapes::paddedToSame(window);
    }
    call.give(shapes::slide(call.ledger(), shape, windows));
}

void unfold(Call& call) {
    const Shape kernel = eachAxis(call, "kernel_", 0);
    const Shape slid = shapes::slide(call.ledger(), imageOf(call), windowsOf(call, kernel));
    call.give({slid[0] * product(kernel), product(part(slid, 1))});
}

void fold(Call& call) {
    call.give(chain({floorDiv(call.node().shape(0, 2, 2)[0], product(eachAxis(call, "kernel_", 0)))},
                    eachAxis(call, "output_", 0)));
}

/// A vector becomes channels, and a matrix keeps its rows.
void interpolate(Call& call) {
    const Shape& blob = call.node().shape(0, 1, 3);
    Shape size{call.number("output_height", 0), call.number("output_width", 0)};
    if (call.has("size_expr")) {
        const Shape stated = evaluated(call, "size_expr");
        size = {stated.size() > 1 ? stated[1] : sizeCalled(blob, 'h'), arguments::itemOf(stated, 0, "size_expr")};
    } else if (call.node().inputCount() > 1) {
        size = {sizeCalled(blobOf(call, 1), 'h'), sizeCalled(blobOf(call, 1), 'w')};
    } else if (size[0].is(0) || size[1].is(0)) {
        const auto scaled = [&](char letter, std::string_view name) {
            const Element scale = elements::real(call.has(name) ? call.argument(name).asReal() : 1, DType::Float32);
            return elements::scaled(blob.size() == 1 ? 1 : sizeCalled(blob, letter), scale).because(Reason::Scaled);
        };
        size = {scaled('h', "height_scale"), scaled('w', "width_scale")};
    }
    call.give(blob.size() == 2 ? Shape{blob[0], size[1]} : chain({blob[0]}, size));
}

void sampleGrid(Call& call) {
    const Shape& grid = call.node().shape(1, 3, 4);
    call.give(chain({blobOf(call)[0]}, call.flag("permute_fusion") ? part(grid, 1) : part(grid, 0, grid.size() - 1)));
}

void poolRegion(Call& call) {
    const Dim usual = call.name() == "PSROIPooling" ? 7 : 0;
    call.give({call.number("output_dim", blobOf(call)[0]), call.number("pooled_height", usual),
               call.number("pooled_width", usual)});
}

/// A matrix whose rows have the right length stays one; anything else is flattened.
void multiplyFully(Call& call) {
    const Shape& weight = call.shape("weight");
    if (weight.size() != 2) throw Undetermined{"its number of weights fits no matrix"};
    const Shape& blob = blobOf(call);
    const bool keepsRows = blob.size() == 2 && !provablyUnequal(blob[1].size, weight[1].size);
    call.ledger().requireEqual(keepsRows ? blob[1] : shapes::merged(blob), weight[1], "the inner sizes of the product");
    call.give(keepsRows ? Shape{blob[0], weight[0]} : Shape{weight[0]});
    call.setMacs(product(*call.result().shape) * weight[1]);
}

void embed(Call& call) {
    call.give({shapes::merged(blobOf(call)), call.number("num_output")});
}

/// An operand of three axes has its rows as its channels.
void multiplyGenerally(Call& call) {
    std::size_t nextBlob = 0;
    const auto operand = [&](std::string_view weight, std::string_view turns) {
        const Shape& shape = call.has(weight) ? call.shape(weight, 2, 2) : blobOf(call, nextBlob++);
        if (shape.size() > 2 && !shape[1].is(1))
            throw Undetermined{"versions of ncnn read an operand of three axes differently"};
        const Shape matrix{sizeCalled(shape, shape.size() == 3 ? 'c' : 'h'), shape.back()};
        return call.flag(turns) ? shapes::turned(matrix) : matrix;
    };
    const Shape left = operand("weight_a", "transA");
    const auto [shape, macs] = shapes::matmul(call.ledger(), left, operand("weight_b", "transB"));
    const Shape matrix = call.flag("output_transpose") ? shapes::turned(shape) : shape;
    call.give(call.flag("output_N1M") ? shapes::inserted(matrix, 1, 1) : matrix);
    call.setMacs(macs);
}

void multiplyMatrices(Call& call) {
    const auto [shape, macs] = shapes::matmul(call.ledger(), blobOf(call),
                                              call.flag("transB") ? shapes::turned(blobOf(call, 1)) : blobOf(call, 1));
    call.give(shape.empty() ? Shape{1} : shape);
    call.setMacs(macs);
}

void contract(Call& call) {
    std::vector<Shape> operands;
    for (std::size_t i = 0; i < call.node().inputCount(); ++i) operands.push_back(blobOf(call, i));
    const auto [shape, macs] = shapes::einsum(call.ledger(), call.text("equation", ""), operands);
    call.give(shape.empty() ? Shape{1} : shape);
    call.setMacs(macs);
}

void recur(Call& call) {
    const Dim steps = sizeCalled(blobOf(call), 'h');
    const Dim directions = call.integer("direction", 0) == 2 ? 2 : 1;
    const Dim units = call.number("num_output");
    call.node().engine().markRole(steps, AxisRole::Time);
    call.give(0, {steps, directions * units});
    call.give(1, {directions, units});
    call.give(2, {directions, call.number("hidden_size", units)});
    const Dim projection = call.has("weight_hr") ? product(call.shape("weight_hr")) : 0;
    call.setMacs(steps * (product(call.shape("weight_xc")) + product(call.shape("weight_hc")) + projection));
}

/// Its blobs are the query, and perhaps the key and the value, before a mask and the cache.
void attendWithHeads(Call& call) {
    const Dim width = call.number("embed_dim");
    const Dim queries = sizeCalled(blobOf(call), 'h');
    const Dim features = floorDiv(call.number("weight_data_size"), width);
    call.give({queries, features});
    if (call.flag("kv_cache")) throw Undetermined{"the layout of its cache depends on the device"};
    const bool hasKey = call.has("key") && (call.has("value") || !call.flag("attn_mask"));
    const Dim keys = hasKey ? sizeCalled(blobOf(call, 1), 'h') : queries;
    call.setMacs(width * (2 * queries * features + keys * (call.number("kdim", width) + call.number("vdim", width)) +
                          2 * queries * keys));
}

void attend(Call& call) {
    const Shape& query = call.node().shape(0, 3, 3);
    const Shape& value = call.node().shape(2, 3, 3);
    call.give(with(query, 2, value[2]));
    Dim keys = value[1];
    if (call.flag("kv_cache")) {
        const std::size_t cache = call.flag("attn_mask") ? 4 : 3;
        keys = call.node().shape(cache, 3, 3)[1] + keys;
        call.give(1, with(call.node().shape(1, 3, 3), 1, keys));
        call.give(2, with(value, 1, keys));
    }
    call.setMacs(query[0] * query[1] * keys * (query[2] + value[2]));
}

void spectrogram(Call& call) {
    const Dim length = call.number("n_fft");
    const Dim padded = blobOf(call).back() + (call.flag("center", true) ? 2 * floorDiv(length, 2) : 0);
    const Shape shape{call.flag("onesided", true) ? floorDiv(length, 2) + 1 : length,
                      shapes::window(call.ledger(), padded, {length, call.number("hoplen", floorDiv(length, 4))})};
    call.give(call.integer("power", 0) == 0 ? chain(shape, {2}) : shape);
}

void inverseSpectrogram(Call& call) {
    const Dim length = call.number("n_fft");
    const Dim edges = call.flag("center", true) ? length - 2 * floorDiv(length, 2) : length;
    const Dim samples = (call.node().shape(0, 3, 3)[1] - 1) * call.number("hoplen", floorDiv(length, 4)) + edges;
    call.give(call.integer("returns", 0) == 0 ? Shape{samples, 2} : Shape{samples});
}

constexpr auto kLayerRows = std::to_array<Operator>({
    {
        .name = "Convolution Convolution1D Convolution3D ConvolutionDepthWise ConvolutionDepthWise1D "
                "ConvolutionDepthWise3D DeformableConv2D",
        .inputs = "x others*",
        .outputs = "y:float32",
        .quiet = "num_output kernel_w kernel_h kernel_d",
        .family = Convolution,
        .rule = convolve,
        .summary = "Slides learned kernels over a blob.",
    },
    {
        .name = "Deconvolution Deconvolution1D Deconvolution3D DeconvolutionDepthWise DeconvolutionDepthWise1D "
                "DeconvolutionDepthWise3D",
        .inputs = "x others*",
        .outputs = "y:float32",
        .quiet = "num_output kernel_w kernel_h kernel_d",
        .family = Convolution,
        .rule = convolveTransposed,
        .summary = "Spreads each position through a kernel.",
    },
    {
        .name = "Pooling Pooling1D Pooling3D",
        .inputs = "x",
        .outputs = "y",
        .family = Pooling,
        .rule = pool,
        .summary = "Takes the largest or the mean of each window.",
    },
    {
        .name = "Unfold",
        .inputs = "x",
        .outputs = "y",
        .family = Layout,
        .rule = unfold,
        .summary = "Gives a column for each position of a window.",
    },
    {
        .name = "Fold",
        .inputs = "x",
        .outputs = "y",
        .family = Layout,
        .rule = fold,
        .summary = "Adds columns back into an image.",
    },
    {
        .name = "Interp",
        .inputs = "x references*",
        .outputs = "y",
        .family = Pooling,
        .rule = interpolate,
        .summary = "Resizes.",
    },
    {
        .name = "GridSample",
        .inputs = "x grid",
        .outputs = "y",
        .family = Pooling,
        .rule = sampleGrid,
        .summary = "Reads an image at given coordinates.",
    },
    {
        .name = "ROIPooling ROIAlign PSROIPooling",
        .inputs = "x region",
        .outputs = "y",
        .family = Pooling,
        .rule = poolRegion,
        .summary = "Pools one region to a fixed size.",
    },
    {
        .name = "InnerProduct",
        .inputs = "x",
        .outputs = "y:float32",
        .quiet = "num_output",
        .family = Matrix,
        .rule = multiplyFully,
        .summary = "Multiplies by a learned matrix.",
    },
    {
        .name = "Embed",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Indexing,
        .rule = embed,
        .summary = "Looks up a row for each index.",
    },
    {
        .name = "Gemm",
        .inputs = "inputs*",
        .outputs = "y:float32",
        .quiet = "constantA constantB constantC constantM constantN constantK constant_broadcast_type_C",
        .family = Matrix,
        .rule = multiplyGenerally,
        .summary = "Multiplies two matrices, and may add a third.",
    },
    {
        .name = "MatMul",
        .inputs = "x y",
        .outputs = "z",
        .family = Matrix,
        .rule = multiplyMatrices,
        .summary = "Multiplies matrices.",
    },
    {
        .name = "Einsum",
        .inputs = "inputs*",
        .outputs = "y:float32",
        .family = Matrix,
        .rule = contract,
        .summary = "Multiplies and sums as an equation says.",
    },
    {
        .name = "RNN GRU LSTM",
        .inputs = "x initial_h initial_c",
        .outputs = "y h c",
        .family = Recurrent,
        .rule = recur,
        .summary = "Runs a recurrent layer over the rows of a blob.",
    },
    {
        .name = "MultiHeadAttention",
        .inputs = "query key value others*",
        .outputs = "y caches*",
        .family = Attention,
        .rule = attendWithHeads,
        .summary = "Projects, attends with several heads, and projects back.",
    },
    {
        .name = "SDPA",
        .inputs = "query key value others*",
        .outputs = "y caches*",
        .family = Attention,
        .rule = attend,
        .summary = "Mixes values by how well their keys fit each query.",
    },
    {
        .name = "Spectrogram",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = spectrogram,
        .summary = "Takes the Fourier transform of each frame.",
    },
    {
        .name = "InverseSpectrogram",
        .inputs = "x",
        .outputs = "y",
        .family = Arithmetic,
        .rule = inverseSpectrogram,
        .summary = "Joins the transforms of frames into a signal.",
    },
});

} // namespace

std::span<const Operator> layerOperators() {
    return kLayerRows;
}

} // namespace shapescope::ncnn
