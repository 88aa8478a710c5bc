#include "core/infer/rules/tensorflow/shared.h"
#include "core/infer/shapes/selection.h"
#include "core/infer/shapes/subscript.h"

namespace shapescope::tensorflow {

void sliceBySizes(RuleContext& node) {
    const Shape& shape = node.shape(0);
    const Shape begins = node.dims(1);
    const Shape sizes = node.dims(2);
    if (begins.size() != shape.size() || sizes.size() != shape.size())
        throw CannotRun{"it has not a start and a size for each axis"};
    TensorType type = node.input(0);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (sizes[axis].is(-1) && begins[axis].is(0)) continue;
        Dim length = sizes[axis].is(-1) ? (shape[axis] - begins[axis]).because(Reason::Sliced) : sizes[axis];
        if (!length.known()) length = node.runTimeSize(1, "sliced", shape[axis]);
        node.ledger().requireAtLeast(shape[axis], begins[axis] + length, "the axis and the end of the slice");
        type = tensors::narrowed(type, axis, begins[axis], length);
    }
    node.set(0, std::move(type));
}

void sliceByMasks(RuleContext& node) {
    using Kind = tensors::Subscript::Kind;
    constexpr std::size_t kMaskBits = 32;
    const Shape begins = node.dims(1);
    const Shape ends = node.dims(2);
    const Shape steps = node.dims(3);
    if (begins.size() != ends.size() || begins.size() != steps.size() || begins.size() > kMaskBits)
        throw CannotRun{"its starts, ends and strides differ in length"};
    std::vector<tensors::Subscript> items;
    for (std::size_t i = 0; i < begins.size(); ++i) {
        const auto has = [&](std::string_view mask) {
            return (static_cast<std::uint64_t>(option(node, mask)) >> i & 1U) != 0;
        };
        const bool forwards = provablyAtLeast(steps[i].size, 1);
        if (!forwards && !provablyAtLeast(-1, steps[i].size) && (has("begin_mask") || has("end_mask")))
            throw Undetermined{"the direction of a stride is unknown"};
        const Dim begin = has("begin_mask") ? Dim(forwards ? 0 : -1) : begins[i];
        Dim end = option(node, "offset") != 0 ? begins[i] + ends[i] : ends[i];
        if (has("end_mask")) end = forwards ? kMaxInt : -kMaxInt;
        Kind kind = Kind::Slice;
        if (has("shrink_axis_mask")) kind = Kind::Position;
        if (has("new_axis_mask")) kind = Kind::NewAxis;
        if (has("ellipsis_mask")) kind = Kind::Rest;
        items.push_back({kind, {.fromData = node.input(1).fromData || node.input(2).fromData}, begin, end, steps[i]});
    }
    node.set(0, tensors::subscripted(node.ledger(), node.input(0), items));
}

void gather(RuleContext& node) {
    const Shape& data = node.shape(0, 1, SIZE_MAX);
    const Shape& indices = node.shape(1);
    const Int fallbackAxis = std::max<Int>(option(node, "batch_dims"), 0);
    const std::size_t axis = node.has(2) ? axisAt(node, 2) : axisIndex(option(node, "axis", fallbackAxis), data.size());
    const Int stated = option(node, "batch_dims");
    const auto shared = static_cast<std::size_t>(stated < 0 ? stated + std::ssize(indices) : stated);
    if (shared == 0) return node.set(0, tensors::gathered(node.ledger(), node.input(0), node.input(1), axis));
    if (shared > axis || shared > indices.size()) throw CannotRun{"it has more batch axes than its operands"};
    shapes::same(node.ledger(), part(data, 0, shared), part(indices, 0, shared));
    node.setShape(0, shapes::gather(data, part(indices, shared), axis));
}

void gatherTuples(RuleContext& node) {
    node.shape(1, 1, SIZE_MAX);
    node.setShape(0, shapes::slicesAt(node.ledger(), node.shape(0), node.input(1)));
}

void likeSecond(RuleContext& node) {
    node.setShape(0, node.shape(1));
}

void shapedAsInputSays(RuleContext& node, std::size_t position) {
    node.setShape(0, node.sizes(position, "size"));
}

void oneHot(RuleContext& node) {
    const Shape& shape = node.shape(0);
    node.setShape(0, shapes::oneHot(shape, option(node, "axis", -1), node.scalarSize(1, "depth")));
}

void coordinates(RuleContext& node) {
    const Shape& shape = node.shape(0);
    node.setShape(0, {shapes::nonZeroCount(node.ledger(), shape), std::ssize(shape)});
}

void distinct(RuleContext& node) {
    const Shape& shape = node.shape(0, 1, 1);
    node.setShape(0, {shapes::distinctCount(node.ledger(), shape[0])});
    node.setShape(1, shape);
}

void largestFew(RuleContext& node) {
    const Shape& shape = node.shape(0, 1, SIZE_MAX);
    const Dim k = node.scalarSize(1, "k", shape.back());
    const Shape result = shapes::topK(node.ledger(), shape, shape.size() - 1, k);
    node.setShape(0, result);
    node.setShape(1, result);
}

void sortedSegments(RuleContext& node) {
    const Dim last = contents::largest(node.input(1));
    node.setShape(0, with(node.shape(0, 1, SIZE_MAX), 0, last.known() ? last + 1 : node.runTimeSize(1, "segments")));
}

void unsortedSegments(RuleContext& node) {
    node.setShape(0, chain({node.scalarSize(2, "segments")}, part(node.shape(0), node.shape(1).size())));
}

} // namespace shapescope::tensorflow
