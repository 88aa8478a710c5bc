#pragma once

#include <array>
#include <functional>
#include <memory>

#include "core/analysis/binding.h"

namespace shapescope {

/// A figure that each node has. Colours, legends and tables know of no particular one.
struct Metric {
    enum class Quantity : std::uint8_t { Count, Bytes, Nanoseconds, Real };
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
    double step = 1;               ///< what an amount of 1 stands for, if it is Real; kMaxInt is "not finite"
    bool isMeasured = false;       ///< a node without an amount has none, and so leaves a sum known
    bool isRate = false;           ///< a table divides it by the metric before it, which is a time
    /// If there are any, an amount is only a position among them, and those that are empty do not occur.
    std::vector<std::string> categories = {};

    /// The amount of no nodes.
    MaybeInt nothing() const { return isMeasured ? MaybeInt() : 0; }
    /// Whether a part's share of the whole means anything.
    bool hasShares() const { return sum == Sum::Total && !isRate && scale.front() >= 0; }
    /// "1.5 MiB"
    std::string text(Int amount) const;
    /// From 0, below the scale, to 4.
    std::size_t level(Int amount) const;
    /// Of two parts together. It is unknown if either is.
    MaybeInt combined(MaybeInt a, MaybeInt b) const;
    /// What a tensor accounts for. Without `ofValue`, a node's first result takes the node's whole amount.
    MaybeInt shareOf(const Model& model, const Inference& inference, const Binding& binding, ValueId value) const;
};

/// Nothing unless both are known, and some time has passed.
MaybeInt perSecond(MaybeInt amount, MaybeInt nanoseconds);

using MetricPtr = std::shared_ptr<const Metric>;
using MetricList = std::vector<MetricPtr>;

/// The bytes of all of a node's results, whether or not they are alive at once.
const MetricPtr& memoryMetric();
const MetricPtr& multiplyAddsMetric();
/// Those that every model has, in the order of their columns.
MetricList costMetrics();

} // namespace shapescope
