#include "tests/support/fuzz_targets.h"

#include <algorithm>
#include <map>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/document/summary.h"
#include "core/io/archive.h"
#include "core/layout/opening.h"
#include "core/library/entry.h"
#include "core/weights/statistics.h"
#include "tests/support/onnx_file.h"
#include "tests/support/scenes.h"

namespace shapescope::test {
namespace {

const std::map<std::string, std::string_view> kFixturesOfReaders{
    {"archive", "derived_dims.pt2 non_ascii_names.onnx"},
    {"checkpoint", "training_legacy.bin state_dict_views.pth"},
    {"executorch", "control_flow.pte external_constants methods_forward.pte nonzero_unbounded.pte xnnpack_cnn.pte"},
    {"gguf", "blocks.gguf"},
    {"graphnet", "aten_rules paddle_sample"},
    {"json", "control_flow.v1.json"},
    {"onnx",
     "../../resources/examples/control_flow.onnx cnn_qdq.onnx non_ascii_names.onnx repeat_legacy.onnx "
     "gru_packed_batch_first.onnx"},
    {"paddle", "paddle_pir paddle_legacy"},
    {"pt2", "cond_while.pt2 derived_dims.pt2 layout_attention_torch_2_5.pt2"},
    {"safetensors", "small.safetensors"},
    {"tflite",
     "control.tflite slices.tflite text.tflite vision_int8.tflite sparse.tflite offsets.tflite flex.tflite "
     "lstm.tflite"},
    {"torchscript", "if_for_scripted.pt cnn_traced.pt lstm_packed_batch_first.pt"},
};

void exercise(const std::filesystem::path& path) {
    constexpr Int kMostElementsRead = 4096;
    constexpr std::size_t kMostWeightsRead = 16;
    const Opened opened(path);
    const Document& document = *opened.document;
    document.findingsAt(opened.binding, {});
    summaryText(document, opened.binding, Model::kMainGraph);
    entryOf(document);
    opened.json();
    const auto builder = builderFor(opened.document);
    builder->build(openLevels(*builder->source()->outline, kAllLevels));
    std::size_t weights = 0;
    for (const Value& value : document.model().values) {
        if (!value.constant || value.constant->elementCount() > kMostElementsRead || ++weights > kMostWeightsRead)
            continue;
        try {
            ElementReader reader(value.constant);
            reader.texts(0, std::min<Int>(reader.count(), 4));
            statisticsOf(reader);
        } catch (const Error&) {
            continue; // a weight that cannot be read leaves the model open
        }
    }
}

} // namespace

std::vector<std::string> FuzzTarget::names() {
    std::vector<std::string> all;
    for (const auto& [name, fixtures] : kFixturesOfReaders) all.push_back(name);
    return all;
}

FuzzTarget::FuzzTarget(const std::string& name) : name_(name) {
    for (const std::string_view each : split(kFixturesOfReaders.at(name), ' ')) {
        const std::filesystem::path path = sourcePath("tests/data") / each;
        NamedFiles files;
        if (std::filesystem::is_directory(path)) {
            for (const auto& entry : std::filesystem::directory_iterator(path))
                files.emplace_back(entry.path().filename().string(), contentsOf(entry.path()));
            std::ranges::sort(files);
            add({Fixture::Kind::Folder, std::move(files)});
        } else if (const std::string bytes = contentsOf(path); name == "archive") {
            for (const std::string& packed : {gzipOf(bytes), isZip(bytes) ? bytes : zipOf({{"folder/model", bytes}})})
                add({Fixture::Kind::File, {{"model", packed}}});
        } else if (isZip(bytes)) {
            const Archive archive(path);
            for (const std::string& entry : archive.names()) files.emplace_back(entry, archive.read(entry));
            add({Fixture::Kind::Zip, std::move(files)});
        } else {
            add({Fixture::Kind::File, {{"model", bytes}}});
        }
    }
}

void FuzzTarget::add(Fixture fixture) {
    for (std::size_t file = 0; file < fixture.files.size(); ++file) {
        const std::string extension = std::filesystem::path(fixture.files[file].first).extension().string();
        const bool isParsed = extension == ".pkl" || extension == ".py" || extension == ".json" || extension == ".pt";
        if (fixture.kind != Fixture::Kind::Zip || isParsed) slots_.emplace_back(fixtures_.size(), file);
    }
    fixtures_.push_back(std::move(fixture));
}

std::vector<std::string> FuzzTarget::seeds() const {
    std::vector<std::string> all;
    for (const auto& [fixture, file] : slots_)
        all.push_back(static_cast<char>(all.size()) + fixtures_[fixture].files[file].second);
    return all;
}

std::string FuzzTarget::run(std::string_view input) const {
    if (input.empty()) return "there is no input";
    const auto [index, file] = slots_[static_cast<unsigned char>(input[0]) % slots_.size()];
    Fixture fixture = fixtures_[index];
    fixture.files[file].second = input.substr(1);
    const std::string folder = name_ + std::to_string(index) + "/";
    std::filesystem::create_directories(scratchPath(folder));
    std::filesystem::path path;
    for (const auto& [name, bytes] :
         fixture.kind == Fixture::Kind::Zip ? NamedFiles{{"model", zipOf(fixture.files)}} : fixture.files)
        path = save(bytes, folder + name);
    try {
        exercise(fixture.kind == Fixture::Kind::Folder ? path.parent_path() : path);
    } catch (const Error& error) {
        return error.what();
    }
    return {};
}

} // namespace shapescope::test
