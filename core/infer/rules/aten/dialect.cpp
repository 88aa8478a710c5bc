#include "core/infer/rules/aten/dialect.h"

#include "core/formats/pytorch/dtypes.h"
#include "core/infer/call.h"
#include "core/infer/rules/aten/autocast.h"
#include "core/infer/rules/aten/names.h"
#include "core/infer/rules/aten/tables.h"

namespace shapescope::aten {
namespace {

constexpr std::string_view kPythonDialect = "aten-python";
constexpr std::string_view kScriptDialect = "aten-script";

std::string searchUrl(const Node& node) {
    if (!node.domain->empty()) return {};
    return "https://docs.pytorch.org/docs/stable/search.html?q=" + std::string(bareName(node));
}

std::string spellScalarType(std::string_view attribute, Int code) {
    if (attribute != "dtype" || dtypeFromScalarType(code) == DType::Unknown) return {};
    return "torch." + std::string(infoOf(dtypeFromScalarType(code)).name);
}

bool isTorchDType(std::string_view text) {
    return dtypeFromTorchName(text) != DType::Unknown;
}

/// In source code a call gives one value, which may be a tuple or a list.
Dialect sourceDialect(std::string_view name) {
    Dialect dialect = schemaDialect();
    dialect.name = name;
    dialect.spreadsTuples = false;
    dialect.spreadsLists = false;
    return dialect;
}

} // namespace

Dialect schemaDialect() {
    const std::vector<OperatorTable> tables{
        {"", Autocasting<activationOperators>::rows},
        {"", controlOperators},
        {"", conversionOperators},
        {"", Autocasting<elementwiseOperators>::rows},
        {"", Autocasting<indexingOperators>::rows},
        {"", Autocasting<joiningOperators>::rows},
        {"", Autocasting<layoutOperators>::rows},
        {"", Autocasting<matrixOperators>::rows},
        {"", numberOperators},
        {"", packedOperators},
        {"", Autocasting<recurrentOperators>::rows},
        {"", Autocasting<reductionOperators>::rows},
        {"", sourceOperators},
        {"", Autocasting<spatialOperators>::rows},
        {"", Autocasting<spectralOperators>::rows},
        {"", splittingOperators},
    };
    return {
        .name = "aten",
        .tables = tables,
        .promotesDTypes = true,
        .hasEffects = true,
        .takesCalls = true,
        .spreadsTuples = true,
        .spreadsLists = true,
        // The schemas say `self` where the Python functions say `input`.
        .firstArguments = "self input data a",
        .quiet =
            "_stacklevel allow_tf32 benchmark cudnn_enable cudnn_enabled deterministic device dropout_p eps "
            "inplace layout memory_format momentum norm_type normalized_shape",
        .idioms = {"sigmoid", "mul multiply", "erf", "sqrt rsqrt"},
        .shortName = bareName,
        .tableNames = namesInTables,
        .worksInPlace = updatesInPlace,
        .referenceUrl = searchUrl,
        .dtypeOfCode = spellScalarType,
        .isDTypeName = isTorchDType,
    };
}

std::vector<Dialect> dialects() {
    return {schemaDialect(), sourceDialect(kPythonDialect), sourceDialect(kScriptDialect)};
}

bool isFromPython(Call& call) {
    return call.dialect().name == kPythonDialect;
}

bool isFromScript(Call& call) {
    return call.dialect().name == kScriptDialect;
}

} // namespace shapescope::aten
