#pragma once

#include "core/analysis/marks.h"

namespace shapescope {

/// One link of the chain from a size back to the inputs and constants that it comes from.
struct WhyStep {
    ValueId value;
    std::size_t index = 0; ///< an axis, or an element of a small tensor
    bool isElement = false;
    Reason reason = Reason::Constant;
    Expr size = {};
    int depth = 0;    ///< how many branchings lie between it and the size that was asked about
    Int carriers = 0; ///< for a step that only carries the size: how many nodes it stands for
    bool isOrigin = false;
};

struct Why {
    std::vector<WhyStep> steps;
    std::vector<ValueId> path; ///< every value on the way, those of merged steps too
    bool isCutShort = false;
};

Why traceDim(const Inference& inference, const Dim& dim);
/// Throws Error if the value has no such axis. A negative one counts from the end.
Why traceAxis(const Model& model, const Inference& inference, ValueId value, Int axis);

/// "axis 2 is padded", "unchanged through 4 nodes", "axis 1 of the input".
std::string reasonText(const Model& model, const Inference& inference, const WhyStep& step);
Marks marksOf(const Model& model, const Why& why);

} // namespace shapescope
