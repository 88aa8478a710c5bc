#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "core/base/progress.h"
#include "core/infer/constraint.h"
#include "core/infer/tensor_type.h"
#include "core/model/model.h"
#include "core/symbolic/interval.h"

namespace shapescope {

struct Operator;

struct Symbol {
    enum class Kind : std::uint8_t {
        Free, ///< the user chooses it, through the sizes of the inputs
        Data, ///< a node decides it from the contents of a tensor
    };

    Kind kind = Kind::Free;
    Expr expr = {};
    std::string label = {};      ///< what the file calls it; empty if it has no name there
    Interval declaredRange = {}; ///< before the graph's demands
    Interval range = {};
    MaybeInt example = {};
    ValueId input = {};            ///< the first input that has it
    NodeId node = {};              ///< the node that decides a Data symbol
    Expr limit = {};               ///< the most that a Data symbol can be
    Expr equals = {};              ///< what the graph forces it to be, in terms of other symbols
    bool used = true;              ///< false if it was only needed along the way
    std::vector<Int> choices = {}; ///< as a DeclaredSymbol's

    bool isUsedData() const { return used && kind == Kind::Data; }
};

enum class AxisRole : std::uint8_t { None, Batch, Time };

/// Where one axis, or one element, of a value came from.
struct Cause {
    ValueId value;
    std::uint16_t index : 15 = 0;
    bool isElement : 1 = false;
    AxisRole role = AxisRole::None; ///< as some recurrent operator sees the axis
    Reason reason = Reason::Constant;
    std::array<CauseId, 3> from = {};
};

/// The place where knowledge ends.
struct Gap {
    NodeId node; ///< empty if it ends at an input
    std::string reason;
};

struct NodeFacts {
    const Operator* op = nullptr; ///< null without a rule
    Expr macs = 0;                ///< multiply-adds, those of its bodies included
};

/// Where the user departs from the file.
struct Assumptions {
    std::map<std::string, DeclaredType> inputs; ///< what-if types, by Model::inputKey
    std::set<std::string> mayBeZero;            ///< symbols, by name; the others are taken to be at least 1
    std::map<std::string, Int> pinned = {};     ///< free symbols, by name, that stand for these numbers from the start

    bool operator==(const Assumptions&) const = default;
};

/// What follows from a Model and some Assumptions. It never changes once it is made.
struct Inference {
    std::shared_ptr<ExprPool> pool; ///< frozen
    Assumptions assumptions;
    IdVector<SymbolId, Symbol> symbols;
    SymbolNames names;
    IdVector<ValueId, TensorType> types; ///< each Dim's `from[0]` is its own entry in `causes`
    IdVector<NodeId, NodeFacts> nodes;
    std::vector<Constraint> constraints; ///< in the order of execution, each needed only once
    std::vector<Condition> conditions;   ///< in the same order
    IdVector<CauseId, Cause> causes;
    /// By an axis's cause: its size before later demands simplified it, which is what holds where they are broken.
    std::unordered_map<CauseId, Expr> unsimplified;
    IdVector<GapId, Gap> gaps;
    std::vector<Diagnostic> diagnostics;
    std::vector<GraphId> deadBranches;   ///< bodies that cannot be taken
    std::vector<NodeId> untriedBranches; ///< conditionals that trying might have settled, but for the limit on that
    std::vector<std::pair<NodeId, Expr>> timeAxes; ///< the size that each recurrent node takes for time
    bool reshapesInputs = false;     ///< a what-if changed a size, so the file's other shapes no longer apply
    bool hasDemandsOnData = false;   ///< which are not among the `constraints`, since only a run can judge them
    bool mayGainFromPinning = false; ///< see pinning.h
    /// The same model with the sizes that it was opened at pinned, if the expressions leave sizes open there.
    std::shared_ptr<const Inference> atSizes;

    /// For pictures: `names`, but a word of another alphabet stays as the file has it.
    SymbolNames displayNames() const;
    SymbolId findSymbol(std::string_view nameOrLabel) const;
    /// Whether the expression has a size in it that data decides.
    bool mentionsData(Expr expr) const;
};

Inference infer(const Model& model, const Assumptions& assumptions = {}, const Progress& progress = {});

/// Only the symbols and the types of the main graph's inputs, which is quick.
Inference inferInputs(const Model& model, const Assumptions& assumptions = {});

} // namespace shapescope
