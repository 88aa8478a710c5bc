#include "core/infer/signature.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/text.h"
#include "core/infer/dialect.h"

namespace shapescope {
namespace {

char kindLetter(const Dialect& dialect, const Attribute::Data& data) {
    constexpr std::string_view kLettersOfArguments = "nbifsl?v?"; // as in Argument::Kind
    if (const auto* text = std::get_if<std::string>(&data)) {
        return dialect.isDTypeName && dialect.isDTypeName(*text) ? 'd' : 's';
    }
    if (const auto* argument = std::get_if<ArgumentPtr>(&data)) {
        return kLettersOfArguments[static_cast<std::size_t>((*argument)->kind)];
    }
    if (std::holds_alternative<GraphId>(data)) return 'g';
    if (std::holds_alternative<Int>(data)) return 'i';
    return std::holds_alternative<double>(data) ? 'f' : 'l';
}

/// The names for `positional`, or nothing if this signature does not take them. A last name may end in `*`.
std::optional<std::vector<std::string_view>> match(const Dialect& dialect, std::string_view signature, const Node& node,
                                                   const std::vector<Attribute*>& positional) {
    std::vector<std::string_view> names;
    for (const std::string_view word : split(signature, ' ')) {
        if (names.size() == positional.size()) break;
        const std::string_view name = word.substr(0, word.find(':'));
        if (node.attribute(name)) continue;
        if (name != word &&
            word.find(kindLetter(dialect, positional[names.size()]->data), name.size()) == std::string_view::npos)
            return std::nullopt;
        names.push_back(name);
        if (name.ends_with('*')) return names;
    }
    return names.size() == positional.size() || !signature.empty() ? std::optional(names) : std::nullopt;
}

/// By their numbers, since graph JSON has "10" before "2".
std::vector<Attribute*> positionalArguments(Node& node) {
    std::vector<Attribute*> byNumber(node.attributes.size());
    for (Attribute& attribute : node.attributes) {
        const Int number = parseInt(attribute.name).value_or(-1);
        if (number >= 0 && number < std::ssize(byNumber)) byNumber[static_cast<std::size_t>(number)] = &attribute;
    }
    byNumber.erase(std::ranges::find(byNumber, nullptr), byNumber.end());
    return byNumber;
}

void nameArguments(const Dialect& dialect, Node& node, const Operator& op) {
    const std::vector<Attribute*> positional = positionalArguments(node);
    if (positional.empty()) return;
    // The first signature that takes them all; failing that, the last that takes some.
    std::vector<std::string_view> names;
    for (const std::string_view signature : split(op.inputs, '|')) {
        const auto found = match(dialect, signature, node, positional);
        if (!found || found->empty()) continue;
        names = *found;
        if (names.size() == positional.size() || names.back().ends_with('*')) break;
    }
    for (std::size_t i = 0; i < names.size(); ++i) positional[i]->name = names[i].substr(0, names[i].find('*'));
    if (names.empty() || !names.back().ends_with('*') || names.size() == positional.size()) return;
    Argument rest{Argument::Kind::List};
    for (Attribute* attribute : positional | std::views::drop(names.size() - 1))
        rest.items.push_back(asArgument(attribute->data));
    positional[names.size() - 1]->data = asAttribute(std::move(rest));
    std::erase_if(node.attributes,
                  [&](const Attribute& attribute) { return parseInt(attribute.name) >= std::ssize(names); });
}

std::optional<std::string> pathToInput(const Argument& argument, std::size_t position) {
    static constexpr std::array<std::string_view, 3> kSliceParts{".start", ".stop", ".step"};
    if (argument.kind == Argument::Kind::Input && argument.position() == position) return "";
    for (std::size_t i = 0; i < argument.items.size(); ++i) {
        const auto rest = pathToInput(argument.items[i], position);
        if (!rest) continue;
        if (argument.kind == Argument::Kind::Slice) return std::string(kSliceParts.at(i)) + *rest;
        return argument.items.size() == 1 ? *rest : fmt::format("[{}]{}", i, *rest);
    }
    return std::nullopt;
}

} // namespace

void nameArguments(Model& model) {
    const Dialect& dialect = dialectOf(model.format);
    if (!dialect.takesCalls) return;
    for (Node& node : model.nodes) {
        if (const Operator* op = findOperator(model.format, node)) nameArguments(dialect, node, *op);
    }
}

std::string argumentOfInput(const Node& node, std::size_t position) {
    for (const Attribute& attribute : node.attributes) {
        const auto* argument = std::get_if<ArgumentPtr>(&attribute.data);
        if (const auto path = argument ? pathToInput(**argument, position) : std::nullopt)
            return attribute.name + *path;
    }
    return {};
}

bool onlyNamesInputs(const Attribute& attribute) {
    const auto* argument = std::get_if<ArgumentPtr>(&attribute.data);
    return argument && (*argument)->onlyNamesInputs();
}

} // namespace shapescope
