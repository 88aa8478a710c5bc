#include "tests/support/fuzz_targets.h"

#include <algorithm>
#include <map>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/document/size_guide.h"
#include "core/document/summary.h"
#include "core/edit/save.h"
#include "core/fit/footprint.h"
#include "core/io/archive.h"
#include "core/layout/cost_tables.h"
#include "core/layout/opening.h"
#include "core/library/entry.h"
#include "core/target/support.h"
#include "core/weights/statistics.h"
#include "tests/support/onnx_file.h"
#include "tests/support/scenes.h"

namespace shapescope::test {
namespace {

const std::map<std::string, std::string_view> kFixturesOfReaders{
    {"archive", "derived_dims.pt2 non_ascii_names.onnx"},
    {"checkpoint", "training_legacy.bin state_dict_views.pth"},
    {"executorch", "control_flow.pte external_constants methods_forward.pte nonzero_unbounded.pte xnnpack_cnn.pte"},
    {"arrays", "arrays.npz array.npy"},
    {"printed", "printed_program.txt printed_control.txt printed_log.txt printed_listing.txt printed_module.txt"},
    {"measurements",
     "../measurements/cnn_qdq.json ../measurements/cnn_qdq.csv ../measurements/cnn_qdq_layers.json "
     "../measurements/cnn_qdq.npz ../measurements/vision_int8.csv ../measurements/xnnpack_cnn.etdp"},
    {"coreml", "encoder.mlmodel rank5.mlmodel state.mlpackage enumerated.mlpackage"},
    {"ncnn", "small_ncnn"},
    {"openvino", "if_loop"},
    {"gguf", "blocks.gguf"},
    {"graphnet", "aten_rules paddle_sample"},
    {"huggingface", "config.json"},
    {"target", "../../resources/targets/tensorrt.txt ../../resources/targets/onnxruntime-cpu.txt"},
    {"json", "control_flow.v1.json"},
    {"keras", "nested.keras"},
    {"hdf5", "operations.h5"},
    {"onnx",
     "../../resources/examples/control_flow.onnx cnn_qdq.onnx non_ascii_names.onnx repeat_legacy.onnx "
     "gru_packed_batch_first.onnx"},
    {"paddle", "paddle_pir paddle_legacy"},
    {"pt2", "cond_while.pt2 derived_dims.pt2 layout_attention_torch_2_5.pt2"},
    {"safetensors", "small.safetensors"},
    {"save", "../../resources/examples/control_flow.onnx cnn_qdq.onnx repeat_legacy.onnx gru_packed_batch_first.onnx"},
    {"stablehlo", "control_flow.mlir lstm_scan.mlir"},
    {"tensorflow", "cnn_frozen.pb decoder_saved switch_merge.pbtxt"},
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
    FootprintModel(document, Model::kMainGraph).at(Binding(document.inference(), document.guide().examples({})));
    std::size_t weights = 0;
    for (const Value& value : document.model().values) {
        if (!value.constant || value.constant->elementCount() > kMostElementsRead || ++weights > kMostWeightsRead)
            continue;
        try {
            RealReader reader(value.constant);
            reader.texts(0, std::min<Int>(reader.count(), 4));
            statisticsOf(reader);
        } catch (const Error&) {
            continue; // a weight that cannot be read leaves the model open
        }
    }
}

/// Each kind of edit that the model's own names allow.
std::vector<Edits> editsFor(const Document& document) {
    const Model& model = document.model();
    const Inference& inference = document.inference();
    std::vector<Edits> all{{}, {.declaresShapes = true}, {.exposed = {"all"}}};
    Edits fixed{.sizes = {.sets = {}, .inputs = {}, .fixes = true}};
    for (const SymbolId id : inference.symbols.ids()) {
        if (!inference.symbols[id].input) continue;
        fixed.sizes.sets.push_back(inference.names[id] + "=2");
        all.push_back({.freed = {inference.names[id]}, .renamed = {{inference.names[id], "renamed"}}});
    }
    all.push_back(fixed);
    for (const ValueId input : model.mainGraph().inputs | std::views::take(1)) {
        std::vector<DeclaredDim> dims(model.values[input].declared->shape.value_or(std::vector<DeclaredDim>()).size());
        if (!dims.empty()) dims.front() = "freed";
        all.push_back({.sizes = {{}, {}, "", false, {{model.values[input].name, dims}}}, .freed = {"freed"}});
    }
    if (const std::vector<ValueId>& values = model.mainGraph().values; !values.empty()) {
        const std::string& middle = model.values[values[values.size() * 3 / 4]].name;
        all.push_back({.from = {middle}});
        all.push_back({.to = {middle}});
    }
    return all;
}

void exerciseSaving(const std::filesystem::path& path) {
    const Opened opened(path);
    for (const Edits& edits : editsFor(*opened.document)) {
        try {
            saveCopy(*opened.document, edits, path.parent_path() / "copy");
        } catch (const Error&) {
            continue; // a refusal is a right answer
        }
    }
}

/// Throws Error unless the file fits one of the models that the fixtures are of.
void exerciseMeasuring(const std::filesystem::path& path) {
    static const std::array kModels{Opened(sourcePath("tests/data/cnn_qdq.onnx")),
                                    Opened(sourcePath("tests/data/vision_int8.tflite")),
                                    Opened(sourcePath("tests/data/xnnpack_cnn.pte"))};
    for (const Opened& opened : kModels) {
        try {
            const Measurements measured = measure(*opened.document, {path, path});
            const Table table =
                makeMeasuredTable(TableKind::Nodes, builderFor(opened.document)->source(), opened.binding, &measured)
                    .table;
            return table.writeJsonLines(table.arrange("", table.lead.value_or(0), true), [](std::string_view) {});
        } catch (const Error&) {
            if (&opened == &kModels.back()) throw;
        }
    }
}

void exerciseTarget(const std::filesystem::path& path) {
    static const Opened kModel(sourcePath("tests/data/cnn_qdq.onnx"));
    supportOn(loadTarget(path.string()), kModel.model(), kModel.inference(), Model::kMainGraph);
}

using Exercise = void (*)(const std::filesystem::path&);

Exercise exerciseOf(const std::string& reader) {
    if (reader == "save") return exerciseSaving;
    if (reader == "target") return exerciseTarget;
    return reader == "measurements" ? exerciseMeasuring : exercise;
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
            for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
                if (entry.is_regular_file())
                    files.emplace_back(entry.path().lexically_relative(path).string(), contentsOf(entry.path()));
            }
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
        const bool isParsed = extension == ".pkl" || extension == ".py" || extension == ".json" || extension == ".pt" ||
                              extension == ".npy";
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
        exerciseOf(name_)(fixture.kind == Fixture::Kind::Folder ? scratchPath(folder) : path);
    } catch (const Error& error) {
        return error.what();
    }
    return {};
}

} // namespace shapescope::test
