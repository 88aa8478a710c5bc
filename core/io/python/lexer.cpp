#include "core/io/python/lexer.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/text.h"

namespace shapescope::python {
namespace {

constexpr int kTabStop = 8;

constexpr bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

constexpr auto kInWord = [] {
    std::array<bool, 256> table{};
    for (std::size_t c = 0; c < table.size(); ++c)
        table[c] = c >= 0x80 || c == '_' || (c >= '0' && c <= '9') || ((c | 0x20U) >= 'a' && (c | 0x20U) <= 'z');
    return table;
}();

bool inWord(char c) {
    return kInWord[static_cast<unsigned char>(c)];
}

int columnAfter(int column, char c) {
    return c == '\t' ? (column / kTabStop + 1) * kTabStop : column + 1;
}

} // namespace

Lexer::Lexer(std::string_view source) : source_(withoutByteOrderMark(source)) {}

bool Lexer::skipSpace() {
    for (; at_ < source_.size(); ++at_) {
        const char c = source_[at_];
        if (c == ' ' || c == '\t' || c == '\f') {
            column_ = columnAfter(column_, c);
        } else if (c == '#') {
            at_ = std::min(source_.find_first_of("\r\n", at_), source_.size()) - 1;
        } else if (c == '\\' && (peek(1) == '\n' || peek(1) == '\r')) {
            at_ += peek(1) == '\r' && peek(2) == '\n' ? 2 : 1;
            ++line_;
        } else if (c == '\n' || (c == '\r' && peek(1) != '\n')) {
            if (depth_ == 0 && !startsLine_) return true;
            ++line_;
            column_ = 0;
        } else if (c != '\r') {
            return false;
        }
    }
    return !startsLine_;
}

void Lexer::scanString() {
    const std::string_view quote = source_.substr(at_, peek(1) == peek() && peek(2) == peek() ? 3 : 1);
    for (at_ += quote.size(); at_ < source_.size() && !source_.substr(at_).starts_with(quote); ++at_) {
        if (peek() == '\n' && quote.size() == 1) return;
        at_ += peek() == '\\' ? 1 : 0;
        line_ += peek() == '\n' ? 1 : 0;
    }
    at_ = std::min(at_ + quote.size(), source_.size());
}

void Lexer::scanNumber() {
    while (inWord(peek()) || peek() == '.') {
        const bool signedExponent = (peek() == 'e' || peek() == 'E') && (peek(1) == '-' || peek(1) == '+');
        at_ += signedExponent ? 2 : 1;
    }
}

void Lexer::scanPunctuation() {
    const char c = source_[at_++];
    if (c == '(' || c == '[' || c == '{') {
        ++depth_;
    } else if (c == ')' || c == ']' || c == '}') {
        depth_ = std::max(depth_ - 1, 0);
    } else if (c == '.' && peek() == '.' && peek(1) == '.') {
        at_ += 2;
    } else if (c == '-' && peek() == '>') {
        ++at_;
    } else if (c != ',' && c != '.' && c != ':') {
        at_ += peek() == c && std::string_view("*/<>").find(c) != std::string_view::npos ? 1 : 0;
        at_ += peek() == '=' ? 1 : 0;
    }
}

Token Lexer::next() {
    using Kind = Token::Kind;
    if (skipSpace()) {
        startsLine_ = true;
        return {Kind::EndOfLine, source_.substr(at_, 0), line_};
    }
    Token token{Kind::EndOfFile, source_.substr(at_, 0), line_, -1};
    if (at_ == source_.size()) return token;
    token.column = std::exchange(startsLine_, false) ? column_ : 0;
    const std::size_t start = at_;
    if (isDigit(peek()) || (peek() == '.' && isDigit(peek(1)))) {
        token.kind = Kind::Number;
        scanNumber();
    } else {
        while (inWord(peek())) ++at_;
        const bool isPrefix = at_ - start <= 2 && source_.substr(start, at_ - start).find_first_not_of("rbufRBUF") ==
                                                      std::string_view::npos;
        const bool isString = isPrefix && (peek() == '"' || peek() == '\'');
        token.kind = isString ? Kind::String : at_ > start ? Kind::Name : Kind::Punctuation;
        if (isString) scanString();
        if (token.kind == Kind::Punctuation) scanPunctuation();
    }
    token.text = source_.substr(start, at_ - start);
    return token;
}

void Lexer::skipStatement(const Token& from) {
    at_ = static_cast<std::size_t>(from.text.data() - source_.data());
    line_ = from.line;
    depth_ = 0;
    startsLine_ = true;
    while ((at_ = source_.find('\n', at_)) != std::string_view::npos) {
        ++line_;
        column_ = 0;
        for (++at_; peek() == ' ' || peek() == '\t'; ++at_) column_ = columnAfter(column_, peek());
        if (column_ <= from.column && std::string_view(")]}#\r\n").find(peek()) == std::string_view::npos) return;
    }
    at_ = source_.size();
}

} // namespace shapescope::python
