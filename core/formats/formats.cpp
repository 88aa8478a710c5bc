#include "core/formats/formats.h"

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/formats/json/json_reader.h"
#include "core/formats/onnx/onnx_reader.h"

namespace shapescope {
namespace {

struct Format {
    /// Whether a file that starts like this is worth reading as this format.
    bool (*probe)(std::string_view head);
    /// Whether it is surely one, which is what it takes to be picked from a folder.
    bool (*recognise)(std::string_view head, const std::filesystem::path& path);
    Model (*read)(const InputFile& file, const Progress& progress);
};

constexpr std::array kFormats{
    Format{json::probe, json::recognise, json::read},
    Format{onnx::probe, onnx::recognise, onnx::read},
};

constexpr Int kHeadBytes = 4096;

} // namespace

Model readModel(const std::filesystem::path& file, const Progress& progress) {
    const InputFile input(file);
    if (input.bytes().empty()) throw Error("the file is empty");
    for (const Format& format : kFormats) {
        if (format.probe(input.bytes().substr(0, kHeadBytes))) return format.read(input, progress);
    }
    if (input.bytes().starts_with("version https://git-lfs")) {
        throw Error("this is a Git LFS pointer, not the model; run `git lfs pull` in its repository");
    }
    throw Error("not an ONNX model or a Shapescope graph");
}

std::vector<std::filesystem::path> modelsAt(const std::filesystem::path& path) {
    std::error_code problem;
    if (!std::filesystem::is_directory(path, problem)) return {path};
    std::vector<std::filesystem::path> models;
    for (const auto& entry : std::filesystem::directory_iterator(path, problem)) {
        const std::string head = readPart(entry.path(), 0, kHeadBytes);
        if (std::ranges::any_of(kFormats, [&](const Format& format) { return format.recognise(head, entry.path()); })) {
            models.push_back(entry.path());
        }
    }
    if (models.empty()) throw Error(problem ? problem.message() : "the folder holds no ONNX model or Shapescope graph");
    std::sort(models.begin(), models.end());
    return models;
}

} // namespace shapescope
