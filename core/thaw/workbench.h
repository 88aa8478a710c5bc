#pragma once

#include "core/infer/engine.h"
#include "core/infer/operator.h"
#include "core/thaw/trace.h"

namespace shapescope::thaw {

/// Numbers that a node takes, whether as an input or as an attribute.
struct Numbers {
    std::string name;
    std::optional<std::size_t> input = {};
    Sizes values = {};
    bool isFixed = false;       ///< an attribute of an operator that takes no tensor in its place
    bool isOfSubscript = false; ///< the starts, ends or axes of its bounded slices
};

/// A copy of a model whose nodes can be given other operands, and inferred one at a time.
class Workbench {
public:
    Workbench(const Model& model, const Trace& trace, const Progress& progress);

    const Model& model() const { return original_; }
    const Trace& trace() const { return trace_; }
    Ledger& ledger() { return engine_.ledger(); }
    Inference& inference() { return engine_.result(); }
    const TensorType& type(ValueId value) { return inference().types[value]; }
    /// Empty also where the rank is unknown.
    Sizes shape(ValueId value);
    std::string text(Expr size) { return print(size, inference().names); }
    std::string text(const Sizes& sizes);

    /// As it is now, with the operands that it was given.
    const Node& node(NodeId id) const { return copy_.nodes[id]; }
    const Operator* op(NodeId id);
    Family family(NodeId id) { return op(id) ? op(id)->family : Family::Other; }
    /// Empty if the node has no such input.
    ValueId operand(NodeId id, std::size_t position) const;
    /// The first of these arguments that the node has, if it is a list of integers and all of them are known.
    std::optional<Numbers> numbers(NodeId id, std::string_view names);
    bool hasArgument(NodeId id, std::string_view names);

    void reset(NodeId id) { copy_.nodes[id] = original_.nodes[id]; }
    /// These return the value that the node now takes.
    ValueId give(NodeId id, std::size_t position, TensorType type);
    ValueId give(NodeId id, const Numbers& numbers);
    /// Whether all that the node has in square brackets are slices, numbers and new axes.
    bool hasPlainSubscript(NodeId id);
    void infer(NodeId id) { engine_.runNode(id); }

private:
    ValueId addValue(TensorType type);
    std::optional<Numbers> numbersOfSubscript(const Node& node, std::string_view names);
    void giveBounds(NodeId id, const Numbers& bounds, const TensorType& list);
    std::optional<Sizes> integersIn(ValueId value);
    std::optional<Sizes> integersIn(const Node& node, const Argument& argument);

    const Model& original_;
    const Trace& trace_;
    Model copy_;
    PassPlan plan_{.branches = {}, .watched = {}, .trustDeclaredShapes = false};
    Engine engine_;
};

} // namespace shapescope::thaw
