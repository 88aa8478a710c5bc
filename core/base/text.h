#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/base/checked.h"

namespace shapescope {

/// One line that is safe for a terminal, a label or XML: control characters and direction overrides become
/// visible escapes.
std::string printable(std::string_view text);

/// At most `limit` characters, with an ellipsis in the middle, where long names differ least.
std::string shortened(std::string_view text, std::size_t limit);

std::string asciiLower(std::string_view text);
std::string_view withoutByteOrderMark(std::string_view text);
std::string_view trimmed(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
/// Of a list between spaces; none for an empty one.
std::vector<std::string_view> words(std::string_view list);
bool hasWord(std::string_view list, std::string_view word);
std::string joined(const std::vector<std::string>& parts, std::string_view separator);

/// The first few of `names`, then how many more there are.
std::string listed(const std::vector<std::string>& names, std::size_t limit = 12);

/// An order in which runs of digits compare as numbers.
bool naturallyBefore(std::string_view a, std::string_view b);

/// The whole text as a decimal integer.
MaybeInt parseInt(std::string_view text);

std::string withThousands(Int number);                 ///< "3,114"
std::string counted(Int count, std::string_view noun); ///< "1 node", "3,114 nodes"
std::string humanCount(Int count);                     ///< "7.2 B"
std::string humanMacs(Int multiplyAdds);               ///< "4.1 GMAC"
std::string humanTime(Int nanoseconds);                ///< "1.25 ms"
std::string humanReal(Int steps, double step);         ///< "0.0312", or "not finite" for kMaxInt
std::string humanBytes(Int bytes);                     ///< "13.5 GiB"

/// Hands out names that differ from all that it has seen.
class UniqueNames {
public:
    /// Takes `name` if it is free.
    bool take(const std::string& name);
    /// `name`, or else the first free one of `name_2`, `name_3`, …
    std::string make(const std::string& name);

private:
    std::unordered_map<std::string, int> lastSuffix_;
};

} // namespace shapescope
