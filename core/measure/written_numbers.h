#pragma once

#include <optional>
#include <string_view>

// Numbers as people and spreadsheets write them: 1,234.5 or 1.234,5 or 1 234,5 or 12%.

namespace shapescope {

/// '.' or ',' if the text is a number that shows its decimal mark; 0 if it is none, or could be read either way.
char decimalMarkOf(std::string_view text);
/// Whether it reads differently with the one mark than with the other, as 1,234 does.
bool dependsOnMark(std::string_view text);
/// Nothing unless the whole text is a finite number.
std::optional<double> writtenNumber(std::string_view text, char decimalMark);
/// Empty, or a word for that, such as "n/a".
bool meansNoNumber(std::string_view text);

} // namespace shapescope
