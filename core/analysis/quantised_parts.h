#pragma once

#include "core/analysis/binding.h"
#include "core/analysis/precision.h"

namespace shapescope {

/// What quantising has left in a model that is quantised in part. All are empty for any other model.
struct QuantisedParts {
    /// A tensor that is made float, only to be quantised again.
    struct RoundTrip {
        NodeId widening;
        NodeId narrowing;
    };

    bool isQuantised = false;
    std::vector<NodeId> floatLayers = {}; ///< those that multiply
    std::vector<NodeId> floatOthers = {}; ///< only where activations are quantised
    std::vector<RoundTrip> roundTrips = {};
};

QuantisedParts quantisedPartsOf(const Model& model, const Inference& inference, GraphId entry,
                                const PrecisionGroups& groups);

/// The layers of one Precision::name, whatever their families.
struct PrecisionShare {
    std::string name;
    Int layers = 0;
    MaybeInt macs = 0;
};

/// The costliest first.
std::vector<PrecisionShare> sharesOf(const PrecisionGroups& groups, const Model& model, const Binding& binding);

} // namespace shapescope
