#pragma once

#include <pugixml.hpp>

#include "core/model/model.h"

// What the attributes of a layer and of its ports say.

namespace shapescope::openvino {

/// From a precision such as "FP16", or an element type such as "f16".
DType dtypeOf(std::string_view name);
/// A port without sizes is a scalar or has an unknown rank, so it declares no shape.
DeclaredType typeOfPort(pugi::xml_node port);
/// From text such as "1..8,?,3". A range becomes a symbol of `model`, unless that is null.
std::optional<std::vector<DeclaredDim>> shapeFrom(std::string_view text, std::string_view input, Model* model);
void addAttributes(pugi::xml_node layer, Node& node);
/// The modules in a layer's name.
std::vector<std::string_view> modulesOf(std::string_view name);

} // namespace shapescope::openvino
