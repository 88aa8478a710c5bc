#include "core/infer/element.h"

#include <bit>
#include <cmath>

#include "core/symbolic/prove.h"

namespace shapescope::elements {
namespace {

constexpr Int kMaxDenominator = 4096;
constexpr double kFloatExactBelow = 0x1p24;
// k*(1 + e) rounds back to the integer k in float32 whenever |e| is below this.
constexpr double kHarmlessError = 0x1p-25;

bool isPowerOfTwo(Int number) {
    return std::has_single_bit(static_cast<std::uint64_t>(number));
}

/// The simple fraction that a float constant stands for. `onlyFloor` also admits a constant that lies above it.
Element fractionOf(const Element& a, DType dtype, bool onlyFloor = false) {
    if (!a.real) return a;
    for (Int denominator = 1; denominator <= kMaxDenominator; ++denominator) {
        const double top = std::round(*a.real * static_cast<double>(denominator));
        if (!(std::abs(top) < kFloatExactBelow)) break;
        const double ratio = top / static_cast<double>(denominator);
        const double error = ratio == 0 ? *a.real : *a.real / ratio - 1;
        const bool exact = ratio == *a.real && isPowerOfTwo(denominator);
        const bool near = dtype == DType::Float32 && ratio != 0 &&
                          static_cast<float>(ratio) == static_cast<float>(*a.real) && error > -kHarmlessError &&
                          (onlyFloor || error < kHarmlessError);
        if (exact || near) return {derived(static_cast<Int>(top), a.value, {}), denominator};
    }
    return {};
}

Element fraction(const Dim& top, MaybeInt denominator) {
    if (!denominator || *denominator == 0 || std::abs(*denominator) > kMaxDenominator) return {};
    const Int bottom = std::abs(*denominator);
    return {*denominator < 0 ? 0 - top : top, bottom, {}, !isPowerOfTwo(bottom)};
}

Element traced(Element result, const Element& a, const Element& b = {}) {
    result.value = derived(result.value.size, a.value, b.value);
    return result;
}

Expr power(Expr base, Expr exponent) {
    const Int count = exponent.constant().value_or(-1);
    Expr result = count < 0 || count > 62 ? Expr() : 1;
    for (Int i = 0; i < count && result.known(); ++i) result = result * base;
    return result;
}

Expr onIntegers(Binary operation, Expr a, Expr b) {
    switch (operation) {
        case Binary::Add:
            return a + b;
        case Binary::Subtract:
            return a - b;
        case Binary::Multiply:
        case Binary::And:
            return a * b;
        case Binary::Divide:
            return truncDiv(a, b);
        case Binary::Modulo:
            return floorMod(a, b);
        case Binary::Remainder:
            return a - b * truncDiv(a, b);
        case Binary::Power:
            return power(a, b);
        case Binary::Min:
            return minOf(a, b);
        case Binary::Max:
            return maxOf(a, b);
        case Binary::Equal:
            return isEqual(a, b);
        case Binary::Less:
            return isAtLeast(b - 1, a);
        case Binary::LessOrEqual:
            return isAtLeast(b, a);
        case Binary::Greater:
            return isAtLeast(a - 1, b);
        case Binary::GreaterOrEqual:
            return isAtLeast(a, b);
        case Binary::Or:
            return a == 1 || b == 1 ? 1 : maxOf(a, b);
        case Binary::Xor:
            return a + b - 2 * a * b;
    }
    return {};
}

Element onReals(Binary operation, double a, double b, DType dtype) {
    const auto truth = [](bool holds) { return Element{holds ? 1 : 0}; };
    switch (operation) {
        case Binary::Add:
            return real(a + b, dtype);
        case Binary::Subtract:
            return real(a - b, dtype);
        case Binary::Multiply:
            return real(a * b, dtype);
        case Binary::Divide:
            return real(a / b, dtype);
        case Binary::Remainder:
            return real(std::fmod(a, b), dtype);
        case Binary::Power:
            return real(std::pow(a, b), dtype);
        case Binary::Min:
            return real(std::min(a, b), dtype);
        case Binary::Max:
            return real(std::max(a, b), dtype);
        case Binary::Equal:
            return truth(a == b);
        case Binary::Less:
            return truth(a < b);
        case Binary::LessOrEqual:
            return truth(a <= b);
        case Binary::Greater:
            return truth(a > b);
        case Binary::GreaterOrEqual:
            return truth(a >= b);
        default:
            return {};
    }
}

Element onFractions(Binary operation, const Element& a, const Element& b) {
    const auto exact = [](const Element& each) { return isPowerOfTwo(each.denominator); };
    const MaybeInt common = checkedMultiply(a.denominator, b.denominator);
    if (operation == Binary::Multiply) {
        // One inexact constant is harmless only as a factor of a whole number.
        const bool safe =
            (exact(a) || (!a.rounded && b.denominator == 1)) && (exact(b) || (!b.rounded && a.denominator == 1));
        return safe ? fraction(a.value * b.value, common) : Element();
    }
    if (operation == Binary::Divide) {
        if (!exact(a) || !exact(b)) return {};
        if (const Dim whole = floorDiv(a.value, b.value);
            b.value.size.isSymbolic() && (whole * b.value).size == a.value.size) {
            return fraction(whole * b.denominator, a.denominator);
        }
        return fraction(a.value * b.denominator, checkedMultiply(b.value.constant(), a.denominator));
    }
    if (!exact(a) && !exact(b)) return {};
    if (operation == Binary::Power) {
        return *common == 1 ? Element{power(a.value.size, b.value.size)} : Element();
    }
    const Expr result = onIntegers(operation, a.value.size * b.denominator, b.value.size * a.denominator);
    return operation >= Binary::Equal ? Element{result} : fraction(result, common);
}

Element onReal(Unary operation, double a, DType dtype) {
    switch (operation) {
        case Unary::Negate:
            return real(-a, dtype);
        case Unary::Absolute:
            return real(std::abs(a), dtype);
        case Unary::Floor:
            return real(std::floor(a), dtype);
        case Unary::Ceil:
            return real(std::ceil(a), dtype);
        case Unary::Round:
            return real(std::nearbyint(a), dtype);
        case Unary::Sqrt:
            return real(std::sqrt(a), dtype);
        case Unary::Reciprocal:
            return real(1 / a, dtype);
        case Unary::Relu:
            return real(std::max(a, 0.0), dtype);
        default:
            return {};
    }
}

/// Keeps an integer only if `dtype` can hold it. Sizes are taken to fit 32 bits.
Element fitted(const Element& a, DType dtype) {
    const DTypeInfo& info = infoOf(dtype);
    if (dtype == DType::Int64 || dtype == DType::Bool || (dtype == DType::Int32 && a.value.size.isSymbolic())) return a;
    const Interval range = rangeOf(a.value.size);
    const Int limit =
        info.bits == 64 ? kMaxInt : (Int{1} << (info.bits - (info.kind == DTypeClass::Signed ? 1 : 0))) - 1;
    const bool fits = range.min >= (info.kind == DTypeClass::Signed ? -limit - 1 : 0) &&
                      (range.max <= limit || (info.bits == 32 && a.value.size.isSymbolic()));
    return fits ? a : Element();
}

/// A fraction whose top has become a number is a constant again.
Element settled(const Element& a, DType dtype) {
    if (!isFloat(dtype)) return isInteger(dtype) ? fitted(a, dtype) : a;
    const MaybeInt top = a.value.constant();
    return top && !a.real ? traced(real(static_cast<double>(*top) / static_cast<double>(a.denominator), dtype), a) : a;
}

} // namespace

Element real(double number, DType dtype) {
    constexpr double kHalfExactUpTo = 256;
    if (dtype == DType::Float64) return {{}, 1, number};
    if (dtype == DType::Float32) return {{}, 1, static_cast<float>(number)};
    // Narrower floats are followed only where they are sure to hold the number exactly.
    const bool exact =
        infoOf(dtype).bits == 16 && std::abs(number) <= kHalfExactUpTo &&
        (number == std::trunc(number) || (std::abs(number) < 16 && number * 16 == std::trunc(number * 16)));
    return exact ? Element{{}, 1, number} : Element();
}

Element apply(Binary operation, const Element& a, const Element& b, DType dtype) {
    const DType resultType = operation >= Binary::Equal ? DType::Bool : dtype;
    Element result;
    if (!isFloat(dtype)) {
        result = {onIntegers(operation, a.value.size, b.value.size)};
    } else if (a.real && b.real) {
        result = onReals(operation, *a.real, *b.real, dtype);
    } else if (a.known() && b.known()) {
        result = onFractions(operation, fractionOf(a, dtype), fractionOf(b, dtype));
    }
    return traced(settled(result, resultType), a, b);
}

Element apply(Unary operation, const Element& a, DType dtype) {
    if (a.real) return traced(onReal(operation, *a.real, dtype), a);
    const Expr top = a.value.size;
    Element result = a;
    switch (operation) {
        case Unary::Negate:
            result.value = -top;
            break;
        case Unary::Absolute:
            result.value = maxOf(top, -top);
            break;
        case Unary::Relu:
            result.value = maxOf(top, 0);
            break;
        case Unary::Floor:
            result = {floorDiv(top, a.denominator)};
            break;
        case Unary::Ceil:
            result = {ceilDiv(top, a.denominator)};
            break;
        case Unary::Not:
            result = {1 - top};
            break;
        case Unary::Sign:
            result = {maxOf(minOf(top, 1), -1)};
            break;
        case Unary::Round:
            result = a.denominator == 1 ? a : Element();
            break;
        default:
            result = {};
    }
    return traced(settled(result, dtype), a);
}

Element cast(const Element& a, DType from, DType to) {
    if (from == to) return a;
    if (to == DType::Bool) return traced({a.real ? Expr(*a.real != 0 ? 1 : 0) : 1 - isEqual(a.value.size, 0)}, a);
    if (isInteger(to)) return fitted({toInteger(a)}, to);
    if (!isFloat(to)) return {};
    if (a.real) return traced(real(*a.real, to), a);
    return a.value.constant() || (infoOf(to).bits >= 32 && !a.rounded) ? settled(a, to) : Element();
}

Element choose(const Element& condition, const Element& then, const Element& otherwise) {
    if (const MaybeInt holds = condition.value.constant()) return *holds != 0 ? then : otherwise;
    if (then.real || otherwise.real || then.denominator != 1 || otherwise.denominator != 1) return {};
    return traced({select(condition.value.size, then.value.size, otherwise.value.size)}, then, otherwise);
}

Dim toInteger(const Element& a) {
    if (!a.real) return a.denominator == 1 ? a.value : derived(truncDiv(a.value.size, a.denominator), a.value, {});
    return derived(std::abs(*a.real) < 0x1p62 ? Expr(static_cast<Int>(*a.real)) : Expr(), a.value, {});
}

Dim scaled(const Dim& size, const Element& scale) {
    if (const MaybeInt length = size.constant(); length && scale.real) {
        const Element product = real(static_cast<float>(*length) * *scale.real, DType::Float32);
        return derived(toInteger(product).size, size, scale.value);
    }
    const Element ratio = fractionOf(scale, DType::Float32, true);
    if (ratio.rounded) return {};
    return floorDiv(size * ratio.value, ratio.denominator);
}

Dim numeratorOfScaled(const Dim& size, const Element& scale) {
    return size * fractionOf(scale, DType::Float32, true).value;
}

} // namespace shapescope::elements
