#pragma once

#include <array>
#include <functional>
#include <memory>

#include "core/analysis/binding.h"

namespace shapescope {

/// A figure that each node has. Colours, legends and tables know of no particular one.
struct Metric {
    enum class Quantity : std::uint8_t { Count, Bytes };
    /// How the amounts of a block's nodes give the block's own.
    enum class Sum : std::uint8_t { Total, Largest };
    /// Empty where it is unknown. Any thread may call it, so it must own whatever else it reads.
    template <typename Key>
    using Measure = std::function<MaybeInt(const Model&, const Inference&, const Binding&, Key)>;

    std::string name;    ///< as a choice of colours
    std::string heading; ///< of its column
    Quantity unit = Quantity::Count;
    Sum sum = Sum::Total;
    std::array<Int, 4> scale = {}; ///< the amounts at which the second to the fifth colour begin
    std::string whyUnknown = {};   ///< what the legend calls a node without an amount
    Measure<NodeId> ofNode = {};
    Measure<ValueId> ofValue = {}; ///< only if the amount belongs to tensors; see `shareOf`

    /// "1.5 MiB"
    std::string text(Int amount) const;
    /// From 0, below the scale, to 4.
    std::size_t level(Int amount) const;
    /// Of two parts together. It is unknown if either is.
    MaybeInt combined(MaybeInt a, MaybeInt b) const;
    /// What a tensor accounts for. Without `ofValue`, a node's first result takes the node's whole amount.
    MaybeInt shareOf(const Model& model, const Inference& inference, const Binding& binding, ValueId value) const;
};

using MetricPtr = std::shared_ptr<const Metric>;
using MetricList = std::vector<MetricPtr>;

/// The bytes of all of a node's results, whether or not they are alive at once.
const MetricPtr& memoryMetric();
const MetricPtr& multiplyAddsMetric();
/// Those that every model has, in the order of their columns.
MetricList costMetrics();

} // namespace shapescope
