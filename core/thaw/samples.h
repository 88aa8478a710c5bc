#pragma once

#include <unordered_set>

#include "core/thaw/axes.h"

namespace shapescope::thaw {

/// Sees to it that no node lets one sample of a batch touch another. Its checks throw Refusal.
class SampleGuard {
public:
    SampleGuard(Workbench& bench, const Axes& axes) : bench_(bench), axes_(axes) {}

    /// What the node's indices, its second input, lack to look into every sample; nothing if they lack nothing.
    std::optional<Offsets> offsetsFor(NodeId id) const;
    /// After the node is inferred.
    void check(NodeId id);
    /// For indices that were made to reach into each sample.
    void trust(ValueId indices) { counting_.insert(indices); }

private:
    struct Carrier {
        ValueId value;
        std::size_t axis = 0;
        Expr outer; ///< the product of the factors before the batch
        Expr inner;
    };

    std::optional<Carrier> carrierOf(NodeId id, ValueId value) const;
    bool indexesBatch(NodeId id, const Carrier& data) const;
    bool worksAlong(NodeId id, const Carrier& carrier) const;
    bool namesAxis(NodeId id, const Carrier& carrier) const;
    bool normalisesAlong(NodeId id, const Carrier& carrier) const;
    void followCounts(NodeId id);

    Workbench& bench_;
    const Axes& axes_;
    std::unordered_set<ValueId> counting_; ///< integers that have the number of their sample in them
};

} // namespace shapescope::thaw
