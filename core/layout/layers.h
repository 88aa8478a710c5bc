#pragma once

#include "core/infer/dialect.h"
#include "core/infer/inference.h"

namespace shapescope {

/// What a person would call a node, or the few nodes that an exporter spelled one layer with.
struct Layer {
    /// How much it says about the model, the most telling first.
    enum class Rank : std::uint8_t { Worker, Shaper, Companion, Plumbing };

    NodeId node;
    std::string_view name; ///< "Conv", "SiLU", or the operator's own
    Family family = Family::Other;
    Rank rank = Rank::Plumbing;
};

/// Names nodes as layers. It goes by families, traits and the dialect's idioms, so it works for every format.
class LayerReader {
public:
    /// A layer may reach from one delegate into the next, but never out of the graph `within`.
    LayerReader(const Model& model, const Inference& inference, GraphId within = {})
        : model_(model), inference_(inference), idioms_(dialectOf(model.format).idioms), within_(within) {}

    Layer layerAt(NodeId id) const;
    /// Its name, with whatever is sure of its kernel, its stride or its heads: "Conv 3×3 /2".
    std::string describe(const Layer& layer) const;
    /// How many channels or features a convolution or a linear layer takes and gives, if that is sure.
    std::optional<std::pair<Int, Int>> channels(const Layer& layer) const;
    /// Whether the node is the product with which a SiLU ends, and so is no layer of its own.
    bool endsLayer(NodeId id) const;
    /// Whether the node only moves, views or converts its input, or works on masks and positions.
    bool isPlumbing(NodeId id) const;
    /// The graph that the node hands to a back end; empty if it is no delegate, or one that cannot be read.
    GraphId delegatedBy(NodeId id) const;

private:
    struct Kernel {
        std::vector<Int> sizes;
        std::pair<Int, Int> channels;
    };

    Family familyOf(NodeId id) const;
    bool isCalled(NodeId id, std::string_view names) const;
    bool isFromData(ValueId value) const { return value && inference_.types[value].fromData; }
    const Shape* shapeOf(std::span<const ValueId> values, std::size_t position) const;
    /// The last node that takes the value, out of a delegate and into one.
    NodeId takerOf(ValueId value) const;
    /// The first node that computes with the result of this one, past any casts and changes of layout.
    NodeId nextAfter(NodeId id) const;
    ValueId beforeConversions(ValueId value) const;
    bool weighsValues(NodeId softmax) const;
    bool gatesItsInput(NodeId id) const;
    bool followsReduction(NodeId id) const;
    std::optional<Kernel> kernelOf(const Node& node) const;
    std::optional<Kernel> kernelOfLongerWeight(const Node& node) const;
    std::vector<Int> numbersCalled(NodeId id, std::string_view names) const;
    MaybeInt headsOf(NodeId id) const;

    const Model& model_;
    const Inference& inference_;
    const Idioms& idioms_;
    GraphId within_;
};

} // namespace shapescope
