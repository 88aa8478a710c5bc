#pragma once

#include <deque>
#include <unordered_map>

#include "core/symbolic/interval.h"

namespace shapescope {

/// What may be taken for granted about a pool's symbols. Copy it to try something out, and put the copy back after.
struct Knowledge {
    IdVector<SymbolId, Interval> ranges;
    std::vector<Expr> nonNegative;                   ///< what the ranges alone do not say
    std::unordered_map<SymbolId, Expr> replacements; ///< symbols found equal to an expression over others
};

/// Owns and interns expressions, so that equal canonical forms have equal handles.
class ExprPool {
public:
    /// Past this many leaves an expression is unknown: nobody could read it, and work on it has to stay bounded.
    static constexpr std::size_t kMaxSize = 240;

    enum class Operation : std::uint8_t { Add, Subtract, Multiply, FloorDiv, Min, Max, LowerBound, Simplify };

    ExprPool() = default;
    ExprPool(const ExprPool&) = delete;
    ExprPool& operator=(const ExprPool&) = delete;

    /// From now on threads may share it. Arithmetic or a proof on its expressions throws std::logic_error.
    void freeze();

    SymbolId addSymbol(Interval range);
    Expr symbol(SymbolId id) const { return symbols_[id]; }
    /// Symbols added from now on are derived ones: an earlier symbol is never expressed through them.
    void closePrimarySymbols() { primaryCount_ = symbols_.size(); }
    bool isDerived(SymbolId id) const { return id.index() >= primaryCount_; }

    Expr intern(std::optional<Terms> terms);
    /// The atom exactly as given; the functions in expr.h simplify first.
    Expr internAtom(Atom::Kind kind, Expr a, Expr b);

    const Knowledge& knowledge() const { return knowledge_; }
    /// For a change. It forgets every result that was worked out from the old knowledge.
    Knowledge& editKnowledge();
    /// Goes back to earlier knowledge. Symbols added since then get the range that they began with.
    void restore(Knowledge earlier);

    /// Models repeat the same few operations thousands of times, so each is worked out once.
    template <typename Compute>
    Expr remembered(Operation operation, Expr a, Expr b, Compute compute) {
        assertOpen();
        const Key key{operation, a, b};
        if (const auto found = results_.find(key); found != results_.end()) return found->second;
        const Expr result = compute();
        results_.insert_or_assign(key, result);
        return result;
    }

private:
    struct Key {
        Operation operation;
        Expr a;
        Expr b;
        bool operator==(const Key&) const = default;
    };
    struct KeyHash {
        std::size_t operator()(const Key& key) const noexcept;
    };
    using Results = std::unordered_map<Key, Expr, KeyHash>;

    void assertOpen() const;

    std::deque<Atom> atoms_;
    std::deque<Polynomial> polynomials_;
    std::unordered_multimap<std::size_t, const Polynomial*> polynomialsByHash_;
    Results atomsByOperands_;
    Results results_;
    IdVector<SymbolId, Expr> symbols_;
    IdVector<SymbolId, Interval> firstRanges_;
    Knowledge knowledge_;
    std::size_t primaryCount_ = SIZE_MAX;
    bool isFrozen_ = false;
};

/// The pool of whichever operand is symbolic; one of them must be.
inline ExprPool& poolOf(Expr a, Expr b = {}) {
    return *(a.isSymbolic() ? a : b).polynomial()->pool;
}

} // namespace shapescope
