#include "core/infer/dialect.h"
#include "core/infer/rules/keras/common.h"

namespace shapescope::keras {
namespace {

/// A wrapped function of TensorFlow goes by its own name.
std::string_view calledName(const Node& node) {
    for (const char* key : {"function", "attr_name"}) {
        const Attribute* wrapped = *node.domain == "ops" ? node.attribute(key) : nullptr;
        if (const auto* name = wrapped ? std::get_if<std::string>(&wrapped->data) : nullptr)
            return std::string_view(*name).substr(name->rfind('.') + 1);
    }
    return node.op;
}

std::vector<std::string> calledNames(const Node& node) {
    return {std::string(calledName(node))};
}

} // namespace

std::vector<Dialect> dialects() {
    const Dialect dialect{
        .name = "keras",
        .tables = {{"", layerOperators},
                   {"", spatialOperators},
                   {"", sequenceOperators},
                   {"ops", arithmeticOperators},
                   {"ops", arrayOperators},
                   {"ops", networkOperators}},
        .declaredTypesAreHints = true,
        .promotesDTypes = true,
        .kernelsStartSpatial = true,
        .takesCalls = true,
        .spreadsTuples = true,
        .spreadsLists = true,
        .defaults =
            "dtype=float32 data_format=channels_last activation=linear strides=1 dilation_rate=1 groups=1 "
            "depth_multiplier=1 dropout=0.0 recurrent_dropout=0.0 padding=valid recurrent_activation=sigmoid",
        .quiet =
            "use_bias center scale epsilon momentum kernel_size function attr_name unit_forget_bias implementation "
            "reset_after zero_output_for_mask input_dim output_dim input_length query_shape key_shape value_shape "
            "renorm_momentum backward_layer bias_axes",
        .idioms = {.logistic = "Sigmoid sigmoid",
                   .product = "Multiply multiply",
                   .errorFunction = "Erf erf",
                   .root = "Sqrt Rsqrt sqrt rsqrt"},
        .shortName = calledName,
        .tableNames = calledNames,
    };
    return {dialect};
}

} // namespace shapescope::keras
