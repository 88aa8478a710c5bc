#include "core/infer/dialect.h"
#include "core/base/text.h"
#include "core/infer/rules/stablehlo/common.h"

namespace shapescope::stablehlo {
namespace {

bool isOfOwnDialect(const Node& node) {
    return hasWord("stablehlo mhlo chlo", std::string_view(node.op).substr(0, node.op.find('.')));
}

/// A call goes by what it calls.
std::string_view briefName(const Node& node) {
    for (const char* key : {"callee", "call_target_name"}) {
        const Attribute* target = node.attribute(key);
        if (const auto* name = target ? std::get_if<std::string>(&target->data) : nullptr) return *name;
    }
    return std::string_view(node.op).substr(isOfOwnDialect(node) ? node.op.find('.') + 1 : 0);
}

std::vector<std::string> namesInTables(const Node& node) {
    return {isOfOwnDialect(node) ? node.op.substr(node.op.find('.') + 1) : node.op};
}

} // namespace

std::vector<Dialect> dialects() {
    const Dialect dialect{
        .name = "stablehlo",
        .tables = {{"", controlOperators}, {"", elementwiseOperators}, {"", layerOperators}, {"", layoutOperators}},
        .trustsDeclared = true,
        .kernelsStartSpatial = true,
        .defaults =
            "batch_group_count=1 feature_group_count=1 window_strides=1 lhs_dilation=1 rhs_dilation=1 "
            "base_dilations=1 window_dilations=1 padding=0 strides=1 interior_padding=0 window_reversal=0",
        .quiet =
            "callee call_target_name api_version backend_config has_side_effect precision_config compare_type "
            "indices_are_sorted unique_indices index_vector_dim operand_layouts result_layouts error_message "
            "known_expanding_dimensions known_nonexpanding_dimensions reverse",
        .namingAttributes = "callee error_message",
        .idioms = {.logistic = "logistic", .product = "multiply", .errorFunction = "erf erfc", .root = "sqrt rsqrt"},
        .shortName = briefName,
        .tableNames = namesInTables,
    };
    return {dialect};
}

} // namespace shapescope::stablehlo
