#pragma once

#include <optional>

#include "core/infer/dim.h"
#include "core/model/dtype.h"

namespace shapescope {

/// One element of a small tensor. Integers and booleans are just `value`. A float is either the constant `real`, or
/// the fraction `value / denominator`, which is followed only while float arithmetic is sure to floor the same way.
struct Element {
    Dim value;
    Int denominator = 1;
    std::optional<double> real = {};
    bool rounded = false; ///< the float is the fraction rounded, so multiplying it again could cross an integer

    bool known() const { return real || value.known(); }
};

using Contents = std::vector<Element>;

namespace elements {

/// Up to here, float32 arithmetic on a fraction is too precise to cross an integer.
inline constexpr Int kLargestSafeNumerator = Int{1} << 22;

enum class Binary : std::uint8_t {
    // clang-format off
    Add, Subtract, Multiply, Divide, Modulo, Remainder, Power, Min, Max,
    Equal, Less, LessOrEqual, Greater, GreaterOrEqual, And, Or, Xor,
    // clang-format on
};
enum class Unary : std::uint8_t { Negate, Absolute, Floor, Ceil, Round, Not, Sqrt, Reciprocal, Relu, Sign };

/// A constant, rounded as `dtype` rounds it.
Element real(double number, DType dtype);

/// `dtype` is that of the operands. What cannot be followed exactly comes out unknown.
Element apply(Binary operation, const Element& a, const Element& b, DType dtype);
Element apply(Unary operation, const Element& a, DType dtype);
Element cast(const Element& a, DType from, DType to);
Element choose(const Element& condition, const Element& then, const Element& otherwise);

/// Rounded towards zero.
Dim toInteger(const Element& a);
/// `floor(size * scale)`, with the product taken in float32.
Dim scaled(const Dim& size, const Element& scale);
/// The top of the fraction that `scaled` takes the floor of.
Dim numeratorOfScaled(const Dim& size, const Element& scale);

} // namespace elements
} // namespace shapescope
