#pragma once

#include "core/formats/coreml/workshop.h"

namespace shapescope::coreml {

/// Adds the function of an ML Program that `description` is of, and returns its outputs.
std::vector<ValueId> addFunction(std::string_view program, const Description& description, Workshop& shop,
                                 Names& names);

} // namespace shapescope::coreml
