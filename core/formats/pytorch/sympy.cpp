#include "core/formats/pytorch/sympy.h"

#include <fmt/format.h>
#include <array>

#include "core/base/text.h"

namespace shapescope::pytorch {
namespace {

using python::Expression;

/// How a function is written: before its arguments, between them, and after.
struct Spelling {
    std::string_view function;
    std::string_view open;
    std::string_view between;
};

constexpr auto kSpellings = std::to_array<Spelling>({
    {"Add", "(", " + "},          {"Mul", "(", "*"},           {"FloorDiv", "(", "//"},       {"CleanDiv", "(", "//"},
    {"CeilDiv", "ceiling(", "/"}, {"Mod", "(", " % "},         {"PythonMod", "(", " % "},     {"Pow", "(", "**"},
    {"PowByNatural", "(", "**"},  {"Rational", "(", "/"},      {"IntTrueDiv", "(", "/"},      {"Min", "min(", ", "},
    {"min", "min(", ", "},        {"Max", "max(", ", "},       {"max", "max(", ", "},         {"floor", "floor(", ""},
    {"FloorToInt", "floor(", ""}, {"ceiling", "ceiling(", ""}, {"CeilToInt", "ceiling(", ""}, {"Identity", "(", ""},
    {"Integer", "(", ""},         {"ceil", "ceiling(", ""},    {"sym_max", "max(", ", "},     {"sym_min", "min(", ", "},
});

std::string translate(const Expression& expression, const Substitute& substitute) {
    using Kind = Expression::Kind;
    if (std::string text = substitute ? substitute(expression) : ""; !text.empty()) return text;
    if (expression.kind == Kind::Name || (expression.kind == Kind::Number && parseInt(expression.text)))
        return std::string(expression.text);
    const bool isCall = expression.kind == Kind::Call && expression.items.size() > 1;
    if (isCall && expression.items[0].isName("Symbol")) return python::stringValue(expression.items[1]);
    std::vector<std::string> parts;
    for (const Expression& item : expression.items | std::views::drop(isCall ? 1 : 0)) {
        if (parts.emplace_back(translate(item, substitute)).empty()) return {};
    }
    if (expression.kind == Kind::Unary) return fmt::format("({}{})", expression.text, parts[0]);
    if (expression.kind == Kind::Binary) return fmt::format("({} {} {})", parts[0], expression.text, parts[1]);
    for (const auto& [function, open, between] : kSpellings) {
        if (!isCall || expression.items[0].text != function) continue;
        return parts.size() == 1 && open == "(" ? parts[0] : fmt::format("{}{})", open, joined(parts, between));
    }
    return {};
}

} // namespace

std::string fromSympy(const Expression& expression, const Substitute& substitute) {
    return translate(expression, substitute);
}

std::string fromSympy(std::string_view text, const Substitute& substitute) {
    const std::vector<python::Statement> statements = python::parse(text);
    if (statements.size() != 1 || statements[0].kind != python::Statement::Kind::Evaluate) return {};
    const std::string result = translate(statements[0].value, substitute);
    return result.starts_with('(') ? result.substr(1, result.size() - 2) : result;
}

} // namespace shapescope::pytorch
