#pragma once

#include <mutex>

#include "core/analysis/binding.h"
#include "core/infer/operator.h"
#include "core/layout/blocks.h"

namespace shapescope {

/// What a closed block, or a node with a body, says of all that it holds.
struct BlockSummary {
    std::string title;             ///< its class where the file gives one, else its main layers
    std::string detail;            ///< what the title leaves out
    Family family = Family::Other; ///< of what does its work
    bool isPlumbing = false;       ///< it holds no layer at all
    bool doesWork = false;         ///< it holds a convolution, a linear layer or the like
    DType dtype = DType::Unknown;  ///< that most of its work is done in
    Dynamism dynamism = Dynamism::Static;
    std::vector<std::pair<Family, Int>> makeup = {}; ///< how many nodes of each family, the commonest first
    /// A node for each distinct number of multiply-adds, with how many nodes have that number.
    std::vector<std::pair<NodeId, Int>> costs = {};
};

/// Few of a large model's blocks are ever seen closed, so each is summarised when it is first asked about.
struct SummaryCache {
    std::mutex mutex;
    std::unordered_map<BlockId, BlockSummary> ofBlock;
    std::unordered_map<GraphId, BlockSummary> ofBody;
};

/// Any thread may ask. The result lives as long as the outline.
const BlockSummary& summaryOf(const Model& model, const Inference& inference, const Outline& outline, BlockId block);
const BlockSummary& summaryOf(const Model& model, const Inference& inference, const Outline& outline, GraphId body);

/// The dtype that a node really computes in: between a dequantise and a quantise, the narrow one.
DType computedDType(const Model& model, const Inference& inference, const FoldedGraph& folded, NodeId node);

/// Gives each member's part of a graph's multiply-adds, at one set of sizes.
class CostShares {
public:
    CostShares(const Model& model, const Inference& inference, const Outline& outline, const Binding& binding);

    /// "41%", "<1%", or "≤41%" where other parts are unknown. Empty for a member that multiplies nothing.
    std::string text(Member member) const;

private:
    struct Sum {
        double known = 0;
        bool isWhole = true;
    };

    Sum sumOf(std::span<const std::pair<NodeId, Int>> costs) const;

    const Model& model_;
    const Inference& inference_;
    const Outline& outline_;
    const Binding& binding_;
    Sum total_;
};

} // namespace shapescope
