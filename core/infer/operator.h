#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "core/model/model.h"

namespace shapescope {

class Call;
class RuleContext;

/// What an operator is for. It decides a node's colour.
enum class Family : std::uint8_t {
    // clang-format off
    Other, Matrix, Convolution, Attention, Recurrent, Activation, Normalisation, Pooling, Reduction, Arithmetic,
    Layout, Indexing, Conversion, Control, Source,
    // clang-format on
};
std::string_view familyName(Family family);

/// A rule sees its node either by the positions of its inputs, or as a call with named arguments.
struct Rule {
    // NOLINTBEGIN(google-explicit-constructor): keeps rows short
    constexpr Rule(void (*rule)(RuleContext&)) : onNode(rule) {}
    constexpr Rule(void (*rule)(Call&)) : onCall(rule) {}
    // NOLINTEND(google-explicit-constructor)

    void (*onNode)(RuleContext&) = nullptr;
    void (*onCall)(Call&) = nullptr;
};

/// What code outside the rules may ask about an operator, so that it never needs a name.
enum class Trait : std::uint8_t {
    Casts,              ///< gives the same numbers in another dtype
    Quantises,          ///< takes a tensor, its scales and its zero points, and gives integers
    Dequantises,        ///< the reverse, with the same inputs
    Forwards,           ///< gives its one input unchanged
    View,               ///< gives the same elements in the same order, in another shape
    Stretches,          ///< only repeats its first input, to a shape that the others state
    LooksUpRows,        ///< picks rows of its first input, as an embedding does
    IndexesTuples,      ///< the last axis of its second input holds a position on each leading axis of its first
    Softmax,            ///< turns scores into weights that sum to 1
    Mutates,            ///< changes an argument, so it matters even if nobody reads its result
    MarksEnd,           ///< only marks an input or an output of its graph
    Delegates,          ///< hands a part of the graph to a back end
    Directs,            ///< is a part of a compiled program's control flow
    OneDType,           ///< all its inputs must have the same dtype
    OneDTypeAfterFirst, ///< the same, except for the first
};

class TraitSet {
public:
    constexpr TraitSet(std::initializer_list<Trait> traits) {
        for (const Trait trait : traits) bits_ |= bitOf(trait);
    }
    constexpr bool contains(Trait trait) const { return (bits_ & bitOf(trait)) != 0; }

private:
    static constexpr std::uint32_t bitOf(Trait trait) { return 1U << static_cast<unsigned>(trait); }

    std::uint32_t bits_ = 0;
};

/// One row of a dialect's table.
struct Operator {
    std::string_view name; ///< or several, between spaces
    Int since = 1;         ///< the row with the highest such version that the model reaches applies
    /// Names between spaces. One that ends in `*` stands for all the remaining ones. A call may have several signatures
    /// between `|`, and after a name and a colon the kinds of argument that it takes: v an input, i, f, b, s, l and n
    /// an integer, a real, a boolean, a string, a list and None, d a dtype, g a graph.
    std::string_view inputs;
    /// The same. An output has the first input's dtype, unless its name is followed by `:2` (that of input 2),
    /// `:int64`, `:@out_type=int32` (that which this attribute names, or else that one), or `:?` (the rule says). A
    /// call that computes nothing has none.
    std::string_view outputs;
    /// Such as "group=1 auto_pad=NOTSET". A list has its default if each item has. Cards leave these values out.
    std::string_view defaults = {};
    std::string_view quiet = {}; ///< attributes that cards leave out whatever their value
    Family family;
    TraitSet traits = {};
    Rule rule;
    std::string_view summary;
};

/// False without a row.
inline bool hasTrait(const Operator* op, Trait trait) {
    return op != nullptr && op->traits.contains(trait);
}

/// The name of an input or output by position, such as "W" or "inputs[2]"; the position itself if there is none.
std::string inputName(const Operator* op, const Node& node, std::size_t position);
std::string outputName(const Operator* op, const Node& node, std::size_t output);
/// Which of the row's results an output is; SIZE_MAX for none. They differ only where the node names its slots.
std::size_t resultPosition(const Operator& op, const Node& node, std::size_t output);
/// What follows the colon of that output.
std::string_view outputDTypeRule(const Operator& op, std::size_t position);

} // namespace shapescope
