#include <algorithm>

#include "core/infer/rules/onnx/common.h"
#include "core/symbolic/prove.h"

namespace shapescope::onnx {
namespace {

/// For operators that leave the order of the elements alone.
void setReshaped(RuleContext& node, Shape shape) {
    node.setShape(0, std::move(shape));
    node.output(0).contents = node.input(0).contents;
    keepLargest(node);
}

void reshape(RuleContext& node) {
    Shape target = node.has(1) ? node.dims(1) : shapeOf(node.integers("shape"));
    const std::optional<Shape>& input = node.input(0).shape;
    const bool zeroCopies = !node.flag("allowzero");
    Shape shape = shapes::reshape(node.ledger(), input, target, zeroCopies);
    // An element that only data decides may be -1 or 0, so it is the resulting axis that gets the symbol.
    if (input && node.has(1) && node.input(1).fromData && !std::ranges::all_of(shape, &Dim::known)) {
        const Dim total = product(*input);
        for (Dim& dim : shape) {
            if (!dim.known())
                dim = node.ledger().dataSize("reshaped", 0, provablyAtLeast(total.size, 1) ? total : Dim());
        }
    }
    setReshaped(node, std::move(shape));
}

void flatten(RuleContext& node) {
    node.setShape(0, Shape(2));
    const Shape& input = node.shape(0);
    const Int axis = node.integer("axis", 1);
    const std::size_t cut = axis == std::ssize(input) ? input.size() : axisIndex(axis, input.size());
    const auto merged = [](const Shape& dims) {
        return dims.size() == 1 ? dims[0] : product(dims).because(Reason::Reshaped);
    };
    setReshaped(node, {merged(part(input, 0, cut)), merged(part(input, cut))});
}

void squeeze(RuleContext& node) {
    const Shape& input = node.shape(0);
    const std::vector<Int> listed = attributeOrInput(node, "axes", 1).value_or(std::vector<Int>());
    std::vector<std::size_t> axes;
    for (const Int axis : listed) {
        axes.push_back(axisIndex(axis, input.size()));
        node.ledger().requireEqual(input[axes.back()], 1, "a squeezed axis and 1");
    }
    if (listed.empty() && node.has(1)) throw Undetermined{"runtimes differ on what an empty list of axes means"};
    for (std::size_t axis = 0; listed.empty() && axis < input.size(); ++axis) {
        if (provablyEqual(input[axis].size, 1)) {
            axes.push_back(axis);
        } else if (!provablyUnequal(input[axis].size, 1)) {
            throw Undetermined{shapes::kOpenSqueeze};
        }
    }
    setReshaped(node, shapes::reduce(input, axes, false));
}

void unsqueeze(RuleContext& node) {
    Shape shape = node.shape(0);
    const std::vector<Int> listed = attributeOrInput(node, "axes", 1).value_or(std::vector<Int>());
    if (std::ssize(listed) > kMaxSmallElements) throw Undetermined{"it names too many axes"};
    std::vector<std::size_t> axes = shapes::axisIndices(listed, shape.size() + listed.size());
    std::ranges::sort(axes);
    for (const std::size_t axis : axes)
        shape = shapes::inserted(std::move(shape), axis, Dim(1).because(Reason::Inserted));
    setReshaped(node, std::move(shape));
}

void transpose(RuleContext& node) {
    const std::vector<Int> perm = node.integers("perm");
    const Shape& input = perm.empty() ? node.shape(0) : node.shape(0, perm.size(), perm.size());
    std::vector<std::size_t> order =
        perm.empty() ? shapes::allAxes(input.size()) : shapes::axisIndices(perm, input.size());
    if (perm.empty()) std::ranges::reverse(order);
    node.setShape(0, shapes::transpose(input, order));
    keepLargest(node);
    contents::fill(node.output(0), [&](const contents::Index& index) {
        contents::Index source(index.size());
        for (std::size_t axis = 0; axis < index.size(); ++axis) source[order[axis]] = index[axis];
        return contents::at(node.input(0), source);
    });
}

/// Tuples of indices are made by joining one coordinate to the next along the last axis.
void keepLargestCoordinates(RuleContext& node, std::size_t axis) {
    Shape coordinates;
    for (std::size_t i = 0; i < node.inputCount(); ++i) {
        const TensorType& input = node.input(i);
        if (!input.shape || axis + 1 != input.shape->size() || !input.shape->back().is(1)) return;
        coordinates.push_back(contents::largest(input));
    }
    node.output(0).largest = std::make_shared<const Shape>(std::move(coordinates));
}

void concat(RuleContext& node) {
    concatEvery(node, 0, 1);
    const std::size_t axis = axisIndex(node.integer("axis", 1), node.output(0).shape.value_or(Shape()).size());
    if (isInteger(node.output(0).dtype) && !node.output(0).smallCount()) keepLargestCoordinates(node, axis);
    contents::fill(node.output(0), [&](contents::Index index) {
        for (std::size_t i = 0; i < node.inputCount(); ++i) {
            const Int size = node.shape(i)[axis].constant().value_or(0);
            if (index[axis] < size) return contents::at(node.input(i), index);
            index[axis] -= size;
        }
        return Element();
    });
}

void split(RuleContext& node) {
    const Shape& input = node.shape(0);
    const std::size_t axis = axisIndex(node.integer("axis", 0), input.size());
    const Dim& whole = input[axis];
    const auto count = static_cast<Int>(node.outputCount());
    Shape sizes = node.has(1) ? node.sizes(1, "split", whole) : shapeOf(node.integers("split"));
    if (sizes.empty() && count > 0) {
        const Dim each = node.attribute("num_outputs")
                             ? ceilDiv(whole, count)
                             : node.ledger().requireDivisible(whole, count, "the axis and its equal parts");
        sizes.assign(node.outputCount(), each);
        if (node.attribute("num_outputs")) sizes.back() = whole - each * (count - 1);
        node.ledger().requireAtLeast(sizes.back(), 0, "the last part");
    }
    if (sizes.size() != node.outputCount()) throw CannotRun{"it has not one size for each output"};
    Dim offset = 0;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        node.setShape(i, with(input, axis, sizes[i].because(Reason::Sliced)));
        contents::fill(node.output(i), [&](contents::Index index) {
            index[axis] += offset.constant().value_or(0);
            return offset.constant() ? contents::at(node.input(0), index) : Element();
        });
        offset = offset + sizes[i];
    }
    if (node.has(1) || node.attribute("split"))
        node.ledger().requireEqual(whole, offset, "the axis and the sum of its parts");
}

void expand(RuleContext& node) {
    node.setShape(0, shapes::broadcast(node.ledger(), node.shape(0), node.sizes(1, "expanded")));
    keepLargest(node);
    contents::fill(node.output(0), [&](const contents::Index& index) { return contents::at(node.input(0), index); });
}

void tile(RuleContext& node) {
    const Shape& input = node.shape(0);
    node.setShape(0, shapes::tile(input, node.sizes(1, "repeats")));
    keepLargest(node);
    contents::fill(node.output(0), [&](contents::Index index) {
        for (std::size_t axis = 0; axis < index.size(); ++axis)
            index[axis] %= std::max<Int>(1, input[axis].constant().value_or(1));
        return contents::at(node.input(0), index);
    });
}

void tileOneAxis(RuleContext& node) {
    const Shape& input = node.shape(0);
    node.setShape(0, Shape(input.size()));
    const std::vector<Int> named = node.constants(2);
    const std::size_t axis = axisIndex(named.size() == 1 ? named[0] : kMaxInt, input.size());
    node.setShape(0, with(input, axis, (input[axis] * node.scalar(1)).because(Reason::Repeated)));
}

void centerCropPad(RuleContext& node) {
    Shape shape = node.shape(0);
    const Shape sizes = node.sizes(1, "cropped");
    const auto axes = node.attribute("axes") ? shapes::axisIndices(node.integers("axes"), shape.size())
                                             : shapes::allAxes(shape.size());
    if (axes.size() != sizes.size()) throw CannotRun{"it has not one size for each axis"};
    for (std::size_t i = 0; i < axes.size(); ++i) shape[axes[i]] = sizes[i];
    node.setShape(0, std::move(shape));
}

void depthToSpace(RuleContext& node) {
    const Shape& x = node.shape(0, 4, 4);
    const Dim block = node.integer("blocksize");
    node.setShape(0, {x[0], node.ledger().requireDivisible(x[1], block * block, "the channels and the block"),
                      x[2] * block, x[3] * block});
}

void spaceToDepth(RuleContext& node) {
    const Shape& x = node.shape(0, 4, 4);
    const Dim block = node.integer("blocksize");
    const auto blocks = [&](const Dim& size) {
        return node.ledger().requireDivisible(size, block, "the image and the block");
    };
    node.setShape(0, {x[0], x[1] * block * block, blocks(x[2]), blocks(x[3])});
}

void shape(RuleContext& node) {
    node.ignoreData();
    node.setShape(0, Shape(1));
    const Shape& input = node.shape(0);
    const auto clamped = [rank = std::ssize(input)](Int axis) {
        return static_cast<std::size_t>(std::clamp<Int>(axis < 0 ? axis + rank : axis, 0, rank));
    };
    const Shape dims = part(input, clamped(node.integer("start", 0)), clamped(node.integer("end", kMaxInt)));
    node.setShape(0, {std::ssize(dims)});
    Contents& result = node.output(0).contents.emplace();
    for (const Dim& dim : dims) result.push_back({dim});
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
    std::optional<Shape> result;
    bool anyUnranked = false;
    for (std::size_t i = first; i < node.inputCount(); i += step) {
        const TensorType& input = node.input(i);
        if (node.output(0).dtype == DType::Unknown) node.output(0).dtype = input.dtype;
        anyUnranked = anyUnranked || !input.shape;
        if (!input.shape) continue;
        result = !result ? *input.shape
                         : shapes::concat(node.ledger(), *result, *input.shape,
                                          axisIndex(node.integer("axis", 1), result->size()));
    }
    if (!result) throw Undetermined{"the ranks of its inputs are unknown"};
    if (anyUnranked) (*result)[axisIndex(node.integer("axis", 1), result->size())] = {};
    node.setShape(0, std::move(*result));
}

void pad(RuleContext& node) {
    Shape shape = node.shape(0);
    node.setShape(0, Shape(shape.size()));
    const Shape pads =
        node.has(1) ? node.dims(1) : shapeOf(node.integers(node.attribute("paddings") ? "paddings" : "pads"));
    const auto axes =
        node.has(3) ? shapes::axisIndices(node.constants(3), shape.size()) : shapes::allAxes(shape.size());
    if (pads.size() != 2 * axes.size()) throw CannotRun{"it has not two pads for each axis"};
    for (std::size_t i = 0; i < axes.size(); ++i) {
        const Dim added = pads[i] + pads[i + axes.size()];
        Dim& dim = shape[axes[i]];
        if (!added.is(0)) dim = added.known() ? (dim + added).because(Reason::Padded) : node.runTimeSize(1, "padded");
        node.ledger().requireAtLeast(dim, 0, "the size after padding");
    }
    node.setShape(0, shape);
    if (!node.input(0).contents || node.text("mode", "constant") != "constant" || isFloat(node.input(0).dtype)) return;
    contents::fill(node.output(0), [&](contents::Index index) {
        bool inside = true;
        for (std::size_t i = 0; i < axes.size(); ++i) {
            if (!pads[i].constant()) return Element();
            Int& position = index[axes[i]];
            position = checkedAdd(position, (0 - pads[i]).constant()).value_or(-1);
            inside = inside && position >= 0 && position < node.shape(0)[axes[i]].constant();
        }
        return inside ? contents::at(node.input(0), index) : Element{node.has(2) ? node.scalar(2) : 0};
    });
}

std::span<const Operator> layoutOperators() {
    return kLayout;
}

} // namespace shapescope::onnx
