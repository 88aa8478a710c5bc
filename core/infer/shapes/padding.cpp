#include "core/infer/shapes/padding.h"

#include "core/infer/rule_context.h"

namespace shapescope::tensors {
namespace {

void requireEnoughToMirror(Ledger& ledger, const Dim& size, const AxisPads& pads, Padding::Mode mode) {
    using enum Padding::Mode;
    if (mode == Constant || mode == Repeat || (pads.before.is(0) && pads.after.is(0))) return;
    Dim needed = maxOf(pads.before, pads.after);
    if (mode == Bounce) needed = minOf(needed, 1);
    if (mode != Symmetric) needed = needed + 1;
    ledger.requireAtLeast(size, needed, "the axis and what is mirrored");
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
        requireEnoughToMirror(ledger, size, pads, padding.mode);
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
