#pragma once

#include "core/infer/inference.h"
#include "core/infer/operator.h"

// Which dtypes a model's convolutions, products, attention and recurrences are computed in.

namespace shapescope {

/// Of at most 8 bits, or an integer of 16.
bool isQuantisedDType(DType dtype);

/// The stored tensor that a value is, or that it is only a dequantised, cast or renamed form of. Else empty.
ValueId storedBehind(const Model& model, const Inference& inference, ValueId value);

/// How a layer multiplies.
struct Precision {
    Family family = Family::Other;
    DType computed = DType::Unknown;
    std::string stored = {};  ///< the weights' dtype, if only they are narrow
    bool isQuantised = false; ///< in either way

    bool operator==(const Precision&) const = default;
    /// "int8", or "int4 weights". Empty if it is unknown.
    std::string name() const;
};

/// Empty for a node that multiplies nothing. One whose operands are all dequantised just before it counts as quantised,
/// because that is how runtimes run it.
std::optional<Precision> precisionOf(const Model& model, const Inference& inference, NodeId id);

/// The layers that multiply alike.
struct PrecisionGroup {
    Precision precision;
    std::vector<NodeId> nodes = {};
};
using PrecisionGroups = std::vector<PrecisionGroup>;

/// The one that tells the model comes first: the largest that is quantised, else the largest.
PrecisionGroups precisionGroupsOf(const Model& model, const Inference& inference, GraphId entry,
                                  const Progress& progress = {});

/// How many of its family's layers a group has.
struct Coverage {
    Int count = 0;
    Int total = 0;
    std::string_view noun;

    /// "63 of 64 convolutions", "all 12 matrix products"
    std::string text() const;
};
Coverage coverageOf(const PrecisionGroup& group, const PrecisionGroups& all);

} // namespace shapescope
