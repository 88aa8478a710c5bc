#pragma once

#include <map>
#include <pugixml.hpp>

#include "core/model/builder.h"

// A body's ends are tied to its layer's ports by a map. These put them in the order that the rules expect, and say the
// rest in attributes, which rules/openvino/control.cpp describes.

namespace shapescope::openvino {

/// A net's Parameters and Results, by the ids of their layers.
struct Ends {
    GraphId graph;
    std::map<Int, ValueId> parameters = {};
    std::map<Int, ValueId> results = {};
};

void tieBranch(pugi::xml_node layer, pugi::xml_node portMap, const Ends& ends, ModelBuilder& builder);
void tieLoop(pugi::xml_node layer, const Ends& ends, ModelBuilder& builder, Node& node);

} // namespace shapescope::openvino
