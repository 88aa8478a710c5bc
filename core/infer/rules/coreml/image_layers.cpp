#include "core/infer/rules/coreml/common.h"

namespace shapescope::coreml {
namespace {

// The first layers of NeuralNetworks work on the last three axes: channels, height and width.

/// In an old network, a vector is channels.
Shape imageAt(Call& call, std::size_t position = 0) {
    const Shape& shape = call.node().shape(position);
    if (call.flag("rank5") && shape.size() <= 1) return {product(shape), 1, 1};
    return shape;
}

struct Image {
    Shape leading;
    Shape own; ///< the channels, and the spatial axes
};

Image imageOf(Call& call, std::size_t spatialAxes = 2) {
    const Shape shape = imageAt(call);
    if (shape.size() <= spatialAxes) throw CannotRun{"its input has too few axes"};
    return {part(shape, 0, shape.size() - spatialAxes - 1), part(shape, shape.size() - spatialAxes - 1)};
}

/// With the sequence and the batch.
Shape fiveAxes(const Shape& shape) {
    if (shape.size() > 5) throw CannotRun{"its input has more than five axes"};
    return chain(Shape(5 - shape.size(), 1), shape);
}

void keepImage(Call& call) {
    call.give(imageAt(call));
}

std::vector<shapes::Window> windowsOfLayer(Call& call, std::size_t count) {
    const std::string padding = call.text("padding", "valid");
    Shape pads = call.numbers("paddingAmounts");
    if (padding == "includeLastPixel" && pads.size() == 2) pads = {pads[0], pads[0], pads[1], pads[1]};
    for (const std::string_view side :
         words(padding == "custom" ? "padFront padBack padTop padBottom padLeft padRight" : ""))
        pads.push_back(call.number(side, 0));
    pads.resize(2 * count, 0);
    const Shape kernel = call.perAxis("kernelSize", count, 3);
    const Shape dilations =
        call.flag("isDeconvolution") && count == 2 ? Shape(2, 1) : call.perAxis("dilationFactor", count, 1);
    std::vector<shapes::Window> windows;
    for (std::size_t i = 0; i < count; ++i) {
        const shapes::Window window{kernel[i], call.perAxis("stride", count, 1)[i], dilations[i], pads[2 * i],
                                    pads[2 * i + 1]};
        windows.push_back(padding == "same" ? shapes::paddedToSame(window) : window);
    }
    return padding == "includeLastPixel" ? roundedUp(windows) : windows;
}

template <std::size_t Count>
void convolveImage(Call& call) {
    auto [leading, image] = imageOf(call, Count);
    const Dim groups = maxOf(call.number("nGroups", 1), 1);
    const Dim channels = call.number("outputChannels");
    const std::vector<shapes::Window> windows = windowsOfLayer(call, Count);
    const Shape kernel = call.perAxis("kernelSize", Count, 3);
    if (!call.flag("isDeconvolution")) {
        const Shape weight = chain({channels, call.number("kernelChannels", floorDiv(image[0], groups))}, kernel);
        const auto [shape, macs] = shapes::convolution(call.ledger(), chain({1}, image), weight, windows, groups);
        call.give(chain(leading, part(shape, 1)));
        return call.setMacs(product(leading) * macs);
    }
    call.setMacs(product(leading) * product(image) * product(kernel) * floorDiv(channels, groups));
    const Shape stated = call.numbers("outputShape");
    for (std::size_t i = 0; i < Count; ++i) {
        Dim& size = image[i + 1];
        size = windows[i].coversInput ? size * windows[i].stride
                                      : shapes::transposedWindow(call.ledger(), size, windows[i], 0);
        if (stated.size() >= Count) size = stated[stated.size() - Count + i];
    }
    call.give(chain(leading, with(image, 0, channels)));
}

template <std::size_t Count>
void poolImage(Call& call) {
    const auto [leading, image] = imageOf(call, Count);
    const bool isGlobal = call.flag("globalPooling") || call.name() == "globalPooling3d";
    call.give(chain(leading, isGlobal ? chain({image[0]}, Shape(Count, 1))
                                      : shapes::slide(call.ledger(), image, windowsOfLayer(call, Count))));
}

/// From four axes on, it takes the last three together; so it does with all of an old network's.
void multiplyInner(Call& call) {
    const Shape shape = imageAt(call);
    const std::size_t taken = shape.size() > 3 || (call.flag("rank5") && shape.size() == 3) ? 3 : 1;
    if (shape.empty()) throw CannotRun{"its input has no axis"};
    const Shape leading = part(shape, 0, shape.size() - taken);
    const Dim units = call.number("outputChannels");
    const Dim features = call.ledger().requireEqual(shapes::merged(part(shape, leading.size())),
                                                    call.number("inputChannels"), "the inner sizes of the product");
    call.give(chain(chain(leading, {units}), Shape(taken - 1, 1)));
    call.setMacs(product(leading) * features * units);
}

void embedImage(Call& call) {
    call.give(chain(imageOf(call).leading, {call.number("outputChannels"), 1, 1}));
}

template <Int Sign>
void moveBorders(Call& call) {
    auto [leading, image] = imageOf(call);
    if (call.node().inputCount() > 1) {
        const Shape model = fiveAxes(imageAt(call, 1));
        return call.give(chain(leading, {image[0], model[3], model[4]}));
    }
    const Shape edges = call.perAxis("paddingAmounts|cropAmounts", 4, 0);
    for (const std::size_t i : {0U, 1U})
        image[i + 1] = (image[i + 1] + Sign * (edges[2 * i] + edges[2 * i + 1]))
                           .because(Sign < 0 ? Reason::Sliced : Reason::Padded);
    call.give(chain(leading, image));
}

void upsampleImage(Call& call) {
    auto [leading, image] = imageOf(call);
    const std::string_view name = "fractionalScalingFactor|scalingFactor";
    const Contents factors = call.has(name) ? call.elements(call.argument(name)) : Contents(2, {1});
    for (const std::size_t i : {0U, 1U})
        image[i + 1] =
            shapes::scaledExactly(image[i + 1], arguments::itemOf(factors, i, "scalingFactor")).because(Reason::Scaled);
    call.give(chain(leading, image));
}

void resizeImage(Call& call) {
    const auto [leading, image] = imageOf(call);
    call.give(chain(chain(leading, {image[0]}), call.perAxis("targetSize", 2, 1)));
}

/// A region of five numbers names its image, and one of four is cut from each.
void resizeRegions(Call& call) {
    const Shape image = fiveAxes(imageAt(call));
    const Shape regions = fiveAxes(imageAt(call, 1));
    call.give(chain({regions[0], regions[2].is(5) ? 1 : image[1], image[2]}, call.perAxis("targetSize", 2, 1)));
}

void mergeImages(Call& call) {
    Shape shape;
    for (std::size_t i = 0; i < call.node().inputCount(); ++i)
        shape = shapes::broadcast(call.ledger(), shape, imageAt(call, i));
    call.give(shape);
}

/// With one blob, the other operand is `alpha`.
template <Binary Operation>
void mergeNumbers(Call& call) {
    const std::size_t count = call.node().inputCount();
    if (call.flag("rank5") || count > 2 || !call.node().input(0).contents) return mergeImages(call);
    const TensorType alpha{DType::Float32, Shape(),
                           Contents{elements::real(call.argument("alpha").asReal(), DType::Float32)}};
    combineAs(call, Operation, blobAt(call, 0), count == 2 ? blobAt(call, 1) : alpha);
}

/// Converters copy and scale sizes with a linear one.
void activateImage(Call& call) {
    if (call.text("type", "") != "linear" || !call.node().input(0).contents) return keepImage(call);
    const auto number = [&](std::string_view name) {
        return TensorType{DType::Float32, Shape(),
                          Contents{elements::real(call.argument(name).asReal(), DType::Float32)}};
    };
    combineAs(call, Binary::Add,
              tensors::combined(call.ledger(), Binary::Multiply, blobAt(call, 0), number("alpha"), DType::Float32),
              number("beta"));
}

void dotImages(Call& call) {
    call.give(chain(imageOf(call).leading, {1, 1, 1}));
    call.setMacs(product(imageAt(call)));
}

void reduceImage(Call& call) {
    Shape shape = imageAt(call);
    for (const char letter : call.text("axis", "CHW"))
        shape[axisIndex(static_cast<Int>(std::string_view("CHW").find(letter) % 3) - 3, shape.size())] = 1;
    call.give(shape);
}

void loadImage(Call& call) {
    call.give(fiveAxes(call.numbers("shape")));
}

void reshapeImage(Call& call) {
    const Shape target = call.numbers("targetShape");
    if (target.size() == 4) return call.give(shapes::inserted(target, 1, fiveAxes(imageAt(call))[1]));
    const auto [leading, image] = imageOf(call);
    call.give(chain(leading, shapes::reshape(call.ledger(), image, target, false)));
}

void flattenImage(Call& call) {
    const auto [leading, image] = imageOf(call);
    call.give(chain(leading, {shapes::merged(image), 1, 1}));
}

/// The order is of the sequence, the channels, the height and the width.
void permuteImage(Call& call) {
    const Shape shape = fiveAxes(imageAt(call));
    if (!call.has("axis")) return call.give(shape);
    const std::vector<Int> order = call.integers("axis");
    if (order.size() != 4) throw CannotRun{"its order has not four axes"};
    call.give(
        shapes::inserted(shapes::transpose(shapes::without(shape, 1), shapes::axisIndices(order, 4)), 1, shape[1]));
}

void concatenateImages(Call& call) {
    const bool joinsSteps = call.flag("sequenceConcat");
    std::vector<TensorType> parts;
    for (std::size_t i = 0; i < call.node().inputCount(); ++i)
        parts.push_back(
            {DType::Float32, joinsSteps || call.flag("rank5") ? fiveAxes(imageAt(call, i)) : imageAt(call, i)});
    call.give(tensors::joined(call.ledger(), parts, joinsSteps ? -5 : -3, DType::Float32));
}

void splitChannels(Call& call) {
    const TensorType image{DType::Float32, imageAt(call)};
    call.giveList(tensors::cutEvenly(call.ledger(), image, imageOf(call).leading.size(),
                                     static_cast<Int>(call.node().outputCount())));
}

void repeatSequence(Call& call) {
    const Shape shape = fiveAxes(imageAt(call));
    call.give(with(shape, 0, shape[0] * call.number("nRepetitions", 1)));
}

void reorganise(Call& call) {
    const auto move = call.text("mode", "spaceToDepth") == "spaceToDepth" ? shapes::spaceToDepth : shapes::depthToSpace;
    const auto [leading, image] = imageOf(call);
    call.give(chain(leading, move(call.ledger(), image, call.number("blockSize"))));
}

void sliceImage(Call& call) {
    const Shape shape = imageAt(call);
    const std::size_t axis =
        axisIndex(static_cast<Int>(std::string_view("CHW").find(call.text("axis", "C")) % 3) - 3, shape.size());
    const shapes::Slice taken =
        shapes::slice(shape[axis], call.number("startIndex", 0), call.number("endIndex", 0), call.number("stride", 1));
    call.give(with(shape, axis, taken.length));
}

void recurOverSequence(Call& call) {
    const Shape input = fiveAxes(imageAt(call));
    const Dim units = call.number("outputVectorSize");
    const Dim directions = call.name().starts_with("bi") ? 2 : 1;
    for (std::size_t i = 1; i < call.node().outputCount(); ++i) call.give(i, {1, input[1], units, 1, 1});
    call.give({call.flag("sequenceOutput") ? input[0] : 1, input[1], directions * units, 1, 1});
    const Int gates = call.name().ends_with("LSTM") ? 4 : call.name() == "gru" ? 3 : 1;
    call.setMacs(input[0] * input[1] * directions * gates * units * (units + call.number("inputVectorSize")));
}

constexpr auto kImageLayerRows = std::to_array<Operator>({
    {
        .name = "convolution",
        .inputs = "x weights*",
        .outputs = "y:float32",
        .quiet = "kernelSize",
        .family = Convolution,
        .rule = onBlobs<convolveImage<2>>,
        .summary = "Slides learned kernels over an image, or spreads it through them.",
    },
    {
        .name = "convolution3d",
        .inputs = "x weights*",
        .outputs = "y:float32",
        .quiet = "kernelSize",
        .family = Convolution,
        .rule = onBlobs<convolveImage<3>>,
        .summary = "Slides learned kernels over a volume, or spreads it through them.",
    },
    {
        .name = "pooling",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Pooling,
        .rule = onBlobs<poolImage<2>>,
        .summary = "Reduces each window of an image.",
    },
    {
        .name = "pooling3d globalPooling3d",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Pooling,
        .rule = onBlobs<poolImage<3>>,
        .summary = "Reduces each window of a volume.",
    },
    {
        .name = "activation",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Activation,
        .rule = onBlobs<activateImage>,
        .summary = "Applies an activation.",
    },
    {
        .name = "softmax",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Activation,
        .traits = {Trait::Softmax},
        .rule = onBlobs<keepImage>,
        .summary = "Turns channels into weights that sum to 1.",
    },
    {
        .name = "unary",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Arithmetic,
        .rule = onBlobs<keepImage>,
        .summary = "Applies a function to each element.",
    },
    {
        .name = "batchnorm mvn l2normalize lrn scale bias layerNormalization",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Normalisation,
        .rule = onBlobs<keepImage>,
        .summary = "Normalises, scales or shifts.",
    },
    {
        .name = "innerProduct",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Matrix,
        .rule = onBlobs<multiplyInner>,
        .summary = "Multiplies by a learned matrix.",
    },
    {
        .name = "embedding",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Indexing,
        .rule = onBlobs<embedImage>,
        .summary = "Looks up the channels for each index.",
    },
    {
        .name = "padding",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Layout,
        .rule = onBlobs<moveBorders<1>>,
        .summary = "Adds rows and columns at the edges.",
    },
    {
        .name = "crop",
        .inputs = "x reference",
        .outputs = "y:float32",
        .family = Indexing,
        .rule = onBlobs<moveBorders<-1>>,
        .summary = "Takes rows and columns off the edges.",
    },
    {
        .name = "upsample",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Pooling,
        .rule = onBlobs<upsampleImage>,
        .summary = "Resizes by factors.",
    },
    {
        .name = "resizeBilinear",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Pooling,
        .rule = onBlobs<resizeImage>,
        .summary = "Resizes to a size.",
    },
    {
        .name = "cropResize",
        .inputs = "x regions",
        .outputs = "y:float32",
        .family = Pooling,
        .rule = onBlobs<resizeRegions>,
        .summary = "Resizes each region to one size.",
    },
    {
        .name = "add",
        .inputs = "inputs*",
        .outputs = "y:float32",
        .family = Arithmetic,
        .rule = onBlobs<mergeNumbers<Binary::Add>>,
        .summary = "Adds blobs, or a number.",
    },
    {
        .name = "multiply",
        .inputs = "inputs*",
        .outputs = "y:float32",
        .family = Arithmetic,
        .rule = onBlobs<mergeNumbers<Binary::Multiply>>,
        .summary = "Multiplies blobs, or by a number.",
    },
    {
        .name = "average max min",
        .inputs = "inputs*",
        .outputs = "y:float32",
        .family = Arithmetic,
        .rule = onBlobs<mergeImages>,
        .summary = "Combines blobs element by element.",
    },
    {
        .name = "dot",
        .inputs = "x y",
        .outputs = "z:float32",
        .family = Matrix,
        .rule = onBlobs<dotImages>,
        .summary = "Gives the dot product of two vectors of channels.",
    },
    {
        .name = "reduce",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Reduction,
        .rule = onBlobs<reduceImage>,
        .summary = "Reduces channels, rows or columns.",
    },
    {
        .name = "loadConstant",
        .inputs = "",
        .outputs = "y:float32",
        .family = Source,
        .rule = onBlobs<loadImage>,
        .summary = "Gives a stored image.",
    },
    {
        .name = "reshape",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Layout,
        .rule = onBlobs<reshapeImage>,
        .summary = "Gives the same elements in another shape.",
    },
    {
        .name = "flatten",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Layout,
        .rule = onBlobs<flattenImage>,
        .summary = "Gives all the elements as channels.",
    },
    {
        .name = "permute",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Layout,
        .rule = onBlobs<permuteImage>,
        .summary = "Reorders the axes.",
    },
    {
        .name = "concat",
        .inputs = "inputs*",
        .outputs = "y:float32",
        .family = Layout,
        .rule = onBlobs<concatenateImages>,
        .summary = "Joins channels, or sequences.",
    },
    {
        .name = "split",
        .inputs = "x",
        .outputs = "parts*:float32",
        .family = Layout,
        .rule = onBlobs<splitChannels>,
        .summary = "Cuts the channels into equal parts.",
    },
    {
        .name = "sequenceRepeat",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Layout,
        .rule = onBlobs<repeatSequence>,
        .summary = "Repeats a sequence.",
    },
    {
        .name = "reorganizeData",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Layout,
        .rule = onBlobs<reorganise>,
        .summary = "Moves blocks of positions into channels, or back.",
    },
    {
        .name = "slice",
        .inputs = "x",
        .outputs = "y:float32",
        .family = Indexing,
        .rule = onBlobs<sliceImage>,
        .summary = "Takes a range of channels, rows or columns.",
    },
    {
        .name = "simpleRecurrent gru uniDirectionalLSTM biDirectionalLSTM",
        .inputs = "x states*",
        .outputs = "y:float32 states*:float32",
        .family = Recurrent,
        .rule = onBlobs<recurOverSequence>,
        .summary = "Runs a recurrent layer over a sequence.",
    },
});

} // namespace

std::span<const Operator> imageLayerOperators() {
    return kImageLayerRows;
}

} // namespace shapescope::coreml
