#pragma once

#include "core/infer/inference.h"

namespace shapescope {

/// How many of a model's parameters training has set: no running statistics, constants or optimiser state.
struct LearnedCount {
    MaybeInt count = {};
    std::string whyUnknown = {};
};

/// Goes by what the file says of each weight, and failing that by what the operators do with it and by its name. One
/// weight that none of these settles leaves the whole count unknown.
LearnedCount countLearned(const Model& model, const Inference& inference);

} // namespace shapescope
