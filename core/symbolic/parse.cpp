#include "core/symbolic/parse.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"

namespace shapescope {
namespace {

constexpr std::size_t kMaxTextLength = 4096;
constexpr int kMaxNesting = 64;
constexpr Int kMaxExponent = 62;

bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

bool isAsciiWord(char c) {
    return isDigit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// True division only has a meaning inside floor() or ceiling(), so it is carried until then.
struct Ratio {
    Expr top;
    Expr bottom = 1;
};

class ExprParser {
public:
    ExprParser(std::string_view text, const std::function<Expr(std::string_view)>& lookUp)
        : rest_(text), lookUp_(lookUp) {}

    std::optional<Expr> parse() {
        const Expr result = whole(sum());
        return failed_ || !trimmed(rest_).empty() ? std::nullopt : std::optional(result);
    }

private:
    bool accept(std::string_view token) {
        rest_ = trimmed(rest_);
        if (failed_ || !rest_.starts_with(token)) return false;
        rest_.remove_prefix(token.size());
        return true;
    }

    Ratio fail() {
        failed_ = true;
        return {};
    }

    Expr whole(Ratio ratio) { return ratio.bottom == 1 ? ratio.top : fail().top; }

    Ratio sum() {
        Ratio left = product();
        for (bool plus = accept("+"); plus || accept("-"); plus = accept("+")) {
            const Ratio right = product();
            left = {left.top * right.bottom + (plus ? right.top : -right.top) * left.bottom,
                    left.bottom * right.bottom};
        }
        return left;
    }

    Ratio product() {
        Ratio left = unary();
        while (true) {
            if (accept("//")) {
                left = {floorDiv(whole(left), whole(unary()))};
            } else if (accept("%")) {
                left = {floorMod(whole(left), whole(unary()))};
            } else if (const bool times = accept("*"); times || accept("/")) {
                const Ratio right = unary();
                left = {left.top * (times ? right.top : right.bottom),
                        left.bottom * (times ? right.bottom : right.top)};
            } else {
                return left;
            }
        }
    }

    Ratio unary() {
        if (++nesting_ > kMaxNesting) return fail();
        const bool negative = accept("-");
        const Ratio operand = negative ? unary() : power();
        --nesting_;
        return {negative ? -operand.top : operand.top, operand.bottom};
    }

    Ratio power() {
        const Ratio base = primary();
        if (!accept("**")) return base;
        const Int exponent = whole(unary()).constant().value_or(-1);
        if (exponent < 0 || exponent > kMaxExponent) return fail();
        Expr result = 1;
        for (Int i = 0; i < exponent; ++i) result = result * whole(base);
        return {result};
    }

    Ratio primary() {
        if (accept("(")) {
            const Ratio inner = sum();
            return accept(")") ? inner : fail();
        }
        const auto inWord = [](char c) { return isAsciiWord(c) || static_cast<unsigned char>(c) >= 0x80; };
        const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, inWord));
        rest_.remove_prefix(word.size());
        if (failed_ || word.empty()) return fail();
        if (isDigit(word[0])) return parseInt(word) ? Ratio{Expr::from(parseInt(word))} : fail();
        return accept("(") ? call(asciiLower(word)) : Ratio{lookUp_(word)};
    }

    Ratio call(const std::string& function) {
        std::vector<Ratio> arguments{sum()};
        while (accept(",")) arguments.push_back(sum());
        if (!accept(")")) return fail();
        const Ratio first = arguments[0];
        if (arguments.size() == 1) {
            if (function == "floor") return {floorDiv(first.top, first.bottom)};
            return function == "ceiling" ? Ratio{ceilDiv(first.top, first.bottom)} : fail();
        }
        if (function == "mod" && arguments.size() == 2) return {floorMod(whole(first), whole(arguments[1]))};
        if (function != "min" && function != "max") return fail();
        Expr result = whole(first);
        for (const Ratio argument : arguments) {
            result = function == "min" ? minOf(result, whole(argument)) : maxOf(result, whole(argument));
        }
        return {result};
    }

    std::string_view rest_;
    const std::function<Expr(std::string_view)>& lookUp_;
    int nesting_ = 0;
    bool failed_ = false;
};

} // namespace

std::optional<Expr> parseExpr(std::string_view text, const std::function<Expr(std::string_view)>& lookUp) {
    return text.size() > kMaxTextLength ? std::nullopt : ExprParser(text, lookUp).parse();
}

bool isSymbolName(std::string_view name) {
    // min and max are no keywords, but a symbol of that name would hide the function.
    static constexpr auto kReserved = std::to_array<std::string_view>(
        {"False",    "None",   "True",  "and",  "as",     "assert",   "async",   "await", "break", "class",
         "continue", "def",    "del",   "elif", "else",   "except",   "finally", "for",   "from",  "global",
         "if",       "import", "in",    "is",   "lambda", "nonlocal", "not",     "or",    "pass",  "raise",
         "return",   "try",    "while", "with", "yield",  "min",      "max"});
    return !name.empty() && !isDigit(name[0]) && std::ranges::all_of(name, isAsciiWord) &&
           std::ranges::find(kReserved, name) == kReserved.end();
}

} // namespace shapescope
