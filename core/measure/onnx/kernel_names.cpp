#include "core/measure/onnx/kernel_names.h"

namespace shapescope::onnx {

NodeId nodeAtStartOf(const NameIndex& names, std::string_view name) {
    constexpr int kMostSuffixes = 12;
    for (int suffixes = 0; suffixes <= kMostSuffixes && !name.empty(); ++suffixes) {
        if (const NodeId node = names.nodeOrProducer(name)) return node;
        const std::size_t last = name.find_last_of("/_");
        if (last == std::string_view::npos) break;
        // Without its number, a name may be that of another node.
        const bool isNumber =
            last + 1 < name.size() && name.find_first_not_of("0123456789", last + 1) == std::string_view::npos;
        name = name.substr(0, last);
        if (isNumber && names.nodeOrProducer(name)) break;
    }
    return {};
}

} // namespace shapescope::onnx
