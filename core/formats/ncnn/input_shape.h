#pragma once

#include "core/formats/ncnn/layer_line.h"
#include "core/model/model.h"

namespace shapescope::ncnn {

using Readers = std::multimap<std::string_view, const LayerLine*>; ///< by blob

/// Gives the blob of an Input the sizes that its line has. Without any, it guesses from the first layer that tells.
void declareInput(const LayerLine& input, const Readers& readers, Value& blob);

} // namespace shapescope::ncnn
