#pragma once

#include "core/base/progress.h"
#include "core/model/model.h"

namespace shapescope {

/// What one pass over a stored tensor finds. Positions count elements in row-major order.
struct TensorHealth {
    Int count = 0;
    Int nans = 0;
    Int infinities = 0;
    Int negativeInfinities = 0; ///< among those
    Int overflows = 0;          ///< finite, but not in float16
    Int firstNotFinite = kMaxInt;
    double largest = 0; ///< of the finite magnitudes
    Int largestAt = 0;
    double squares = 0; ///< their sum
    Int channels = 0;   ///< along the first axis; 0 for a vector
    Int zeroChannels = 0;
    Int firstZeroChannel = kMaxInt; ///< the position at which it starts
    std::string problem = {};       ///< why it could not be read

    bool isAllZero() const { return count > 0 && largest == 0 && nans == 0 && infinities == 0 && problem.empty(); }
    /// The largest magnitude over the root of the mean square. About 5 is normal.
    double peakRatio() const;
    /// The element that is most worth a look.
    Int worstAt() const;
    void add(const TensorHealth& part);
};

using WeightHealth = std::map<ValueId, TensorHealth>;

/// Reads every stored tensor of reals or of quantised numbers, on all cores, in little memory.
WeightHealth checkWeights(const Model& model, const Progress& progress = {});

} // namespace shapescope
