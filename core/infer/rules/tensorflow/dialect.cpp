#include "core/infer/rules/tensorflow/tables.h"

namespace shapescope::tensorflow {

std::vector<OperatorTable> tablesOnTensors() {
    return {{"", elementwiseOperators}, {"", imageAndSignalOperators}, {"", indexingOperators}, {"", layerOperators},
            {"", layoutOperators},      {"", matrixOperators},         {"", textOperators}};
}

std::vector<Dialect> dialects() {
    std::vector<OperatorTable> tables = tablesOnTensors();
    tables.insert(tables.end(), {{"", controlOperators}, {"", listOperators}, {"", stateOperators}});
    const Dialect dialect{
        .name = "tensorflow",
        .tables = tables,
        .hasEffects = true,
        .kernelsStartSpatial = true,
        .defaults = "data_format=NHWC dilations=1 strides=1 keep_dims=0 explicit_paddings=0",
        .quiet =
            "T U N Tin Tout Tidx Tindices Tparams Taxis Tshape Tperm Tpaddings Tmultiples Tdim Tlen Tcond TI Index "
            "Tblock_shape Tcrops Treal Tcomplex SrcT Truncate index_type out_type output_type shape_type after "
            "element_dtype use_cudnn_on_gpu grad_a grad_b grad_x grad_y config config_proto executor_type container "
            "output_shapes parallel_iterations incompatible_shape_error",
        .namingAttributes = "after f frame_name next_iteration shared_name debug_name",
        .idioms = {.logistic = "Sigmoid", .product = "Mul", .errorFunction = "Erf Erfc", .root = "Sqrt Rsqrt"},
    };
    return {dialect};
}

} // namespace shapescope::tensorflow
