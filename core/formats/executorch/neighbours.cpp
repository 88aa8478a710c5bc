#include "core/formats/executorch/neighbours.h"

#include "core/formats/executorch/container.h"
#include "core/io/folder_memo.h"

namespace shapescope::executorch {

bool isProgram(std::string_view head) {
    return hasMark(head, "ET1") || hasMark(head, "BP0");
}

Neighbours::Neighbours(const std::vector<std::filesystem::path>& entries) {
    for (const std::filesystem::path& path : entries) {
        const std::string head = readPart(path, 0, 8);
        if (isProgram(head)) programs.push_back(path.filename());
        if (!hasMark(head, "FT01")) continue;
        try {
            for (const auto& [key, bytes] : readDataFile(InputFile(path))) holders.try_emplace(key, path.filename());
        } catch (const Error& error) {
            damaged.push_back(fmt::format("{} cannot be read: {}.", path.filename().string(), error.what()));
        }
    }
}

std::shared_ptr<const Neighbours> neighboursOf(const std::filesystem::path& file) {
    static FolderMemo<Neighbours> memo;
    return memo.around(file);
}

} // namespace shapescope::executorch
