#include "core/measure/written_numbers.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/base/text.h"

namespace shapescope {
namespace {

/// Without what spreadsheets put around a number, and with each other mark for thousands as an apostrophe.
std::string bareNumber(std::string_view text) {
    constexpr std::size_t kLongestNumber = 80;
    text = trimmed(text);
    if (text.size() > kLongestNumber) return {};
    if (text.starts_with('\'') || text.starts_with('+')) text.remove_prefix(1);
    if (text.ends_with('%')) text = trimmed(text.substr(0, text.size() - 1));
    std::string bare(text);
    for (const auto& [from, to] : {std::pair<std::string_view, const char*>{" ", "'"},
                                   {"\u00a0", "'"},
                                   {"\u202f", "'"},
                                   {"\u2019", "'"},
                                   {"\u2212", "-"}}) {
        for (std::size_t at = bare.find(from); at != std::string::npos; at = bare.find(from, at))
            bare.replace(at, from.size(), to);
    }
    return bare;
}

/// Whether each mark in the whole part stands before three digits, or two as in India.
bool isGroupedRightly(std::string_view whole) {
    const std::vector<std::string_view> groups = split(whole.substr(whole.starts_with('-') ? 1 : 0), '\'');
    if (groups.size() <= 1) return true;
    const auto isGroup = [](std::string_view group) { return group.size() == 2 || group.size() == 3; };
    return !groups[0].empty() && groups[0].size() <= 3 && groups[0][0] != '0' && groups.back().size() == 3 &&
           std::all_of(groups.begin() + 1, groups.end(), isGroup);
}

} // namespace

std::optional<double> writtenNumber(std::string_view text, char decimalMark) {
    std::string bare = bareNumber(text);
    std::ranges::replace(bare, decimalMark == '.' ? ',' : '.', '\'');
    std::ranges::replace(bare, decimalMark, '.');
    const std::size_t fraction = std::min(bare.find_first_of(".eE"), bare.size());
    if (bare.find('\'', fraction) != std::string::npos || !isGroupedRightly(std::string_view(bare).substr(0, fraction)))
        return std::nullopt;
    std::erase(bare, '\'');
    double number = 0;
    const auto [end, problem] = std::from_chars(bare.data(), bare.data() + bare.size(), number);
    if (problem != std::errc() || end != bare.data() + bare.size() || !std::isfinite(number)) return std::nullopt;
    return number;
}

char decimalMarkOf(std::string_view text) {
    const bool takesPoint = writtenNumber(text, '.').has_value();
    if (takesPoint == writtenNumber(text, ',').has_value()) return 0;
    return takesPoint ? '.' : ',';
}

bool dependsOnMark(std::string_view text) {
    return decimalMarkOf(text) == 0 && writtenNumber(text, '.') != writtenNumber(text, ',');
}

bool meansNoNumber(std::string_view text) {
    return trimmed(text).empty() || hasWord("- – — ? na n/a #n/a nan null none \\n", asciiLower(trimmed(text)));
}

} // namespace shapescope
