#pragma once

#include "core/compare/conversion.h"
#include "core/compare/matching.h"

namespace shapescope {

/// One place where two models differ: a pair of nodes, or some nodes that the other model has others or none for.
struct Change {
    enum class Kind : std::uint8_t { Changed, Added, Removed, Replaced };

    Kind kind = Kind::Changed;
    Both<std::vector<NodeId>> nodes = {};
    double depth = 0;                      ///< how far through its graph it is, from 0 to 1
    std::vector<std::string> what = {};    ///< of a changed pair
    Both<std::vector<NodeId>> shared = {}; ///< of an earlier change, that this one uses too
};

/// Changes that read the same.
struct ChangeGroup {
    std::string text; ///< "MatMul became DynamicQuantizeLinear + MatMulInteger"
    std::vector<Change> changes = {};
};

/// A difference in an input, an output, or a weight that no node uses.
struct ValueChange {
    std::string text;
    Both<ValueId> values; ///< empty for a model that lacks it
};

/// The weights of one name that no node uses, whether or not they differ.
struct WeightPair {
    Both<ValueId> values;
    std::string valueDifference = {}; ///< if their values were compared
};

struct Comparison {
    /// False if the formats differ, and with them the operators; then only `conversion` matches nodes.
    bool matchesNodes = true;
    std::optional<Conversion> conversion = {};
    bool comparedValues = false; ///< those of the weights
    Matching matching = {};
    std::vector<ChangeGroup> groups = {}; ///< in the order of the graph
    std::vector<ValueChange> elsewhere = {};
    std::vector<WeightPair> weights = {}; ///< in the order of their names

    bool isSame() const { return matchesNodes && groups.empty() && elsewhere.empty(); }
};

/// With `byValue`, it reads and compares the elements of weights that have one shape.
Comparison compare(const Both<const Document*>& documents, bool byValue = false, const Progress& progress = {});

} // namespace shapescope
