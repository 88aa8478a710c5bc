#pragma once

#include <span>

#include "core/formats/format.h"

namespace shapescope {

/// The descriptors that the build has collected; cmake/Formats.cmake writes this function.
std::vector<Format> collectedFormats();

/// In the order in which they are asked about a file.
std::span<const Format> allFormats();
/// Those that have a title, the most prominent first.
std::vector<const Format*> listedFormats();
/// Their titles as a sentence would list them, with this word before the last.
std::string formatTitles(std::string_view conjunction);

/// For an id that no reader gives, such as another tool's in graph JSON, one with nothing set.
const Flavour& flavourOf(std::string_view format);
/// A format that no reader has stays as it is.
std::string formatTitle(std::string_view format);

/// Whether it has an extension that only models have.
bool isNamedLikeModel(const std::filesystem::path& file);
/// Patterns for all the files that can be opened, between spaces.
std::string filePatterns();

} // namespace shapescope
