#pragma once

#include "core/formats/coreml/workshop.h"

namespace shapescope::coreml {

/// Adds the layers of a NeuralNetwork, and returns its outputs.
std::vector<ValueId> addNetwork(std::string_view network, const Description& description, Workshop& shop, Names& names);

/// `hasBatch` gives an image a first axis of 1.
DeclaredType typeOfInput(const Feature& input, bool hasBatch, Workshop& shop);

} // namespace shapescope::coreml
