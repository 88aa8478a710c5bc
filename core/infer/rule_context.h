#pragma once

#include <forward_list>

#include "core/infer/ledger.h"
#include "core/infer/operator.h"

namespace shapescope {

class Engine;

/// One node, as its rule sees it. A getter throws Undetermined if what it is asked for is unknown, and CannotRun if
/// the node is malformed; whatever the rule has set by then is kept.
class RuleContext {
public:
    RuleContext(Engine& engine, NodeId id, const Operator* op);

    Engine& engine() { return engine_; }
    Ledger& ledger();
    NodeId id() const { return id_; }
    /// Whether the node is in a branch or a loop, which a run may never enter.
    bool isInBody() const;
    /// Of the operator set; very large if the file imports none.
    Int version() const { return node_.version > 0 ? node_.version : kMaxInt; }
    std::size_t inputCount() const { return node_.inputs.size(); }
    std::size_t outputCount() const { return node_.outputs.size(); }

    bool has(std::size_t position) const;
    const TensorType& input(std::size_t position);
    const Shape& shape(std::size_t position);
    /// The same, demanding a rank from `least` to `most`. An unknown rank that can only be one gives unknown axes.
    const Shape& shape(std::size_t position, std::size_t least, std::size_t most);
    /// All the elements of a small input, some of them perhaps unknown.
    Contents contents(std::size_t position);
    /// The same as integers.
    Shape dims(std::size_t position);
    /// The same for elements that are sizes: one that depends on data becomes a symbol of this name.
    Shape sizes(std::size_t position, std::string_view name, const Dim& limit = {});
    Dim scalar(std::size_t position);
    Dim scalarSize(std::size_t position, std::string_view name, const Dim& limit = {});
    /// The same, all constant.
    std::vector<Int> constants(std::size_t position);
    /// A symbol if any input from `first` on depends on data, else unknown: for a size that could not be worked out.
    Dim runTimeSize(std::size_t first, std::string_view name, const Dim& limit = {});

    const Attribute::Data* attribute(std::string_view name) const;
    Int integer(std::string_view name) const;
    Int integer(std::string_view name, Int fallback) const;
    bool flag(std::string_view name, bool fallback = false) const { return integer(name, fallback ? 1 : 0) != 0; }
    std::string text(std::string_view name, std::string_view fallback) const;
    /// Empty if absent.
    std::vector<Int> integers(std::string_view name) const;
    std::vector<double> reals(std::string_view name) const;
    /// The length of a list of any kind; 0 if absent.
    Int length(std::string_view name) const;
    GraphId graph(std::string_view name) const;

    /// What the file says of an output.
    TensorType declared(std::size_t position);
    /// The first output of a node that only states a constant or an input, as the file or the graph's caller has it.
    TensorType stated();

    /// Outputs that the node does not have can be set too, to no effect.
    TensorType& output(std::size_t position);
    void set(std::size_t position, TensorType type) { output(position) = std::move(type); }
    void setShape(std::size_t position, Shape shape);
    /// Throws for a shape that no tensor can have.
    static void checkShape(const Shape& shape);
    void setMacs(const Dim& macs) { macs_ = macs.size; }
    /// The outputs' elements follow from the inputs' shapes alone.
    void ignoreData() { readsData_ = false; }

    // For the engine.
    std::vector<TensorType> takeOutputs() { return std::move(outputs_); }
    Expr macs(bool interrupted) const;
    bool readsData() const { return readsData_; }
    std::string whyIncomplete() const;

private:
    std::string nameOf(std::size_t position) const;

    Engine& engine_;
    NodeId id_;
    const Node& node_;
    const Operator* op_;
    std::vector<TensorType> outputs_;
    TensorType spare_;
    std::forward_list<TensorType> scratch_;
    std::optional<Expr> macs_;
    std::optional<std::size_t> unreadInput_;
    bool readsData_ = true;
};

} // namespace shapescope
