#pragma once

#include "core/formats/coreml/workshop.h"

namespace shapescope::coreml {

/// What one layer of a NeuralNetwork has besides its blobs.
struct LayerParameters {
    std::string kind;
    std::vector<std::pair<std::string, Argument>> settings = {};
    std::vector<std::pair<std::string, StoredTensor>> weights = {};
    std::map<std::string, std::string_view> networks = {};
};

/// From the field of a NeuralNetworkLayer that says what it is.
LayerParameters parametersFrom(std::uint32_t number, std::string_view bytes, Workshop& shop);

/// The name of the layer at this field, and the fields of its message; empty if it is not known. A field is
/// "number:name", and then ":kind" unless it is an integer. See layer_parameters.cpp for the kinds.
std::pair<std::string_view, std::string_view> schemaOfLayer(std::uint32_t number);
std::string_view fieldsOfMessage(std::string_view name);

} // namespace shapescope::coreml
