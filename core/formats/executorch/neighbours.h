#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace shapescope::executorch {

bool isProgram(std::string_view head);

/// The programs and the files of tensors in one folder, by their file names. Neither kind names the other.
struct Neighbours {
    explicit Neighbours(const std::vector<std::filesystem::path>& entries);

    std::vector<std::filesystem::path> programs;
    std::map<std::string, std::filesystem::path> holders; ///< for each key, the first file of tensors that has it
    std::vector<std::string> damaged;                     ///< a sentence for each such file that cannot be read
};

std::shared_ptr<const Neighbours> neighboursOf(const std::filesystem::path& file);

} // namespace shapescope::executorch
