#pragma once

#include <unordered_map>

#include "core/model/model.h"

namespace shapescope {

/// Finds a model's nodes and values by what other programs call them. The model must outlive it.
class NameIndex {
public:
    explicit NameIndex(const Model& model);

    /// In the order of their graphs.
    std::span<const NodeId> nodes(std::string_view name) const;
    /// By its id, or else by its label.
    ValueId value(std::string_view name) const;
    /// The node of that name, or the one that gives the value of that name.
    NodeId nodeOrProducer(std::string_view name) const;

private:
    const Model& model_;
    std::unordered_map<std::string_view, std::vector<NodeId>> nodes_;
    std::unordered_map<std::string_view, ValueId> values_;
};

} // namespace shapescope
