#pragma once

#include <string>
#include <vector>

namespace shapescope::test {

using NamedFiles = std::vector<std::pair<std::string, std::string>>;

/// A zip whose entries are stored as they are.
std::string zipOf(const NamedFiles& entries);
std::string gzipOf(std::string_view bytes);

} // namespace shapescope::test
