#pragma once

#include <string>
#include <vector>

#include "core/base/checked.h"

namespace shapescope {

/// An argument of a call, in which constants and the node's inputs can mix: `(batch, -1, 64)`, `x[..., None, :n]`.
struct Argument {
    enum class Kind : std::uint8_t {
        // clang-format off
        None, Bool, Integer, Real, Text, List, Ellipsis,
        // clang-format on
        Input, ///< `integer` is its position among the node's inputs
        Slice, ///< start, stop and step
    };

    Kind kind = Kind::None;
    Int integer = 0;
    double real = 0;
    std::string text = {};
    std::vector<Argument> items = {};

    static Argument ofBool(bool holds) { return {Kind::Bool, holds ? 1 : 0}; }
    static Argument ofInteger(Int number) { return {Kind::Integer, number}; }
    static Argument ofReal(double number) { return {Kind::Real, 0, number}; }
    static Argument ofText(std::string words) { return {Kind::Text, 0, 0, std::move(words)}; }
    static Argument ofList(std::vector<Argument> all) { return {Kind::List, 0, 0, {}, std::move(all)}; }
    static Argument ofInput(std::size_t position) { return {Kind::Input, static_cast<Int>(position)}; }

    bool operator==(const Argument&) const = default;
    bool isNumber() const { return kind == Kind::Bool || kind == Kind::Integer || kind == Kind::Real; }
    double asReal() const { return kind == Kind::Real ? real : static_cast<double>(integer); }
    std::size_t position() const { return static_cast<std::size_t>(integer); }
    /// Whether it is an input or a list of inputs, and so says nothing that the node's inputs do not.
    bool onlyNamesInputs() const;
};

} // namespace shapescope
