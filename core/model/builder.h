#pragma once

#include <span>

#include "core/base/id_table.h"
#include "core/base/text.h"
#include "core/model/model.h"

namespace shapescope {

/// Builds a Model for a reader whose file joins values by name. The inputs' names must stay alive until `finish`.
class ModelBuilder {
public:
    static constexpr int kMaxGraphNesting = 64;
    static constexpr std::size_t kMaxRank = 64;

    /// Throws Error past kMaxRank.
    static void checkRank(std::size_t rank);

    explicit ModelBuilder(std::string format);

    Model& model() { return model_; }
    DTypeNames& dtypes() const { return *model_.dtypeNames; }
    /// Saves moving everything as the model grows.
    void reserve(std::size_t nodes, std::size_t values);

    /// The first graph is the main one. A body sees the values of `parent` and of the graphs around that.
    GraphId addGraph(std::string_view name, GraphKind kind, GraphId parent = {});
    /// The graph's own value of this name, which is made if there is none.
    ValueId value(GraphId graph, std::string_view name);
    ValueId findOwnValue(GraphId graph, std::string_view name) const;
    /// An empty name stands for an omitted input or output. An input may be defined later.
    NodeId addNode(Node node, std::span<const std::string_view> inputs, std::span<const std::string_view> outputs);
    /// For a reader that joins values itself: a value that no name finds, and a node whose operands are filled in.
    ValueId newValue(GraphId graph, std::string name);
    NodeId addNode(Node node);
    /// Throws Error for a negative size or too many axes.
    void addWeight(ValueId id, StoredTensor tensor);
    void addInput(ValueId value);
    void addOutput(GraphId graph, ValueId id);
    /// After the graph's nodes.
    ValueId addOutput(GraphId graph, std::string_view name);
    /// Steps past the 24th are dropped.
    ScopeId scope(std::span<const std::string_view> path);

    void notice(Severity severity, RuleName rule, std::string message);

    /// Names what has no name, and works out consumers, captures and an order of execution.
    Model finish();

private:
    struct LateInput {
        NodeId node;
        std::size_t position;
        std::string_view name;
    };

    ValueId& placeOfValue(GraphId graph, std::string_view name);
    ValueId findVisibleValue(GraphId graph, std::string_view name) const;
    void renameRedefinedValues();

    Model model_;
    UniqueNames graphNames_;
    IdTable<ValueId> values_;
    IdTable<ScopeId> scopes_;
    std::vector<LateInput> lateInputs_;
    std::vector<ValueId> redefined_;
};

} // namespace shapescope
