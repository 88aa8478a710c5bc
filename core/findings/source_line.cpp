#include <fmt/format.h>
#include <algorithm>

#include "core/base/text.h"
#include "core/findings/findings.h"
#include "core/formats/catalogue.h"

namespace shapescope {
namespace {

constexpr std::size_t kLongestSourceLine = 200;

std::string_view stackTraceOf(const Node& node, const Flavour& flavour) {
    for (const std::string_view key : words(flavour.stackTraceKeys)) {
        if (const std::string_view trace = lookUp(node.metadata, key); !trace.empty()) return trace;
    }
    return {};
}

bool isInFramework(std::string_view path, const Flavour& flavour) {
    const auto isInPath = [&](std::string_view folder) { return path.find(folder) != std::string_view::npos; };
    return std::ranges::any_of(words(flavour.frameworkFolders), isInPath);
}

/// In a Python stack, the innermost frame that is not the framework's own.
std::string usersFrame(std::string_view trace, const Flavour& flavour) {
    constexpr std::string_view kBeforeNumber = ", line ";
    std::string found;
    const std::vector<std::string_view> lines = split(trace, '\n');
    for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
        const std::vector<std::string_view> parts = split(trimmed(lines[i]), '"');
        if (parts.size() != 3 || parts[0] != "File " || parts[1].starts_with('<')) continue;
        if (!found.empty() && isInFramework(parts[1], flavour)) continue;
        const std::string_view rest = parts[2].substr(std::min(parts[2].size(), kBeforeNumber.size()));
        const std::string_view number = rest.substr(0, rest.find(','));
        found = fmt::format("{}:{}: {}", parts[1], number, shortened(trimmed(lines[i + 1]), kLongestSourceLine));
    }
    return found;
}

} // namespace

std::string sourceLineOf(const Model& model, NodeId id) {
    const Node& node = model.nodes[id];
    if (const std::string_view source = lookUp(node.metadata, "source"); !source.empty()) {
        return fmt::format("{}: {}", lookUp(node.metadata, "location"), shortened(source, kLongestSourceLine));
    }
    const Flavour& flavour = flavourOf(model.format);
    return usersFrame(stackTraceOf(node, flavour), flavour);
}

} // namespace shapescope
