#include "core/findings/source_line.h"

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
std::optional<SourceLine> usersFrame(std::string_view trace, const Flavour& flavour) {
    constexpr std::string_view kBeforeNumber = ", line ";
    std::optional<SourceLine> found;
    const std::vector<std::string_view> lines = split(trace, '\n');
    for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
        const std::vector<std::string_view> parts = split(trimmed(lines[i]), '"');
        if (parts.size() != 3 || parts[0] != "File " || parts[1].starts_with('<')) continue;
        if (found && isInFramework(parts[1], flavour)) continue;
        const std::string_view rest = parts[2].substr(std::min(parts[2].size(), kBeforeNumber.size()));
        const std::string_view number = rest.substr(0, rest.find(','));
        found = {fmt::format("{}:{}", parts[1], number), std::string(trimmed(lines[i + 1]))};
    }
    return found;
}

} // namespace

std::string_view SourceLine::file() const {
    return std::string_view(location).substr(0, number() ? location.rfind(':') : std::string::npos);
}

MaybeInt SourceLine::number() const {
    const std::size_t colon = location.rfind(':');
    const MaybeInt found = colon == std::string::npos ? MaybeInt() : parseInt(location.substr(colon + 1));
    return found > 0 ? found : std::nullopt;
}

std::optional<SourceLine> findSourceLine(const Model& model, NodeId id) {
    const Node& node = model.nodes[id];
    if (const std::string_view source = lookUp(node.metadata, "source"); !source.empty())
        return SourceLine{std::string(lookUp(node.metadata, "location")), std::string(source)};
    const Flavour& flavour = flavourOf(model.format);
    return usersFrame(stackTraceOf(node, flavour), flavour);
}

std::string sourceLineOf(const Model& model, NodeId id) {
    const std::optional<SourceLine> line = findSourceLine(model, id);
    return line ? fmt::format("{}: {}", line->location, shortened(line->code, kLongestSourceLine)) : "";
}

} // namespace shapescope
