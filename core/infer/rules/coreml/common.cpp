#include "core/infer/rules/coreml/common.h"

#include "core/infer/shapes/subscript.h"

namespace shapescope::coreml {

void combineAs(Call& call, Binary operation, const TensorType& a, const TensorType& b) {
    call.give(tensors::combined(call.ledger(), operation, a, b, a.dtype));
}

void divideDown(Call& call, const TensorType& a, const TensorType& b) {
    call.give({a.dtype, shapes::broadcast(call.ledger(), tensors::shapeOf(a), tensors::shapeOf(b))});
    if (!a.contents) return;
    contents::fill(call.result(), [&](const contents::Index& index) {
        if (!isInteger(a.dtype)) {
            const Element quotient =
                elements::apply(Binary::Divide, contents::at(a, index), contents::at(b, index), a.dtype);
            return elements::apply(Unary::Floor, quotient, a.dtype);
        }
        const Dim divisor = contents::at(b, index).value;
        return provablyAtLeast(divisor.size, 1) ? Element{floorDiv(contents::at(a, index).value, divisor)} : Element();
    });
}

void applyTo(Call& call, Unary operation, const TensorType& input) {
    call.give({input.dtype, tensors::shapeOf(input)});
    if (input.contents) contents::apply(call.result(), operation, input);
}

void chooseBetween(Call& call, const TensorType& condition, const TensorType& then, const TensorType& otherwise) {
    const Shape both = shapes::broadcast(call.ledger(), tensors::shapeOf(then), tensors::shapeOf(otherwise));
    call.give({then.dtype, shapes::broadcast(call.ledger(), both, tensors::shapeOf(condition))});
    if (condition.contents)
        contents::choose(call.result(), tensors::converted(condition, DType::Bool), then, otherwise);
}

void reduceAxes(Call& call) {
    const Shape& shape = call.shape();
    const std::vector<Int> named = call.flag("reduceAll") ? std::vector<Int>() : call.integers("axes");
    call.give(shapes::reduce(shape, shapes::namedOrAllAxes(named, shape.size()), call.flag("keep_dims|keepDims")));
    static const std::map<std::string_view, Binary> kFolds{
        {"reduce_sum", Binary::Add}, {"reduce_prod", Binary::Multiply}, {"reduce_max", Binary::Max},
        {"reduce_min", Binary::Min}, {"reduceSum", Binary::Add},        {"reduceProd", Binary::Multiply},
        {"reduceMax", Binary::Max},  {"reduceMin", Binary::Min}};
    call.result().dtype = call.self().dtype;
    if (kFolds.contains(call.name())) tensors::foldElements(call.result(), call.self(), kFolds.at(call.name()));
}

void sliceByMasks(Call& call) {
    using Kind = tensors::Subscript::Kind;
    const std::size_t rank = call.shape().size();
    const Shape begins = call.perAxis("begin|beginIds", rank, 0);
    const Shape ends = call.perAxis("end|endIds", rank, 0);
    const Shape steps = call.perAxis("stride|strides", rank, 1);
    std::vector<tensors::Subscript> items;
    for (std::size_t axis = 0; axis < rank; ++axis) {
        const auto has = [&](std::string_view mask) {
            const MaybeInt flag = call.perAxis(mask, rank, 0)[axis].constant();
            if (!flag) throw Undetermined{"a mask is not a constant"};
            return *flag != 0;
        };
        if (!steps[axis].constant()) throw Undetermined{"the direction of a stride is unknown"};
        const bool forwards = steps[axis].constant() > 0;
        items.push_back({has("squeeze_mask|squeezeMasks") ? Kind::Position : Kind::Slice,
                         {.fromData = arguments::anyFromData(call.node(), 1)},
                         has("begin_mask|beginMasks") ? Dim(forwards ? 0 : -1) : begins[axis],
                         has("end_mask|endMasks") ? Dim(forwards ? kMaxInt : -kMaxInt) : ends[axis],
                         steps[axis]});
    }
    call.give(tensors::subscripted(call.ledger(), call.self(), items));
}

void transposeAxes(Call& call) {
    call.give(tensors::transposed(call.self(), shapes::axisIndices(call.integers("perm|axes"), call.shape().size())));
}

void addAxes(Call& call) {
    call.give(tensors::unsqueezedAll(call.self(), call.integers("axes")));
}

/// A named axis that is not 1 stays.
void dropAxes(Call& call) {
    const Shape& shape = call.shape();
    if (!call.has("axes") || call.flag("squeezeAll"))
        return call.give(
            tensors::squeezed(call.node(), call.self(), shapes::allAxes(shape.size()), tensors::Squeeze::WhereOne));
    std::vector<std::size_t> axes = shapes::distinctAxes(call.integers("axes"), shape.size());
    std::erase_if(axes, [&](std::size_t axis) { return provablyUnequal(shape[axis].size, 1); });
    call.give(tensors::squeezed(call.node(), call.self(), axes, tensors::Squeeze::Each));
}

void splitAxis(Call& call) {
    const std::size_t axis = axisIndex(call.integer("axis", 0), call.shape().size());
    const Shape sizes = call.numbers("split_sizes|splitSizes");
    call.giveList(sizes.empty() ? tensors::cutEvenly(call.ledger(), call.self(), axis,
                                                     static_cast<Int>(call.node().outputCount()))
                                : tensors::cut(call.ledger(), call.self(), axis, sizes));
}

void flattenToMatrix(Call& call) {
    const Shape& shape = call.shape();
    const Int stated = call.integer("axis", call.name() == "flatten2d" ? 1 : 0);
    const std::size_t axis = stated == std::ssize(shape) ? shape.size() : axisIndex(stated, shape.size());
    call.give({shapes::merged(part(shape, 0, axis)), shapes::merged(part(shape, axis))});
}

void slideWindows(Call& call) {
    const Shape& shape = call.shape();
    const std::size_t axis = axisIndex(call.integer("axis", 0), shape.size());
    const Dim size = call.number("size|windowSize");
    const Dim count = shapes::window(call.ledger(), shape[axis], {size, call.number("stride|step", 1)});
    call.give(shapes::inserted(with(shape, axis, count), axis + 1, size));
}

void findNonZero(Call& call) {
    call.give({shapes::nonZeroCount(call.ledger(), call.shape()), std::ssize(call.shape())});
}

std::vector<shapes::Window> roundedUp(std::vector<shapes::Window> windows) {
    for (shapes::Window& window : windows) {
        window.roundUp = !(window.padBefore + window.padAfter).is(0);
        if (!window.roundUp) window.padAfter = window.stride - 1;
    }
    return windows;
}

void finishBlobs(Call& call) {
    for (std::size_t i = 0; i < call.node().outputCount(); ++i) {
        TensorType& blob = call.result(i);
        const DType declared = call.node().declared(i).dtype;
        blob = tensors::converted(blob, declared == DType::Unknown ? DType::Float32 : declared);
        if (!blob.shape) continue;
        // A network has no scalars, and an old one shows its sequence and its batch only if they are not 1.
        if (blob.shape->empty()) blob = tensors::reshaped(blob, {1});
        if (call.flag("rank5") && blob.shape->size() == 5 && product(part(*blob.shape, 0, 2)).is(1))
            blob.shape = part(*blob.shape, 2);
        if (call.flag("givesVector") && blob.shape->size() == 3 && product(part(*blob.shape, 1)).is(1))
            blob.shape->resize(1);
    }
}

} // namespace shapescope::coreml
