#include "core/base/text.h"
#include "core/measure/onnx/runtime_placement.h"
#include "core/measure/onnx/tensorrt_profile.h"

namespace shapescope::onnx {
namespace {

bool isListWith(std::string_view head, std::string_view a, std::string_view b) {
    return trimmed(withoutByteOrderMark(head)).starts_with('[') && head.find(a) != std::string_view::npos &&
           head.find(b) != std::string_view::npos;
}

bool isRuntimeTrace(std::string_view head) {
    return isListWith(head, "\"cat\"", "\"dur\"");
}

bool isLayerProfile(std::string_view head) {
    return isListWith(head, "\"timeMs\"", "\"averageMs\"");
}

Profile readRuntimeProfile(std::string_view bytes, const Document& document, const Progress& progress) {
    return placeKernels(readRuntimeTrace(bytes, progress), document);
}

} // namespace

std::vector<Profiler> profilers() {
    return {{"ONNX Runtime", "onnx", isRuntimeTrace, readRuntimeProfile},
            {"TensorRT", "onnx", isLayerProfile, readLayerProfile}};
}

} // namespace shapescope::onnx
