#include "core/formats/catalogue.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/text.h"

namespace shapescope {

std::span<const Format> allFormats() {
    static const std::vector<Format> kFormats = [] {
        std::vector<Format> formats = collectedFormats();
        std::ranges::sort(formats, {}, [](const Format& each) { return std::pair(each.evidence, -each.prominence); });
        return formats;
    }();
    return kFormats;
}

std::vector<const Format*> listedFormats() {
    std::vector<const Format*> formats;
    for (const Format& format : allFormats()) {
        if (!format.title.empty()) formats.push_back(&format);
    }
    std::ranges::sort(formats, {}, [](const Format* each) { return std::pair(-each->prominence, each->title); });
    return formats;
}

std::string formatTitles(std::string_view conjunction) {
    std::vector<std::string> titles;
    for (const Format* format : listedFormats()) titles.emplace_back(format->title);
    const std::string last = titles.back();
    titles.pop_back();
    return fmt::format("{} {} {}", joined(titles, ", "), conjunction, last);
}

const Flavour& flavourOf(std::string_view format) {
    static constexpr Flavour kUnknown;
    for (const Format& each : allFormats()) {
        for (const Flavour& flavour : each.flavours) {
            if (flavour.id == format) return flavour;
        }
    }
    return kUnknown;
}

std::string formatTitle(std::string_view format) {
    const std::string_view title = flavourOf(format).title;
    return std::string(title.empty() ? format : title);
}

bool isNamedLikeModel(const std::filesystem::path& file) {
    const std::string extension = asciiLower(file.extension().string());
    return std::ranges::any_of(allFormats(), [&](const Format& each) { return hasWord(each.extensions, extension); });
}

std::string filePatterns() {
    std::vector<std::string> patterns{"*.gz", "*.zip"};
    for (const Format& format : allFormats()) {
        for (const std::string_view extension : words(format.extensions))
            patterns.push_back(fmt::format("*{}", extension));
        for (const std::string_view pattern : words(format.otherPatterns)) patterns.emplace_back(pattern);
    }
    std::ranges::sort(patterns);
    patterns.erase(std::unique(patterns.begin(), patterns.end()), patterns.end());
    return joined(patterns, " ");
}

} // namespace shapescope
