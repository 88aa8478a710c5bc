#include "core/infer/dialect.h"
#include "core/infer/rules/ncnn/common.h"

namespace shapescope::ncnn {
namespace {

DType dtypeOfScaledInput(const Node& node) {
    const Attribute* term = node.attribute("int8_scale_term");
    return term && asArgument(term->data).integer != 0 ? DType::Int8 : DType::Unknown;
}

/// Three kinds of layer stand for many functions.
std::string_view functionOfLayer(const Node& node) {
    const Attribute* type = node.attribute("op_type");
    if (const auto* name = type ? std::get_if<std::string>(&type->data) : nullptr) return *name;
    return node.op == "BinaryOp" && !type ? std::string_view("add") : std::string_view(node.op);
}

} // namespace

std::vector<Dialect> dialects() {
    const Dialect dialect{
        .name = "ncnn",
        .tables = {{"", elementwiseOperators}, {"", layerOperators}, {"", layoutOperators}},
        .widensWeights = true,
        .takesCalls = true,
        .spreadsTuples = true,
        .spreadsLists = true,
        .defaults =
            "dilation_w=1 dilation_h=1 stride_w=1 stride_h=1 pad_left=0 pad_right=0 pad_top=0 pad_bottom=0 group=1 "
            "activation_type=none global_pooling=0 with_scalar=0",
        .quiet =
            "bias_term weight_data_size int8_scale_term fixbug0 scale_data_size bias_data_size num_slope channels "
            "affine affine_size eps op_type",
        .idioms = {.logistic = "Sigmoid", .product = "mul prod", .errorFunction = "Erf", .root = "sqrt rsqrt"},
        .shortName = functionOfLayer,
        .roundsInputTo = dtypeOfScaledInput,
    };
    return {dialect};
}

} // namespace shapescope::ncnn
