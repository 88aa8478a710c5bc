#pragma once

#include "core/measure/recording.h"

namespace shapescope {

/// How one run differs from another, which is taken to be right.
struct Divergence {
    /// By the values of the later run: the length of the difference, over that of the reference. It is infinite where
    /// only one of the two is finite, or if their sizes differ.
    std::unordered_map<ValueId, double> errors = {};
    ValueId first = {};
    std::string verdict = {};
};

/// `referenceOf` gives the value of the reference that a value of `model` stands for, if any.
Divergence divergenceOf(const Model& model, const Recording& run, const Recording& reference,
                        const std::function<ValueId(ValueId)>& referenceOf, const Progress& progress);

/// The first value that holds a NaN or has overflowed, with a sentence about it.
Divergence firstNotFinite(const Model& model, const Recording& run);

/// A node has the largest error of its results, and a block that of its nodes.
MetricPtr errorMetric(const Model& model, const std::unordered_map<ValueId, double>& errors);
/// The same for the largest magnitude of a result.
MetricPtr magnitudeMetric(const Model& model, const Recording& run, const std::string& suffix);

} // namespace shapescope
