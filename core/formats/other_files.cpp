#include "core/formats/other_files.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/formats/catalogue.h"

namespace shapescope {
namespace {

using namespace std::string_view_literals;

struct FileMark {
    std::size_t offset;
    std::string_view bytes;
    std::string_view what;
};

constexpr auto kForeignMarks = std::to_array<FileMark>({
    {0, "\x89HDF\r\n", "a Keras model, or another HDF5 file"},
    {0, "ptrt", "a TensorRT engine"},
    {0, "ftrt", "a TensorRT engine"},
    {0, "7767517", "an ncnn model"},
    {0, "\x93NUMPY", "a NumPy array"},
    {0, "LITERTLM", "a LiteRT-LM bundle"},
    {0, "model_checkpoint_path:", "a TensorFlow checkpoint"},
});

constexpr auto kArchiveMarks = std::to_array<FileMark>({
    {257, "ustar", "a tar"},
    {0, "\xfd\x37zXZ\0"sv, "an xz"},
    {0, "\x28\xb5\x2f\xfd", "a Zstandard"},
    {0, "BZh", "a bzip2"},
    {0, "7z\xbc\xaf", "a 7-Zip"},
});

constexpr auto kForeignNames = std::to_array<std::pair<std::string_view, std::string_view>>({
    {".mlmodel", "a Core ML model"},
    {".mlpackage", "a Core ML package"},
    {".mlmodelc", "a compiled Core ML model"},
    {".keras", "a Keras model"},
    {".pb", "a TensorFlow graph"},
    {".pbtxt", "a TensorFlow graph"},
    {".meta", "a TensorFlow checkpoint"},
    {".engine", "a TensorRT engine"},
    {".plan", "a TensorRT engine"},
    {".trt", "a TensorRT engine"},
    {".caffemodel", "a Caffe model"},
    {".prototxt", "a Caffe model"},
    {".mnn", "an MNN model"},
});

} // namespace

std::string notSupported(std::string_view what) {
    return fmt::format("this is {}, a format that is not supported", what);
}

std::string explainByContent(std::string_view head) {
    const auto isIn = [&](const FileMark& mark) {
        return head.substr(std::min(head.size(), mark.offset)).starts_with(mark.bytes);
    };
    if (const auto* mark = std::ranges::find_if(kForeignMarks, isIn); mark != kForeignMarks.end())
        return notSupported(mark->what);
    if (const auto* mark = std::ranges::find_if(kArchiveMarks, isIn); mark != kArchiveMarks.end())
        return fmt::format("this is {} archive; unpack it, and open the model inside", mark->what);
    const std::string text = asciiLower(trimmed(withoutByteOrderMark(head)));
    const auto has = [&](std::string_view part) { return text.find(part) != std::string::npos; };
    if (text.starts_with("version https://git-lfs"))
        return "this is a Git LFS pointer, not the model; run `git lfs pull` in its repository";
    if (text.starts_with("/annex/objects/"))
        return "this is a git-annex pointer, not the model; run `git annex get` on it";
    if (text.starts_with('<') && (has("<!doctype html") || has("<html")))
        return "this is a saved HTML page, not the model; download the file itself, with the page's \"raw\" or "
               "\"download\" link";
    if (text.starts_with('<') && has("<net ")) return notSupported("an OpenVINO model");
    if (text.starts_with('{') && has("\"modeltopology\"")) return notSupported("a TensorFlow.js model");
    if (head.find_first_not_of('\0') == std::string_view::npos)
        return fmt::format("its first {} are all zero, as in a download that has not finished",
                           counted(std::ssize(head), "byte"));
    return {};
}

std::string explainByName(const std::filesystem::path& path) {
    const std::filesystem::path named = path.has_filename() ? path : path.parent_path();
    const auto exists = [](const std::filesystem::path& other) {
        std::error_code missing;
        return std::filesystem::exists(other, missing);
    };
    if (!exists(named) || isNamedLikeModel(named)) return {};
    const std::string extension = asciiLower(named.extension().string());
    if (named.filename() == "saved_model.pb" || exists(named / "saved_model.pb"))
        return notSupported("a TensorFlow SavedModel");
    if (extension == ".bin" && exists(std::filesystem::path(named).replace_extension(".xml")))
        return notSupported("the weights of an OpenVINO model");
    const auto* found =
        std::ranges::find(kForeignNames, extension, &std::pair<std::string_view, std::string_view>::first);
    return found == kForeignNames.end() ? "" : notSupported(found->second);
}

} // namespace shapescope
