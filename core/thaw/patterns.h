#pragma once

#include "core/thaw/axes.h"

namespace shapescope::thaw {

/// The axes of a constant that have to grow, each with the parts that it is joined from.
using Growth = std::map<std::size_t, std::vector<Factors>>;

/// The rule that the numbers of the constant follow along those axes; nothing if they follow none that is sure to go
/// on at other sizes.
std::optional<Pattern> patternIn(const Trace& trace, const TensorPtr& constant, const Growth& growth);
/// `axis` is one side of the square.
std::optional<Triangle> triangleIn(const TensorPtr& constant, std::size_t axis);

} // namespace shapescope::thaw
