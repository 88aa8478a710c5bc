#include "core/infer/dialect.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/formats/onnx/dtypes.h"
#include "core/infer/rules/onnx/tables.h"

namespace shapescope::onnx {
namespace {

std::string specificationUrl(const Node& node) {
    constexpr std::string_view kContributed =
        "https://github.com/microsoft/onnxruntime/blob/main/docs/ContribOperators.md";
    if (node.domain == "com.microsoft") return fmt::format("{}#com.microsoft.{}", kContributed, node.op);
    if (node.op == "SimplifiedLayerNormalization") return std::string(kContributed);
    std::string domain = node.domain;
    std::erase(domain, '.');
    return fmt::format("https://onnx.ai/onnx/operators/onnx_{}_{}.html", domain, node.op);
}

std::string spellDataType(std::string_view attribute, Int code) {
    if (!hasWord("to dtype output_dtype output_datatype stash_type", attribute)) return {};
    return std::string(infoOf(dtypeFromOnnx(code)).name);
}

} // namespace

std::vector<Dialect> dialects() {
    const std::vector<OperatorTable> tables{
        {"", activationOperators},
        {"", attentionOperators},
        {"", controlOperators},
        {"", conversionOperators},
        {"", elementwiseOperators},
        {"", indexingOperators},
        {"", layoutOperators},
        {"", matrixOperators},
        {"", normalisationOperators},
        {"", reductionOperators},
        {"", sequenceOperators},
        {"", signalAndTextOperators},
        {"", sourceOperators},
        {"", spatialOperators},
        {"ai.onnx.ml", classicalOperators},
        {"ai.onnx.preview", previewOperators},
        {"ai.onnx.preview.training", trainingOperators},
        {"com.microsoft", microsoftAttentionOperators},
        {"com.microsoft", microsoftLayerOperators},
        {"com.microsoft", microsoftOperators},
    };
    const Dialect dialect{
        .name = "onnx",
        .tables = tables,
        .ownDomain = "ai.onnx",
        .quiet = "epsilon is_test momentum",
        .referenceUrl = specificationUrl,
        .dtypeOfCode = spellDataType,
    };
    return {dialect};
}

} // namespace shapescope::onnx
