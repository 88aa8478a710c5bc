#include "core/edit/saver.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/edit/graphnet/constraints_text.h"
#include "core/edit/graphnet/forward_text.h"
#include "core/edit/new_errors.h"
#include "core/edit/resizing.h"
#include "core/io/input_file.h"
#include "core/io/json_file.h"
#include "core/io/output_file.h"
#include "core/io/temporary_folder.h"
#include "core/thaw/wording.h"

namespace shapescope::graphnet {
namespace {

namespace fs = std::filesystem;

/// Only PyTorch's samples have a file of symbols.
bool isTorchSample(const Document& document) {
    const Model& model = document.model();
    return model.format == "graphnet-torch" && model.graphs.size() == 1 && document.file().filename() == "model.py" &&
           fs::is_regular_file(document.file());
}

void writeText(const fs::path& path, std::string_view text) {
    writeAtomically(path, [&](const ByteSink& sink) { sink(text); });
}

/// GraphNet's own passes would rewrite the code once more.
std::string withoutPasses(std::string_view text) {
    Json description = parseJson(text);
    if (description.contains("dimension_generalization_passes"))
        description["dimension_generalization_passes"] = Json::array();
    return description.dump(4) + "\n";
}

void copyOtherFiles(const fs::path& from, const fs::path& to) {
    for (const char* name : {"weight_meta.py", "input_meta.py"}) {
        if (fs::is_regular_file(from / name)) writeText(to / name, InputFile(from / name).bytes());
    }
    if (fs::is_regular_file(from / "graph_net.json"))
        writeText(to / "graph_net.json", withoutPasses(InputFile(from / "graph_net.json").bytes()));
}

std::vector<std::string> changesOf(const Model& model, const thaw::Repairs& repairs, const Resizing& plan) {
    std::vector<std::string> changes;
    for (const thaw::NewSizes& change : repairs.sizes)
        changes.push_back(fmt::format("{}: {}.", model.nodes[change.node].name, thaw::describe(repairs, change)));
    for (const thaw::NewOperand& change : repairs.operands)
        changes.push_back(
            fmt::format("{}: {}.", model.nodes[change.node].name, thaw::describe(model, repairs, change)));
    changes.push_back(fmt::format("Freed {}.", listed(plan.wanted)));
    changes.emplace_back("Left out graph_hash.txt, which only GraphNet's own tools can make anew.");
    return changes;
}

SaveReport saveSample(const SaveRequest& request) {
    const Model& model = request.document.model();
    const fs::path place = fs::absolute(request.output.has_filename() ? request.output : request.output.parent_path());
    const std::string failure = "cannot write " + request.output.string();
    if (fs::exists(place) && !(fs::is_directory(place) && fs::is_empty(place)))
        throw Error(failure + ": the copy of a sample is a new folder, and this is there already");
    const Resizing plan = planResizing(model, request.edits, request.progress);
    const Inference inference = infer(model, plan.whileFreeing, request.progress);
    const thaw::Repairs repairs = repairsOf(model, inference, plan, request.progress);

    const TemporaryFolder hidden(place.parent_path(), ".shapescope-", failure);
    const fs::path staged = hidden.path() / "sample";
    fs::create_directory(staged);
    writeText(staged / "model.py", repairedCode(InputFile(request.document.file()).bytes(), model, repairs));
    writeText(staged / "input_tensor_constraints.py", constraintsText(model, inference));
    copyOtherFiles(request.document.file().parent_path(), staged);

    const auto copy = openDocument(staged, {}, {}, request.progress).document;
    const Inference original = infer(model, {}, request.progress);
    KnownErrors(model, original, findingsOf(model, original)).refuseOthers(copy->model(), copy->findings());
    refuseFrozen(copy->inference(), copy->findings(), plan.wanted);
    request.progress.throwIfCancelled();
    std::error_code problem;
    fs::rename(staged, place, problem);
    if (problem) throw Error(failure + ": " + problem.message());
    return {changesOf(model, repairs, plan), {request.output}};
}

} // namespace

Saver saver() {
    return {.title = "GraphNet sample", .accepts = isTorchSample, .save = saveSample, .onlyFrees = true};
}

} // namespace shapescope::graphnet
