#pragma once

#include "core/model/model.h"

namespace shapescope {

/// How a language model's tensors bear out its configuration.
struct TensorCheck {
    Int agreeing = 0;                             ///< tensors whose shapes follow from the configuration
    std::vector<std::string> contradictions = {}; ///< each a sentence; any of them puts the layers in doubt
    std::vector<std::string> remarks = {};        ///< differences that leave the layers as they are
    ValueId embedding = {};
    ValueId head = {};
    std::vector<std::vector<ValueId>> layers = {};
    std::vector<ValueId> others = {}; ///< such as the last norm, or an encoder for pictures
};

/// The model must have a `language`.
TensorCheck checkTensors(const Model& model);

/// Whether it is a weight of one or all of a layer's routed experts.
bool isOfRoutedExperts(std::string_view tensorName);

} // namespace shapescope
