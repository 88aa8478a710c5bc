#pragma once

#include <map>
#include <span>

#include "core/base/progress.h"
#include "core/formats/stablehlo/lexer.h"
#include "core/model/argument.h"

// MLIR's text as a tree of operations, whatever their dialects. It holds views of the text.

namespace shapescope::stablehlo {

struct Operation;

struct Parameter {
    std::string_view name;
    Token type = {};
    std::string_view location = {};
};

struct Region {
    std::vector<Parameter> parameters;
    std::vector<Operation> operations;
};

/// The keys of nested dictionaries and records stand beside those of the operation itself.
struct Setting {
    std::string_view key; ///< empty for one that a short form gives by its place
    Argument value = {};
    Token elements = {}; ///< `dense<…>` or `dense_resource<…>`, instead of a value
    Token type = {};     ///< of those
};

struct Operation {
    std::string_view name;
    std::vector<std::string> results = {};
    std::vector<std::string_view> operands = {};
    std::vector<Setting> settings = {};
    std::vector<std::string_view> words = {}; ///< of a short form, such as GE or public
    std::string_view symbol = {};             ///< the first `@name` of a short form
    std::vector<Region> regions = {};
    std::vector<Token> types = {}; ///< of the results
    std::string_view location = {};

    /// None if it is absent.
    const Argument& setting(std::string_view key) const;
};

struct Source {
    std::string_view text;
    std::vector<Operation> operations = {};
    std::map<std::string_view, Token> aliases = {};              ///< those that stand for one token
    std::map<std::string_view, std::string_view> resources = {}; ///< in hexadecimal
};

/// Throws Error, naming the line.
Source parseSource(std::string_view text, const Progress& progress);

} // namespace shapescope::stablehlo
