#include <fmt/format.h>
#include <algorithm>

#include "core/analysis/cost.h"
#include "core/findings/rules.h"
#include "core/infer/dialect.h"
#include "core/infer/operator.h"

namespace shapescope::findings {
namespace {

bool isHalf(DType dtype) {
    return dtype == DType::Float16 || dtype == DType::BFloat16;
}

bool multiplies(const Operator& op) {
    return op.family == Family::Matrix || op.family == Family::Convolution || op.family == Family::Attention ||
           op.family == Family::Recurrent;
}

/// The same fault at many nodes, as one finding.
struct Occurrences {
    std::string first;
    std::vector<NodeId> nodes;

    template <typename Describe>
    void add(NodeId node, Describe describe) {
        if (nodes.empty()) first = describe();
        nodes.push_back(node);
    }

    void report(Findings& found, Severity severity, RuleId rule, std::string_view advice = {}) const {
        if (nodes.empty()) return;
        found.push_back(
            {severity,
             rule,
             first + andOthers(nodes.size()) + ".",
             std::string(advice),
             {nodes.begin(), nodes.begin() + std::min<std::ptrdiff_t>(std::ssize(nodes), Finding::kMostNodes)}});
    }
};

class DTypeRules {
public:
    DTypeRules(const Model& model, const Inference& inference)
        : model_(model), inference_(inference), dialect_(dialectOf(model.format)), promotes_(dialect_.promotesDTypes) {
        std::map<DType, Int> weights;
        for (const ValueId id : model.values.ids()) {
            const TensorType& type = inference.types[id];
            if (isFloat(type.dtype) && !isOnlyStoredSo(id))
                weights[type.dtype] += std::min<Int>(parameterCount(model.values[id], type), Int{1} << 40) +
                                       (model.isEntryInput(id) ? 1 : 0);
        }
        const auto most = std::ranges::max_element(weights, {}, &std::pair<const DType, Int>::second);
        usual_ = most == weights.end() || most->second == 0 ? DType::Unknown : most->first;
    }

    void run(Findings& found) {
        for (const NodeId id : model_.nodes.ids()) {
            const Operator* op = inference_.nodes[id].op;
            const Node& node = model_.nodes[id];
            if (!op || node.outputs.empty() || !node.outputs[0]) continue;
            checkOperands(id, *op);
            checkDefinedFor(id, *op);
            checkPrecision(id, *op);
            if (hasTrait(op, Trait::Casts)) checkRoundTrip(id);
        }
        refused_.report(found, promotes_ ? Severity::Warning : Severity::Error, RuleId::MixedDTypes);
        undefined_.report(found, Severity::Error, RuleId::CannotRun,
                          "Cast the operand to a dtype that the operator takes, or export with a newer opset.");
        if (refused_.nodes.empty()) promoted_.report(found, Severity::Note, RuleId::MixedDTypes);
        costlyIslands_.report(found, Severity::Warning, RuleId::Float32Island);
        if (costlyIslands_.nodes.empty()) islands_.report(found, Severity::Note, RuleId::Float32Island);
        doubles_.report(found, Severity::Warning, RuleId::Float64);
        roundTrips_.report(found, Severity::Warning, RuleId::CastRoundTrip);
    }

private:
    /// A weight that is widened before each use says nothing of the dtype that the model computes in.
    bool isOnlyStoredSo(ValueId id) const {
        if (dialect_.widensWeights && !model_.isEntryInput(id)) return true;
        const std::vector<NodeId>& users = model_.values[id].consumers;
        const auto widens = [&](NodeId user) {
            const Operator* op = inference_.nodes[user].op;
            return hasTrait(op, Trait::Dequantises) || (dialect_.preparesWeights && hasTrait(op, Trait::Casts));
        };
        return !users.empty() && std::ranges::all_of(users, widens);
    }

    /// Unknown for a plain number, and for what is no tensor.
    DType dtypeOf(ValueId value) const {
        return value && !takesNoMemory(inference_.types[value]) && inference_.types[value].isTensor()
                   ? inference_.types[value].dtype
                   : DType::Unknown;
    }

    /// The range of inputs that should have one dtype.
    std::pair<std::size_t, std::size_t> alikeInputs(const Node& node, const Operator& op) const {
        if (op.traits.contains(Trait::OneDType)) return {0, node.inputs.size()};
        if (op.traits.contains(Trait::OneDTypeAfterFirst)) return {1, node.inputs.size()};
        if (promotes_ && (multiplies(op) || op.family == Family::Arithmetic)) return {0, 2};
        return {0, 0};
    }

    void checkOperands(NodeId id, const Operator& op) {
        const Node& node = model_.nodes[id];
        const auto [begin, end] = alikeInputs(node, op);
        DType first = DType::Unknown;
        for (std::size_t i = begin; i < std::min(end, node.inputs.size()); ++i) {
            const DType dtype = dtypeOf(node.inputs[i]);
            if (dtype == DType::Unknown) continue;
            // Promoting an integer or a single number widens nothing.
            if (promotes_ && (!isFloat(dtype) || inference_.types[node.inputs[i]].smallCount() == 1)) continue;
            if (first == DType::Unknown) first = dtype;
            if (dtype == first) continue;
            Occurrences& mixes = promotes_ && !multiplies(op) ? promoted_ : refused_;
            mixes.add(id, [&] {
                return fmt::format("The inputs of {} mix {} and {}", nodePhrase(model_, id), infoOf(first).name,
                                   infoOf(dtype).name);
            });
            return;
        }
    }

    void checkDefinedFor(NodeId id, const Operator& op) {
        const Node& node = model_.nodes[id];
        const bool isReported = !refused_.nodes.empty() && refused_.nodes.back() == id;
        if (!dialect_.refusesDType || isReported) return;
        for (std::size_t i = 0; i < node.inputs.size(); ++i) {
            const DType dtype = dtypeOf(node.inputs[i]);
            if (!dialect_.refusesDType(node, i, dtype)) continue;
            undefined_.add(id, [&] {
                return fmt::format("{} cannot run: {} does not take {} as its input {} in opset {}", node.name,
                                   shortName(model_.format, node), infoOf(dtype).name, inputName(&op, node, i),
                                   node.version);
            });
            return;
        }
    }

    void checkPrecision(NodeId id, const Operator& op) {
        const Node& node = model_.nodes[id];
        const DType result = dtypeOf(node.outputs[0]);
        if (!inference_.types[node.outputs[0]].fromData) return;
        const auto comesAs = [&](DType dtype) {
            return std::ranges::any_of(node.inputs, [&](ValueId input) {
                return dtypeOf(input) == dtype && inference_.types[input].fromData && model_.values[input].producer;
            });
        };
        if (dialect_.castsOutputs && model_.values[node.outputs[0]].kind == ValueKind::Output) return;
        // An island counts once, where it begins.
        if (result == DType::Float64 && usual_ != DType::Float64 && !comesAs(DType::Float64))
            doubles_.add(id, [&] {
                return fmt::format("{} gives float64, which is slow or missing on most accelerators", node.name);
            });
        if (result != DType::Float32 || !isHalf(usual_)) return;
        if (multiplies(op))
            costlyIslands_.add(id, [&] {
                return fmt::format("The model is {}, but {} computes in float32", infoOf(usual_).name,
                                   nodePhrase(model_, id));
            });
        if (comesAs(usual_) && !comesAs(DType::Float32) && !model_.values[node.outputs[0]].consumers.empty())
            islands_.add(id, [&] {
                return fmt::format("The model is {}, but switches to float32 at {}", infoOf(usual_).name, node.name);
            });
    }

    void checkRoundTrip(NodeId id) {
        const Node& back = model_.nodes[id];
        const ValueId middle = back.inputs.empty() ? ValueId() : back.inputs[0];
        const NodeId there = middle ? model_.values[middle].producer : NodeId();
        const Operator* op = there ? inference_.nodes[there].op : nullptr;
        if (!hasTrait(op, Trait::Casts) || model_.nodes[there].inputs.empty() || !inference_.types[middle].fromData)
            return;
        const DType start = dtypeOf(model_.nodes[there].inputs[0]);
        if (!isFloat(start) || infoOf(dtypeOf(middle)).bits < 16 || !isFloat(dtypeOf(middle)) ||
            dtypeOf(middle) == start || dtypeOf(back.outputs[0]) != start)
            return;
        roundTrips_.add(there, [&] {
            return fmt::format("{} casts {} to {}, and {} casts it straight back", model_.nodes[there].name,
                               infoOf(start).name, infoOf(dtypeOf(middle)).name, back.name);
        });
    }

    const Model& model_;
    const Inference& inference_;
    const Dialect& dialect_;
    bool promotes_;
    DType usual_ = DType::Unknown;
    Occurrences refused_;
    Occurrences undefined_;
    Occurrences promoted_;
    Occurrences islands_;
    Occurrences costlyIslands_;
    Occurrences doubles_;
    Occurrences roundTrips_;
};

} // namespace

void addAboutDTypes(const Model& model, const Inference& inference, Findings& found) {
    DTypeRules(model, inference).run(found);
}

} // namespace shapescope::findings
