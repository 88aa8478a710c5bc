#pragma once

#include <unordered_set>

#include "core/formats/pytorch/script_item.h"
#include "core/formats/pytorch/tensors.h"
#include "core/io/python/syntax.h"

namespace shapescope::pytorch {

/// A class or a function of the archive's code.
struct Definition {
    const python::Statement* statement = nullptr;
    std::string_view file = {};

    /// Of a class.
    Definition method(std::string_view name) const;
};

/// The code, the modules and the tensors of a TorchScript archive.
class ScriptArchive {
public:
    /// Adds the parameters and buffers to the main graph.
    ScriptArchive(const Archive& archive, ModelBuilder& builder, UniqueNames& names);

    Item root() const { return {.kind = Item::Kind::Module, .object = &data_.root()}; }
    /// By its name from `__torch__` on. Its statement is null if there is none.
    Definition find(std::string_view qualifiedName);
    /// Unset if the module has none of this name.
    Item attribute(const Item& module, std::string_view name);
    /// `CONSTANTS.c3`
    Item constant(std::string_view name);
    /// The example that `forward` was traced with: for each argument its tensor, or a list of them. Null if it has
    /// none.
    const Pickled* tracedInputs();
    std::optional<StoredTensor> exampleTensor(const Pickled& record) { return examples_.tensorOf(record); }
    void addNotices() const { weights_.addNotices(builder_); }

private:
    struct File {
        std::string text;
        std::unordered_map<std::string_view, const python::Statement*> definitions;
        std::vector<python::Statement> statements;
    };

    void addWeights(const Pickled& module, const std::string& path, int depth);
    Item itemOf(const Pickled& record, const std::string& path, TensorSource& source, int depth);

    const Archive& archive_;
    ModelBuilder& builder_;
    UniqueNames& names_;
    std::string folder_;
    Pickle data_;
    std::unique_ptr<Pickle> constants_;
    std::unique_ptr<Pickle> traced_;
    TensorSource weights_;
    TensorSource constantTensors_;
    TensorSource examples_;
    std::map<std::string, File> files_;
    std::unordered_set<const Pickled*> visited_;
    std::size_t itemsLeft_ = 0;
};

} // namespace shapescope::pytorch
