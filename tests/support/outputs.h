#pragma once

#include "tests/support/onnx_file.h"

namespace shapescope::test {

/// The sizes of the main graph's outputs, one after the other.
inline std::string sizesOfOutputs(const Opened& opened) {
    std::string sizes;
    for (const ValueId output : opened.model().mainGraph().outputs)
        sizes += opened.sizes(opened.model().values[output].name);
    return sizes;
}

inline const Node& firstNode(const Opened& opened, std::string_view op) {
    const auto found = std::ranges::find(opened.model().nodes, op, &Node::op);
    if (found == opened.model().nodes.end()) throw std::out_of_range("no node is a " + std::string(op));
    return *found;
}

inline std::filesystem::path dataPath(const std::string& name) {
    return sourcePath("tests/data/" + name);
}

/// The graph JSON that comes of opening the model's graph JSON.
inline std::string jsonAfterReopening(const Opened& opened) {
    std::filesystem::remove(scratchPath("reopened.json"));
    return Opened(save(opened.json(), "reopened.json")).json();
}

} // namespace shapescope::test
