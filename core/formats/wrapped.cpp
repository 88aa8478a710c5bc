#include "core/formats/wrapped.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/formats.h"
#include "core/io/archive.h"
#include "core/io/input_file.h"
#include "core/io/unpacked.h"

namespace shapescope {
namespace {

void collectUnpackedModels(const std::filesystem::path& folder, std::set<std::filesystem::path>& models) {
    if (formatOfFolder(folder)) {
        models.insert(modelsAt(folder).front());
        return;
    }
    std::error_code problem;
    for (const auto& entry : std::filesystem::directory_iterator(folder, problem)) {
        if (entry.is_directory(problem)) {
            collectUnpackedModels(entry.path(), models);
        } else if (std::filesystem::path model = modelOf(entry.path()); !model.empty()) {
            models.insert(std::move(model));
        }
    }
}

/// Relative to the folder, and from any depth.
std::vector<std::string> namesOfUnpackedModels(const std::filesystem::path& folder) {
    std::set<std::filesystem::path> models;
    collectUnpackedModels(folder, models);
    std::vector<std::string> names;
    names.reserve(models.size());
    for (const std::filesystem::path& model : models) names.push_back(model.lexically_relative(folder).string());
    return names;
}

/// A lone model at the top stands for the archive, whatever its subfolders hold.
std::filesystem::path onlyUnpackedModel(const std::filesystem::path& inside, const std::filesystem::path& archive) {
    if (!std::filesystem::is_directory(inside)) return inside;
    const std::vector<std::string> names = namesOfUnpackedModels(inside);
    if (names.size() == 1) return modelsAt(inside / names[0]).front();
    const auto isAtTop = [](const std::string& name) { return name.find('/') == std::string::npos; };
    if (names.empty() || std::ranges::count_if(names, isAtTop) == 1) return modelsAt(inside).front();
    throw Error(fmt::format("it holds several models: {}; name one, as in {}", listed(names, 40),
                            (archive.filename() / names[0]).string()));
}

std::filesystem::path unpackedMember(const std::filesystem::path& inside, const std::filesystem::path& member) {
    const bool isFolder = std::filesystem::is_directory(inside);
    const auto found = pathBeside(isFolder ? inside / "" : inside, member.string());
    std::error_code problem;
    if (found && std::filesystem::exists(*found, problem)) return modelsAt(*found).front();
    const auto names = isFolder ? namesOfUnpackedModels(inside) : std::vector{inside.filename().string()};
    throw Error(fmt::format("it has no {}; its models are: {}", member.string(), listed(names, 40)));
}

} // namespace

std::filesystem::path pathOnDisk(const std::filesystem::path& path) {
    std::error_code problem;
    std::filesystem::path outer = path;
    while (outer.has_relative_path() && !std::filesystem::exists(outer, problem)) outer = outer.parent_path();
    return outer != path && std::filesystem::is_regular_file(outer, problem) && isWrapped(outer) ? outer : path;
}

bool mayHoldSeveralModels(const std::filesystem::path& file) {
    if (!isWrapped(file) || isGzip(readPart(file, 0, 3))) return false;
    const Archive archive(file);
    return std::ranges::count_if(archive.names(), [](const std::string& name) { return isNamedLikeModel(name); }) > 1;
}

std::vector<std::filesystem::path> modelsInArchive(const std::filesystem::path& file, const Progress& progress) {
    const Unpacked unpacked(file, progress);
    std::vector<std::filesystem::path> models;
    for (const std::string& name : namesOfUnpackedModels(unpacked.path())) models.push_back(file / name);
    return models.size() > 1 ? models : std::vector{file};
}

Unwrapped::Unwrapped(const std::filesystem::path& path, const Progress& progress) : file_(pathOnDisk(path)) {
    constexpr std::size_t kMostWrappers = 2;
    const std::filesystem::path outermost = file_;
    std::filesystem::path member = outermost == path ? std::filesystem::path() : path.lexically_relative(outermost);
    try {
        while (isWrapped(file_)) {
            if (wrappers_.size() == kMostWrappers) throw Error("it is inside more than two layers of archives");
            const std::filesystem::path& inside = wrappers_.emplace_back(file_, progress).path();
            const bool wrapsArchive = isWrapped(inside) && inside.filename() != member;
            if (member.empty() || wrapsArchive) {
                file_ = onlyUnpackedModel(inside, outermost);
            } else {
                file_ = unpackedMember(inside, member);
                member.clear();
            }
        }
    } catch (const Error& error) {
        throw Error(describe(error.what()));
    }
}

std::string Unwrapped::describe(std::string_view problem) const {
    return fmt::format("{}{}", wrappers_.empty() ? "" : "once unpacked, ", problem);
}

std::shared_ptr<Model> readUnwrapped(const std::filesystem::path& path, const Progress& progress) {
    struct Held {
        Held(const std::filesystem::path& wrapped, const Progress& unpacking) : files(wrapped, unpacking) {}

        Unwrapped files;
        Model model;
    };
    const auto held = std::make_shared<Held>(path, progress);
    try {
        held->model = readModel(held->files.file(), progress);
    } catch (const Error& error) {
        throw Error(held->files.describe(error.what()));
    }
    if (pathOnDisk(path) != path) held->model.companions.push_back(pathOnDisk(path));
    return {held, &held->model};
}

} // namespace shapescope
