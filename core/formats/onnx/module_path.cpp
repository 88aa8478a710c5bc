#include "core/formats/onnx/module_path.h"

#include "core/base/text.h"

namespace shapescope::onnx {

std::vector<std::string_view> modulePath(std::string_view nodeName, std::string_view nameScopes) {
    std::vector<std::string_view> path;
    if (nameScopes.empty()) {
        // TensorFlow's converters join the names of fused nodes with semicolons.
        path = split(nodeName.substr(0, nodeName.find(';')), '/');
    } else {
        // A Python list of ever longer dotted paths, such as ['', 'encoder', 'encoder.layers.0', 'add_1'].
        const std::vector<std::string_view> quoted = split(nameScopes, '\'');
        std::string_view outer;
        for (std::size_t i = 1; i < quoted.size(); i += 2) {
            const std::string_view full = quoted[i];
            const bool nested = full.size() > outer.size() && full.starts_with(outer) && full[outer.size()] == '.';
            path.push_back(nested ? full.substr(outer.size() + 1) : full);
            outer = full;
        }
    }
    if (!path.empty()) path.pop_back(); // the node itself
    return path;
}

std::string_view moduleClass(const Node& node, std::string_view path) {
    // Such as ": Net/encoder: models.Encoder/encoder.fc: torch.nn.Linear/linear: aten.linear.default".
    for (const std::string_view entry : split(lookUp(node.metadata, "namespace"), '/')) {
        if (entry.starts_with(path) && entry.substr(path.size()).starts_with(": "))
            return entry.substr(path.size() + 2);
    }
    return {};
}

} // namespace shapescope::onnx
