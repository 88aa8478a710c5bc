#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/base/checked.h"
#include "core/base/ids.h"

namespace shapescope {

struct Polynomial;

/// A symbolic integer: unknown, a constant, or a handle to a canonical polynomial that lives as long as its ExprPool.
///
/// Arithmetic on an unknown, an overflow, or a result past the size limit gives an unknown. Arithmetic adds to the
/// pool, so it ends when the pool is frozen; evaluating, printing and importing are safe anywhere afterwards.
class Expr {
public:
    constexpr Expr() = default;
    constexpr Expr(Int constant) : constant_(constant) {} // NOLINT(google-explicit-constructor): reads as arithmetic
    constexpr explicit Expr(const Polynomial& polynomial) : polynomial_(&polynomial), constant_(0) {}
    static constexpr Expr from(MaybeInt constant) { return constant ? Expr(*constant) : Expr(); }

    constexpr bool known() const { return constant_ != kUnknown; }
    constexpr bool isSymbolic() const { return polynomial_ != nullptr; }
    constexpr bool isConstant() const { return known() && !isSymbolic(); }
    constexpr MaybeInt constant() const { return isConstant() ? MaybeInt(constant_) : std::nullopt; }
    constexpr const Polynomial* polynomial() const { return polynomial_; }

    /// Whether the handles are the same. Different handles are not known to be unequal: ask `provablyEqual`.
    constexpr bool operator==(const Expr&) const = default;
    std::size_t hash() const;

private:
    static constexpr Int kUnknown = -kMaxInt - 1;
    const Polynomial* polynomial_ = nullptr;
    Int constant_ = kUnknown;
};

Expr operator+(Expr a, Expr b);
Expr operator-(Expr a, Expr b);
Expr operator-(Expr a);
Expr operator*(Expr a, Expr b);
Expr floorDiv(Expr a, Expr b);
Expr ceilDiv(Expr a, Expr b);
/// Rounds towards zero, as C and ONNX do.
Expr truncDiv(Expr a, Expr b);
/// Takes the sign of `b`, as Python does.
Expr floorMod(Expr a, Expr b);
Expr minOf(Expr a, Expr b);
Expr maxOf(Expr a, Expr b);

/// 1 where the relation holds and 0 where it does not.
Expr isAtLeast(Expr a, Expr b);
Expr isEqual(Expr a, Expr b);
/// `then` where `condition` is 1, `otherwise` where it is 0.
Expr select(Expr condition, Expr then, Expr otherwise);

/// The symbols in `expr`, each once, in the order of their ids.
std::vector<SymbolId> symbolsOf(Expr expr);
/// The symbol that `expr` is, if it is nothing else.
SymbolId asSymbol(Expr expr);

/// The value of `expr`; nothing if a symbol has no value, a divisor is zero or the result overflows.
MaybeInt evaluate(Expr expr, const IdVector<SymbolId, MaybeInt>& values);

} // namespace shapescope

template <>
struct std::hash<shapescope::Expr> {
    std::size_t operator()(const shapescope::Expr& expr) const noexcept { return expr.hash(); }
};
