#include "core/formats/formats.h"

#include <algorithm>
#include <array>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/executorch/executorch_reader.h"
#include "core/formats/gguf/gguf_reader.h"
#include "core/formats/graphnet/graphnet_reader.h"
#include "core/formats/json/json_reader.h"
#include "core/formats/onnx/onnx_reader.h"
#include "core/formats/other_files.h"
#include "core/formats/paddle/paddle_reader.h"
#include "core/formats/pytorch/pytorch_reader.h"
#include "core/formats/safetensors/safetensors_reader.h"
#include "core/formats/tflite/tflite_reader.h"
#include "core/io/archive.h"
#include "core/io/json_file.h"
#include "core/io/unpacked.h"

namespace shapescope {
namespace {

namespace fs = std::filesystem;

struct Format {
    /// Whether a file is surely of this format, which is what it takes to be picked from a folder.
    bool (*recognise)(std::string_view head, const fs::path& path);
    Model (*read)(const InputFile& file, const Progress& progress);
    /// Whether a file that no format recognises is still worth reading as this one.
    bool (*probe)(std::string_view head) = nullptr;
    /// The model that this file stands for, as a shard does or a file of weights; empty if none.
    fs::path (*wholeOf)(std::string_view head, const fs::path& path) = nullptr;
};

constexpr std::array kFormats{
    Format{json::recognise, json::read, startsLikeJson},
    Format{executorch::recognise, executorch::read, nullptr, executorch::programOf},
    Format{tflite::recognise, tflite::read},
    Format{gguf::recognise, gguf::read, nullptr, gguf::firstShardOf},
    Format{paddle::recognise, paddle::read, nullptr, paddle::programOf},
    Format{pytorch::recognise, pytorch::read, pytorch::probe, pytorch::indexOf},
    Format{safetensors::recognise, safetensors::read, nullptr, safetensors::indexOf},
    Format{onnx::recognise, onnx::read, onnx::probe, onnx::byName},
};

constexpr Int kHeadBytes = 4096;

Model readByContent(const InputFile& input, const Progress& progress) {
    const std::string_view head = input.bytes().substr(0, kHeadBytes);
    for (const Format& format : kFormats) {
        if (format.recognise(head, input.path())) return format.read(input, progress);
    }
    for (const Format& format : kFormats) {
        if (format.probe && format.probe(head)) return format.read(input, progress);
    }
    if (paddle::startsLikeWeights(head))
        throw Error(
            "these are Paddle weights, which have no names without the program (.json or .pdmodel) beside them");
    throw Error("not a model in any format that Shapescope reads");
}

} // namespace

fs::path modelOf(const fs::path& file) {
    const std::string head = readPart(file, 0, kHeadBytes);
    for (const Format& format : kFormats) {
        if (fs::path whole = format.wholeOf ? format.wholeOf(head, file) : fs::path(); !whole.empty()) return whole;
        if (format.recognise(head, file)) return file;
    }
    return isGzip(head) && isNamedLikeModel(file.stem()) ? file : fs::path();
}

std::span<const std::string_view> modelExtensions() {
    static constexpr auto kExtensions = std::to_array<std::string_view>(
        {".onnx", ".pt2", ".pt", ".pth", ".ckpt", ".safetensors", ".pte", ".bpte", ".pdmodel", ".tflite", ".gguf"});
    return kExtensions;
}

bool isNamedLikeModel(const fs::path& file) {
    return std::ranges::count(modelExtensions(), asciiLower(file.extension().string())) > 0;
}

bool isWrapped(const fs::path& file) {
    const std::string head = readPart(file, 0, kHeadBytes);
    return isGzip(head) || (isZip(head) && !pytorch::recognise(head, file) && explainByName(file).empty());
}

Model readModel(const fs::path& path, const Progress& progress) {
    if (graphnet::isModel(path)) return graphnet::read(path, progress);
    const InputFile input(path);
    if (input.bytes().empty()) throw Error("the file is empty");
    try {
        Model model = readByContent(input, progress);
        input.throwIfCut();
        return model;
    } catch (const Error&) {
        input.throwIfCut();
        const std::string byContent = explainByContent(input.bytes().substr(0, kHeadBytes));
        if (const std::string cause = byContent.empty() ? explainByName(path) : byContent; !cause.empty())
            throw Error(cause);
        throw;
    }
}

std::vector<fs::path> modelsAt(const fs::path& path) {
    std::error_code problem;
    if (!fs::is_directory(path, problem)) {
        fs::path model = modelOf(path);
        if (model.empty() && fs::is_regular_file(path, problem)) model = graphnet::sampleAround(path);
        return {model.empty() ? path : model};
    }
    if (fs::path sample = graphnet::modelIn(path); !sample.empty()) return {sample};
    std::set<fs::path> models;
    for (const auto& entry : fs::directory_iterator(path, problem)) models.insert(modelOf(entry.path()));
    models.erase(fs::path());
    if (const std::string cause = models.empty() ? explainByName(path) : ""; !cause.empty()) throw Error(cause);
    if (models.empty()) throw Error(problem ? problem.message() : "the folder holds no model");
    return {models.begin(), models.end()};
}

std::string modelTitle(const fs::path& path) {
    std::error_code problem;
    const fs::path whole = fs::absolute(path, problem).lexically_normal();
    const fs::path file = whole.has_filename() ? whole : whole.parent_path();
    const std::string name = file.filename().string();
    const bool isUsual = name.starts_with("model.") || name.starts_with("inference.") || name == "__model__";
    return isUsual ? file.parent_path().filename().string() + "/" + name : name;
}

std::string formatTitle(std::string_view format) {
    static constexpr auto kTitles = std::to_array<std::pair<std::string_view, std::string_view>>({
        {"onnx", "ONNX"},
        {"graphnet-torch", "GraphNet sample (PyTorch)"},
        {"graphnet-paddle", "GraphNet sample (Paddle)"},
        {"executorch", "ExecuTorch"},
        {"paddle", "Paddle"},
        {"tflite", "TFLite"},
        {"gguf", "GGUF"},
        {"pt2", "torch.export"},
        {"torchscript", "TorchScript"},
        {"state-dict", "PyTorch checkpoint"},
    });
    const auto* found = std::ranges::find(kTitles, format, &std::pair<std::string_view, std::string_view>::first);
    return std::string(found == kTitles.end() ? format : found->second);
}

} // namespace shapescope
