#include "core/infer/dialect.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/text.h"
#include "core/formats/onnx/dtypes.h"
#include "core/infer/rules/onnx/defaults.h"
#include "core/infer/rules/onnx/input_dtypes.h"
#include "core/infer/rules/onnx/tables.h"

namespace shapescope::onnx {
namespace {

std::string specificationUrl(const Node& node) {
    constexpr std::string_view kContributed =
        "https://github.com/microsoft/onnxruntime/blob/main/docs/ContribOperators.md";
    if (*node.domain == "com.microsoft") return fmt::format("{}#com.microsoft.{}", kContributed, node.op);
    if (node.op == "SimplifiedLayerNormalization") return std::string(kContributed);
    const auto isNamed = [&](const Operator& row) { return hasWord(row.name, node.op); };
    const bool isLegacy = node.domain->empty() && std::ranges::any_of(legacyOperators(), isNamed);
    if (isLegacy || *node.domain == "com.microsoft.nchwc") return {};
    std::string domain = *node.domain;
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
        {"", legacyOperators},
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
        {"com.microsoft.nchwc", blockedOperators},
    };
    const Dialect dialect{
        .name = "onnx",
        .tables = tables,
        .ownDomain = "ai.onnx",
        .axisNamesAreHints = true,
        .quiet = "epsilon is_test momentum",
        .idioms = {"Sigmoid", "Mul", "Erf", "Sqrt"},
        .referenceUrl = specificationUrl,
        .dtypeOfCode = spellDataType,
        .refusesDType = refusesDType,
        .furtherDefaults = specifiedDefaults,
    };
    return {dialect};
}

} // namespace shapescope::onnx
