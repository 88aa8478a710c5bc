#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace shapescope {

using ByteSink = std::function<void(std::string_view)>;

/// Throws Error if `output` is `model` under any name.
void refuseToOverwrite(const std::filesystem::path& model, const std::filesystem::path& output);

/// Replaces the file with what `produce` writes, all at once. If anything fails or throws, it stays as it was.
void writeAtomically(const std::filesystem::path& path, const std::function<void(const ByteSink&)>& produce);

} // namespace shapescope
