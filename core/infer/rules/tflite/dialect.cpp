#include "core/infer/dialect.h"

#include "core/base/text.h"
#include "core/infer/rules/tensorflow/tables.h"
#include "core/infer/rules/tflite/tables.h"

namespace shapescope::tflite {
namespace {

/// Each accelerator's compiler has a custom operator of its own, and one row serves them all. A Flex operator is
/// TensorFlow's.
std::vector<std::string> builtinOrAcceleratorNames(const Node& node) {
    if (hasWord("edgetpu-custom-op ethos-u NeutronGraph", node.op)) return {"accelerator"};
    constexpr std::string_view kFlex = "Flex";
    if (node.op.starts_with(kFlex)) return {node.op, node.op.substr(kFlex.size())};
    return {node.op};
}

} // namespace

std::vector<Dialect> dialects() {
    std::vector<OperatorTable> tables{
        {"", controlOperators}, {"", elementwiseOperators}, {"", indexingOperators},
        {"", layerOperators},   {"", layoutOperators},      {"", listOperators},
    };
    std::ranges::copy(tensorflow::tablesOnTensors(), std::back_inserter(tables));
    const Dialect dialect{
        .name = "tflite",
        .tables = tables,
        .trustsDeclared = true,
        .promotesDTypes = true,
        .defaults = "fused_activation_function=NONE",
        .quiet = "epsilon pot_scale_int16 quantized_bias_type values_count weights_format",
        .namingAttributes = "", // a composite operator's name says what it computes
        .idioms = {.logistic = "LOGISTIC", .product = "MUL", .root = "SQRT RSQRT"},
        .tableNames = builtinOrAcceleratorNames,
    };
    return {dialect};
}

} // namespace shapescope::tflite
