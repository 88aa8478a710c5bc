#pragma once

#include "core/infer/shapes/tensors.h"

namespace shapescope::tensors {

/// What is added at the two ends of an axis. A negative number takes elements off.
struct AxisPads {
    std::size_t axis;
    Dim before;
    Dim after;
};

struct Padding {
    enum class Mode : std::uint8_t {
        Constant,
        Reflect,   ///< mirrors about the last element, so it has one fewer than the axis to draw on
        Bounce,    ///< the same, but it may go back and forth, so two elements are enough
        Extend,    ///< as Repeat, but what negative pads leave must have an element to copy
        Symmetric, ///< mirrors about the edge
        Repeat,    ///< copies the edge, or wraps around
    };

    std::vector<AxisPads> axes = {};
    Mode mode = Mode::Constant;
    Element value = {0};   ///< of a constant padding, in the tensor's dtype
    bool fromData = false; ///< the pads depend on data, so an axis that they leave unknown gets a symbol
};

/// The mode that frameworks usually call by this word.
Padding::Mode padModeNamed(std::string_view name);

TensorType padded(Ledger& ledger, const TensorType& type, const Padding& padding);

} // namespace shapescope::tensors
