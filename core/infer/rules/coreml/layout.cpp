#include "core/infer/rules/coreml/common.h"

namespace shapescope::coreml {
namespace {

void handOn(Call& call) {
    call.give(call.self());
}

/// A 0 copies the size that is as far from the end.
void reshape(Call& call) {
    call.tensor("shape");
    Shape target = call.numbers("shape");
    for (std::size_t back = 1; back <= target.size(); ++back) {
        Dim& size = target[target.size() - back];
        if (size.is(0)) size = back <= call.shape().size() ? call.shape()[call.shape().size() - back] : 1;
    }
    Shape shape = shapes::reshape(call.ledger(), call.self().shape, target, false);
    call.give(tensors::reshaped(call.self(), arguments::orRunTime(call.node(), std::move(shape), "reshaped")));
}

void reshapeLike(Call& call) {
    Shape target;
    for (std::size_t i = 0; const TensorType& model : call.tensors("ref_tensors")) {
        const Shape& sizes = tensors::shapeOf(model);
        const auto place = [&](std::string_view name) {
            const Int index = arguments::itemOf(call.integers(name), i, name);
            return static_cast<std::size_t>(
                std::clamp<Int>(index < 0 ? index + std::ssize(sizes) : index, 0, std::ssize(sizes)));
        };
        const bool reachesEnd = arguments::itemOf(call.integers("end_masks"), i, "end_masks") != 0;
        target = chain(
            target, part(sizes, place("begins"), reachesEnd ? sizes.size() : std::max(place("begins"), place("ends"))));
        ++i;
    }
    call.give(shapes::reshape(call.ledger(), call.self().shape, target, false));
}

/// Scalars join as vectors of one.
void concatenate(Call& call) {
    std::vector<TensorType> parts = call.tensors("values");
    for (TensorType& each : parts) {
        if (each.shape && each.shape->empty()) each = tensors::reshaped(each, {1});
    }
    call.give(
        tensors::joined(call.ledger(), parts, call.integer("axis", 0), arguments::itemOf(parts, 0, "values").dtype));
    if (call.flag("interleave")) call.result().forgetElements();
}

void stack(Call& call) {
    const std::vector<TensorType> parts = call.tensors("values");
    call.give(
        tensors::stacked(call.ledger(), parts, call.integer("axis", 0), arguments::itemOf(parts, 0, "values").dtype));
}

void tile(Call& call) {
    call.give(tensors::tiled(call.self(), call.sizes("reps")));
}

/// The pads are for the last axes.
void pad(Call& call) {
    const Shape pads = call.sizes("pad");
    const std::size_t rank = call.shape(pads.size() / 2).size();
    tensors::Padding padding{.mode = tensors::padModeNamed(call.text("mode", "constant")), .value = {}};
    for (std::size_t i = 0; i < pads.size() / 2; ++i)
        padding.axes.push_back({rank - pads.size() / 2 + i, pads[2 * i], pads[2 * i + 1]});
    call.give(tensors::padded(call.ledger(), call.self(), padding));
}

void depthToSpace(Call& call) {
    call.give(shapes::depthToSpace(call.ledger(), call.shape(3), call.number("block_size|upscale_factor")));
}

void spaceToDepth(Call& call) {
    call.give(shapes::spaceToDepth(call.ledger(), call.shape(3), call.number("block_size|downscale_factor")));
}

void moveBlocks(Call& call) {
    const bool spreads = call.name() == "batch_to_space";
    const Shape block = call.numbers("block_shape");
    const Shape edges = call.perAxis("paddings|crops", 2 * block.size(), 0);
    Shape shape = call.shape(block.size() + 2, block.size() + 2);
    for (std::size_t i = 0; i < block.size(); ++i) {
        const Dim both = edges[2 * i] + edges[2 * i + 1];
        shape[i + 2] =
            spreads ? shape[i + 2] * block[i] - both
                    : call.ledger().requireDivisible(shape[i + 2] + both, block[i], "a padded axis and its block");
    }
    shape[0] = spreads ? call.ledger().requireDivisible(shape[0], product(block), "the batch and its blocks")
                       : shape[0] * product(block);
    call.give(shape);
}

void measure(Call& call) {
    call.node().ignoreData();
    call.give(tensors::vectorOf(DType::Int32, call.shape()));
}

void fill(Call& call) {
    const TensorType element = call.has("value") ? call.tensor("value") : TensorType{DType::Float32};
    call.give(tensors::filled(element.dtype, call.has("ref_tensor") ? call.shape("ref_tensor") : call.sizes("shape"),
                              element));
}

void drawRandomly(Call& call) {
    call.give(call.sizes("shape"));
    call.result().fromData = true;
}

void drawSamples(Call& call) {
    call.give(with(call.shape(1), call.shape().size() - 1, call.number("size", 1)));
}

void countUp(Call& call) {
    const TensorType& end = call.tensor("end");
    const DType plain = isFloat(end.dtype) ? DType::Float32 : DType::Int32;
    const DType declared = call.node().declared(0).dtype;
    call.give(tensors::range(call.ledger(), declared == DType::Unknown ? plain : declared, call.tensor("start"), end,
                             call.tensor("step")));
}

void sliceBySizes(Call& call) {
    TensorType type = call.self();
    const Shape& shape = call.shape();
    const Shape begins = call.perAxis("begin", shape.size(), 0);
    for (std::size_t axis = 0; Dim size : call.perAxis("size", shape.size(), {})) {
        const Dim begin = begins[axis].constant().value_or(0) < 0 ? shape[axis] + begins[axis] : begins[axis];
        if (size.is(-1)) size = shape[axis] - begin;
        type = tensors::narrowed(type, axis++, begin,
                                 size.known() ? size.because(Reason::Sliced) : call.node().runTimeSize(1, "sliced"));
    }
    call.give(std::move(type));
}

void gather(Call& call) {
    const std::size_t axis = axisIndex(call.integer("axis", 0), call.shape().size());
    const auto shared = static_cast<std::size_t>(std::max<Int>(call.integer("batch_dims", 0), 0));
    if (shared == 0) return call.give(tensors::gathered(call.ledger(), call.self(), call.tensor("indices"), axis));
    call.give(shapes::gather(call.shape(), part(call.shape("indices", shared), shared), axis));
}

void gatherTuples(Call& call) {
    call.shape("indices", 1);
    call.give(shapes::slicesAt(call.ledger(), call.shape(), call.tensor("indices"), call.integer("batch_dims", 0)));
}

void likeIndices(Call& call) {
    call.give(call.shape("indices"));
}

void oneHot(Call& call) {
    call.give(shapes::oneHot(call.shape(), call.integer("axis", -1), call.number("one_hot_vector_size")));
}

void topK(Call& call) {
    const Dim k = call.has("k") ? arguments::itemOf(call.sizes("k"), 0, "k") : 1;
    const Shape shape =
        shapes::topK(call.ledger(), call.shape(), axisIndex(call.integer("axis", -1), call.shape().size()), k);
    call.give(0, shape);
    call.give(1, shape);
    call.result(1).dtype = findDType(call.text("output_indices_dtype", "int32"));
}

/// Since iOS 17 it has three results, with the boxes along their last axis.
void suppress(Call& call) {
    const Shape& scores = call.shape("scores", 3, 3);
    const Dim count = call.number("max_boxes");
    const bool hasBoxesLast = call.node().outputCount() == 3;
    call.give(0, hasBoxesLast ? Shape{scores[0], 4, count} : Shape{scores[0], count, 4});
    call.give(1, with(scores, hasBoxesLast ? 2 : 1, count));
    call.give(2, {scores[0], count});
    call.give(3, {scores[0]});
}

constexpr auto kLayoutRows = std::to_array<Operator>({
    {
        .name = "identity",
        .inputs = "x",
        .outputs = "y",
        .family = Layout,
        .traits = {Trait::Forwards},
        .rule = handOn,
        .summary = "Gives its input.",
    },
    {
        .name = "reshape",
        .inputs = "x shape",
        .outputs = "y",
        .family = Layout,
        .traits = {Trait::View},
        .rule = reshape,
        .summary = "Gives the same elements in another shape.",
    },
    {
        .name = "reshape_like",
        .inputs = "x ref_tensors",
        .outputs = "y",
        .family = Layout,
        .traits = {Trait::View},
        .rule = reshapeLike,
        .summary = "Reshapes to sizes of other tensors.",
    },
    {
        .name = "flatten2d",
        .inputs = "x",
        .outputs = "y",
        .family = Layout,
        .traits = {Trait::View},
        .rule = flattenToMatrix,
        .summary = "Gives the elements as a matrix.",
    },
    {
        .name = "expand_dims",
        .inputs = "x",
        .outputs = "y",
        .family = Layout,
        .traits = {Trait::View},
        .rule = addAxes,
        .summary = "Adds axes of size 1.",
    },
    {
        .name = "squeeze",
        .inputs = "x",
        .outputs = "y",
        .family = Layout,
        .traits = {Trait::View},
        .rule = dropAxes,
        .summary = "Drops axes of size 1.",
    },
    {
        .name = "transpose",
        .inputs = "x",
        .outputs = "y",
        .family = Layout,
        .rule = transposeAxes,
        .summary = "Reorders the axes.",
    },
    {
        .name = "concat",
        .inputs = "values*",
        .outputs = "y:?",
        .family = Layout,
        .rule = concatenate,
        .summary = "Joins tensors along an axis.",
    },
    {
        .name = "stack",
        .inputs = "values*",
        .outputs = "y:?",
        .family = Layout,
        .rule = stack,
        .summary = "Joins tensors along a new axis.",
    },
    {
        .name = "split",
        .inputs = "x",
        .outputs = "parts*",
        .family = Layout,
        .rule = splitAxis,
        .summary = "Cuts an axis into parts.",
    },
    {
        .name = "tile",
        .inputs = "x reps",
        .outputs = "y",
        .family = Layout,
        .rule = tile,
        .summary = "Repeats the whole tensor.",
    },
    {
        .name = "pad",
        .inputs = "x pad",
        .outputs = "y",
        .family = Layout,
        .rule = pad,
        .summary = "Adds elements at the ends of axes.",
    },
    {
        .name = "depth_to_space pixel_shuffle",
        .inputs = "x",
        .outputs = "y",
        .family = Layout,
        .rule = depthToSpace,
        .summary = "Moves channels into blocks of positions.",
    },
    {
        .name = "space_to_depth pixel_unshuffle",
        .inputs = "x",
        .outputs = "y",
        .family = Layout,
        .rule = spaceToDepth,
        .summary = "Moves blocks of positions into channels.",
    },
    {
        .name = "space_to_batch batch_to_space",
        .inputs = "x",
        .outputs = "y",
        .family = Layout,
        .rule = moveBlocks,
        .summary = "Moves blocks of positions into the batch, or back.",
    },
    {
        .name = "sliding_windows",
        .inputs = "x",
        .outputs = "y",
        .family = Layout,
        .rule = slideWindows,
        .summary = "Gives each window of an axis.",
    },
    {
        .name = "reverse reverse_sequence band_part slice_update",
        .inputs = "x",
        .outputs = "y",
        .family = Layout,
        .rule = keepShape,
        .summary = "Moves or replaces elements, and keeps the shape.",
    },
    {
        .name = "shape",
        .inputs = "x",
        .outputs = "y:int32",
        .family = Layout,
        .rule = measure,
        .summary = "Gives the sizes of a tensor.",
    },
    {
        .name = "fill fill_like",
        .inputs = "shape value",
        .outputs = "y:?",
        .family = Source,
        .rule = fill,
        .summary = "Gives one number in every place.",
    },
    {
        .name = "random_bernoulli random_normal random_uniform",
        .inputs = "shape",
        .outputs = "y:?",
        .family = Source,
        .rule = drawRandomly,
        .summary = "Gives random numbers.",
    },
    {
        .name = "random_categorical",
        .inputs = "x",
        .outputs = "y",
        .family = Source,
        .rule = drawSamples,
        .summary = "Draws classes by their probabilities.",
    },
    {
        .name = "range_1d",
        .inputs = "end start step",
        .outputs = "y:?",
        .family = Source,
        .rule = countUp,
        .summary = "Gives evenly spaced numbers.",
    },
    {
        .name = "slice_by_index",
        .inputs = "x begin end",
        .outputs = "y",
        .family = Indexing,
        .rule = sliceByMasks,
        .summary = "Takes ranges and positions of axes.",
    },
    {
        .name = "slice_by_size",
        .inputs = "x begin size",
        .outputs = "y",
        .family = Indexing,
        .rule = sliceBySizes,
        .summary = "Takes a block.",
    },
    {
        .name = "gather",
        .inputs = "x indices",
        .outputs = "y",
        .family = Indexing,
        .traits = {Trait::LooksUpRows},
        .rule = gather,
        .summary = "Picks positions of an axis.",
    },
    {
        .name = "gather_nd",
        .inputs = "x indices",
        .outputs = "y",
        .family = Indexing,
        .rule = gatherTuples,
        .summary = "Picks slices by tuples of indices.",
    },
    {
        .name = "gather_along_axis",
        .inputs = "x indices",
        .outputs = "y",
        .family = Indexing,
        .rule = likeIndices,
        .summary = "Picks an element for each index.",
    },
    {
        .name = "scatter scatter_along_axis scatter_nd",
        .inputs = "data indices updates",
        .outputs = "y",
        .family = Indexing,
        .rule = keepShape,
        .summary = "Writes updates at indices.",
    },
    {
        .name = "one_hot",
        .inputs = "indices",
        .outputs = "y:?",
        .family = Indexing,
        .rule = oneHot,
        .summary = "Marks one position for each index.",
    },
    {
        .name = "non_zero",
        .inputs = "x",
        .outputs = "y:int32",
        .family = Indexing,
        .rule = findNonZero,
        .summary = "Gives the positions of the elements that are not 0.",
    },
    {
        .name = "argsort",
        .inputs = "x",
        .outputs = "y:int32",
        .family = Indexing,
        .rule = keepShape,
        .summary = "Gives the order that sorts an axis.",
    },
    {
        .name = "topk",
        .inputs = "x k",
        .outputs = "values indices:?",
        .family = Indexing,
        .rule = topK,
        .summary = "Takes the largest or the smallest few.",
    },
    {
        .name = "non_maximum_suppression",
        .inputs = "boxes scores",
        .outputs = "boxes scores indices:int32 count:int32",
        .family = Indexing,
        .rule = suppress,
        .summary = "Drops boxes that overlap better ones.",
    },
});

} // namespace

std::span<const Operator> layoutOperators() {
    return kLayoutRows;
}

} // namespace shapescope::coreml
