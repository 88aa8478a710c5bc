#include "core/formats/graphnet/graphnet_reader.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/formats/graphnet/forward.h"
#include "core/formats/graphnet/shared_weights.h"

namespace shapescope::graphnet {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSubgraphPrefix = "subgraph_";

std::map<Int, fs::path> subgraphsIn(const fs::path& folder) {
    std::map<Int, fs::path> found;
    std::error_code problem;
    for (const auto& entry : fs::directory_iterator(folder, problem)) {
        const std::string name = entry.path().filename().string();
        const MaybeInt number =
            name.starts_with(kSubgraphPrefix) ? parseInt(name.substr(kSubgraphPrefix.size())) : std::nullopt;
        if (number && !codeOf(entry.path()).empty()) found[*number] = entry.path();
    }
    return found;
}

fs::path folderOf(const fs::path& file) {
    return file.has_parent_path() ? file.parent_path() : ".";
}

void addSample(ModelBuilder& builder, const fs::path& folder, const std::string& name, const Progress& progress) {
    Sample sample(folder, name.empty() ? "" : name + "/", builder);
    Model& model = builder.model();
    const std::string format = sample.isPaddle() ? "graphnet-paddle" : "graphnet-torch";
    if (!model.graphs.empty() && model.format != format)
        throw Error("it is of another framework than the first subgraph");
    model.format = format;
    const GraphId graph =
        builder.addGraph(name.empty() ? "forward" : name, model.graphs.empty() ? GraphKind::Main : GraphKind::Method);
    Metadata& metadata = name.empty() ? model.metadata : model.graphs[graph].metadata;
    metadata = sample.metadata();
    const auto readForward = sample.isPaddle() ? readPaddleForward : readTorchForward;
    readForward(sample, builder, graph, progress);
}

} // namespace

fs::path modelIn(const fs::path& folder) {
    const fs::path code = codeOf(folder);
    if (code.empty()) return subgraphsIn(folder).empty() ? fs::path() : folder;
    return code == folder / "model.py" ? code : folder;
}

bool owns(const fs::path& entry, bool isFolder) {
    return isFolder ? entry.filename().string().starts_with(kSubgraphPrefix) : entry.extension() == ".py";
}

bool isModel(const fs::path& path) {
    std::error_code problem;
    return path.filename() == "model.py" ? !codeOf(folderOf(path)).empty()
                                         : fs::is_directory(path, problem) && !modelIn(path).empty();
}

Model read(const fs::path& path, const Progress& progress) {
    ModelBuilder builder("graphnet-torch");
    const fs::path folder = path.filename() == "model.py" ? folderOf(path) : path;
    if (!codeOf(folder).empty()) {
        addSample(builder, folder, "", progress);
        return builder.finish();
    }
    std::string problem;
    for (const auto& [number, subgraph] : subgraphsIn(folder)) {
        try {
            addSample(builder, subgraph, subgraph.filename().string(), progress);
        } catch (const Error& error) {
            problem = error.what();
            builder.notice(Severity::Warning, RuleId::UnreadableGraph,
                           fmt::format("{} is left out: {}.", subgraph.filename().string(), problem));
        }
    }
    if (builder.model().graphs.empty()) throw Error(problem);
    tieSharedWeights(builder.model());
    return builder.finish();
}

} // namespace shapescope::graphnet
