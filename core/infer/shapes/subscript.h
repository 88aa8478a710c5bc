#pragma once

#include "core/infer/shapes/tensors.h"

namespace shapescope::tensors {

/// One item between the brackets of `x[…]`.
struct Subscript {
    enum class Kind : std::uint8_t {
        NewAxis,
        Rest,     ///< the ellipsis
        Slice,    ///< `tensor.fromData` says whether its bounds depend on data
        Position, ///< `start`
        Tensor,   ///< indices, or a mask
    };

    Kind kind = Kind::NewAxis;
    TensorType tensor = {};
    Dim start = {};
    Dim stop = {};
    Dim step = {};
};

/// As PyTorch indexes: positions and slices first, then all the tensors together.
TensorType subscripted(Ledger& ledger, const TensorType& input, const std::vector<Subscript>& items);

} // namespace shapescope::tensors
