#include "core/infer/rules/aten/dialect.h"

#include "core/infer/rules/aten/names.h"
#include "core/infer/rules/executorch/tables.h"

namespace shapescope::executorch {
namespace {

constexpr std::string_view kDelegateDomain = "delegate";

/// A delegate's `op` is the name of its back end, and one row serves them all.
std::vector<std::string> kernelOrDelegateNames(const Node& node) {
    if (*node.domain == kDelegateDomain) return {std::string(kDelegateDomain)};
    return aten::namesInTables(node);
}

} // namespace

std::vector<Dialect> dialects() {
    Dialect dialect = aten::schemaDialect();
    dialect.name = "executorch";
    dialect.tables.push_back({kDelegateDomain, delegateOperators});
    dialect.tables.push_back({"instruction", instructionOperators});
    dialect.tables.push_back({"xnnpack", xnnpackOperators});
    dialect.trustsDeclared = true;
    dialect.passesResults = true;
    dialect.tableNames = kernelOrDelegateNames;
    return {dialect};
}

} // namespace shapescope::executorch
