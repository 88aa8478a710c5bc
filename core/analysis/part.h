#pragma once

#include "core/analysis/breakdown.h"
#include "core/infer/operator.h"

namespace shapescope {

/// Some nodes of a model, summed up. It groups equal expressions once, so that asking at other sizes is quick.
class Part {
public:
    /// The nodes of one operator.
    struct Kind {
        std::string name;
        Family family = Family::Other;
        Int count = 0; ///< of those that are counted
        NodeId first = {};
    };
    /// The nodes of one operator whose multiply-adds have the same expression.
    struct Work {
        std::size_t kind = 0;
        std::vector<NodeId> nodes = {};
    };

    /// `isCounted` says which nodes count for the kinds. All count for the costs.
    Part(const Model& model, const Inference& inference, const SymbolNames& names, std::vector<NodeId> nodes,
         const std::function<bool(NodeId)>& isCounted, const Progress& progress = {});

    const std::vector<NodeId>& nodes() const { return nodes_; }
    const std::vector<Kind>& kinds() const { return kinds_; }
    const std::vector<Work>& work() const { return work_; }
    /// Only its nodes and weights.
    const Tally& weights() const { return weights_; }

    MaybeInt macs(const Binding& binding) const;
    static MaybeInt macsOf(const Work& work, const Binding& binding);
    /// Of all the results, whether or not they are alive at once.
    MaybeInt resultBytes(const Binding& binding) const;
    /// Whether any of its costs depends on a symbol.
    bool isSymbolic() const { return isSymbolic_; }
    const std::vector<ExprPiece>& macsGrowth() const { return macsGrowth_; }
    const std::vector<ExprPiece>& bytesGrowth() const { return bytesGrowth_; }

private:
    void groupResults(const Inference& inference);
    void findGrowth(const Inference& inference, const SymbolNames& names);

    const Model* model_;
    std::vector<NodeId> nodes_;
    std::vector<Kind> kinds_;
    std::vector<Work> work_;
    Tally weights_;
    bool isSymbolic_ = false;
    std::vector<std::pair<const TensorType*, Int>> results_;
    std::vector<ExprPiece> macsGrowth_;
    std::vector<ExprPiece> bytesGrowth_;
};

} // namespace shapescope
