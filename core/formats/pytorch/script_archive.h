#pragma once

#include <set>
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

/// Whether an operator of this name, such as "append", changes the list or the dict that it is given.
bool editsContainer(std::string_view name);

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
    /// Whether any method sets an attribute of this name, or changes its list, after the module is loaded.
    bool isWritten(std::string_view name) const { return assigned_.contains(name) || isEdited(name); }
    bool isEdited(std::string_view name) const { return edited_.contains(name); }
    bool holdsTensorList(const Item& module, std::string_view name);

    /// Those whose attributes are set by their `__setstate__`.
    const std::vector<Item>& modulesToRestore() const { return toRestore_; }
    /// The argument of that method.
    Item stateOf(const Item& module);
    /// Keeps what that method has set, and names its tensors after the attribute.
    void restore(const Item& module, const std::string& name, Item value);

    /// `CONSTANTS.c3`
    Item constant(std::string_view name);
    /// The example that a method was traced with: for each argument its tensor, or a list of them. Null if it has
    /// none.
    const Pickled* tracedInputs(std::string_view method);
    std::optional<StoredTensor> exampleTensor(const Pickled& record) { return examples_.tensorOf(record); }
    /// Reads the numbers of the small buffers that the finished graph uses and never changes: sizes may depend on them.
    void readSmallBuffers();
    void addNotices() const { weights_.addNotices(builder_); }

private:
    struct File {
        std::string text;
        std::unordered_map<std::string_view, const python::Statement*> definitions;
        std::vector<python::Statement> statements;
    };

    void noteWrites(const std::vector<python::Statement>& block,
                    std::unordered_map<std::string_view, std::string_view>& attributeIn);
    void addWeights(const Pickled& module, const std::string& path, int depth);
    std::optional<Item> scaleOf(const Pickled& module, std::string_view name, const Pickled& record);
    Item nativeItem(const Pickled& record, std::string_view path, TensorSource& source, int depth);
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
    std::set<std::string_view> assigned_;
    std::set<std::string_view> edited_;
    std::vector<Item> toRestore_;
    std::map<std::pair<const Pickled*, std::string>, Item> restored_;
    std::unordered_set<ValueId> unnamed_; ///< tensors of a state, until an attribute names them
    std::size_t itemsLeft_ = 0;
};

} // namespace shapescope::pytorch
