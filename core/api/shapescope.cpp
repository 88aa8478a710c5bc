#include "core/api/shapescope.h"

#include "core/analysis/type_text.h"
#include "core/document/graph_json.h"
#include "core/document/reports.h"
#include "core/document/summary.h"
#include "core/edit/save.h"

namespace shapescope {

struct InferredModel::State {
    SizedDocument sized;
    Binding binding;
    SizeFlags flags;
};

InferredModel::InferredModel(const std::filesystem::path& path, const std::vector<std::string>& sets,
                             const std::vector<std::string>& inputs) {
    const SizedDocument sized = openDocument(path, {sets, inputs});
    state_ =
        std::make_shared<const State>(State{sized, Binding(sized.document->inference(), sized.values), {sets, inputs}});
}

std::vector<TensorInfo> InferredModel::tensors() const {
    const Model& model = state_->sized.document->model();
    const Inference& inference = state_->sized.document->inference();
    const TypeWriter writer(inference.names);
    std::vector<TensorInfo> all;
    for (const Graph& graph : model.graphs) {
        for (const ValueId id : graph.values) {
            const Value& value = model.values[id];
            const TensorType& type = inference.types[id];
            TensorInfo info{graph.name, value.name, std::string(value.label()),  std::string(kindName(value.kind)), {},
                            {},         {},         plainText(writer.type(type))};
            if (type.isTensor()) info.dtype = infoOf(type.dtype).name;
            if (type.isTensor() && type.shape) info.shape.emplace();
            for (const Dim& dim : info.shape ? *type.shape : Shape()) {
                info.shape->push_back(dim.known() ? print(dim.size, inference.names) : "");
                info.sizes.push_back(state_->binding.sizeOf(dim));
            }
            all.push_back(std::move(info));
        }
    }
    return all;
}

std::string InferredModel::graphJson() const {
    std::string text;
    writeGraphJson(*state_->sized.document, state_->binding, [&](std::string_view part) { text += part; });
    return text;
}

std::string InferredModel::infoJson() const {
    return summaryJson(*state_->sized.document, state_->binding, Model::kMainGraph);
}

std::string InferredModel::checkJson() const {
    const auto& [document, values] = state_->sized;
    return findingsJson(*document, document->findingsAt(state_->binding, values));
}

std::vector<FindingInfo> InferredModel::findings() const {
    const auto& [document, values] = state_->sized;
    const Model& model = document->model();
    std::vector<FindingInfo> all;
    for (const Finding& finding : document->findingsAt(state_->binding, values)) {
        FindingInfo& info = all.emplace_back();
        info.rule = finding.rule.name();
        info.severity = severityName(finding.severity);
        info.message = finding.message;
        info.advice = finding.advice;
        for (const NodeId node : finding.nodes) info.nodes.push_back(model.nodes[node].name);
        if (finding.symbol) info.symbol = document->inference().names[finding.symbol];
        if (!finding.nodes.empty()) info.source = sourceLineOf(model, finding.nodes.front());
    }
    return all;
}

CostInfo InferredModel::cost() const {
    const CostModel& model = state_->sized.document->cost();
    const RunCost run = model.ofRun(state_->binding);
    return {.parameters = model.countsAllParameters() ? MaybeInt(model.parameters()) : std::nullopt,
            .learnedParameters = model.learned().count,
            .weightBytes = model.weightBytes(),
            .multiplyAdds = run.macs,
            .peakActivationBytes = run.peakBytes,
            .isUpperBound = run.isAtLimits || model.isAtUpperBounds()};
}

std::vector<std::string> InferredModel::save(const std::filesystem::path& output, const SaveOptions& options) const {
    Edits edits{.sizes = state_->flags,
                .declaresShapes = options.shapes,
                .freed = options.free,
                .from = options.from,
                .to = options.to,
                .scope = options.scope,
                .exposed = options.expose,
                .renamed = options.rename};
    edits.sizes.fixes = options.fixed;
    // The edits start from the file's own types, which `inputs` may have replaced.
    const SizedDocument asInFile = reinfer(*state_->sized.document, {}, {});
    return saveCopy(*asInFile.document, edits, output).changes;
}

} // namespace shapescope
