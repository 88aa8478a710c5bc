#include "core/formats/format.h"
#include "core/formats/onnx/module_path.h"
#include "core/formats/onnx/onnx_reader.h"
#include "core/formats/other_files.h"

namespace shapescope::onnx {
namespace {

std::string explainRuntimeFile(std::string_view head) {
    const bool isRuntimeFile = head.size() >= 8 && head.substr(4, 4) == "ORTM";
    return isRuntimeFile ? notSupported("an ONNX Runtime .ort model") : "";
}

} // namespace

Format descriptor() {
    const Flavour model{
        .id = "onnx",
        .title = "ONNX",
        .dialect = "onnx",
        .copiesValueMetadata = true,
        .stackTraceKeys = "stack_trace pkg.torch.onnx.stack_trace",
        .frameworkFolders = "/torch/ /paddle/",
        .numberedSymbolPrefix = "p2o.DynamicDimension.",
        .learnedAttributes = "coefficients intercepts rho class_weights target_weights leaf_weights",
        .fittedAttributes = "support_vectors prob_a prob_b nodes_values nodes_splits",
        .paddingDomains = "com.microsoft.nchwc",
        .moduleClass = moduleClass,
    };
    return {
        .title = "ONNX",
        .prominence = 80,
        .flavours = {model},
        .extensions = ".onnx",
        .fileTypes = {{"application/x-onnx", "ONNX model", ".onnx"}},
        .evidence = Format::Evidence::Guess,
        .recognise = recognise,
        .probe = probe,
        .wholeOf = byName,
        .explain = explainRuntimeFile,
        .read = read,
    };
}

} // namespace shapescope::onnx
