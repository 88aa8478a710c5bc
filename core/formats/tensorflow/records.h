#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "core/base/checked.h"

// The messages of a GraphDef and a SavedModel, as views of their bytes. Parsing throws protozero's exceptions.

namespace shapescope::tensorflow {

struct NodeRecord {
    std::string_view name;
    std::string_view op;
    std::string_view device;
    std::vector<std::string_view> inputs;
    std::vector<std::pair<std::string_view, std::string_view>> attributes; ///< each an AttrValue

    /// Empty if it is absent.
    std::string_view attribute(std::string_view key) const;
};

struct FunctionRecord {
    struct Parameter {
        std::string_view name;
        Int dtype = 0;
    };

    std::string_view name;
    std::vector<Parameter> inputs;
    std::vector<std::string_view> outputs; ///< what each of them returns
    std::vector<NodeRecord> nodes;
};

struct SignatureRecord {
    struct End {
        std::string_view key;
        std::string_view tensor;
        Int dtype = 0;
        std::string_view shape; ///< a TensorShapeProto
    };

    std::string_view name;
    std::vector<End> inputs;
    std::vector<End> outputs;
};

struct ProgramRecord {
    std::vector<NodeRecord> nodes;
    std::map<std::string_view, FunctionRecord> functions;
    std::vector<SignatureRecord> signatures; ///< the usual one first
    Int producer = 0;                        ///< the version of the GraphDef
    std::string_view release;                ///< of TensorFlow
    std::vector<std::string_view> tags;
};

NodeRecord parseNode(std::string_view bytes);
ProgramRecord parseGraphDef(std::string_view bytes);
/// Its meta graph for serving, or else its first.
ProgramRecord parseSavedModel(std::string_view bytes);

} // namespace shapescope::tensorflow
