#include "core/infer/dialect.h"
#include "core/infer/rules/openvino/common.h"

namespace shapescope::openvino {
namespace {

DType dtypeOfLevels(const Node& node) {
    const Attribute* levels = node.op == "FakeQuantize" ? node.attribute("levels") : nullptr;
    const Int count = levels ? asArgument(levels->data).integer : kMaxInt;
    if (count <= 2) return DType::UInt1;
    if (count <= 16) return DType::Int4;
    return count <= 256 ? DType::Int8 : DType::Unknown;
}

} // namespace

std::vector<Dialect> dialects() {
    const Dialect dialect{
        .name = "openvino",
        .tables = {{"", controlOperators},
                   {"", detectionOperators},
                   {"", elementwiseOperators},
                   {"", indexingOperators},
                   {"", layerOperators},
                   {"", layoutOperators}},
        .trustsDeclared = true,
        .preparesWeights = true,
        .defaults =
            "auto_broadcast=numpy auto_pad=explicit strides=1 dilations=1 pads_begin=0 pads_end=0 output_padding=0 "
            "transpose_a=0 transpose_b=0 batch_dims=0 rounding_type=floor new_axis_mask=0 shrink_axis_mask=0 "
            "ellipsis_mask=0 antialias=0 clip=0",
        .quiet =
            "opset special_zero m_pythondiv output_type index_element_type cube_coeff eps eps_mode normalize_variance "
            "output_names activations_alpha activations_beta counts tests carried taken cuts given",
        .namingAttributes = "variable_id output_names",
        .idioms = {.logistic = "Sigmoid", .product = "Multiply", .errorFunction = "Erf", .root = "Sqrt"},
        .roundsInputTo = dtypeOfLevels,
    };
    return {dialect};
}

} // namespace shapescope::openvino
