#pragma once

#include <map>

#include "core/base/progress.h"
#include "core/model/argument.h"

namespace shapescope::ncnn {

/// One line of a .param.
struct LayerLine {
    std::string type;
    std::string name;
    std::vector<std::string> inputs = {};
    std::vector<std::string> outputs = {};
    std::map<Int, Argument> settings = {};

    /// The setting with this key, as an integer that cannot make a product overflow.
    Int number(Int key, Int fallback = 0) const;
};

/// Throws Error, with the number of the line.
std::vector<LayerLine> parseLayers(std::string_view text, const Progress& progress);

/// What the manual of ncnn calls a layer's key; "key7" for one that is not known, and empty for a mere hint.
std::string nameOfKey(std::string_view type, Int key);

} // namespace shapescope::ncnn
