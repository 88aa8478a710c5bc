#pragma once

#include <string>
#include <vector>

#include "core/document/sizing.h"

namespace shapescope {

/// How a copy is to differ from its model. Values, blocks and symbols go by the names that the model has for them.
struct Edits {
    SizeFlags sizes = {};                  ///< with `fixes`, the copy has these sizes and no arithmetic on them
    bool declaresShapes = false;           ///< it states every inferred type
    std::vector<std::string> freed = {};   ///< symbols that become really dynamic
    std::vector<std::string> from = {};    ///< values that become inputs
    std::vector<std::string> to = {};      ///< values that replace the outputs
    std::string scope = {};                ///< the only block that stays
    std::vector<std::string> exposed = {}; ///< further outputs, or "all"
    std::vector<std::pair<std::string, std::string>> renamed = {}; ///< inputs, outputs and symbols
};

} // namespace shapescope
