#pragma once

#include <array>

#include "core/model/model.h"

namespace shapescope {

/// Which tables of rules a format's operators are in, and how its nodes are built.
struct Dialect {
    std::string_view name;
    bool takesCalls = false;    ///< its nodes' attributes are the arguments of a call
    bool spreadsTuples = false; ///< a node with one output takes the first of several results, not all as a tuple
    bool spreadsLists = false;  ///< the same for a list of tensors
    /// The framework itself worked out the file's types, so they stand even where a rule disagrees.
    bool trustsDeclared = false;
};

const Dialect& dialectOf(std::string_view format);

/// The operator without its namespace and overload: "linear" for "torch.ops.aten.linear.default".
std::string_view shortName(std::string_view format, const Node& node);
/// The names under which a table may have the node's operator, best first.
std::vector<std::string> tableNames(std::string_view format, const Node& node);
/// Whether it only marks an input or an output of its graph.
bool marksAnEnd(std::string_view format, const Node& node);
/// Whether it writes its result into its first argument.
bool worksInPlace(std::string_view format, const Node& node);

} // namespace shapescope
