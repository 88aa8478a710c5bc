#include "core/infer/dialect.h"

#include "core/infer/rules/tflite/tables.h"

namespace shapescope::tflite {

std::vector<Dialect> dialects() {
    const std::vector<OperatorTable> tables{
        {"", controlOperators}, {"", elementwiseOperators}, {"", indexingOperators},
        {"", layerOperators},   {"", layoutOperators},
    };
    const Dialect dialect{
        .name = "tflite",
        .tables = tables,
        .trustsDeclared = true,
        .promotesDTypes = true,
        .defaults = "fused_activation_function=NONE",
        .quiet = "epsilon pot_scale_int16 quantized_bias_type values_count weights_format",
        .namingAttributes = "", // a composite operator's name says what it computes
    };
    return {dialect};
}

} // namespace shapescope::tflite
