#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shapescope::stablehlo {

struct Token {
    enum class Kind : std::uint8_t { End, Value, Word, Number, Text, Symbol, Alias, Label, Location, Resources, Mark };

    Kind kind = Kind::End;
    bool startsLine = false;
    /// Of a Text, what is between its quotes. Of a Location, what is between its brackets.
    std::string_view text = {};
    /// What a Word or an Alias has between angle brackets, as in `tensor<2xf32>`.
    std::string_view inner = {};

    bool is(std::string_view mark) const { return kind == Kind::Mark && text == mark; }
};

/// MLIR's tokens, with one End last. `whole` is the file's text, of which `part` is a view. Throws Error.
std::vector<Token> tokensOf(std::string_view part, std::string_view whole);

/// Throws Error, naming the line at which `place` starts.
[[noreturn]] void failAt(std::string_view place, std::string_view whole, std::string_view cause);

/// The bytes that a Text stands for.
std::string unescaped(std::string_view text);

} // namespace shapescope::stablehlo
