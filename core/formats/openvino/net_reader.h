#pragma once

#include <pugixml.hpp>

#include "core/base/progress.h"
#include "core/formats/weight_file.h"

namespace shapescope::openvino {

Model modelOfNet(pugi::xml_node net, WeightFile& weights, const Progress& progress);

} // namespace shapescope::openvino
