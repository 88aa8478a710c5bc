#pragma once

#include <functional>

#include "core/io/json_file.h"
#include "core/model/model.h"

// A layer's JSON, in the spellings of Keras 2 and 3.

namespace shapescope::keras {

/// One result of one call of a layer.
struct Reference {
    std::string_view layer;
    Int call = 0;
    Int result = 0;
    const Json* recorded = nullptr; ///< its shape and dtype, in Keras 3
};

/// Nothing unless the value has the form of one. In Keras 2, a plain list can have that form too.
std::optional<Reference> referenceIn(const Json& value);

/// Gives the value for a reference, or an empty one if there is no such layer.
using Resolver = std::function<ValueId(const Reference&)>;
/// With the values that it refers to, as call_draft.h has them.
Argument argumentFrom(const Json& value, const Resolver& resolve = {});

/// The dtype that a layer computes in; empty if it has none.
std::string computingDType(const Json& settings);
/// From a list of sizes and nulls.
DeclaredType typeFrom(const Json& shape, std::string_view dtype);

/// Adds those that matter and that the node does not have yet. A wrapper gets those of its cell or its recurrent layer.
void addSettings(const Json& layer, Node& node);
/// For a node that has its settings; 1 where only references can tell.
Int resultCountOf(const Node& node);
/// Empty for Keras's own layers, "ops" for operations, and "custom" for the user's.
std::string domainOf(const Json& layer);

} // namespace shapescope::keras
