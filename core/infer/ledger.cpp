#include "core/infer/ledger.h"

#include <fmt/format.h>
#include <algorithm>
#include <ranges>
#include <utility>

#include "core/symbolic/assume.h"
#include "core/symbolic/prove.h"

namespace shapescope {
namespace {

using Kind = Constraint::Kind;

/// If `capped` is min(x, limit), that limit; otherwise unknown.
Expr capOf(Expr capped, Expr x) {
    if (!capped.isSymbolic() || capped.polynomial()->terms.size() != 1) return {};
    const Term& term = capped.polynomial()->terms[0];
    const Atom& atom = *term.factors[0];
    if (term.coefficient != 1 || term.factors.size() != 1 || atom.kind != Atom::Kind::Min) return {};
    return atom.a == x ? atom.b : atom.b == x ? atom.a : Expr();
}

/// Divides both sides by what they share and is sure not to be zero: 45*batch*seq = 630 reads batch*seq = 14.
void cancelCommonFactor(Dim& a, Dim& b) {
    if ((!a.size.isSymbolic() && !b.size.isSymbolic()) || a.is(0) || b.is(0)) return;
    ExprPool& pool = poolOf(a.size, b.size);
    Term common = commonFactor({commonFactor(termsOf(a.size)), commonFactor(termsOf(b.size))});
    std::erase_if(common.factors, [&](const Atom* atom) {
        return !provablyAtLeast(pool.intern(Terms{{1, {atom}}}), 1);
    });
    const Expr left = pool.intern(divideTermsExactly(termsOf(a.size), {common}));
    const Expr right = pool.intern(divideTermsExactly(termsOf(b.size), {common}));
    if (!left.known() || !right.known()) return;
    a.size = left;
    b.size = right;
}

} // namespace

std::size_t Ledger::KeyHash::operator()(const Key& key) const noexcept {
    return mixHash(mixHash(static_cast<std::size_t>(key.kind), key.a.hash()), key.b.hash());
}

bool Ledger::isRecorded(Kind kind, const Dim& a, const Dim& b) const {
    const bool symmetric = kind == Kind::Equal || kind == Kind::Broadcast;
    return recorded_.contains({kind, a.size, b.size}) || (symmetric && recorded_.contains({kind, b.size, a.size}));
}

void Ledger::record(Kind kind, const Dim& a, const Dim& b, Subject subject) {
    if (isRecorded(kind, a, b)) return;
    recorded_.insert({kind, a.size, b.size});
    result_.constraints.push_back({kind, a, b, node_, subject});
}

void Ledger::refuse(Kind kind, const Dim& a, const Dim& b, Subject subject) const {
    const std::string_view demand = kind == Kind::Equal       ? "{} must be equal, but are {} and {}"
                                    : kind == Kind::AtLeast   ? "{1} is less than {2} (it checks {0})"
                                    : kind == Kind::Divisible ? "{1} is not a multiple of {2} (it checks {0})"
                                                              : "{1} and {2} do not fit (it checks {0})";
    throw CannotRun{
        fmt::format(fmt::runtime(demand), subject.text, print(a.size, result_.names), print(b.size, result_.names))};
}

Dim Ledger::requireEqual(const Dim& a, const Dim& b, Subject subject) {
    if (a.size == b.size || !b.known()) return a;
    if (!a.known()) return b;
    const auto complexity = [&](Expr expr) {
        return std::pair(dependsOnData(expr), expr.isSymbolic() ? expr.polynomial()->size : 0);
    };
    Dim plainer = complexity(b.size) < complexity(a.size) ? b : a;
    if (provablyEqual(a.size, b.size)) return plainer;
    if (provablyUnequal(a.size, b.size)) refuse(Kind::Equal, a, b, subject);

    Dim left = a;
    Dim right = b;
    cancelCommonFactor(left, right);
    if (capOf(right.size, left.size).known()) std::swap(left, right);
    if (isRecorded(Kind::Equal, left, right)) return plainer;
    if (const Expr cap = capOf(left.size, right.size); cap.known()) {
        requireAtLeast(derived(cap, left, {}), right, subject);
    } else {
        record(Kind::Equal, left, right, subject);
        assumeEqual(left.size, right.size);
    }
    plainer.size = simplified(plainer.size);
    return plainer;
}

void Ledger::expectEqual(const Dim& a, const Dim& b, Subject subject) {
    if (!a.known() || !b.known() || provablyEqual(a.size, b.size)) return;
    if (provablyUnequal(a.size, b.size)) refuse(Kind::Equal, a, b, subject);
    record(Kind::Equal, a, b, subject);
}

void Ledger::requireAtLeast(const Dim& a, const Dim& b, Subject subject) {
    if (!a.known() || !b.known() || provablyAtLeast(a.size, b.size) || isRecorded(Kind::AtLeast, a, b)) return;
    if (provablyBelow(a.size, b.size)) refuse(Kind::AtLeast, a, b, subject);
    const std::vector<SymbolId> symbols = symbolsOf(a.size - b.size);
    const Interval before = symbols.size() == 1 ? pool_.knowledge().ranges[symbols[0]] : Interval();
    const std::size_t factCount = pool_.knowledge().nonNegative.size();
    assumeAtLeast(a.size, b.size);

    // (height + 1)//2 ≥ 3 is kept as height ≥ 5 when the new range says all of it.
    if (symbols.size() == 1 && pool_.knowledge().nonNegative.size() == factCount &&
        intervalOf(a.size - b.size, pool_.knowledge().ranges).min >= 0) {
        const Interval after = pool_.knowledge().ranges[symbols[0]];
        const Dim symbol = derived(pool_.symbol(symbols[0]), a, b);
        if (after.min != before.min) record(Kind::AtLeast, symbol, after.min, subject);
        if (after.max != before.max) record(Kind::AtLeast, after.max, symbol, subject);
        return;
    }
    // What both sides share drops out: batch*total ≥ (batch - 1)*total + seq reads total ≥ seq.
    Terms larger;
    Terms smaller;
    for (const Term& term : termsOf(a.size - b.size)) {
        Terms& side = term.coefficient > 0 ? larger : smaller;
        side.push_back(term);
    }
    if (symbols.empty()) return record(Kind::AtLeast, a, b, subject);
    record(Kind::AtLeast, derived(pool_.intern(larger), a, {}), derived(-pool_.intern(smaller), b, {}), subject);
}

Dim Ledger::requireDivisible(const Dim& a, const Dim& b, Subject subject) {
    const Dim quotient = floorDiv(a, b);
    const Expr multiple = quotient.size * b.size;
    if (!multiple.known() || provablyEqual(multiple, a.size)) return quotient;
    if (provablyUnequal(multiple, a.size)) refuse(Kind::Divisible, a, b, subject);
    Dim left = a;
    Dim right = b;
    cancelCommonFactor(left, right);
    if (!isRecorded(Kind::Divisible, left, right)) {
        record(Kind::Divisible, left, right, subject);
        assumeAtLeast(quotient.size * right.size, left.size);
    }
    return quotient;
}

bool Ledger::oneImpliesOne(Expr a, Expr b) {
    if (areUnrelated(a, b)) return provablyEqual(b, 1); // without a change of knowledge, which forgets every proof
    Knowledge before = pool_.knowledge();
    assumeAtLeast(a, 1);
    assumeAtLeast(1, a);
    const bool follows = provablyEqual(b, 1);
    pool_.restore(std::move(before));
    return follows;
}

Dim Ledger::stretchedSize(const Dim& a, const Dim& b) {
    if (provablyAtLeast(a.size, 1) && provablyAtLeast(b.size, 1)) return maxOf(a, b);
    if (dependsOnData(a.size) || dependsOnData(b.size)) return dataSize("broadcast", 0, maxOf(a, b));
    return minOf(maxOf(a, b), a * b); // 1 stretches to 0 too
}

Dim Ledger::requireBroadcast(const Dim& a, const Dim& b) {
    constexpr std::string_view kSubject = "sizes that are broadcast together";
    if (a.size == b.size || b.is(1)) return a;
    if (a.is(1)) return b;
    const bool aStretches = !provablyUnequal(a.size, 1);
    const bool bStretches = !provablyUnequal(b.size, 1);
    if (!a.known() || !b.known()) return !aStretches ? a : !bStretches ? b : Dim();
    if ((!aStretches && !bStretches) || provablyEqual(a.size, b.size)) return requireEqual(a, b, kSubject);

    if (!isRecorded(Kind::Broadcast, a, b)) {
        // A side that is 1 only when the other is too never really stretches.
        const bool aMatters = aStretches && !oneImpliesOne(a.size, b.size);
        const bool bMatters = bStretches && !oneImpliesOne(b.size, a.size);
        if (!aMatters && !bMatters) return requireEqual(a, b, kSubject);
        if (aMatters != bMatters && provablyUnequal(a.size, b.size)) {
            requireEqual(aMatters ? a : b, 1, kSubject);
            return aMatters ? b : a;
        }
        record(Kind::Broadcast, a, b, kSubject);
        const auto& [small, large] = aMatters ? std::tie(a, b) : std::tie(b, a);
        if (aMatters != bMatters && provablyAtLeast(large.size, 1)) assumeAtLeast(large.size, small.size);
    }
    if (aStretches != bStretches) return aStretches ? b : a;
    return stretchedSize(a, b).because(Reason::Broadcast);
}

void Ledger::recordCondition(const Dim& a, const Dim& b, Subject subject) {
    if (!recordedConditions_.insert({Kind::AtLeast, a.size, b.size}).second) return;
    result_.conditions.push_back(
        {{Kind::AtLeast, a, b, node_, subject}, result_.constraints.size(), result_.causes.size()});
}

bool Ledger::holdsOnlyWhere(const Dim& a, const Dim& b, Subject subject) {
    if (!a.known() || !b.known() || provablyAtLeast(a.size, b.size)) return true;
    if (provablyBelow(a.size, b.size)) return false;
    if (!dependsOnData(a.size) && !dependsOnData(b.size)) recordCondition(a, b, subject);
    return true;
}

bool Ledger::presume(const Dim& a, const Dim& b, Subject subject) {
    if (!a.known() || !b.known() || provablyAtLeast(a.size, b.size)) return true;
    if (!mayPresume_ || provablyBelow(a.size, b.size) || dependsOnData(a.size - b.size)) return false;
    hasPresumed_ = true;
    const std::vector<SymbolId> symbols = symbolsOf(a.size - b.size);
    assumeAtLeast(a.size, b.size);
    // height//8 ≥ 1 is kept as height ≥ 8 when that says all of it.
    if (symbols.size() == 1) {
        IdVector<SymbolId, Interval> ranges = pool_.knowledge().ranges;
        ranges[symbols[0]].max = kInfinity;
        if (intervalOf(a.size - b.size, ranges).min >= 0) {
            recordCondition(pool_.symbol(symbols[0]), ranges[symbols[0]].min, subject);
            return true;
        }
    }
    recordCondition(a, b, subject);
    return true;
}

void Ledger::explainCondition(Expr condition, Kind kind, const Dim& a, const Dim& b) {
    if (!condition.isSymbolic()) return;
    conditions_.try_emplace(condition, Constraint{kind, a, b});
    conditions_.try_emplace(1 - condition,
                            kind == Kind::Equal ? Constraint{Kind::Unequal, a, b} : Constraint{kind, b - 1, a});
}

void Ledger::requireCondition(const Dim& condition, bool holds, Subject subject) {
    const Dim truth = holds ? condition : 1 - condition;
    const auto found = conditions_.find(truth.size);
    Constraint demand = found == conditions_.end() ? Constraint{Kind::AtLeast, truth, 1} : found->second;
    demand.node = node_;
    demand.subject = subject;
    adopt(demand);
}

void Ledger::adopt(const Constraint& constraint) {
    const NodeId current = std::exchange(node_, constraint.node);
    const auto& [kind, a, b, node, subject] = constraint;
    switch (kind) {
        case Kind::Equal:
            requireEqual(a, b, subject);
            break;
        case Kind::AtLeast:
            requireAtLeast(a, b, subject);
            break;
        case Kind::Divisible:
            requireDivisible(a, b, subject);
            break;
        case Kind::Broadcast:
            requireBroadcast(a, b);
            break;
        case Kind::Unequal:
            if (provablyAtLeast(a.size, b.size)) {
                requireAtLeast(a, b + 1, subject);
            } else if (provablyAtLeast(b.size, a.size)) {
                requireAtLeast(b, a + 1, subject);
            } else {
                record(kind, a, b, subject);
            }
    }
    node_ = current;
}

Dim Ledger::dataSize(std::string_view name, Int least, const Dim& limit) {
    const Interval range{least, std::max(least, rangeOf(limit.size).max)};
    if (range.min == range.max) return least;
    const SymbolId id = pool_.addSymbol(range);
    result_.symbols.add({.kind = Symbol::Kind::Data,
                         .expr = pool_.symbol(id),
                         .declaredRange = range,
                         .node = node_,
                         .limit = limit.size});
    result_.names.add(std::string(name));
    if (limit.size.isSymbolic()) assumeAtLeast(limit.size, pool_.symbol(id));
    return derived(pool_.symbol(id), limit, {}).because(Reason::Data);
}

bool Ledger::dependsOnData(Expr expr) const {
    return expr.isSymbolic() && pool_.isDerived(expr.polynomial()->symbols.back());
}

void Ledger::recordFailure(std::string message) {
    failures_.push_back({Severity::Error, RuleId::CannotRun, std::move(message), node_});
    if (depth_ <= watchedDepth_) ++watchedFailures_;
}

Ledger::Trial::Trial(Ledger& ledger)
    : ledger_(ledger),
      knowledge_(ledger.pool_.knowledge()),
      constraintCount_(ledger.result_.constraints.size()),
      failureCount_(ledger.failures_.size()),
      node_(ledger.node_) {
    ++ledger_.depth_;
}

Ledger::Trial::~Trial() {
    for (std::vector<Constraint>& all = ledger_.result_.constraints; all.size() > constraintCount_; all.pop_back()) {
        ledger_.recorded_.erase({all.back().kind, all.back().a.size, all.back().b.size});
    }
    // A condition outlasts the trial, since the trial's results do.
    for (Condition& condition : ledger_.result_.conditions | std::views::reverse) {
        if (condition.constraintsBefore <= constraintCount_) break;
        condition.constraintsBefore = constraintCount_;
    }
    ledger_.failures_.resize(failureCount_);
    ledger_.pool_.restore(std::move(knowledge_));
    ledger_.node_ = node_;
    ledger_.watchedDepth_ = std::min(ledger_.watchedDepth_, --ledger_.depth_);
}

const Diagnostic* Ledger::Trial::failure() const {
    return ledger_.failures_.size() > failureCount_ ? &ledger_.failures_[failureCount_] : nullptr;
}

std::vector<Constraint> Ledger::Trial::constraints() const {
    const std::vector<Constraint>& all = ledger_.result_.constraints;
    return {all.begin() + static_cast<std::ptrdiff_t>(constraintCount_), all.end()};
}

} // namespace shapescope
