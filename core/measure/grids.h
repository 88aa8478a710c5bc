#pragma once

#include <string>
#include <vector>

#include "core/base/checked.h"

// A file of the user's own figures as rows of texts, whatever form it has.

namespace shapescope {

struct TextGrid {
    std::vector<std::vector<std::string>> rows = {};
    char separator = 0; ///< 0 for JSON, whose numbers leave no doubt, and whose first row has the titles
};

inline constexpr Int kMostGridCells = 4'000'000;

/// These throw Error past kMostGridCells.
TextGrid gridOfCsv(std::string_view text, char separator);
/// An object by name, a list of records, JSON Lines, or Model Explorer's node data. It may come out transposed.
TextGrid gridOfJson(std::string_view text);
TextGrid transposed(const TextGrid& grid);

} // namespace shapescope
