#include <charconv>

#include "core/base/text.h"
#include "core/io/python/syntax.h"

namespace shapescope::python {
namespace {

std::optional<double> parseReal(std::string_view text) {
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

bool isNegation(const Expression& expression) {
    return expression.kind == Expression::Kind::Unary && expression.text == "-";
}

} // namespace

std::string_view rootName(const Expression& expression) {
    if (expression.kind == Expression::Kind::Attribute) return rootName(expression.items[0]);
    return expression.kind == Expression::Kind::Name ? expression.text : std::string_view();
}

std::string dottedName(const Expression& expression) {
    if (expression.kind != Expression::Kind::Attribute) return std::string(rootName(expression));
    std::string name = dottedName(expression.items[0]);
    if (!name.empty()) name.append(".").append(expression.text);
    return name;
}

std::string stringValue(const Expression& expression) {
    if (expression.kind != Expression::Kind::String) return {};
    std::string_view text = expression.text;
    const std::size_t opening = text.find_first_of("\"'");
    const bool raw = text.substr(0, opening).find_first_of("rR") != std::string_view::npos;
    text.remove_prefix(opening);
    const std::size_t quotes = text.size() >= 6 && text[1] == text[0] && text[2] == text[0] ? 3 : 1;
    text = text.substr(quotes, text.size() - std::min(text.size(), 2 * quotes));
    std::string value;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const std::size_t escape = !raw && text[i] == '\\' && i + 1 < text.size()
                                       ? std::string_view("\\'\"nt").find(text[i + 1])
                                       : std::string_view::npos;
        value += escape == std::string_view::npos ? text[i] : std::string_view("\\'\"\n\t")[escape];
        i += escape == std::string_view::npos ? 0 : 1;
    }
    for (const Expression& more : expression.items) value += stringValue(more);
    return value;
}

MaybeInt integerValue(const Expression& expression) {
    if (isNegation(expression)) {
        if (expression.items[0].text == "9223372036854775808") return -kMaxInt; // "from the very start"
        return checkedMultiply(integerValue(expression.items[0]), -1);
    }
    return expression.kind == Expression::Kind::Number ? parseInt(expression.text) : std::nullopt;
}

std::optional<double> realValue(const Expression& expression) {
    if (isNegation(expression)) {
        const auto number = realValue(expression.items[0]);
        return number ? std::optional(-*number) : std::nullopt;
    }
    if (expression.kind == Expression::Kind::Call && expression.items.size() == 2 &&
        expression.items[0].isName("float"))
        return parseReal(stringValue(expression.items[1]));
    const bool isNumber =
        expression.kind == Expression::Kind::Number || expression.isName("inf") || expression.isName("nan");
    return isNumber ? parseReal(expression.text) : std::nullopt;
}

std::string oneLine(std::string_view source) {
    std::string text;
    text.reserve(source.size());
    for (std::string_view line : split(source, '\n')) {
        line = trimmed(line);
        if (line.empty() || line.starts_with('#')) continue;
        const bool closes = line[0] == ')' || line[0] == ']';
        if (closes && text.ends_with(',')) text.pop_back();
        if (!text.empty() && !closes && text.back() != '(' && text.back() != '[') text += ' ';
        text += line;
    }
    return text;
}

} // namespace shapescope::python
