#pragma once

#include <unordered_map>
#include <unordered_set>

#include "core/infer/inference.h"
#include "core/symbolic/pool.h"

namespace shapescope {

/// Thrown by a rule whose node cannot run at any size.
struct CannotRun {
    std::string reason;
};

/// Thrown by a rule that cannot tell the rest of its outputs' types.
struct Undetermined {
    std::string reason;
};

/// What the graph has demanded so far, and the symbols that it has made up. Shape primitives work against this.
/// Each demand is kept as a constraint and taken as true from then on; one that cannot hold throws CannotRun.
class Ledger {
public:
    explicit Ledger(Inference& result, bool mayPresume = true)
        : result_(result), pool_(*result.pool), mayPresume_(mayPresume) {}

    NodeId node() const { return node_; }
    void setNode(NodeId node) { node_ = node; }

    /// Returns the plainer of the two.
    Dim requireEqual(const Dim& a, const Dim& b, Subject subject);
    /// For a demand that lapses outside a condition: it is kept, but not taken as true, so no expression rests on it.
    void expectEqual(const Dim& a, const Dim& b, Subject subject);
    void requireAtLeast(const Dim& a, const Dim& b, Subject subject);
    /// Returns the quotient.
    Dim requireDivisible(const Dim& a, const Dim& b, Subject subject);
    /// Returns the size that both stretch to.
    Dim requireBroadcast(const Dim& a, const Dim& b);
    /// `condition` is 0 or 1.
    void requireCondition(const Dim& condition, bool holds, Subject subject);

    /// Says that the expressions from here on are only true where a ≥ b. Returns false if that is never so, and the
    /// rule has to deal with the other case.
    bool holdsOnlyWhere(const Dim& a, const Dim& b, Subject subject);
    /// The same, and takes it as true from then on, which keeps later expressions plain. It may decline.
    bool presume(const Dim& a, const Dim& b, Subject subject);
    bool hasPresumed() const { return hasPresumed_; }

    /// Remembers what a 0-or-1 expression tests, so that demanding it reads like the test.
    void explainCondition(Expr condition, Constraint::Kind kind, const Dim& a, const Dim& b);

    /// A size that only running the model can tell. `limit` may be unknown.
    Dim dataSize(std::string_view name, Int least, const Dim& limit);
    bool dependsOnData(Expr expr) const;

    /// A stretch of inference whose demands hold only if that part of the graph runs. They end with the object.
    class Trial {
    public:
        explicit Trial(Ledger& ledger);
        Trial(const Trial&) = delete;
        Trial& operator=(const Trial&) = delete;
        ~Trial();

        /// The first node that could not run, if any.
        const Diagnostic* failure() const;
        std::vector<Constraint> constraints() const;

    private:
        Ledger& ledger_;
        Knowledge knowledge_;
        std::size_t constraintCount_;
        std::size_t failureCount_;
        NodeId node_;
    };

    /// Demands again, for good, what a Trial demanded.
    void adopt(const Constraint& constraint);
    void recordFailure(std::string message);
    bool inTrial() const { return depth_ > 0; }
    const std::vector<Diagnostic>& failures() const { return failures_; }

    /// From here on, counts the failures that nothing can avoid once this point is reached.
    void watchFailures() { watchedDepth_ = depth_; }
    int watchedFailures() const { return watchedFailures_; }

private:
    struct Key {
        Constraint::Kind kind;
        Expr a;
        Expr b;
        bool operator==(const Key&) const = default;
    };
    struct KeyHash {
        std::size_t operator()(const Key& key) const noexcept;
    };

    bool isRecorded(Constraint::Kind kind, const Dim& a, const Dim& b) const;
    void record(Constraint::Kind kind, const Dim& a, const Dim& b, Subject subject);
    [[noreturn]] void refuse(Constraint::Kind kind, const Dim& a, const Dim& b, Subject subject) const;
    void recordCondition(const Dim& a, const Dim& b, Subject subject);
    bool oneImpliesOne(Expr a, Expr b);
    Dim stretchedSize(const Dim& a, const Dim& b);

    Inference& result_;
    ExprPool& pool_;
    bool mayPresume_;
    bool hasPresumed_ = false;
    NodeId node_;
    std::unordered_set<Key, KeyHash> recorded_;
    std::unordered_set<Key, KeyHash> recordedConditions_;
    std::unordered_map<Expr, Constraint> conditions_;
    std::vector<Diagnostic> failures_;
    int depth_ = 0;
    int watchedDepth_ = -1;
    int watchedFailures_ = 0;
};

} // namespace shapescope
