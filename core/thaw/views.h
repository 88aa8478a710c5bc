#pragma once

#include "core/thaw/axes.h"

namespace shapescope::thaw {

/// One way to hand the factors of a view's operand to the axes of its result.
struct Reading {
    std::vector<Factors> axes;
    bool splits = false;

    Sizes sizes() const;
};

/// The readings that give `target` in the trace, the likeliest first. A -1 in it takes what is left, and a symbolic
/// size in it is taken at its word.
std::vector<Reading> readingsOf(const Trace& trace, const Factors& operand, const Sizes& target);

/// Whether a target says this already.
bool spells(const Trace& trace, const Sizes& target, const Reading& reading);

} // namespace shapescope::thaw
