#include "core/model/python_literal.h"

#include <array>

namespace shapescope {

std::optional<Argument> literalOf(const python::Expression& expression) {
    if (const MaybeInt number = python::integerValue(expression)) return Argument::ofInteger(*number);
    if (const auto real = python::realValue(expression)) return Argument::ofReal(*real);
    if (expression.kind == python::Expression::Kind::String) return Argument::ofText(python::stringValue(expression));
    if (expression.isName("True") || expression.isName("False")) return Argument::ofBool(expression.text == "True");
    if (expression.isName("...") || expression.isName("Ellipsis")) return Argument{Argument::Kind::Ellipsis};
    if (expression.isName("None") || expression.kind == python::Expression::Kind::Missing) return Argument();
    return std::nullopt;
}

std::string operatorFunction(std::string_view sign, bool isUnary) {
    static constexpr auto kBinary = std::to_array<std::pair<std::string_view, std::string_view>>(
        {{"+", "add"},     {"-", "sub"},    {"*", "mul"},  {"/", "truediv"}, {"//", "floordiv"}, {"%", "mod"},
         {"**", "pow"},    {"@", "matmul"}, {"&", "and_"}, {"|", "or_"},     {"^", "xor"},       {"<<", "lshift"},
         {">>", "rshift"}, {"<", "lt"},     {"<=", "le"},  {">", "gt"},      {">=", "ge"},       {"==", "eq"},
         {"!=", "ne"},     {"and", "and_"}, {"or", "or_"}});
    if (isUnary)
        return sign == "-"     ? "operator.neg"
               : sign == "+"   ? "operator.pos"
               : sign == "~"   ? "operator.invert"
               : sign == "not" ? "operator.not_"
                               : "";
    for (const auto& [spelling, name] : kBinary) {
        if (spelling == sign) return "operator." + std::string(name);
    }
    for (const auto& [spelling, name] : kBinary) {
        if (sign.ends_with('=') && spelling == sign.substr(0, sign.size() - 1))
            return "operator.i" + std::string(name.substr(0, name.find('_')));
    }
    return {};
}

} // namespace shapescope
