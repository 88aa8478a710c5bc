#pragma once

#include "core/model/model.h"

namespace shapescope::onnx {

/// Changes to the main graph of a Model. New values have names that no graph of the model uses.
struct Patch {
    struct Constant {
        std::string name;
        StoredTensor tensor; ///< with all its elements
    };
    struct NewNode {
        NodeId before; ///< those before the same node keep their order
        std::string op;
        std::vector<std::string> inputs;
        std::string output;                     ///< the node is named after it
        std::vector<Attribute> attributes = {}; ///< integers, or lists of them
    };
    struct NewInput {
        NodeId node;
        std::size_t position = 0;
        std::string value;
    };
    struct DroppedAttribute {
        NodeId node;
        std::string name;
    };

    std::vector<Constant> constants;
    std::vector<NewNode> nodes;
    std::vector<NewInput> inputs;
    std::vector<DroppedAttribute> droppedAttributes;
    std::vector<std::string> changes; ///< a sentence each
};

} // namespace shapescope::onnx
