#include <algorithm>
#include <array>
#include <utility>

#include "core/io/python/lexer.h"
#include "core/io/python/syntax.h"

namespace shapescope::python {
namespace {

// Trees are walked and freed by recursion, so their height is limited.
constexpr int kMaxHeight = 200;

struct SyntaxProblem {
    std::string_view cause;
};

/// How tightly operators bind, loosest first.
enum Level : std::uint8_t {
    NoOperator,
    Or,
    And,
    Not,
    Comparison,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Term,
    Sign,
    Power
};

Level levelOf(const Token& token) {
    static constexpr auto kOperators = std::to_array<std::pair<std::string_view, Level>>(
        {{"+", Sum},         {"-", Sum},          {"*", Term},        {"/", Term},        {"//", Term},
         {"%", Term},        {"@", Term},         {"**", Power},      {"<", Comparison},  {">", Comparison},
         {"<=", Comparison}, {">=", Comparison},  {"==", Comparison}, {"!=", Comparison}, {"is", Comparison},
         {"in", Comparison}, {"not", Comparison}, {"|", BitOr},       {"^", BitXor},      {"&", BitAnd},
         {"<<", Shift},      {">>", Shift},       {"or", Or},         {"and", And}});
    if (token.text.empty() || token.text[0] == ',' || token.text[0] == ')' || token.text == "=") return NoOperator;
    const auto found = std::ranges::find(kOperators, token.text, &std::pair<std::string_view, Level>::first);
    return found == kOperators.end() ? NoOperator : found->second;
}

template <typename... Items>
Expression compound(Expression::Kind kind, std::string_view text, Items... items) {
    Expression result{kind, text};
    result.items.reserve(sizeof...(items));
    (result.items.push_back(std::move(items)), ...);
    return result;
}

class Parser {
public:
    explicit Parser(std::string_view source) : lexer_(source), token_(lexer_.next()) {}

    /// The statements that are indented further than `outerColumn`.
    std::vector<Statement> block(int outerColumn) {
        std::vector<Statement> statements;
        while (token_.column > outerColumn) {
            const Token first = token_;
            const int height = height_;
            try {
                line(statements);
            } catch (const SyntaxProblem& problem) {
                statements.push_back({.kind = Statement::Kind::Unreadable,
                                      .line = first.line,
                                      .name = first.text,
                                      .problem = problem.cause});
                lexer_.skipStatement(first);
                advance();
            }
            height_ = height;
        }
        return statements;
    }

private:
    using Kind = Expression::Kind;

    std::string_view advance() {
        if (!token_.text.empty()) end_ = token_.text.data() + token_.text.size();
        return std::exchange(token_, lexer_.next()).text;
    }

    bool at(std::string_view text) const { return token_.text == text; }
    bool atEnd() const { return token_.text.empty() || at(";"); }

    bool accept(std::string_view text) {
        if (!at(text)) return false;
        advance();
        return true;
    }

    void expect(std::string_view text) {
        if (!accept(text))
            throw SyntaxProblem{token_.text.empty() ? "it ends too early" : "its syntax is not understood"};
    }

    std::string_view identifier() {
        if (token_.kind != Token::Kind::Name) throw SyntaxProblem{"a name is missing"};
        return advance();
    }

    void deepen() {
        if (++height_ > kMaxHeight) throw SyntaxProblem{"it is nested more than 200 deep"};
    }

    void endLine() {
        if (token_.kind != Token::Kind::EndOfLine) throw SyntaxProblem{"its syntax is not understood"};
        advance();
    }

    void line(std::vector<Statement>& statements) {
        static constexpr auto kOpeners =
            std::to_array<std::string_view>({"if", "for", "while", "with", "def", "class"});
        if (std::ranges::count(kOpeners, token_.text) > 0) return statements.push_back(withBlock());
        if (accept("@")) {
            expression();
            return endLine();
        }
        simpleStatements(statements);
    }

    void simpleStatements(std::vector<Statement>& statements) {
        const std::size_t before = statements.size();
        try {
            do {
                const Token first = token_;
                Statement& statement = statements.emplace_back(simpleStatement());
                statement.line = first.line;
                statement.source = {first.text.data(), end_};
            } while (accept(";") && !atEnd());
            endLine();
        } catch (const SyntaxProblem&) {
            statements.resize(before);
            throw;
        }
    }

    Statement simpleStatement() {
        using enum Statement::Kind;
        if (at("pass") || at("import") || at("from") || at("del") || at("global")) {
            while (!atEnd()) advance();
            return {};
        }
        if (at("break") || at("continue") || at("try") || at("assert"))
            throw SyntaxProblem{"this kind of statement is not supported"};
        if (at("return") || at("raise")) {
            const Statement::Kind kind = advance() == "return" ? Return : Raise;
            return {.kind = kind, .value = atEnd() ? Expression{Kind::Name, "None"} : expressions()};
        }
        Statement statement{.kind = Evaluate, .value = expressions()};
        const auto shift = [&](Statement::Kind kind, Expression value) {
            statement.kind = kind;
            statement.targets.push_back(std::exchange(statement.value, std::move(value)));
        };
        if (accept(":")) {
            if (const Expression type = expression(); type.kind == Kind::String) statement.annotation = type.text;
            shift(Assign, accept("=") ? expressions() : Expression());
        } else if (token_.kind == Token::Kind::Punctuation && token_.text.size() > 1 && token_.text.ends_with('=')) {
            statement.name = advance();
            shift(Update, expressions());
        }
        while (accept("=")) shift(Assign, expressions());
        return statement;
    }

    std::vector<Parameter> parameters() {
        std::vector<Parameter> found;
        for (expect("("); !accept(")");) {
            const bool marker = accept("*") || accept("**") || accept("/");
            if (!marker || token_.kind == Token::Kind::Name) {
                Parameter& parameter = found.emplace_back(Parameter{identifier()});
                if (accept(":")) parameter.annotation = expression();
                if (accept("=")) parameter.fallback = expression();
            }
            if (!at(")")) expect(",");
        }
        return found;
    }

    std::vector<Statement> suite(int column) {
        expect(":");
        if (token_.kind == Token::Kind::EndOfLine) {
            advance();
            return block(column);
        }
        std::vector<Statement> statements;
        simpleStatements(statements);
        return statements;
    }

    Statement withBlock() {
        using enum Statement::Kind;
        deepen();
        const Token first = token_;
        const std::string_view keyword = advance();
        Statement statement{keyword == "def"     ? Function
                            : keyword == "class" ? Class
                            : keyword == "for"   ? For
                            : keyword == "while" ? While
                            : keyword == "with"  ? With
                                                 : If,
                            first.line};
        if (statement.kind == Function || statement.kind == Class) statement.name = identifier();
        if (statement.kind == Function) {
            statement.parameters = parameters();
            if (accept("->")) expression();
        } else if (statement.kind == For) {
            statement.targets.push_back(sequence([&] { return binary(BitOr); }));
            expect("in");
        }
        if (statement.kind != Function && !at(":")) statement.value = expressions();
        if (accept("as")) statement.targets.push_back(expression());
        statement.source = {first.text.data(), end_};
        statement.body = suite(first.column);
        if (statement.kind != If || token_.column != first.column) return statement;
        if (at("elif")) {
            statement.otherwise.push_back(withBlock());
        } else if (accept("else")) {
            statement.otherwise = suite(first.column);
        }
        return statement;
    }

    bool startsExpression() const {
        if (token_.kind != Token::Kind::Punctuation) return !token_.text.empty() && !at("in");
        return at("(") || at("[") || at("{") || at("-") || at("+") || at("~") || at("*") || at("...") || at(":");
    }

    /// One item, or a tuple if there is a comma.
    template <typename Read>
    Expression sequence(Read read) {
        Expression first = read();
        if (!at(",")) return first;
        Expression tuple = compound(Kind::Tuple, {}, std::move(first));
        while (accept(",") && startsExpression()) tuple.items.push_back(read());
        return tuple;
    }

    Expression expressions() {
        return sequence([&] { return expression(); });
    }

    Expression expression() {
        const int height = height_;
        deepen();
        Expression result;
        if (accept("lambda")) {
            while (!at(":") && !atEnd()) advance();
            expect(":");
            result = compound(Kind::Lambda, {}, expression());
        } else {
            result = binary(Or);
        }
        if (accept("if")) {
            Expression condition = binary(Or);
            expect("else");
            result = compound(Kind::Conditional, {}, std::move(result), std::move(condition), expression());
        }
        height_ = height;
        return result;
    }

    Expression binary(int least) {
        Expression left;
        if (at("-") || at("+") || at("~") || at("*") || at("**") || at("not")) {
            deepen();
            const std::string_view sign = advance();
            left = compound(Kind::Unary, sign, binary(sign == "not" ? Not : Sign));
        } else {
            left = postfix();
        }
        for (Level level = levelOf(token_); level >= least; level = levelOf(token_)) {
            deepen();
            std::string_view sign = advance();
            if (sign == "not") expect("in");
            sign = sign == "not" ? "not in" : sign == "is" && accept("not") ? "is not" : sign;
            left = compound(Kind::Binary, sign, std::move(left), binary(level == Power ? Sign : level + 1));
        }
        return left;
    }

    Expression sliceOrExpression() {
        const auto bound = [&] { return at(":") || at(",") || at("]") ? Expression() : expression(); };
        Expression start = at(":") ? Expression() : expression();
        if (!accept(":")) return start;
        Expression stop = bound();
        return compound(Kind::Slice, {}, std::move(start), std::move(stop), accept(":") ? bound() : Expression());
    }

    Expression argument() {
        Expression value = expression();
        return value.kind == Kind::Name && accept("=") ? compound(Kind::Keyword, value.text, expression())
                                                       : std::move(value);
    }

    /// Adds items up to the closing bracket.
    Expression itemsUntil(std::string_view close, Expression result) {
        while (!accept(close)) {
            result.items.push_back(result.kind == Kind::Call ? argument() : expression());
            if (result.kind == Kind::Dict) {
                expect(":");
                result.items.push_back(expression());
            }
            if (!at(close)) expect(",");
        }
        return result;
    }

    Expression postfix() {
        Expression result = atom();
        while (at(".") || at("(") || at("[")) {
            deepen();
            const std::string_view opener = advance();
            if (opener == ".") {
                result = compound(Kind::Attribute, identifier(), std::move(result));
            } else if (opener == "(") {
                result = itemsUntil(")", compound(Kind::Call, {}, std::move(result)));
            } else {
                result =
                    compound(Kind::Subscript, {}, std::move(result), sequence([&] { return sliceOrExpression(); }));
                expect("]");
            }
        }
        return result;
    }

    Expression atom() {
        if (token_.kind == Token::Kind::Name || at("...")) return {Kind::Name, advance()};
        if (token_.kind == Token::Kind::Number) return {Kind::Number, advance()};
        if (token_.kind == Token::Kind::String) {
            Expression text{Kind::String, advance()};
            while (token_.kind == Token::Kind::String) text.items.push_back({Kind::String, advance()});
            return text;
        }
        if (accept("[")) return itemsUntil("]", {Kind::List});
        if (accept("{")) return itemsUntil("}", {Kind::Dict});
        expect("(");
        Expression inner = at(")") ? Expression{Kind::Tuple} : expressions();
        expect(")");
        return inner;
    }

    Lexer lexer_;
    Token token_;
    const char* end_ = nullptr; ///< of the last token that was taken
    int height_ = 0;
};

} // namespace

std::vector<Statement> parse(std::string_view source) {
    return Parser(source).block(-1);
}

} // namespace shapescope::python
