#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/checked.h"

// The syntax tree of the Python that exporters write. It points into the source text, and nothing evaluates it.

namespace shapescope::python {

struct Expression {
    enum class Kind : std::uint8_t {
        Missing,   ///< an omitted part of a slice
        Name,      ///< also True, False, None and ...
        Number,    ///< `text` as it is written
        String,    ///< `text` as it is written, quotes included; `items` are those that follow it directly
        Attribute, ///< `items[0].text`
        Call,      ///< `items[0](items[1], …)`
        Keyword,   ///< `text=items[0]`, in a call
        Subscript, ///< `items[0][items[1]]`
        Slice,     ///< three items
        Tuple,
        List,
        Dict,        ///< keys and values in turn
        Unary,       ///< `text` is the operator; a star before an argument is one too
        Binary,      ///< comparisons, `and` and `or` too
        Conditional, ///< `items[0] if items[1] else items[2]`
        Lambda,      ///< only its body is kept
    };

    Kind kind = Kind::Missing;
    std::string_view text = {};
    std::vector<Expression> items = {};

    bool isName(std::string_view name) const { return kind == Kind::Name && text == name; }
    bool isSequence() const { return kind == Kind::Tuple || kind == Kind::List; }
};

struct Parameter {
    std::string_view name;
    Expression annotation = {};
    Expression fallback = {};
};

struct Statement {
    enum class Kind : std::uint8_t {
        Nothing,  ///< pass, import and del
        Evaluate, ///< `value`
        Assign,   ///< `targets[0] = targets[1] = … = value`; a bare annotation has no value
        Update,   ///< `targets[0] name value`, where `name` is an operator such as +=
        Return,
        Raise,
        If,
        For,
        While,
        With,
        Function,
        Class,     ///< `value` is the tuple of its bases
        Unreadable ///< `problem` says why
    };

    Kind kind = Kind::Nothing;
    int line = 0;
    std::string_view source = {}; ///< without its block
    std::string_view name = {};
    std::vector<Expression> targets = {};
    Expression value = {};
    std::vector<Parameter> parameters = {};
    std::vector<Statement> body = {};
    std::vector<Statement> otherwise = {};
    std::string_view problem = {};
    std::string_view annotation = {}; ///< of an assignment, if it is a string; with its quotes
};

/// A statement that cannot be read becomes an Unreadable one, and the rest is still parsed.
std::vector<Statement> parse(std::string_view source);

/// "torch.nn.functional.relu" for a chain of attributes on a name, else empty.
std::string dottedName(const Expression& expression);
/// The first name of such a chain.
std::string_view rootName(const Expression& expression);
/// The text of a String, with its escapes resolved.
std::string stringValue(const Expression& expression);
/// Of a Number or a negated one that is written as an integer.
MaybeInt integerValue(const Expression& expression);
/// Of any number, `inf`, `nan` and `float("…")` included.
std::optional<double> realValue(const Expression& expression);
/// A statement's text on one line, as it was before a formatter wrapped it.
std::string oneLine(std::string_view source);

} // namespace shapescope::python
