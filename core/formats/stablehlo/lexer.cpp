#include "core/formats/stablehlo/lexer.h"

#include <fmt/format.h>
#include <algorithm>
#include <charconv>

#include "core/base/error.h"

namespace shapescope::stablehlo {
namespace {

class Lexer {
public:
    Lexer(std::string_view text, std::string_view whole) : text_(text), whole_(whole) {}

    Token next() {
        const bool startsLine = skipSpace();
        Token token = at_ < text_.size() ? read() : Token{.text = text_.substr(at_)};
        token.startsLine = startsLine;
        return token;
    }

private:
    using Kind = Token::Kind;

    unsigned char peek(std::size_t ahead = 0) const {
        return at_ + ahead < text_.size() ? static_cast<unsigned char>(text_[at_ + ahead]) : 0;
    }
    std::string_view since(std::size_t start) const { return text_.substr(start, at_ - start); }

    bool skipSpace() {
        bool passesLine = false;
        while (std::isspace(peek()) != 0 || (peek() == '/' && peek(1) == '/')) {
            passesLine = passesLine || peek() == '\n';
            at_ = peek() == '/' ? std::min(text_.find('\n', at_), text_.size()) : at_ + 1;
        }
        return passesLine;
    }

    void skipName(std::string_view further) {
        while (std::isalnum(peek()) != 0 ||
               (peek() != 0 && further.find(static_cast<char>(peek())) != std::string_view::npos))
            ++at_;
    }

    std::string_view readQuoted() {
        const std::size_t start = ++at_;
        for (std::size_t end = start; (end = text_.find('"', end)) != std::string_view::npos; ++end) {
            const std::size_t slashes = end - 1 - text_.find_last_not_of('\\', end - 1);
            if (slashes % 2 == 1) continue;
            at_ = end + 1;
            return text_.substr(start, end - start);
        }
        failAt(text_.substr(start), whole_, "a string is not closed, so the text may be cut short");
    }

    std::string_view readBracketed(char opener, char closer) {
        const std::size_t start = ++at_;
        for (int depth = 1; at_ < text_.size();) {
            if (text_[at_] == '"') {
                readQuoted();
                continue;
            }
            const bool isOperator = (text_[at_] == '>' && text_[at_ - 1] == '-') || (closer == '>' && peek(1) == '=');
            if (text_[at_] == opener && !isOperator) ++depth;
            if (text_[at_++] == closer && !isOperator && --depth == 0) return text_.substr(start, at_ - 1 - start);
        }
        failAt(text_.substr(start), whole_, "a bracket is not closed, so the text may be cut short");
    }

    Token readNumber() {
        const std::size_t start = at_++;
        skipName(".");
        if ((peek() == '-' || peek() == '+') && std::tolower(static_cast<unsigned char>(text_[at_ - 1])) == 'e') {
            ++at_;
            skipName("");
        }
        return {Kind::Number, false, since(start)};
    }

    Token readNamed(Kind kind) {
        const std::size_t start = at_++;
        if (kind == Kind::Symbol && peek() == '"') return {kind, false, readQuoted()};
        skipName(kind == Kind::Value ? "_.$-#" : "_.$");
        Token token{kind, false, since(start + (kind == Kind::Symbol ? 1 : 0))};
        if (token.text == "loc" && peek() == '(') return {Kind::Location, false, readBracketed('(', ')')};
        if ((kind == Kind::Word || kind == Kind::Alias) && peek() == '<') token.inner = readBracketed('<', '>');
        return token;
    }

    Token read() {
        const unsigned char first = peek();
        if (first == '"') return {Kind::Text, false, readQuoted()};
        if (std::isdigit(first) != 0 || (first == '-' && std::isdigit(peek(1)) != 0)) return readNumber();
        if (std::isalpha(first) != 0 || first == '_') return readNamed(Kind::Word);
        if (first == '%') return readNamed(Kind::Value);
        if (first == '@') return readNamed(Kind::Symbol);
        if (first == '^') return readNamed(Kind::Label);
        if (first == '#' || first == '!') return readNamed(Kind::Alias);
        if (first < ' ') failAt(text_.substr(at_), whole_, "it has bytes that are no text, so it may be damaged");
        const std::size_t start = at_;
        if (text_.substr(at_).starts_with("{-#")) {
            const std::size_t end = std::min(text_.find("#-}", at_ + 3), text_.size());
            at_ = std::min(end + 3, text_.size());
            return {Kind::Resources, false, text_.substr(start + 3, end - start - 3)};
        }
        at_ += first == '-' && peek(1) == '>' ? 2 : 1;
        return {Kind::Mark, false, since(start)};
    }

    std::string_view text_;
    std::string_view whole_;
    std::size_t at_ = 0;
};

} // namespace

std::vector<Token> tokensOf(std::string_view part, std::string_view whole) {
    constexpr std::size_t kMostTokens = 32'000'000;
    std::vector<Token> tokens;
    for (Lexer lexer(part, whole); tokens.empty() || tokens.back().kind != Token::Kind::End;) {
        if (tokens.size() == kMostTokens) throw Error("it has more than 32,000,000 tokens");
        tokens.push_back(lexer.next());
    }
    return tokens;
}

void failAt(std::string_view place, std::string_view whole, std::string_view cause) {
    const char* const end = place.data() ? place.data() : whole.data() + whole.size();
    throw Error(fmt::format("line {}: {}", std::count(whole.data(), end, '\n') + 1, cause));
}

std::string unescaped(std::string_view text) {
    std::string bytes;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] != '\\' || at + 1 == text.size()) {
            bytes += text[at];
            continue;
        }
        const std::string_view digits = text.substr(++at, 2);
        unsigned char code = 0;
        if (std::from_chars(digits.data(), digits.data() + digits.size(), code, 16).ptr - digits.data() == 2) {
            bytes += static_cast<char>(code);
            ++at;
        } else {
            bytes += text[at] == 'n' ? '\n' : text[at];
        }
    }
    return bytes;
}

} // namespace shapescope::stablehlo
