#pragma once

#include "core/document/document.h"

namespace shapescope {

/// How far a weight's real numbers are from those of its counterpart in a reference model.
struct WeightError {
    std::string reference; ///< the counterpart's name
    bool isByName = true;  ///< else only their shape and their order pair them
    double signal = 0;     ///< the sum of the counterpart's squares
    double noise = 0;      ///< that of the squared differences
    double largest = 0;    ///< difference
    Int largestAt = 0;
    std::string problem = {}; ///< why there are no figures

    /// The noise's root mean square over the signal's.
    double relative() const;
    double decibels() const;
};

using WeightErrors = std::map<ValueId, WeightError>;

/// For each weight of `document` that has a counterpart. Both sides are dequantised. Throws Error if none has.
WeightErrors weightErrors(const Document& document, const Document& reference, const Progress& progress = {});

} // namespace shapescope
