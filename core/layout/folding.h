#pragma once

#include "core/infer/inference.h"

namespace shapescope {

using UnitId = Id<struct UnitTag>;

/// A graph of at most this many units needs no blocks beyond those that the file names.
inline constexpr std::size_t kSmallGraph = 64;

/// What the picture leaves out or groups. Constants are always rows of the nodes that use them.
struct FoldOptions {
    bool shapeArithmetic = true;
    bool quantisation = true;
    bool farUses = true; ///< name a much-used value in its far consumers, instead of drawing lines to them all
    bool blocks = true;

    bool operator==(const FoldOptions&) const = default;
};

/// Something that gets a box: a node, or an end of the graph.
struct Unit {
    enum class Kind : std::uint8_t { Node, Input, Output };

    Kind kind = Kind::Node;
    NodeId node = {};
    ValueId value = {};                    ///< of an input or output
    std::vector<ValueId> wires = {};       ///< arrive as lines, each from an earlier unit
    Rare<std::vector<ValueId>> links = {}; ///< arrive by name
    int nodeCount = 0;                     ///< itself and the nodes that are folded into it
    int arithmeticCount = 0;               ///< those of them that are shape arithmetic
    Int parameters = 0;                    ///< of the weights that it is the first to use
};

/// One graph, reduced to what is worth a box.
struct FoldedGraph {
    GraphId graph;
    IdVector<UnitId, Unit> units;       ///< in an order of execution
    IdVector<NodeId, UnitId> unitOf;    ///< a node's own unit, or the first that it is folded into
    IdVector<ValueId, UnitId> sourceOf; ///< where a value's lines start; empty for one that is a row
    IdVector<ValueId, ValueId> standIn; ///< across a folded quantise and dequantise, the value before them
    IdVector<ValueId, ValueId> packed;  ///< for a folded dequantise's result, its quantised input
    IdVector<ValueId, ValueId> narrow;  ///< for a result that only folded quantises take, what they make of it

    /// The value whose line a consumer of `value` gets.
    ValueId drawn(ValueId value) const { return standIn[value] ? standIn[value] : value; }
    /// That in which a runtime holds the value.
    DType lineDType(const Inference& inference, ValueId value) const {
        return inference.types[narrow[value] ? narrow[value] : value].dtype;
    }
    /// The unit to show for a value: its source, or else the first that has it as a row. Empty if nothing uses it.
    UnitId unitFor(const Model& model, ValueId value) const;
};

FoldedGraph fold(const Model& model, const Inference& inference, GraphId graph, const FoldOptions& options);

} // namespace shapescope
