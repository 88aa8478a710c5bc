#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/infer/operator.h"

// All that the rest of the program knows about a set of operators, beyond their rows. Each folder under rules/ has a
// dialect.cpp with `std::vector<Dialect> dialects()` in a namespace named like the folder, and the build collects
// those. Lists in a string are words between spaces.

namespace shapescope {

struct OperatorTable {
    std::string_view domain; ///< as Node::domain
    std::span<const Operator> (*rows)();
};

struct Dialect {
    std::string_view name = {}; ///< what a Flavour asks for
    std::vector<OperatorTable> tables = {};
    std::string_view ownDomain = {}; ///< what its specification calls the empty domain

    /// The framework itself worked out the file's types, so they stand even where a rule disagrees.
    bool trustsDeclared = false;
    /// Arithmetic on two dtypes gives the wider one. Otherwise the rows say which inputs must agree.
    bool promotesDTypes = false;
    bool hasEffects = false; ///< an operator without a row may change its arguments
    /// No runtime holds an input to the names of its axes, so sizes that contradict them may still run.
    bool axisNamesAreHints = false;

    bool takesCalls = false;    ///< its nodes' attributes are the arguments of a call
    bool spreadsTuples = false; ///< a node with one output takes the first of several results, not all as a tuple
    bool spreadsLists = false;  ///< the same for a list of tensors
    bool passesResults = false; ///< a call is given the tensors that it writes its results into
    std::string_view firstArguments = {}; ///< what a call's first argument may be called, besides its row's name

    std::string_view defaults = {}; ///< as an Operator's, for all of its operators
    std::string_view quiet = {};    ///< the same
    /// Attributes whose text only names something, so that two nodes that differ in them are still alike.
    std::string_view namingAttributes = "name";

    /// A part of the node's `op`: the operator without its namespace and overload. Unset if they have none.
    std::string_view (*shortName)(const Node& node) = nullptr;
    /// The names under which a table may have the node's operator, best first. Unset if that is its `op`.
    std::vector<std::string> (*tableNames)(const Node& node) = nullptr;
    /// Whether the node writes its result into its first argument.
    bool (*worksInPlace)(const Node& node) = nullptr;
    /// The page that specifies the operator of a node that has a row; empty if none is known.
    std::string (*referenceUrl)(const Node& node) = nullptr;
    /// The dtype that a number in this attribute stands for, as the framework spells it; empty if it is none.
    std::string (*dtypeOfCode)(std::string_view attribute, Int code) = nullptr;
    /// Whether an argument's text is a dtype, which decides between signatures.
    bool (*isDTypeName)(std::string_view text) = nullptr;
    /// Whether the operator's definition rules this dtype out for that input.
    bool (*refusesDType)(const Node& node, std::size_t input, DType dtype) = nullptr;
};

/// The dialects that the build has collected; cmake/Formats.cmake writes this function.
std::vector<Dialect> collectedDialects();

std::vector<const Dialect*> allDialects();
/// For a format without operators, or one that is not known, a dialect without tables.
const Dialect& dialectOf(std::string_view format);

/// The row for a node, or null.
const Operator* findOperator(std::string_view format, const Node& node);

// These ask the format's dialect.
std::string_view shortName(std::string_view format, const Node& node);
bool worksInPlace(std::string_view format, const Node& node);
std::string referenceUrl(std::string_view format, const Node& node);
/// Whether the dialect or the row, which may be null, lists this value as the default.
bool isDefault(const Dialect& dialect, const Operator* op, const Attribute& attribute);
/// Whether the attribute says nothing special about the node: it has its default, or it never matters to a reader.
bool isUnremarkable(const Dialect& dialect, const Operator* op, const Attribute& attribute);

} // namespace shapescope
