#pragma once

#include <filesystem>
#include <string>

namespace shapescope {

/// The cause to give for a format without a reader.
std::string notSupported(std::string_view what);

/// What a file is that holds no model, or one in a format without a reader, if its first bytes leave no doubt.
/// Else empty.
std::string explainByContent(std::string_view head);

/// The same by its name or by its neighbours, for a file or a folder that could not be read.
std::string explainByName(const std::filesystem::path& path);

/// The text of resources/other-formats.txt; the build writes this function.
std::string_view otherFormatsTable();

} // namespace shapescope
