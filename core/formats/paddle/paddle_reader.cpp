#include "core/formats/paddle/paddle_reader.h"

#include "core/formats/paddle/programs.h"
#include "core/io/json_file.h"

namespace shapescope::paddle {
namespace {

bool isPir(std::string_view head) {
    const auto has = [&](std::string_view text) { return head.find(text) != std::string_view::npos; };
    return startsLikeJson(head) && ((has("\"magic\"") && has("\"pir\"")) || (has("\"program\"") && has("\"regions\"")));
}

/// The first block's length is followed by its index, 0, and its parent's, -1.
bool isLegacy(std::string_view head) {
    constexpr std::string_view kStart("\x08\x00\x10\xff\xff\xff\xff", 7);
    return head.starts_with('\x0a') && head.substr(0, 6 + kStart.size()).find(kStart) != std::string_view::npos;
}

} // namespace

bool recognise(std::string_view head, const std::filesystem::path& /*path*/) {
    return isPir(head) || isLegacy(head);
}

std::filesystem::path programOf(std::string_view head, const std::filesystem::path& path) {
    if (!startsLikeWeights(head)) return {};
    const std::filesystem::path stem = path.parent_path() / path.stem();
    for (const std::filesystem::path& program :
         {std::filesystem::path(stem.string() + ".json"), std::filesystem::path(stem.string() + ".pdmodel"),
          path.parent_path() / "__model__"}) {
        if (recognise(readPart(program, 0, 4096), program)) return program;
    }
    return {};
}

Model read(const InputFile& file, const Progress& progress) {
    ModelBuilder builder("paddle");
    builder.addGraph("main", GraphKind::Main);
    const auto readProgram = isLegacy(file.bytes()) ? readLegacy : readPir;
    readProgram(file, builder, progress);
    attachWeights(file.path(), builder);
    // A program without fetch operators still has an end.
    const Model& model = builder.model();
    if (model.mainGraph().outputs.empty() && !model.mainGraph().nodes.empty()) {
        for (const ValueId output : model.nodes[model.mainGraph().nodes.back()].outputs) {
            if (output) builder.addOutput(Model::kMainGraph, output);
        }
    }
    return builder.finish();
}

} // namespace shapescope::paddle
