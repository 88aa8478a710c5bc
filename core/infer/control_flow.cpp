#include "core/infer/control_flow.h"

#include <algorithm>

#include "core/infer/shapes/join.h"
#include "core/symbolic/prove.h"

namespace shapescope::control {
namespace {

constexpr std::string_view kBranchSubject = "the condition of the only branch that can run";

struct Attempt {
    BodyResult result;
    std::optional<std::string> failure;
};

Attempt attempt(RuleContext& node, const Dim& condition, bool holds, GraphId body,
                const std::vector<TensorType>& inputs, Engine::Purpose purpose) {
    const Ledger::Trial trial(node.ledger());
    try {
        if (condition.size.isSymbolic()) node.ledger().requireCondition(condition, holds, kBranchSubject);
    } catch (const CannotRun& problem) {
        return {node.engine().runBody(body, inputs, Engine::Purpose::Repeats), problem.reason};
    }
    BodyResult result = node.engine().runBody(body, inputs, purpose);
    return {std::move(result), trial.failure() ? std::optional(trial.failure()->message) : std::nullopt};
}

void takeBranch(RuleContext& node, const Dim& condition, bool holds, GraphId taken, GraphId dead,
                const std::vector<TensorType>& inputs) {
    attempt(node, condition, !holds, dead, inputs, Engine::Purpose::Repeats); // only so that it has types to show
    node.engine().reportDeadBranch(dead);
    node.ledger().requireCondition(condition, holds, kBranchSubject);
    BodyResult result = node.engine().runBody(taken, inputs);
    for (std::size_t i = 0; i < result.outputs.size(); ++i) node.set(i, std::move(result.outputs[i]));
    node.setMacs(result.macs);
}

bool equalWhen(Ledger& ledger, const Dim& condition, bool holds, const Dim& a, const Dim& b) {
    const Ledger::Trial trial(ledger);
    ledger.requireCondition(condition, holds, kBranchSubject);
    return provablyEqual(a.size, b.size);
}

/// A branch's size is also evaluated where the branch is not taken, and there its divisors may be 0.
Expr withSafeDivisors(Expr size) {
    if (!size.isSymbolic()) return size;
    Expr sum = 0;
    for (const Term& term : size.polynomial()->terms) {
        Expr factors = term.coefficient;
        for (const Atom* atom : term.factors) {
            const Expr a = withSafeDivisors(atom->a);
            const Expr b = withSafeDivisors(atom->b);
            if (atom->kind == Atom::Kind::Symbol) factors = factors * poolOf(size).symbol(atom->symbol);
            if (atom->kind == Atom::Kind::Min) factors = factors * minOf(a, b);
            if (atom->kind == Atom::Kind::Max) factors = factors * maxOf(a, b);
            if (atom->kind == Atom::Kind::FloorDiv)
                factors = factors * floorDiv(a, provablyAtLeast(b, 0) ? maxOf(b, 1) : b + isEqual(b, 0));
        }
        sum = sum + factors;
    }
    return sum;
}

Dim withSafeDivisors(Dim dim) {
    dim.size = withSafeDivisors(dim.size);
    return dim;
}

Dim sizeOfEitherBranch(Ledger& ledger, const Dim& condition, const Dim& then, const Dim& otherwise) {
    if (provablyEqual(then.size, otherwise.size)) return then;
    if (!condition.known())
        return ledger.dataSize("branch", std::max<Int>(0, rangeOf(minOf(then, otherwise).size).min),
                               maxOf(then, otherwise));
    if (equalWhen(ledger, condition, true, then, otherwise)) return otherwise;
    if (equalWhen(ledger, condition, false, then, otherwise)) return then;
    return derived(select(condition.size, then.size, otherwise.size), then, otherwise).because(Reason::Branch);
}

/// Each size in a type, with a sequence's length last.
std::vector<Dim> sizesIn(const TensorType& type) {
    std::vector<Dim> sizes = type.shape.value_or(Shape());
    if (type.sequence) sizes.push_back(type.sequence->length);
    return sizes;
}

void setSizes(TensorType& type, std::vector<Dim> sizes) {
    if (type.sequence) {
        type.sequence =
            std::make_shared<SequenceFacts>(SequenceFacts{.length = sizes.back(), .isBlank = type.sequence->isBlank});
        sizes.pop_back();
    }
    if (type.shape) type.shape = std::move(sizes);
}

bool sameSizes(const TensorType& a, const TensorType& b) {
    return a.dtype == b.dtype && a.shape.has_value() == b.shape.has_value() &&
           std::ranges::equal(sizesIn(a), sizesIn(b), {}, &Dim::size, &Dim::size);
}

/// Finds types for the carried values that hold in every iteration, with a symbol for each size that changes.
class LoopSolver {
public:
    LoopSolver(RuleContext& node, const Loop& loop) : node_(node), loop_(loop), carried_(loop.carried) {
        for (std::size_t slot = 0; TensorType & type : carried_) {
            if (loop.isUnchanged && loop.isUnchanged(slot++)) continue;
            type.forgetElements();
            type.fromData = true;
            setSizes(type, sizesIn(type));
        }
        firstInner_ = node.engine().result().symbols.size();
    }

    LoopResult solve() {
        constexpr int kMaxRounds = 8;
        for (int round = 0; widen(); ++round) {
            if (round == kMaxRounds)
                throw Undetermined{"the types that its loop carries keep changing from one turn to the next"};
        }
        // Counting may run the body too, so it comes before the run whose types stay.
        LoopResult result{{}, {}, loop_.count(explored_)};
        std::vector<Constraint> demands;
        std::optional<std::string> failure;
        BodyResult body;
        {
            const Ledger::Trial trial(node_.ledger());
            body = run(Engine::Purpose::Repeats);
            demands = trial.constraints();
            if (trial.failure()) failure = trial.failure()->message;
        }
        if (provablyAtLeast(result.count.size, 1)) {
            if (failure) throw CannotRun{"in its body, " + failure->substr(0, failure->size() - 1)};
            for (const Constraint& demand : demands) {
                if (!varies(demand.a.size) && !varies(demand.b.size)) node_.ledger().adopt(demand);
            }
        }
        for (std::size_t i = loop_.firstCarriedOutput; i < body.outputs.size(); ++i) {
            const std::size_t slot = i - loop_.firstCarriedOutput;
            if (slot < carried_.size()) {
                result.carried.push_back(finalType(slot, body.outputs[i], result.count));
            } else {
                result.perIteration.push_back(std::move(body.outputs[i]));
            }
        }
        node_.setMacs(varies(body.macs) ? Dim() : result.count * body.macs);
        return result;
    }

private:
    BodyResult run(Engine::Purpose purpose) {
        std::vector<TensorType> inputs = loop_.leading;
        inputs.insert(inputs.end(), carried_.begin(), carried_.end());
        inputs.insert(inputs.end(), loop_.trailing.begin(), loop_.trailing.end());
        BodyResult result = node_.engine().runBody(loop_.body, std::move(inputs), purpose);
        if (result.outputs.size() < loop_.firstCarriedOutput + carried_.size())
            throw CannotRun{"its body returns too few values"};
        return result;
    }

    /// Makes the carried types wide enough for one more iteration. Returns whether that changed them.
    bool widen() {
        BodyResult body;
        {
            const Ledger::Trial trial(node_.ledger());
            body = run(Engine::Purpose::Explore);
        }
        bool changed = false;
        for (std::size_t i = 0; i < carried_.size(); ++i) {
            TensorType wider = shapes::either(carried_[i], body.outputs[loop_.firstCarriedOutput + i],
                                              [&](const Dim& before, const Dim&) {
                                                  if (counters_.contains(before.size)) return before;
                                                  const Dim symbol = node_.ledger().dataSize("carried", 0, {});
                                                  counters_.insert(symbol.size);
                                                  return symbol;
                                              });
            changed = changed || !sameSizes(wider, carried_[i]);
            carried_[i] = std::move(wider);
        }
        explored_ = std::move(body.outputs);
        return changed;
    }

    bool varies(Expr expr) const {
        const std::vector<SymbolId> symbols = symbolsOf(expr);
        return !symbols.empty() && symbols.back().index() >= firstInner_;
    }

    Dim finalSize(const Dim& first, const Dim& before, const Dim& after, const Dim& count) {
        if (!counters_.contains(before.size)) return before;
        const Dim growth = after - before;
        if (first.known() && growth.known() && !varies(growth.size))
            return (first + growth * count).because(Reason::Repeated);
        if (after.known() && !varies(after.size) && provablyAtLeast(count.size, 1)) return after;
        return node_.ledger().dataSize("final", 0, {});
    }

    TensorType finalType(std::size_t slot, const TensorType& after, const Dim& count) {
        TensorType type = carried_[slot];
        std::vector<Dim> sizes = sizesIn(type);
        const std::vector<Dim> firstSizes = sizesIn(loop_.carried[slot]);
        const std::vector<Dim> afterSizes = sizesIn(after);
        // From the end, because a sequence that starts empty has a length but no shape.
        const auto fromEnd = [](const std::vector<Dim>& all, std::size_t back) {
            return back <= all.size() ? all[all.size() - back] : Dim();
        };
        for (std::size_t back = 1; back <= sizes.size(); ++back) {
            Dim& size = sizes[sizes.size() - back];
            const bool isItemAxis = type.sequence && back > 1;
            size = isItemAxis && varies(size.size)
                       ? Dim()
                       : finalSize(fromEnd(firstSizes, back), size, fromEnd(afterSizes, back), count);
        }
        setSizes(type, std::move(sizes));
        return type;
    }

    RuleContext& node_;
    const Loop& loop_;
    std::vector<TensorType> carried_;
    std::vector<TensorType> explored_; ///< the body's outputs, for the carried types as they last were
    std::unordered_set<Expr> counters_;
    std::size_t firstInner_ = 0;
};

} // namespace

void conditional(RuleContext& node, const Dim& condition, GraphId then, GraphId otherwise,
                 const std::vector<TensorType>& inputs) {
    const auto take = [&](bool holds) {
        takeBranch(node, condition, holds, holds ? then : otherwise, holds ? otherwise : then, inputs);
    };
    if (condition.constant()) return take(!condition.is(0));
    if (const auto planned = node.engine().plannedBranch(node.id())) return take(*planned);

    const Attempt a = attempt(node, condition, true, then, inputs, Engine::Purpose::Result);
    const Attempt b = attempt(node, condition, false, otherwise, inputs, Engine::Purpose::Result);
    if (a.failure && b.failure) throw CannotRun{"neither branch can: " + a.failure->substr(0, a.failure->size() - 1)};
    if (a.failure || b.failure) return take(!a.failure);

    bool ranksDiffer = false;
    for (std::size_t i = 0; i < std::min(a.result.outputs.size(), b.result.outputs.size()); ++i) {
        const TensorType& x = a.result.outputs[i];
        const TensorType& y = b.result.outputs[i];
        node.set(i, shapes::either(x, y, [&](const Dim& p, const Dim& q) {
                     return sizeOfEitherBranch(node.ledger(), condition, withSafeDivisors(p), withSafeDivisors(q));
                 }));
        ranksDiffer = ranksDiffer || (x.shape && y.shape && x.shape->size() != y.shape->size());
    }
    node.setMacs(condition.known() ? select(condition.size, a.result.macs, b.result.macs)
                                   : maxOf(a.result.macs, b.result.macs));
    if (!ranksDiffer) return;
    node.engine().reportOpenBranch(node.id());
    throw Undetermined{"its branches give different ranks, and either can run"};
}

void choice(RuleContext& node, const Dim& index, const std::vector<GraphId>& branches,
            const std::vector<TensorType>& inputs) {
    if (branches.empty()) throw CannotRun{"it has no branch"};
    if (branches.size() == 2)
        return conditional(node, derived(isEqual(index.size, 0), index, {}), branches[0], branches[1], inputs);
    std::vector<TensorType> results;
    std::optional<Dim> macs;
    for (Int position = 0; const GraphId branch : branches) {
        const Int taken = index.constant().value_or(position);
        const bool isPastTheOthers = branch == branches.back() && (taken < 0 || taken > position);
        const bool mayRun = taken == position++ || isPastTheOthers;
        const Attempt tried = attempt(node, {}, true, branch, inputs, Engine::Purpose::Repeats);
        if (!mayRun || tried.failure) continue;
        if (!macs) results = tried.result.outputs;
        macs = maxOf(macs.value_or(0), tried.result.macs);
        for (std::size_t i = 0; i < std::min(results.size(), tried.result.outputs.size()); ++i) {
            results[i] = shapes::either(results[i], tried.result.outputs[i], [&](const Dim& a, const Dim& b) {
                return sizeOfEitherBranch(node.ledger(), {}, a, b);
            });
        }
    }
    if (!macs) throw CannotRun{"none of the branches that it may take can run"};
    for (std::size_t i = 0; i < results.size(); ++i) node.set(i, std::move(results[i]));
    node.setMacs(*macs);
}

LoopResult loop(RuleContext& node, const Loop& loop) {
    return LoopSolver(node, loop).solve();
}

} // namespace shapescope::control
