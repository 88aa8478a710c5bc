#include "core/base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>
#include <tuple>

namespace shapescope {
namespace {

bool startsCharacter(char byte) {
    return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U;
}

/// The character that starts `text`, if it has three bytes; else 0.
char32_t threeByteCharacter(std::string_view text) {
    if (text.size() < 3 || (static_cast<unsigned char>(text[0]) & 0xf0U) != 0xe0U) return 0;
    if (startsCharacter(text[1]) || startsCharacter(text[2])) return 0;
    const auto bits = [&](std::size_t at, unsigned mask) { return static_cast<unsigned char>(text[at]) & mask; };
    return bits(0, 0x0f) << 12U | bits(1, 0x3f) << 6U | bits(2, 0x3f);
}

/// Those that turn the direction of the text around them or break its line, and those that XML does not allow.
bool disturbsText(char32_t character) {
    const bool isMark = character == 0x200e || character == 0x200f;
    const bool breaksOrOverrides = character >= 0x2028 && character <= 0x202e;
    const bool isolates = character >= 0x2066 && character <= 0x2069;
    return isMark || breaksOrOverrides || isolates || character >= 0xfffe;
}

std::string scaled(Int number, double step, std::span<const std::string_view> units) {
    auto value = static_cast<double>(number) / step;
    std::size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < units.size(); ++unit) value /= step;
    return fmt::format("{:.{}f} {}", value, value >= 99.95 ? 0 : 1, units[unit]);
}

} // namespace

std::string printable(std::string_view text) {
    std::string result;
    result.reserve(text.size());
    for (std::size_t i = 0; i < text.size(); ++i) {
        const auto byte = static_cast<unsigned char>(text[i]);
        const auto next = i + 1 < text.size() ? static_cast<unsigned char>(text[i + 1]) : 0U;
        if (byte == '\n') {
            result += "\\n";
        } else if (byte < 0x20 || byte == 0x7f) {
            result += fmt::format("\\x{:02x}", byte);
        } else if (byte == 0xc2 && next >= 0x80 && next < 0xa0) { // terminals obey U+0080 to U+009F too
            result += fmt::format("\\x{:02x}", next);
            ++i;
        } else if (const char32_t character = threeByteCharacter(text.substr(i)); disturbsText(character)) {
            result += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(character));
            i += 2;
        } else {
            result += text[i];
        }
    }
    return result;
}

std::string shortened(std::string_view text, std::size_t limit) {
    if (text.size() <= limit || static_cast<std::size_t>(std::ranges::count_if(text, startsCharacter)) <= limit) {
        return std::string(text);
    }
    std::size_t head = 0;
    for (std::size_t kept = 0; kept < (limit - 1) / 2;) kept += startsCharacter(text[++head]) ? 1 : 0;
    std::size_t tail = text.size();
    for (std::size_t kept = 0; kept < limit / 2;) kept += startsCharacter(text[--tail]) ? 1 : 0;
    return fmt::format("{}…{}", text.substr(0, head), text.substr(tail));
}

std::string asciiLower(std::string_view text) {
    std::string result(text);
    for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return result;
}

std::string_view withoutByteOrderMark(std::string_view text) {
    return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

std::string_view trimmed(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \t\r\n");
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    if (text.empty()) return parts;
    parts.reserve(static_cast<std::size_t>(std::ranges::count(text, separator)) + 1);
    for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.push_back(text);
    return parts;
}

bool naturallyBefore(std::string_view a, std::string_view b) {
    const auto takeStep = [](std::string_view& text) {
        const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
        const std::string_view step = text.substr(0, std::max<std::size_t>(digits, 1));
        text.remove_prefix(step.size());
        return std::tuple(digits > 0 ? '0' : step[0], digits, step);
    };
    while (!a.empty() && !b.empty()) {
        if (const auto order = takeStep(a) <=> takeStep(b); std::is_neq(order)) return std::is_lt(order);
    }
    return a.empty() && !b.empty();
}

std::vector<std::string_view> words(std::string_view list) {
    std::vector<std::string_view> found = split(list, ' ');
    std::erase(found, std::string_view());
    return found;
}

bool hasWord(std::string_view list, std::string_view word) {
    while (!list.empty()) {
        const std::string_view first = list.substr(0, list.find(' '));
        if (first == word) return true;
        list.remove_prefix(std::min(list.size(), first.size() + 1));
    }
    return false;
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
    return fmt::to_string(fmt::join(parts, separator));
}

std::string listed(const std::vector<std::string>& names, std::size_t limit) {
    if (names.empty()) return "none";
    if (names.size() <= limit) return joined(names, ", ");
    return fmt::format("{} and {} more", fmt::join(std::span(names).first(limit), ", "), names.size() - limit);
}

MaybeInt parseInt(std::string_view text) {
    Int number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size() || number < -kMaxInt) return std::nullopt;
    return number;
}

std::string withThousands(Int number) {
    std::string digits = std::to_string(number);
    for (auto at = std::ssize(digits) - 3; at > (number < 0 ? 1 : 0); at -= 3) digits.insert(digits.begin() + at, ',');
    return digits;
}

std::string counted(Int count, std::string_view noun) {
    return fmt::format("{} {}{}", withThousands(count), noun, count == 1 ? "" : "s");
}

std::string humanCount(Int count) {
    static constexpr std::array<std::string_view, 5> kUnits{"K", "M", "B", "T", "P"};
    return count < 10000 ? withThousands(count) : scaled(count, 1000, kUnits);
}

std::string humanMacs(Int multiplyAdds) {
    static constexpr std::array<std::string_view, 6> kUnits{"kMAC", "MMAC", "GMAC", "TMAC", "PMAC", "EMAC"};
    return multiplyAdds < 1000 ? fmt::format("{} MAC", multiplyAdds) : scaled(multiplyAdds, 1000, kUnits);
}

std::string humanTime(Int nanoseconds) {
    auto amount = static_cast<double>(nanoseconds);
    for (const std::string_view unit : {"ns", "µs", "ms"}) {
        if (std::abs(amount) < 999.5) return fmt::format("{:.3g} {}", amount, unit);
        amount /= 1000;
    }
    return fmt::format("{:.2f} s", amount);
}

std::string humanReal(Int steps, double step) {
    return steps == kMaxInt ? "not finite" : fmt::format("{:.4g}", static_cast<double>(steps) * step);
}

std::string humanBytes(Int bytes) {
    static constexpr std::array<std::string_view, 6> kUnits{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    return bytes < 1024 ? counted(bytes, "byte") : scaled(bytes, 1024, kUnits);
}

bool UniqueNames::take(const std::string& name) {
    return lastSuffix_.try_emplace(name, 1).second;
}

std::string UniqueNames::make(const std::string& name) {
    std::string candidate = name;
    while (!take(candidate)) candidate = fmt::format("{}_{}", name, ++lastSuffix_[name]);
    return candidate;
}

} // namespace shapescope
