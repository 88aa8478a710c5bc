#include "core/infer/dialect.h"
#include "core/infer/rules/coreml/common.h"

namespace shapescope::coreml {

namespace {

/// Two kinds of layer stand for many functions.
std::string_view functionOf(const Node& node) {
    const Attribute* type = node.op == "activation" || node.op == "unary" ? node.attribute("type") : nullptr;
    const auto* name = type ? std::get_if<std::string>(&type->data) : nullptr;
    return name && *name != "linear" ? *name : node.op;
}

} // namespace

std::vector<Dialect> dialects() {
    const Dialect dialect{
        .name = "coreml",
        .tables = {{"", controlOperators},
                   {"", elementwiseOperators},
                   {"", layoutOperators},
                   {"", programLayerOperators},
                   {"layer", imageLayerOperators},
                   {"layer", tensorLayerOperators},
                   {"model", wholeModelOperators}},
        .trustsDeclared = true,
        .castsOutputs = true,
        .preparesWeights = true,
        .widensWeights = true,
        .takesCalls = true,
        .spreadsTuples = true,
        .spreadsLists = true,
        .defaults =
            "strides=1 stride=1 dilations=1 dilationFactor=1 groups=1 nGroups=1 pad=0 paddingAmounts=0 pad_type=valid "
            "padding=valid interleave=0 batch_dims=0 transpose_x=0 transpose_y=0 ceil_mode=0 squeeze_mask=0 "
            "squeezeMasks=0 mode=channelFirst",
        .quiet =
            "rank5 givesVector validate_indices epsilon eps outputChannels inputChannels kernelChannels channels "
            "vocabSize embeddingSize weightMatrixFirstDimension weightMatrixSecondDimension normalizedShape blob_bytes",
        .idioms = {.logistic = "sigmoid",
                   .product = "mul multiply multiplyBroadcastable",
                   .errorFunction = "erf",
                   .root = "sqrt rsqrt"},
        .shortName = functionOf,
    };
    return {dialect};
}

} // namespace shapescope::coreml
