#pragma once

#include <unordered_map>

#include "core/base/progress.h"
#include "core/io/json_file.h"
#include "core/model/builder.h"

namespace shapescope::pytorch {

/// Reads the graphs of one exported program: their values, nodes and bodies.
class ExportedGraphReader {
public:
    /// `symbolPrefix` keeps the symbols of several programs in one archive apart.
    ExportedGraphReader(ModelBuilder& builder, std::string symbolPrefix, const Progress& progress)
        : builder_(builder), symbolPrefix_(std::move(symbolPrefix)), progress_(progress) {}

    /// All that the file calls inputs become inputs, weights too.
    void read(const Json& record, GraphId graph);
    /// A SymInt of the file.
    DeclaredDim dimOf(const Json& size);

private:
    void readValues(const Json& record, GraphId graph);
    void readNode(const Json& record, GraphId graph);
    Argument argumentOf(const Json& choice, GraphId graph);

    ModelBuilder& builder_;
    std::string symbolPrefix_;
    const Progress& progress_;
    std::unordered_map<std::string, DeclaredDim> dims_;
    bool autocasts_ = false; ///< in the graph that is being read
};

/// By the numbers of torch.export's own schema, which are not ATen's.
DType dtypeFromExport(const Json& code);
/// The one key of a union, and its value.
std::pair<std::string_view, const Json*> choiceOf(const Json& choice);

} // namespace shapescope::pytorch
