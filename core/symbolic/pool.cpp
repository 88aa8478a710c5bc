#include "core/symbolic/pool.h"

#include <algorithm>
#include <stdexcept>

namespace shapescope {
namespace {

std::size_t leavesOf(Expr expr) {
    return expr.isSymbolic() ? expr.polynomial()->size : 1;
}

std::vector<SymbolId> collectSymbols(const Terms& terms) {
    std::vector<SymbolId> symbols;
    for (const Atom* atom : atomsOf(terms)) {
        if (atom->symbol) symbols.push_back(atom->symbol);
        for (const Expr operand : {atom->a, atom->b}) {
            for (const SymbolId inner : symbolsOf(operand)) symbols.push_back(inner);
        }
    }
    std::sort(symbols.begin(), symbols.end());
    symbols.erase(std::unique(symbols.begin(), symbols.end()), symbols.end());
    return symbols;
}

} // namespace

std::size_t ExprPool::KeyHash::operator()(const Key& key) const noexcept {
    return mixHash(mixHash(static_cast<std::size_t>(key.operation), key.a.hash()), key.b.hash());
}

void ExprPool::freeze() {
    isFrozen_ = true;
    results_ = Results();
}

void ExprPool::assertOpen() const {
    if (isFrozen_) throw std::logic_error("a frozen ExprPool was asked to compute; import the expression first");
}

SymbolId ExprPool::addSymbol(Interval range) {
    assertOpen();
    const SymbolId id = firstRanges_.add(range);
    knowledge_.ranges.add(range);
    atoms_.push_back({.symbol = id, .serial = atoms_.size()});
    symbols_.add(intern(Terms{{1, {&atoms_.back()}}}));
    return id;
}

Expr ExprPool::intern(std::optional<Terms> terms) {
    assertOpen();
    if (!terms) return {};
    if (terms->empty() || terms->front().factors.empty()) return constantTerm(*terms);

    std::size_t hash = 0;
    std::size_t size = 0;
    for (const Term& term : *terms) {
        hash = mixHash(hash, static_cast<std::size_t>(term.coefficient));
        size += 1;
        for (const Atom* atom : term.factors) {
            hash = mixHash(hash, atom->serial);
            size += atom->size;
        }
    }
    if (size > kMaxSize) return {};
    for (auto [at, end] = polynomialsByHash_.equal_range(hash); at != end; ++at) {
        if (at->second->terms == *terms) return Expr(*at->second);
    }
    std::vector<SymbolId> symbols = collectSymbols(*terms);
    polynomials_.push_back({std::move(*terms), this, polynomials_.size(), size, std::move(symbols)});
    polynomialsByHash_.emplace(hash, &polynomials_.back());
    return Expr(polynomials_.back());
}

Expr ExprPool::internAtom(Atom::Kind kind, Expr a, Expr b) {
    assertOpen();
    if (!a.known() || !b.known()) return {};
    const Operation operation = kind == Atom::Kind::Min   ? Operation::Min
                                : kind == Atom::Kind::Max ? Operation::Max
                                                          : Operation::FloorDiv;
    const auto [entry, isNew] = atomsByOperands_.try_emplace({operation, a, b});
    if (isNew) {
        atoms_.push_back({kind, {}, a, b, atoms_.size(), leavesOf(a) + leavesOf(b)});
        entry->second = intern(Terms{{1, {&atoms_.back()}}});
    }
    return entry->second;
}

Knowledge& ExprPool::editKnowledge() {
    assertOpen();
    results_ = Results(); // clear() would keep, and wipe again each time, every bucket
    return knowledge_;
}

void ExprPool::restore(Knowledge earlier) {
    while (earlier.ranges.size() < firstRanges_.size()) {
        earlier.ranges.add(firstRanges_[SymbolId(earlier.ranges.size())]);
    }
    editKnowledge() = std::move(earlier);
}

} // namespace shapescope
