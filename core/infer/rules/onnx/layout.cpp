#include <algorithm>

#include "core/infer/rules/onnx/common.h"
#include "core/infer/shapes/padding.h"
#include "core/infer/shapes/squeeze.h"
#include "core/symbolic/prove.h"

namespace shapescope::onnx {
namespace {

/// A computed 0 copies the input's axis as a written one does, and any 0 that stays leaves a -1 undecided.
void allowForZeros(RuleContext& node, const Shape& input, Shape& target, bool zeroCopies) {
    Ledger& ledger = node.ledger();
    const bool hasRest = std::ranges::any_of(target, [](const Dim& size) { return size.is(-1); });
    for (std::size_t axis = 0; axis < target.size(); ++axis) {
        Dim size = target[axis];
        const bool copies = zeroCopies && axis < input.size();
        if (size.is(0) && zeroCopies && !copies) continue;
        if (size.is(0) && copies) size = input[axis];
        if (!provablyAtLeast(size.size, 0) || provablyAtLeast(size.size, 1) || ledger.dependsOnData(size.size))
            continue;
        if (copies && !provablyEqual(size.size, input[axis].size)) {
            if (node.isInBody() && !provablyEqual(size.size, 0)) {
                // A condition would bind the runs that never come here too.
                target[axis] = derived(select(isEqual(size.size, 0), input[axis].size, size.size), size, input[axis]);
            } else if (!ledger.holdsOnlyWhere(size, 1, "no size in a new shape is 0")) {
                target[axis] = 0;
            }
        } else if (hasRest || (zeroCopies && !copies)) {
            ledger.requireAtLeast(size, 1, hasRest ? "a size beside a -1" : "a size that has no axis to copy");
        }
    }
}

void reshape(RuleContext& node) {
    Shape target = node.has(1) ? node.dims(1) : shapeOf(node.integers("shape"));
    const std::optional<Shape>& input = node.input(0).shape;
    const bool zeroCopies = !node.flag("allowzero");
    if (input) allowForZeros(node, *input, target, zeroCopies);
    Shape shape = shapes::reshape(node.ledger(), input, target, zeroCopies);
    // An element that only data decides may be -1 or 0, so it is the resulting axis that gets the symbol.
    if (input && node.has(1) && node.input(1).fromData && !std::ranges::all_of(shape, &Dim::known)) {
        const Dim total = product(*input);
        for (Dim& dim : shape) {
            if (!dim.known())
                dim = node.ledger().dataSize("reshaped", 0, provablyAtLeast(total.size, 1) ? total : Dim());
        }
    }
    node.set(0, tensors::reshaped(node.input(0), std::move(shape)));
}

void flatten(RuleContext& node) {
    node.setShape(0, Shape(2));
    const Shape& input = node.shape(0);
    const Int axis = node.integer("axis", 1);
    const std::size_t cut = axis == std::ssize(input) ? input.size() : axisIndex(axis, input.size());
    const Shape matrix{shapes::merged(part(input, 0, cut)), shapes::merged(part(input, cut))};
    node.set(0, tensors::reshaped(node.input(0), matrix));
}

void squeeze(RuleContext& node) {
    using tensors::Squeeze;
    const std::size_t rank = node.shape(0).size();
    const std::vector<Int> listed = attributeOrInput(node, "axes", 1).value_or(std::vector<Int>());
    if (!listed.empty())
        return node.set(0, tensors::squeezed(node, node.input(0), shapes::distinctAxes(listed, rank), Squeeze::Each));
    if (node.has(1)) throw Undetermined{"runtimes differ on what an empty list of axes means"};
    node.set(0, tensors::squeezed(node, node.input(0), shapes::allAxes(rank), Squeeze::WhereOne));
}

void unsqueeze(RuleContext& node) {
    const TensorType& input = rankedInput(node, 0);
    node.set(0, tensors::unsqueezedAll(input, attributeOrInput(node, "axes", 1).value_or(std::vector<Int>())));
}

void transpose(RuleContext& node) {
    const std::vector<Int> perm = node.integers("perm");
    if (perm.empty()) return node.set(0, tensors::withAxesReversed(rankedInput(node, 0)));
    TensorType input = node.input(0);
    input.shape = node.shape(0, perm.size(), perm.size());
    node.set(0, tensors::transposed(input, shapes::axisIndices(perm, perm.size())));
}

/// 1 where the tensor has elements, and 0 where it has none.
Expr whereFilled(const Shape& shape) {
    Expr filled = 1;
    for (const Dim& size : shape) filled = minOf(filled, isAtLeast(size.size, 1));
    return filled;
}

bool isSurelyFilled(const TensorType& type) {
    return whereFilled(*type.shape) == 1;
}

/// The sizes beside the joined axis are those of the first part with elements, or else of the very first.
Shape patternOfJoin(const std::vector<TensorType>& parts) {
    if (const auto filled = std::ranges::find_if(parts, isSurelyFilled); filled != parts.end()) return *filled->shape;
    const Shape& first = *parts[0].shape;
    Shape pattern = first;
    for (const TensorType& each : parts) {
        if (provablyAtLeast(whereFilled(first), whereFilled(*each.shape))) continue;
        for (std::size_t axis = 0; axis < first.size(); ++axis) {
            if (!provablyEqual(first[axis].size, (*each.shape)[axis].size)) pattern[axis] = {};
        }
    }
    return pattern;
}

/// A part that may be empty has to fit the others only where it is not, so its sizes say nothing of theirs.
void fitPartsThatMayBeEmpty(Ledger& ledger, std::vector<TensorType>& parts, std::size_t along) {
    const auto isOpen = [&](const Dim& size) { return !size.known() || ledger.dependsOnData(size.size); };
    const bool hasFilled = std::ranges::any_of(parts, isSurelyFilled);
    for (const TensorType& each : parts) {
        // Here the join is all that tells what such a size is.
        const Shape beside = shapes::without(*each.shape, along);
        if (!std::ranges::all_of(beside, &Dim::known) || (!hasFilled && std::ranges::any_of(beside, isOpen))) return;
    }
    const Shape pattern = patternOfJoin(parts);
    const Shape first = *parts[0].shape;
    // No condition is kept on an open size, so nothing would make a demand lapse where its part is empty.
    const bool hasConditions =
        std::ranges::none_of(parts, [&](const TensorType& each) { return std::ranges::any_of(*each.shape, isOpen); });
    for (TensorType& each : parts) {
        if (isSurelyFilled(each)) continue;
        Shape& shape = *each.shape;
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            if (axis == along) continue;
            const Dim& wanted = pattern[axis].known() ? pattern[axis] : first[axis];
            if (hasConditions || provablyUnequal(wanted.size, shape[axis].size))
                ledger.expectEqual(shape[axis], wanted, "the sizes beside the joined axis");
            shape[axis] = pattern[axis];
        }
        each.forgetElements();
    }
}

/// ONNX Runtime does not look at the other axes of a part that is empty.
void fitEmptyParts(Ledger& ledger, std::vector<TensorType>& parts, Int axis) {
    const std::size_t rank = parts[0].shape->size();
    const std::size_t along = axisIndex(axis, rank);
    const auto fitsFirst = [&](const TensorType& each) {
        if (each.shape->size() != rank && (whereFilled(*each.shape) == 0 || whereFilled(*parts[0].shape) == 0))
            throw Undetermined{"the specification and ONNX Runtime disagree on an empty part of another rank"};
        shapes::requireSameRank(*parts[0].shape, *each.shape);
        for (std::size_t i = 0; i < rank; ++i) {
            if (i != along && !provablyEqual((*parts[0].shape)[i].size, (*each.shape)[i].size)) return false;
        }
        return true;
    };
    if (std::ranges::count_if(parts, fitsFirst) == std::ssize(parts)) return;
    std::vector<TensorType*> empty;
    for (TensorType& each : parts) {
        if (!shapes::holdsOnlyIfFilled(ledger, *each.shape, {"no part of a join is empty", true}))
            empty.push_back(&each);
    }
    const Shape pattern = patternOfJoin(parts);
    for (TensorType* each : empty) {
        each->shape = with(pattern, along, (*each->shape)[along]);
        each->forgetElements();
    }
    fitPartsThatMayBeEmpty(ledger, parts, along);
}

void concat(RuleContext& node) {
    concatEvery(node, 0, 1);
}

std::vector<TensorType> splitParts(RuleContext& node) {
    const TensorType& input = rankedInput(node, 0);
    const std::size_t axis = axisIndex(node.integer("axis", 0), input.shape->size());
    const auto count = static_cast<Int>(node.outputCount());
    const Shape sizes = node.has(1) ? node.sizes(1, "split", (*input.shape)[axis]) : shapeOf(node.integers("split"));
    if (sizes.empty() && node.attribute("num_outputs"))
        return tensors::cutWithShorterLast(node.ledger(), input, axis, count);
    if (sizes.empty()) return tensors::cutEvenly(node.ledger(), input, axis, count);
    if (sizes.size() != node.outputCount()) throw CannotRun{"it has not one size for each output"};
    return tensors::cut(node.ledger(), input, axis, sizes);
}

void split(RuleContext& node) {
    std::vector<TensorType> parts = splitParts(node);
    for (std::size_t i = 0; i < parts.size(); ++i) node.set(i, std::move(parts[i]));
}

void expand(RuleContext& node) {
    const TensorType& input = rankedInput(node, 0);
    node.set(0, tensors::broadcastWith(node.ledger(), input, node.sizes(1, "expanded")));
}

void tile(RuleContext& node) {
    const TensorType& input = rankedInput(node, 0);
    Shape repeats = node.dims(1);
    shapes::requireSameRank(*input.shape, repeats);
    if (!std::ranges::all_of(repeats, &Dim::known)) repeats = node.sizes(1, "repeats");
    for (std::size_t axis = 0; axis < repeats.size(); ++axis) {
        if (provablyAtLeast(repeats[axis].size, 0)) continue;
        // ONNX Runtime only looks at the product, so an empty axis may be repeated any number of times.
        const Dim& size = (*input.shape)[axis];
        node.ledger().requireAtLeast(size.known() ? repeats[axis] * minOf(size, 1) : repeats[axis], 0, "a size");
    }
    node.set(0, tensors::tiled(input, repeats));
}

void tileOneAxis(RuleContext& node) {
    const Shape& input = node.shape(0);
    node.setShape(0, Shape(input.size()));
    const std::vector<Int> named = node.constants(2);
    const std::size_t axis = axisIndex(named.size() == 1 ? named[0] : kMaxInt, input.size());
    node.set(0, tensors::tiled(node.input(0), with(Shape(input.size(), 1), axis, node.scalar(1))));
}

void centerCropPad(RuleContext& node) {
    Shape shape = node.shape(0);
    const Shape sizes = arguments::sizesOrZero(node, 1, "cropped");
    const auto axes = node.attribute("axes") ? shapes::axisIndices(node.integers("axes"), shape.size())
                                             : shapes::allAxes(shape.size());
    if (axes.size() != sizes.size()) throw CannotRun{"it has not one size for each axis"};
    for (std::size_t i = 0; i < axes.size(); ++i) shape[axes[i]] = sizes[i];
    node.setShape(0, std::move(shape));
}

void depthToSpace(RuleContext& node) {
    const Shape& input = node.shape(0, 4, 4);
    node.setShape(0, shapes::depthToSpace(node.ledger(), input, node.integer("blocksize")));
}

void spaceToDepth(RuleContext& node) {
    const Shape& input = node.shape(0, 4, 4);
    node.setShape(0, shapes::spaceToDepth(node.ledger(), input, node.integer("blocksize")));
}

void shape(RuleContext& node) {
    node.ignoreData();
    node.setShape(0, Shape(1));
    const Shape& input = node.shape(0);
    const auto clamped = [rank = std::ssize(input)](Int axis) {
        return static_cast<std::size_t>(std::clamp<Int>(axis < 0 ? axis + rank : axis, 0, rank));
    };
    const Shape dims = part(input, clamped(node.integer("start", 0)), clamped(node.integer("end", kMaxInt)));
    node.set(0, tensors::vectorOf(DType::Int64, dims));
}

void size(RuleContext& node) {
    node.ignoreData();
    node.setShape(0, {});
    node.output(0).contents = Contents{{product(node.shape(0))}};
}

constexpr auto kLayout = std::to_array<Operator>({
    {
        .name = "CenterCropPad",
        .inputs = "input_data shape",
        .outputs = "output_data",
        .family = Layout,
        .rule = centerCropPad,
        .summary = "Crops or pads evenly on both sides to given sizes.",
    },
    {
        .name = "Concat",
        .inputs = "inputs*",
        .outputs = "concat_result",
        .family = Layout,
        .traits = {Trait::OneDType},
        .rule = concat,
        .summary = "Joins tensors along an axis.",
    },
    {
        .name = "DepthToSpace",
        .inputs = "input",
        .outputs = "output",
        .family = Layout,
        .rule = depthToSpace,
        .summary = "Spreads channels out into blocks of pixels.",
    },
    {
        .name = "Expand",
        .inputs = "input shape",
        .outputs = "output",
        .family = Layout,
        .rule = expand,
        .summary = "Broadcasts to a shape.",
    },
    {
        .name = "Flatten",
        .inputs = "input",
        .outputs = "output",
        .family = Layout,
        .traits = {Trait::View},
        .rule = flatten,
        .summary = "Merges the axes before and after a cut into a matrix.",
    },
    {
        .name = "Pad",
        .inputs = "data pads constant_value axes",
        .outputs = "output",
        .defaults = "pads=0",
        .family = Layout,
        .rule = pad,
        .summary = "Adds elements at the ends of axes, or takes them off.",
    },
    {
        .name = "Reshape",
        .inputs = "data shape",
        .outputs = "reshaped",
        .defaults = "allowzero=0",
        .family = Layout,
        .traits = {Trait::View},
        .rule = reshape,
        .summary = "The same elements in another shape.",
    },
    {
        .name = "Shape",
        .inputs = "data",
        .outputs = "shape:int64",
        .family = Layout,
        .rule = shape,
        .summary = "The sizes of a tensor's axes.",
    },
    {
        .name = "Size",
        .inputs = "data",
        .outputs = "size:int64",
        .family = Layout,
        .rule = size,
        .summary = "The number of a tensor's elements.",
    },
    {
        .name = "SpaceToDepth",
        .inputs = "input",
        .outputs = "output",
        .family = Layout,
        .rule = spaceToDepth,
        .summary = "Stacks blocks of pixels into channels.",
    },
    {
        .name = "Split",
        .inputs = "input split",
        .outputs = "outputs*",
        .family = Layout,
        .rule = split,
        .summary = "Cuts a tensor into parts along an axis.",
    },
    {
        .name = "Squeeze",
        .inputs = "data axes",
        .outputs = "squeezed",
        .family = Layout,
        .traits = {Trait::View},
        .rule = squeeze,
        .summary = "Drops axes of size 1.",
    },
    {
        .name = "Tile",
        .inputs = "input tiles axis",
        .outputs = "output",
        .family = Layout,
        .rule = tileOneAxis,
        .summary = "Repeats a tensor along an axis.",
    },
    {
        .name = "Tile",
        .since = 6,
        .inputs = "input repeats",
        .outputs = "output",
        .family = Layout,
        .rule = tile,
        .summary = "Repeats a tensor along each axis.",
    },
    {
        .name = "Transpose",
        .inputs = "data",
        .outputs = "transposed",
        .family = Layout,
        .rule = transpose,
        .summary = "Reorders the axes.",
    },
    {
        .name = "Unsqueeze",
        .inputs = "data axes",
        .outputs = "expanded",
        .family = Layout,
        .traits = {Trait::View},
        .rule = unsqueeze,
        .summary = "Adds axes of size 1.",
    },
});

} // namespace

void concatEvery(RuleContext& node, std::size_t first, std::size_t step) {
    std::vector<TensorType> parts;
    std::optional<std::size_t> rank;
    DType& dtype = node.output(0).dtype;
    for (std::size_t i = first; i < node.inputCount(); i += step) {
        const TensorType& input = parts.emplace_back(node.input(i));
        if (dtype == DType::Unknown) dtype = input.dtype;
        if (input.shape && !rank) rank = input.shape->size();
    }
    if (!rank) throw Undetermined{"the ranks of its inputs are unknown"};
    for (TensorType& input : parts) {
        if (!input.shape) input.shape = Shape(*rank);
    }
    fitEmptyParts(node.ledger(), parts, node.integer("axis", 1));
    node.set(0, tensors::joined(node.ledger(), parts, node.integer("axis", 1), dtype));
}

void pad(RuleContext& node) {
    const std::size_t rank = node.shape(0).size();
    node.setShape(0, Shape(rank));
    const std::string_view name = node.attribute("paddings") ? "paddings" : "pads";
    const Shape pads = node.has(1) ? node.dims(1) : shapeOf(node.integers(name));
    const auto axes = node.has(3) ? shapes::axisIndices(node.constants(3), rank) : shapes::allAxes(rank);
    if (pads.size() != 2 * axes.size()) throw CannotRun{"it has not two pads for each axis"};
    tensors::Padding padding;
    for (std::size_t i = 0; i < axes.size(); ++i) padding.axes.push_back({axes[i], pads[i], pads[i + axes.size()]});
    // ONNX Runtime runs a reflection that is longer than its axis, and refuses only that of a single element.
    const std::string mode = node.text("mode", "constant");
    if (mode != "constant")
        padding.mode = mode == "reflect" ? tensors::Padding::Mode::Bounce : tensors::Padding::Mode::Extend;
    if (node.has(2)) padding.value = contents::only(node.input(2));
    padding.fromData = arguments::anyFromData(node, 1);
    node.set(0, tensors::padded(node.ledger(), node.input(0), padding));
}

std::span<const Operator> layoutOperators() {
    return kLayout;
}

} // namespace shapescope::onnx
