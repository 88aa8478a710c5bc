#include "core/api/shapescope.h"

#include "core/analysis/type_text.h"
#include "core/document/graph_json.h"
#include "core/document/reports.h"
#include "core/document/summary.h"

namespace shapescope {

struct InferredModel::State {
    SizedDocument sized;
    Binding binding;
};

InferredModel::InferredModel(const std::filesystem::path& path, const std::vector<std::string>& sets,
                             const std::vector<std::string>& inputs) {
    const SizedDocument sized = openDocument(path, {sets, inputs});
    state_ = std::make_shared<const State>(State{sized, Binding(sized.document->inference(), sized.values)});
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

} // namespace shapescope
