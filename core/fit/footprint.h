#pragma once

#include "core/document/document.h"

namespace shapescope {

/// The memory that a run needs, at its fullest.
struct Footprint {
    Int weights = 0;
    Int cache = 0;
    Int activations = 0;

    Int total() const { return checkedAdd(checkedAdd(weights, cache), activations).value_or(kMaxInt); }
};

/// Works out a model's footprint at any sizes. The document must outlive it.
class FootprintModel {
public:
    /// `cacheDType` counts only for a language model without a graph; unknown stands for the model's own.
    FootprintModel(const Document& document, GraphId graph, DType cacheDType = DType::Unknown);

    const Document& document() const { return document_; }
    /// Nothing if the model cannot run at these sizes, or if a size is unknown.
    std::optional<Footprint> at(const Binding& binding) const;
    /// Why it gives nothing there.
    std::string whyUnknown(const Binding& binding) const;
    /// What is counted, and what is not.
    std::string method() const;

private:
    /// From a step of the graph's order on, a value counts as held by the caller, or as a part of the cache.
    struct Milestone {
        std::size_t step = 0;
        ValueId value;
        bool isCache = false;
    };

    std::optional<Footprint> ofGraph(const Binding& binding) const;

    const Document& document_;
    GraphId entry_;
    DType cacheDType_;
    std::vector<Milestone> milestones_;
};

/// "8 GiB", "512MB" or "1.5g". Throws Error for anything else.
Int parseBudget(std::string_view text);

} // namespace shapescope
