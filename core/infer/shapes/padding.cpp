#include "core/infer/shapes/padding.h"

#include <algorithm>

#include "core/infer/rule_context.h"
#include "core/symbolic/prove.h"

namespace shapescope::tensors {
namespace {

/// The axes after the last padded one count as a part of it.
Dim elementsPerPosition(const Shape& shape, const Padding& padding, std::size_t axis) {
    const auto isPaddedLater = [&](const AxisPads& pads) {
        return pads.axis > axis && (provablyUnequal(pads.before.size, 0) || provablyUnequal(pads.after.size, 0));
    };
    if (std::ranges::any_of(padding.axes, isPaddedLater)) return 1;
    return product(shapes::part(shape, axis + 1));
}

/// Negative pads are taken off first. An empty result has nothing to draw.
void requireLeftToDrawOn(Ledger& ledger, const Shape& shape, const Padding& padding, const AxisPads& pads) {
    const Int least = padding.mode == Padding::Mode::Bounce ? 2 : 1;
    const Dim left = shape[pads.axis] + minOf(pads.before, 0) + minOf(pads.after, 0);
    Dim grows = minOf(maxOf(maxOf(pads.before, pads.after), 0), 1);
    if (grows.is(0) || provablyAtLeast(left.size, least)) return;
    const Dim result = shape[pads.axis] + pads.before + pads.after;
    for (const Dim& other : shapes::with(shape, pads.axis, result)) {
        if (other.known()) grows = minOf(grows, other);
    }
    const Dim each = minOf(elementsPerPosition(shape, padding, pads.axis), least);
    ledger.requireAtLeast(left * each * grows, grows * least, "the axis and what its padding is drawn from");
}

void requireEnoughToMirror(Ledger& ledger, const Shape& shape, const Padding& padding, const AxisPads& pads) {
    using enum Padding::Mode;
    const Padding::Mode mode = padding.mode;
    if (mode == Constant || mode == Repeat || (pads.before.is(0) && pads.after.is(0))) return;
    if (mode == Bounce || mode == Extend) return requireLeftToDrawOn(ledger, shape, padding, pads);
    Dim needed = maxOf(pads.before, pads.after);
    if (mode != Symmetric) needed = needed + 1;
    ledger.requireAtLeast(shape[pads.axis], needed, "the axis and what is mirrored");
}

Dim paddedSize(Ledger& ledger, const Dim& size, const AxisPads& pads, bool fromData) {
    const Dim added = pads.before + pads.after;
    if (added.is(0)) return size;
    if (!added.known() && fromData) return ledger.dataSize("padded", 0, {});
    return (size + added).because(Reason::Padded);
}

Element paddedElement(const TensorType& type, const Padding& padding, contents::Index index) {
    bool inside = true;
    for (const AxisPads& pads : padding.axes) {
        const MaybeInt position = (index[pads.axis] - pads.before).constant();
        if (!position) return {};
        index[pads.axis] = *position;
        inside = inside && *position >= 0 && *position < shapeOf(type)[pads.axis].constant();
    }
    return inside ? contents::at(type, index) : padding.value;
}

} // namespace

Padding::Mode padModeNamed(std::string_view name) {
    if (name == "constant") return Padding::Mode::Constant;
    if (name == "reflect") return Padding::Mode::Reflect;
    return Padding::Mode::Repeat;
}

TensorType padded(Ledger& ledger, const TensorType& type, const Padding& padding) {
    Shape shape = shapeOf(type);
    for (const AxisPads& pads : padding.axes) {
        Dim& size = shape[pads.axis];
        requireEnoughToMirror(ledger, shapeOf(type), padding, pads);
        size = paddedSize(ledger, size, pads, padding.fromData);
        ledger.requireAtLeast(size, 0, "the size after padding");
    }
    RuleContext::checkShape(shape);
    TensorType result{type.dtype, std::move(shape)};
    // Graphs pad lists of sizes and of other pads, which are integers.
    if (type.contents && padding.mode == Padding::Mode::Constant && !isFloat(type.dtype))
        contents::fill(result, [&](const contents::Index& index) { return paddedElement(type, padding, index); });
    return result;
}

} // namespace shapescope::tensors
