#include "core/formats/fx/listing.h"

#include <fmt/format.h>
#include <algorithm>
#include <cctype>
#include <ranges>

#include "core/base/text.h"

// A line is `%name : [num_users=1] = kind[target=what](args = (…), kwargs = {…})`. Nodes have a % before their names,
// and strings have no quotes.

namespace shapescope::fx {
namespace {

using Parts = std::vector<std::string>;

/// Between the first `opening` and the last `closing` after it; empty if either is missing.
std::string_view enclosedBy(std::string_view text, std::string_view opening, std::string_view closing) {
    const std::size_t start = text.find(opening);
    if (start == std::string_view::npos) return {};
    text.remove_prefix(start + opening.size());
    return text.rfind(closing) == std::string_view::npos ? std::string_view() : text.substr(0, text.rfind(closing));
}

std::vector<std::string_view> listedItems(std::string_view text) {
    std::vector<std::string_view> items;
    std::size_t start = 0;
    int depth = 0;
    for (std::size_t at = 0; at <= text.size(); ++at) {
        const char c = at < text.size() ? text[at] : ',';
        if (c == '(' || c == '[') ++depth;
        if (c == ')' || c == ']') --depth;
        if (c != ',' || (depth > 0 && at < text.size())) continue;
        if (const std::string_view item = trimmed(text.substr(start, at - start)); !item.empty()) items.push_back(item);
        start = at + 1;
    }
    return items;
}

Parts spelledItems(std::string_view text, int depth);

std::string spelledItem(std::string_view item, int depth) {
    constexpr int kDeepestList = 8;
    if (item.starts_with('%')) return std::string(item.substr(1));
    for (const std::string_view opening : {"(", "[", "slice("}) {
        if (!item.starts_with(opening) || item.size() == opening.size() || depth == kDeepestList) continue;
        const Parts inner = spelledItems(item.substr(opening.size(), item.size() - opening.size() - 1), depth + 1);
        return fmt::format("{}{}{}{}", opening, joined(inner, ", "), inner.size() == 1 ? "," : "", item.back());
    }
    const bool isNumber = item.find_first_not_of("0123456789+-.e") == std::string_view::npos && item != "e";
    if (isNumber || item.starts_with("torch.") || hasWord("None True False Ellipsis inf -inf nan", item))
        return std::string(item);
    std::string text(item);
    std::erase_if(text, [](char c) { return c == '"' || c == '\\'; });
    return '"' + text + '"';
}

Parts spelledItems(std::string_view text, int depth) {
    Parts parts;
    for (const std::string_view item : listedItems(text)) parts.push_back(spelledItem(item, depth));
    return parts;
}

std::string expressionOf(std::string_view kind, std::string_view target, std::string_view line) {
    if (kind == "get_attr") return fmt::format("getattr(self, \"{}\")", target);
    Parts arguments = spelledItems(enclosedBy(line, "(args = (", "), kwargs = {"), 0);
    for (const std::string_view item : listedItems(enclosedBy(line, "), kwargs = {", "})"))) {
        const std::size_t colon = std::min(item.find(':'), item.size() - 1);
        arguments.push_back(
            fmt::format("{}={}", item.substr(0, colon), spelledItem(trimmed(item.substr(colon + 1)), 0)));
    }
    if (target == "builtins.getattr" && arguments.size() == 2)
        return fmt::format("{}.{}", arguments[0], enclosedBy(arguments[1], "\"", "\""));
    if (target == "operator.getitem" && arguments.size() == 2) return fmt::format("{}[{}]", arguments[0], arguments[1]);
    std::string function(target.starts_with("builtins.") ? target.substr(target.find('.') + 1) : target);
    if (kind == "call_module") {
        std::ranges::replace(function, '.', '_');
        function.insert(0, std::isdigit(static_cast<unsigned char>(function[0])) != 0 ? "self._" : "self.");
    } else if (kind == "call_method" && !arguments.empty()) {
        function = arguments.front() + "." + function;
        arguments.erase(arguments.begin());
    }
    return fmt::format("{}({})", function, joined(arguments, ", "));
}

} // namespace

std::string codeOfListing(std::span<const std::string_view> lines) {
    std::string parameters;
    std::string body;
    for (const std::string_view whole : lines | std::views::drop(1)) {
        const std::string_view line = trimmed(whole);
        const std::size_t equals = line.find("] = ");
        const std::size_t aim = line.find("[target=", equals);
        if (!line.starts_with('%') || aim == std::string_view::npos) {
            body += fmt::format("    {}\n", line);
            continue;
        }
        const std::string_view name = line.substr(1, line.find(' ') - 1);
        const std::string_view kind = line.substr(equals + 4, aim - equals - 4);
        const std::string_view target = enclosedBy(line.substr(0, line.find(']', aim) + 1), "[target=", "]");
        const std::string_view type = enclosedBy(line.substr(0, equals), "\"", "\"");
        const std::string declared = type.empty() ? std::string(name) : fmt::format("{}: \"{}\"", name, type);
        if (kind == "placeholder") parameters += ", " + declared;
        body += kind == "placeholder" ? "\n" : fmt::format("    {} = {}\n", declared, expressionOf(kind, target, line));
    }
    return fmt::format("def forward(self{}):\n{}", parameters, body);
}

} // namespace shapescope::fx
