#pragma once

#include "core/infer/inference.h"

namespace shapescope {

/// A node or a value.
struct SearchHit {
    NodeId node = {};
    ValueId value = {};

    bool operator==(const SearchHit&) const = default;
};

/// The nodes and values of all graphs that match every word of `query`, in the file's order. Case does not matter.
///
///     attn            in a name, an operator or a module path; quotes keep spaces
///     op:Conv         the operator starts with it
///     dtype:f16       the value, or one of the node's results, has a dtype that starts with it
///     dim:seq         … has a size with that symbol in it, or that is that number
///     re:^x\d  /x\d/  a regular expression over names and operators
///
/// Throws Error for an invalid regular expression.
std::vector<SearchHit> search(const Model& model, const Inference& inference, const SymbolNames& names,
                              std::string_view query, const Progress& progress = {});

} // namespace shapescope
