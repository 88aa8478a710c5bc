#include <algorithm>

#include "core/formats/graphnet/forward.h"
#include "core/formats/pytorch/fx_code.h"
#include "core/formats/pytorch/weight_modules.h"
#include "core/model/remarks.h"

namespace shapescope::graphnet {
namespace {

bool hasSymbol(const DeclaredType& type) {
    return type.shape && std::ranges::any_of(*type.shape, [](const DeclaredDim& dim) {
               return std::holds_alternative<std::string>(dim);
           });
}

/// The size that an `sN` before this tensor stands for. What the sample records for it is made up, so it is taken to
/// be the tensor's only size that is not 1 or an image's three channels.
DeclaredDim soleDynamicSize(const Recorded& tensor) {
    DeclaredDim found;
    for (std::size_t axis = 0; tensor.dims && tensor.type.shape && axis < tensor.dims->size(); ++axis) {
        const Int size = (*tensor.dims)[axis];
        if (size == 1 || (size == 3 && axis == 1 && tensor.dims->size() >= 4)) continue;
        if (found != DeclaredDim() && found != (*tensor.type.shape)[axis]) return {};
        found = (*tensor.type.shape)[axis];
    }
    return found;
}

class TorchForward : public pytorch::FxCode {
public:
    TorchForward(Sample& sample, ModelBuilder& builder, GraphId graph)
        : FxCode(builder, graph), sample_(sample), builder_(builder), model_(builder.model()) {}

    void addParameters(const std::vector<python::Parameter>& parameters) {
        std::vector<ValueId> sizes;
        for (const python::Parameter& parameter : parameters | std::views::drop(1)) {
            const Recorded& record = sample_.recorded(parameter.name);
            const ValueId id = define(parameter.name);
            Value& value = model_.values[id];
            if (parameter.annotation.text == "SymInt") {
                value.declared = DeclaredType{DType::Int64, std::vector<DeclaredDim>(), {}, DeclaredDim()};
                if (parameter.name.starts_with('s') && parseInt(parameter.name.substr(1))) sizes.push_back(id);
                builder_.addInput(id);
                continue;
            }
            for (const ValueId size : std::exchange(sizes, {})) guessSize(size, parameter.name, record);
            value.declared = record.type;
            value.metadata = record.metadata;
            const bool isState = parameter.name.starts_with("L_self_") || parameter.name.starts_with("L_instance_") ||
                                 parameter.annotation.text == "Parameter";
            if (!isState || hasSymbol(record.type)) {
                builder_.addInput(id);
                continue;
            }
            value.kind = ValueKind::Weight;
            if (parameter.name.find("_buffers_") != std::string_view::npos) {
                markRole(value, WeightRole::Buffer);
            } else if (parameter.annotation.text == "Parameter" ||
                       parameter.name.find("_parameters_") != std::string_view::npos) {
                markRole(value, WeightRole::Parameter);
            }
            if (record.dims)
                value.constant =
                    std::make_shared<StoredTensor>(StoredTensor{record.type.dtype, *record.dims, record.elements});
        }
    }

private:
    void guessSize(ValueId id, std::string_view tensor, const Recorded& record) {
        const DeclaredDim size = soleDynamicSize(record);
        model_.values[id].declared.edit().number = size;
        if (size == DeclaredDim()) return;
        model_.values[id].metadata.edit().emplace_back(
            "guess",
            "The sample does not record this number. It is guessed from the sizes of " + std::string(tensor) + ".");
    }

    Metadata sourceOf(const python::Statement& statement) override {
        return {{"location", sample_.location(statement.line)}, {"source", python::oneLine(statement.source)}};
    }

    void reportUnreadable(int line, std::string_view cause) override {
        sample_.reportUnreadable("model.py", line, cause);
    }

    Sample& sample_;
    ModelBuilder& builder_;
    Model& model_;
};

} // namespace

void readTorchForward(Sample& sample, ModelBuilder& builder, GraphId graph, const Progress& progress) {
    TorchForward forward(sample, builder, graph);
    forward.addParameters(sample.forward().parameters);
    if (!forward.readBody(sample.forward().body, progress)) sample.reportMissingReturn();
    pytorch::recoverModules(builder, graph);
}

} // namespace shapescope::graphnet
