#pragma once

#include <QStringList>
#include <filesystem>
#include <vector>

// A file's name is bytes, and need not be UTF-8. In a QString, each other byte is a lone surrogate, so that it comes
// back.

namespace shapescope {

QString fromPath(const std::filesystem::path& path);
std::filesystem::path toPath(const QString& text);
std::vector<std::filesystem::path> toPaths(const QStringList& texts);

/// Where to offer to save something that was made from the files in `folder`. That is the folder itself, unless it
/// cannot be written or is the cache, where examples and pasted graphs lie and nobody would look.
QString folderForSaving(const QString& folder);

} // namespace shapescope
