#pragma once

#include <QString>
#include <filesystem>

// A file's name is bytes, and need not be UTF-8. In a QString, each other byte is a lone surrogate, so that it comes
// back.

namespace shapescope {

QString fromPath(const std::filesystem::path& path);
std::filesystem::path toPath(const QString& text);

} // namespace shapescope
