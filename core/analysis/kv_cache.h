#pragma once

#include "core/analysis/binding.h"

namespace shapescope {

/// The keys and values that a graph is handed and hands back, or keeps as its state.
class GraphCache {
public:
    /// One tensor of the cache. Either end may be empty: a first step has no past, and the keys of an encoder stay.
    struct Entry {
        ValueId past = {};
        ValueId present = {};
    };

    GraphCache(const Model& model, const Inference& inference, GraphId entry);

    const std::vector<Entry>& entries() const { return entries_; }
    bool isEmpty() const { return entries_.empty(); }
    /// After a run, with each entry counted once.
    MaybeInt bytes(const Binding& binding) const;
    /// What one more token of one sequence adds. Unknown if no axis is seen to grow.
    MaybeInt bytesPerToken() const { return bytesPerToken_; }

private:
    const Inference* inference_;
    std::vector<Entry> entries_;
    MaybeInt bytesPerToken_;
};

} // namespace shapescope
