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

/// The short names of the operators that exporters spell some layers with, so that a picture can name the layer.
struct Idioms {
    std::string_view logistic = {};
    std::string_view product = {};
    std::string_view errorFunction = {};
    std::string_view root = {}; ///< the square root and its reciprocal
};

struct Dialect {
    std::string_view name = {}; ///< what a Flavour asks for
    std::vector<OperatorTable> tables = {};
    std::string_view ownDomain = {}; ///< what its specification calls the empty domain

    /// The framework itself worked out the file's types, so they stand even where a rule disagrees.
    bool trustsDeclared = false;
    /// The framework only guessed the file's types, so one that contradicts a rule is not worth a finding.
    bool declaredTypesAreHints = false;
    /// Arithmetic on two dtypes gives the wider one. Otherwise the rows say which inputs must agree.
    bool promotesDTypes = false;
    bool hasEffects = false; ///< an operator without a row may change its arguments
    /// No runtime holds an input to the names of its axes, so sizes that contradict them may still run.
    bool axisNamesAreHints = false;

    bool castsOutputs = false;        ///< an output's dtype is only the one that it is handed out in
    bool kernelsStartSpatial = false; ///< a convolution's weight is usually [kernel…, in, out]
    /// Nodes that compute on weights alone only unpack them, and run as the model is loaded.
    bool preparesWeights = false;
    bool widensWeights = false; ///< a layer takes a weight in any dtype, and converts it as the model is loaded
    bool takesCalls = false;    ///< its nodes' attributes are the arguments of a call
    bool spreadsTuples = false; ///< a node with one output takes the first of several results, not all as a tuple
    bool spreadsLists = false;  ///< the same for a list of tensors
    bool passesResults = false; ///< a call is given the tensors that it writes its results into
    std::string_view firstArguments = {}; ///< what a call's first argument may be called, besides its row's name

    std::string_view defaults = {}; ///< as an Operator's, for all of its operators
    std::string_view quiet = {};    ///< the same
    /// Attributes whose text only names something, so that two nodes that differ in them are still alike.
    std::string_view namingAttributes = "name";
    Idioms idioms = {};

    /// The operator without its namespace and overload, or the function that a general layer stands for. The text
    /// lives as long as the node. Unset if it is always the node's `op`.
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
    /// The dtype to which the node rounds its first input, where its types do not show that; else Unknown.
    DType (*roundsInputTo)(const Node& node) = nullptr;
    /// Defaults, written as a row's, that cards still show because a reader wants to see them, such as an axis.
    std::string_view (*furtherDefaults)(const Node& node) = nullptr;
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
/// Whether this is the value that the node, whose row may be null, takes when it leaves the attribute out.
bool isDefault(const Dialect& dialect, const Operator* op, const Node& node, const Attribute& attribute);
/// Whether the attribute says nothing special about the node: it has its default, or it never matters to a reader.
bool isUnremarkable(const Dialect& dialect, const Operator* op, const Attribute& attribute);

} // namespace shapescope
