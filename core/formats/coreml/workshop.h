#pragma once

#include "core/base/progress.h"
#include "core/formats/coreml/description.h"
#include "core/formats/weight_file.h"

namespace shapescope::coreml {

/// What the readers of all the parts of one file share.
struct Workshop {
    const InputFile& file;
    const Progress& progress;
    ModelBuilder builder{"coreml"};
    std::map<std::string, WeightFile> weightFiles = {};
    std::map<GraphId, UniqueNames> ids = {};

    Value& value(ValueId id) { return builder.model().values[id]; }
    ValueId newValue(GraphId graph, std::string_view name) {
        return builder.newValue(graph, ids[graph].make(std::string(name)));
    }
    /// For a tensor whose bytes are a part of the file.
    void placeInFile(StoredTensor& tensor, std::string_view bytes) const;
};

/// The names that a block, a network or a model of a pipeline can see.
struct Names {
    GraphId graph;
    ScopeId module = {};
    Names* outer = nullptr;
    std::map<std::string, ValueId, std::less<>> own = {};

    /// Empty if nothing has that name.
    ValueId find(std::string_view name) const;
    /// For a name that nothing has, this makes a value that nothing gives.
    ValueId use(Workshop& shop, std::string_view name);
    ValueId define(Workshop& shop, std::string_view name);
    /// Makes an input of the graph, which all the models of a pipeline see.
    ValueId defineInput(Workshop& shop, std::string_view name, DeclaredType type);
};

} // namespace shapescope::coreml
