#pragma once

#include <algorithm>

#include "core/infer/tensor_type.h"

namespace shapescope {

/// The hash and the equality of a table in which types that take the same memory are one key.
struct SameSize {
    std::size_t operator()(const TensorType* type) const {
        auto hash = static_cast<std::size_t>(type->dtype);
        for (std::size_t axis = 0; type->shape && axis < type->shape->size(); ++axis)
            hash = mixHash(hash, (*type->shape)[axis].size.hash());
        return hash;
    }
    bool operator()(const TensorType* a, const TensorType* b) const {
        if (a->isNumber != b->isNumber || a->isTuple() != b->isTuple() || a->isOpaque() != b->isOpaque()) return false;
        if (a->dtype != b->dtype || a->containers != b->containers || !a->shape || !b->shape)
            return !a->shape && !b->shape;
        return std::ranges::equal(*a->shape, *b->shape, {}, &Dim::size, &Dim::size);
    }
};

} // namespace shapescope
