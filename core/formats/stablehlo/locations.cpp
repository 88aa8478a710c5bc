#include "core/formats/stablehlo/locations.h"

#include <fmt/format.h>
#include <ranges>

#include "core/base/text.h"
#include "core/model/module_path.h"

namespace shapescope::stablehlo {

std::vector<std::string_view> Origin::path() const {
    // A name may be followed by another, or by its primitive's parameters.
    std::vector<std::string_view> steps = enclosingSteps(name.substr(0, name.find_first_of(";[")));
    std::erase_if(steps, [](std::string_view step) { return step.starts_with("jit(") || step.starts_with("pjit("); });
    return steps;
}

std::string Origin::stackTrace() const {
    std::string text;
    for (const Frame& frame : frames | std::views::reverse) {
        text += fmt::format("  File \"{}\", line {}, in {}\n", unescaped(frame.file), frame.line,
                            frame.function.empty() ? "<module>" : frame.function);
    }
    return text;
}

const Origin& Origins::of(std::string_view location, int depth) {
    constexpr int kDeepestAlias = 200;
    constexpr std::size_t kMostFrames = 8;
    const auto [entry, isNew] = known_.try_emplace(location);
    if (!isNew || depth > kDeepestAlias) return entry->second;
    Origin origin;
    std::string_view wrapping; // the name around what comes next
    const auto add = [&](Origin::Frame frame) {
        if (frame.function.empty() && wrapping.find('/') == std::string_view::npos) frame.function = wrapping;
        if (origin.frames.size() < kMostFrames) origin.frames.push_back(frame);
        wrapping = {};
    };
    const auto offer = [&](std::string_view name) {
        if (origin.name.empty() || origin.name.ends_with(':')) origin.name = name;
    };
    const std::vector<Token> tokens = tokensOf(location, source_.text);
    for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
        const auto alias = source_.aliases.find(tokens[i].text);
        if (tokens[i].kind == Token::Kind::Text && tokens[i + 1].is(":")) {
            add({tokens[i].text, tokens[i + 2].text});
        } else if (tokens[i].kind == Token::Kind::Text) {
            wrapping = tokens[i].text;
            offer(wrapping);
        } else if (alias != source_.aliases.end() && alias->second.kind == Token::Kind::Location) {
            const Origin& inner = of(alias->second.text, depth + 1);
            offer(inner.name);
            std::ranges::for_each(inner.frames, add);
        }
    }
    return entry->second = std::move(origin);
}

} // namespace shapescope::stablehlo
