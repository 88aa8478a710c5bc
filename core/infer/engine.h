#pragma once

#include <forward_list>

#include "core/infer/declared.h"
#include "core/infer/ledger.h"

namespace shapescope {

struct Dialect;
class RuleContext;

/// One place where a conditional node runs: the node, and the calls that led to it.
using BranchSite = std::size_t;

struct OpenBranch {
    BranchSite site;
    NodeId node;
};

/// What one pass over the model is told by the passes before it.
struct PassPlan {
    std::map<BranchSite, bool> branches; ///< conditions that are settled, or being tried
    std::optional<BranchSite> watched;   ///< the one being tried
    bool trustDeclaredShapes = true;
    bool mayPresume = true; ///< see Ledger::presume
};

struct BodyResult {
    std::vector<TensorType> outputs;
    Expr macs = 0;
};

/// One pass over a model: it runs each node's rule in order, and the rules run the bodies through it.
class Engine {
public:
    Engine(const Model& model, const Assumptions& assumptions, const PassPlan& plan, const Progress& progress);

    void setInputs();
    void run();

    // For a caller that takes the steps itself.
    void setConstants(GraphId id);
    /// Returns its multiply-adds.
    Expr runNode(NodeId id);
    void store(ValueId id, TensorType type);

    /// What running a body is for.
    enum class Purpose : std::uint8_t {
        Result,  ///< it runs once, and its types count
        Repeats, ///< its types count, and hold for every iteration
        Explore, ///< a guess that a later run replaces
    };
    BodyResult runBody(GraphId body, std::vector<TensorType> inputs, Purpose purpose = Purpose::Result);

    /// Runs some nodes ahead of their turn, for their types alone.
    void explore(std::span<const NodeId> nodes);

    /// Follows references to the attributes of the calls in progress.
    const Attribute::Data* attribute(const Node& node, std::string_view name) const;
    /// The value's type, in the light of the symbols found equal since it was set.
    const TensorType& current(ValueId value, std::forward_list<TensorType>& scratch) const;
    /// Remembers a symbol that a rule made for an element, so that the next user of the tensor gets the same one.
    void nameElement(ValueId value, std::size_t index, const Dim& symbol);

    /// The branch that the plan prescribes for this node here, if any. `choice` tells one node's choices apart.
    std::optional<bool> plannedBranch(NodeId node, std::size_t choice = 0);
    /// Asks for a later pass to try each branch of this node and see which lets the rest run.
    void reportOpenBranch(NodeId node, std::size_t choice = 0);
    void reportDeadBranch(GraphId body);
    void markRole(const Dim& dim, AxisRole role);
    /// The axis that vmap hides at this level of nesting; unknown if there is none.
    Dim mappedAxis(Int level) { return mappedAxes_[level]; }
    void noteMappedAxis(Int level, const Dim& size) { mappedAxes_[level] = size; }

    const Model& model() const { return model_; }
    const Dialect& dialect() const { return dialect_; }
    Ledger& ledger() { return ledger_; }
    Inference& result() { return result_; }
    DeclaredTypes& declared() { return declared_; }
    const std::vector<OpenBranch>& openBranches() const { return openBranches_; }
    bool usedDeclaredShapes() const { return usedDeclaredShapes_; }
    /// What a rule gave for a value whose declared type was taken instead; else the value's type.
    const TensorType& derivedType(ValueId id) const {
        return overridden_.contains(id) ? overridden_.at(id) : result_.types[id];
    }
    bool trustsDeclared() const { return trustsDeclared_; }
    std::size_t steps() const { return steps_; }

private:
    struct Frame {
        const Node* node;
        BranchSite site;
    };

    /// How far a node's rule got.
    struct Outcome {
        std::string reason;  ///< why it stopped early; empty if it did not
        bool ownGap = false; ///< the node itself is to blame, whatever is unknown about its operands
    };

    /// What a node's results take over from its operands.
    struct Heritage {
        GapId gap;
        bool fromData = false;
        bool isUpperBound = false;
    };

    Expr runGraph(GraphId id);
    Expr runWhereReached(NodeId id);
    Outcome applyRule(NodeId id, RuleContext& context);
    Heritage heritageOf(NodeId id) const;
    void completeOutput(ValueId id, TensorType& type, const Heritage& heritage, bool readsData);
    void limitFloats(const TensorType& type);
    Expr call(NodeId id, RuleContext& context);
    void overrideByDeclared(ValueId id, TensorType& type);
    void fillFromDeclared(ValueId id, TensorType& type);
    BranchSite siteOf(NodeId node) const;

    const Model& model_;
    const Dialect& dialect_;
    const PassPlan& plan_;
    const Progress& progress_;
    Inference result_;
    DeclaredTypes declared_;
    Ledger ledger_;
    IdVector<GraphId, bool> visited_;
    IdVector<GraphId, int> running_;
    bool trustsDeclared_;
    bool isCompiled_;
    std::unordered_map<ValueId, TensorType> overridden_;
    std::vector<Frame> calls_;
    std::unordered_map<ValueId, TensorType> acrossCalls_; ///< what all the calls of a function have in common
    std::vector<OpenBranch> openBranches_;
    std::map<Int, Dim> mappedAxes_;
    std::size_t steps_ = 0;
    int nesting_ = 0;
    int repeating_ = 0;
    int exploring_ = 0;
    bool usedDeclaredShapes_ = false;
};

} // namespace shapescope
