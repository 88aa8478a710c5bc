#include <algorithm>

#include "core/base/text.h"
#include "core/io/text_file.h"
#include "core/measure/name_index.h"
#include "core/measure/profile.h"
#include "core/measure/tflite/operator_rows.h"

namespace shapescope::tflite {
namespace {

class RowPlacer {
public:
    explicit RowPlacer(const Document& document) : model_(document.model()), names_(model_) {}

    Profile place(std::vector<OperatorRow> rows) {
        // A delegate that has a row of its own has the time of its steps in it.
        const auto isStep = [](const OperatorRow& row) { return row.name.starts_with("Delegate/"); };
        const auto isDelegate = [&](const OperatorRow& row) {
            return !isStep(row) && row.type.find("Delegate") != std::string::npos;
        };
        if (std::ranges::any_of(rows, isDelegate)) std::erase_if(rows, isStep);
        Profile profile;
        for (const OperatorRow& row : rows) {
            Kernel& kernel = profile.kernels.emplace_back(Kernel{row.name, row.type, "", row.microseconds});
            if (!row.name.starts_with('[')) {
                kernel.origin = Kernel::Origin::Opaque;
                continue;
            }
            kernel.nodes = makersOf(row);
            if (kernel.nodes.empty()) continue;
            kernel.origin = isDelegate(row) ? Kernel::Origin::Fused : Kernel::Origin::Node;
            kernel.provider = isDelegate(row) ? row.type : "interpreter";
            timed_.insert(kernel.nodes.begin(), kernel.nodes.end());
        }
        for (Kernel& kernel : profile.kernels) {
            if (kernel.origin == Kernel::Origin::Fused) addPartition(kernel);
        }
        takeBodiesOut(profile.kernels);
        return profile;
    }

private:
    std::vector<NodeId> makersOf(const OperatorRow& row) const {
        const std::size_t close = std::min(row.name.rfind("]:"), row.name.size());
        const std::string_view outputs = std::string_view(row.name).substr(1, close - 1);
        // Tensors of different subgraphs may have one name.
        const auto graph = static_cast<std::size_t>(row.subgraph);
        const auto index =
            static_cast<std::size_t>(parseInt(row.name.substr(std::min(close + 2, row.name.size()))).value_or(-1));
        if (graph < model_.graphs.size() && index < model_.graphs[GraphId(graph)].nodes.size()) {
            const NodeId id = model_.graphs[GraphId(graph)].nodes[index];
            const std::vector<ValueId>& results = model_.nodes[id].outputs;
            if (!results.empty() && results[0] && outputs.starts_with(model_.values[results[0]].label())) return {id};
        }
        std::vector<NodeId> makers;
        for (const std::string_view output : split(outputs, ',')) {
            if (const NodeId maker = names_.nodeOrProducer(trimmed(output))) makers.push_back(maker);
        }
        return makers;
    }

    /// A delegate has taken over all that leads to its outputs and has no row.
    void addPartition(Kernel& kernel) {
        for (std::size_t next = 0; next < kernel.nodes.size(); ++next) {
            model_.nodes[kernel.nodes[next]].forEachOperand([&](ValueId operand) {
                const NodeId producer = model_.values[operand].producer;
                if (producer && timed_.insert(producer).second) kernel.nodes.push_back(producer);
            });
        }
    }

    void takeBodiesOut(std::vector<Kernel>& kernels) const {
        std::map<NodeId, double> inside;
        for (const Kernel& kernel : kernels) {
            if (!kernel.nodes.empty())
                inside[model_.graphs[model_.nodes[kernel.nodes[0]].graph].owner] += kernel.microseconds;
        }
        for (Kernel& kernel : kernels) {
            if (!kernel.nodes.empty()) kernel.microseconds -= inside[kernel.nodes[0]];
        }
    }

    const Model& model_;
    NameIndex names_;
    std::set<NodeId> timed_;
};

Profile readMessageProfile(std::string_view bytes, const Document& document, const Progress& /*progress*/) {
    return RowPlacer(document).place(rowsOfMessage(bytes));
}

Profile readTextProfile(std::string_view bytes, const Document& document, const Progress& /*progress*/) {
    constexpr Int kMostTextBytes = Int{64} << 20;
    return RowPlacer(document).place(rowsOfText(decodedText(bytes, kMostTextBytes, "a profile in text")));
}

} // namespace

std::vector<Profiler> profilers() {
    return {{"LiteRT", "tflite", isProfileMessage, readMessageProfile},
            {"LiteRT", "tflite", isProfileText, readTextProfile}};
}

} // namespace shapescope::tflite
