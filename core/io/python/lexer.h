#pragma once

#include <cstdint>
#include <string_view>

namespace shapescope::python {

struct Token {
    enum class Kind : std::uint8_t { Name, Number, String, Punctuation, EndOfLine, EndOfFile };

    Kind kind = Kind::EndOfLine;
    std::string_view text = {};
    int line = 1;
    int column = 0; ///< only the first token of a logical line has one
};

/// Splits Python into tokens. Comments are dropped, and line breaks inside brackets are too.
class Lexer {
public:
    explicit Lexer(std::string_view source);

    Token next();
    /// Goes on from the first line after `from` that is indented no more than `from`, and closes no bracket.
    void skipStatement(const Token& from);

private:
    /// Returns whether a logical line ended on the way.
    bool skipSpace();
    void scanString();
    void scanNumber();
    void scanPunctuation();
    char peek(std::size_t ahead = 0) const { return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0'; }

    std::string_view source_;
    std::size_t at_ = 0;
    int line_ = 1;
    int column_ = 0;
    int depth_ = 0;
    bool startsLine_ = true;
};

} // namespace shapescope::python
