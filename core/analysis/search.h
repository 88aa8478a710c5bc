#pragma once

#include <memory_resource>

#include "core/infer/inference.h"

namespace shapescope {

/// A node or a value.
struct SearchHit {
    NodeId node = {};
    ValueId value = {};

    bool operator==(const SearchHit&) const = default;
};

/// A model's names in lower case and side by side in memory, which makes a search several times faster.
class SearchIndex {
public:
    explicit SearchIndex(const Model& model);

    struct NodeEntry {
        std::string_view op;
        std::string_view shortOp;
        std::string_view name;
        ScopeId scope;
    };
    struct ValueEntry {
        std::string_view name;
        NodeId namesake; ///< the node that it is an inner result of
    };

    IdVector<NodeId, NodeEntry> nodes;
    IdVector<ValueId, ValueEntry> values;

private:
    std::pmr::monotonic_buffer_resource text_;
};

/// The nodes and values of all graphs that match every word of `query`, in the file's order. Case does not matter.
///
///     attn            in a name, an operator or a module path; quotes keep spaces
///     op:Conv         the operator starts with it
///     dtype:f16       the value, or one of the node's results, has a dtype that starts with it
///     dim:seq         … has a size with that symbol in it, or that is that number
///     re:^x\d  /x\d/  a regular expression over names and operators
///     a or b          either; it binds more tightly than the space between words
///     not a  -a       anything else
///
/// Throws Error for an invalid regular expression.
std::vector<SearchHit> search(const Model& model, const SearchIndex& index, const Inference& inference,
                              const SymbolNames& names, std::string_view query, const Progress& progress = {});

} // namespace shapescope
