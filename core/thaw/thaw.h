#pragma once

#include "core/analysis/binding.h"

// Finds the constants that stand for a symbol in a graph that was traced at one size. thaw.cpp says how.

namespace shapescope::thaw {

using Sizes = std::vector<Expr>;

/// An argument of sizes, such as the target of a reshape, as it should be.
struct NewSizes {
    NodeId node;
    std::string argument;
    std::optional<std::size_t> input = {}; ///< its position, if it is one of the node's inputs
    Sizes before = {};
    Sizes after = {};
    std::optional<Sizes> viewed = {}; ///< the shape of the operand, if the node is a view
    bool splits = false;              ///< a view that divides a symbolic axis, which is only exact at some sizes
};

/// A constant whose numbers follow a rule along some axes, and so can be made at any size.
struct Pattern {
    /// `first`, plus each step times the position on its axis. They all have 1 in place of each symbolic size.
    struct Piece {
        Sizes shape;
        std::vector<double> first = {};
        std::vector<std::pair<std::size_t, std::vector<double>>> steps = {};
        Sizes merged = {}; ///< its shape as a part of the whole
    };

    std::vector<Piece> pieces = {};
    std::size_t joinedAxis = 0;
};

/// A square that has one number on and below its diagonal, and another above, as a causal mask does.
struct Triangle {
    std::size_t rowAxis = 0;
    double below = 0;
    double above = 0;
};

/// An operand that every sample needs a copy of.
struct Repetition {
    std::size_t axis = 0;
    Expr times;
};

/// Indices into the first sample, which have to reach into each.
struct Offsets {
    std::size_t axis = 0; ///< of the indices
    Expr samples;
    Expr stride;
    std::optional<std::size_t> coordinate = {}; ///< where each index is a tuple
};

struct NewOperand {
    NodeId node;
    std::size_t input = 0;
    DType dtype = DType::Unknown;
    Sizes before = {};
    Sizes after = {};
    std::variant<Pattern, Triangle, Repetition, Offsets> how = {};
};

struct InputAxis {
    ValueId input;
    std::size_t axis = 0;
};

/// All that has to change, in the order of execution. Changes to one operand build on each other.
struct Repairs {
    std::shared_ptr<ExprPool> pool = {};
    SymbolNames names = {};
    std::map<SymbolId, InputAxis> sources = {};
    std::vector<NewSizes> sizes = {};
    std::vector<NewOperand> operands = {};
};

/// Why the symbols cannot be freed for sure.
struct Refusal {
    NodeId node; ///< empty if no node is to blame
    std::string reason;
    bool isOutOfSteps = false;
};

struct Request {
    Assumptions assumptions = {};
    std::vector<std::string> symbols = {};
    SymbolValues traced = {};          ///< where neither the file's inputs nor its graph tell a symbol's size
    std::size_t mostSteps = 3'000'000; ///< nodes that may be inferred in all
};

/// `inference` is that of the model under the request's assumptions.
std::variant<Repairs, Refusal> repairsFor(const Model& model, const Inference& inference, const Request& request,
                                          const Progress& progress = {});

} // namespace shapescope::thaw
