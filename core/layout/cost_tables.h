#pragma once

#include "core/analysis/breakdown.h"
#include "core/analysis/metric.h"
#include "core/analysis/table.h"
#include "core/layout/scene.h"
#include "core/measure/measurements.h"

// The shown graph as tables. They are here because blocks are a matter of layout.

namespace shapescope {

enum class TableKind : std::uint8_t { Tensors, Nodes, Operators, Blocks, DTypes, Weights };

struct CostTable {
    /// What a row stands for, if it is one thing.
    struct Target {
        NodeId node = {};
        ValueId value = {};
        BlockId block = {};
    };

    Table table;
    std::vector<Target> targets;
};

/// Each but those of tensors and weights ends in a column for each of `measured`. The table keeps the source alive, and
/// belongs to one thread at a time.
CostTable makeTable(TableKind kind, const std::shared_ptr<const SceneSource>& source, const Binding& binding,
                    const MetricList& measured = costMetrics());
/// With a column for all that was measured, and rows for what belongs to no node. `measurements` may be null.
CostTable makeMeasuredTable(TableKind kind, const std::shared_ptr<const SceneSource>& source, const Binding& binding,
                            const Measurements* measurements);

/// For a figure that is missing at these sizes: "seq has no size".
std::string whyCostIsUnknown(const Binding& binding, const SymbolNames& names);

using BlockAmounts = IdVector<BlockId, MaybeInt>;

/// Each block's amount, with those of the blocks inside it.
BlockAmounts measureBlocks(const SceneSource& source, const Binding& binding, const Metric& metric);
IdVector<BlockId, Tally> tallyBlocks(const SceneSource& source, const Binding& binding);
/// Those that are folded into its boxes too.
std::vector<NodeId> nodesIn(const SceneSource& source, BlockId block);

} // namespace shapescope
