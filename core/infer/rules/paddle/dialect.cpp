#include "core/infer/dialect.h"

#include "core/infer/rules/paddle/tables.h"

namespace shapescope::paddle {
namespace {

std::string_view nameAfterDialect(const Node& node) {
    return std::string_view(node.op).substr(node.op.find('.') + 1);
}

std::vector<std::string> pirOrLegacyNames(const Node& node) {
    constexpr std::string_view kOwn = "pd_op.";
    std::string_view op = node.op;
    if (op.find('.') == std::string_view::npos) return {"legacy." + node.op, node.op};
    if (op.starts_with(kOwn)) op.remove_prefix(kOwn.size());
    if (op.ends_with('_')) op.remove_suffix(1);
    return {std::string(op)};
}

} // namespace

std::vector<Dialect> dialects() {
    const std::vector<OperatorTable> tables{
        {"", controlOperators}, {"", elementwiseOperators}, {"", indexingOperators}, {"", layerOperators},
        {"", layoutOperators},  {"", sourceOperators},      {"", visionOperators},
    };
    const Dialect dialect{
        .name = "paddle",
        .tables = tables,
        .trustsDeclared = true,
        .promotesDTypes = true,
        .hasEffects = true,
        .takesCalls = true,
        .spreadsTuples = true,
        .firstArguments = "input data X Input",
        .defaults = "data_format=AnyLayout data_format=NCHW data_layout=AnyLayout data_layout=NCHW",
        .quiet =
            "Scale_in Scale_in_eltwise Scale_out Scale_weights Scale_x Scale_y bias_after_scale epsilon exclusive "
            "fuse_alpha fuse_beta group_inputs group_outputs infer_flags is_test mkldnn_data_type momentum place "
            "stop_gradient use_cudnn use_global_stats workspace_size_MB",
        .namingAttributes = "name parameter_name",
        .idioms = {"sigmoid", "multiply elementwise_mul", "erf", "sqrt rsqrt"},
        .shortName = nameAfterDialect,
        .tableNames = pirOrLegacyNames,
    };
    return {dialect};
}

} // namespace shapescope::paddle
