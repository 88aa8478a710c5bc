#include "core/weights/quantisation.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/infer/operator.h"

// Operators that take or give a quantised tensor name its scale after it, as "w" and "w_scale", or call it just "scale"
// if they do nothing but convert.

namespace shapescope {
namespace {

template <typename Number>
TensorPtr tensorOfNumbers(DType dtype, const std::vector<Number>& numbers) {
    if (numbers.empty()) return nullptr;
    return std::make_shared<StoredTensor>(StoredTensor{dtype, {std::ssize(numbers)}, numbers});
}

template <typename Number>
std::vector<Number> numbersRead(const TensorPtr& tensor) {
    const auto* numbers = tensor ? std::get_if<std::vector<Number>>(&tensor->elements) : nullptr;
    return numbers ? *numbers : std::vector<Number>();
}

class ScaledOperands {
public:
    ScaledOperands(const Model& model, const Inference& inference, NodeId id)
        : model_(model), node_(model.nodes[id]), op_(inference.nodes[id].op) {}

    std::optional<Scaling> ofInput(ValueId id) const {
        const auto position = static_cast<std::size_t>(std::ranges::find(node_.inputs, id) - node_.inputs.begin());
        if (!op_ || position == node_.inputs.size()) return std::nullopt;
        if (op_->family == Family::Conversion) return position == 0 ? named("x") : std::nullopt;
        const std::string name = asciiLower(inputName(op_, node_, position));
        const TensorPtr scales = argument(name + "_scale");
        const TensorPtr zeroPoints = argument(name + "_zero_point");
        if (!scales && !zeroPoints) return std::nullopt;
        const Attribute* turns = node_.attribute("transB");
        const bool leadsWithChannels =
            op_->family == Family::Convolution || (turns && asArgument(turns->data).integer != 0);
        const TensorPtr found = scales ? scales : scalesNamedAfter(id);
        return found ? std::optional(Scaling{found, zeroPoints, leadsWithChannels ? 0 : -1}) : std::nullopt;
    }

    std::optional<Scaling> ofResult() const { return op_ ? named("y") : std::nullopt; }

private:
    /// The first of these names that is a stored tensor or a number.
    TensorPtr argument(const std::string& names) const {
        for (std::size_t i = 0; i < node_.inputs.size(); ++i) {
            if (node_.inputs[i] && hasWord(names, asciiLower(inputName(op_, node_, i))))
                return model_.values[node_.inputs[i]].constant;
        }
        const auto found =
            std::ranges::find_if(node_.attributes, [&](const Attribute& each) { return hasWord(names, each.name); });
        return found == node_.attributes.end() ? nullptr : asTensor(found->data);
    }

    Int integer(const std::string& name, Int usual) const {
        const std::vector<Int> numbers = numbersRead<Int>(argument(name));
        return numbers.size() == 1 ? numbers.front() : usual;
    }

    std::optional<Scaling> named(const std::string& tensor) const {
        const TensorPtr scales = argument("scale scales " + tensor + "_scale");
        if (!scales) return std::nullopt;
        return Scaling{scales, argument("zero_point zero_points " + tensor + "_zero_point"), integer("axis", 1),
                       integer("block_size", 0)};
    }

    /// A product of integers leaves the scaling to a later node, and only the quantiser's names tell which.
    TensorPtr scalesNamedAfter(ValueId id) const {
        constexpr std::string_view kSuffix = "_quantized";
        constexpr int kStepsToScale = 3;
        const std::string& name = model_.values[id].name;
        if (!name.ends_with(kSuffix)) return nullptr;
        const std::string wanted = name.substr(0, name.size() - kSuffix.size()) + "_scale";
        const Node* node = &node_;
        for (int step = 0; step < kStepsToScale && !node->outputs.empty() && node->outputs[0]; ++step) {
            if (model_.values[node->outputs[0]].consumers.empty()) break;
            node = &model_.nodes[model_.values[node->outputs[0]].consumers.front()];
            for (const ValueId factor : node->inputs) {
                const NodeId maker = factor ? model_.values[factor].producer : NodeId();
                for (const ValueId part : maker ? model_.nodes[maker].inputs : std::vector<ValueId>()) {
                    if (part && model_.values[part].name == wanted) return model_.values[part].constant;
                }
            }
        }
        return nullptr;
    }

    const Model& model_;
    const Node& node_;
    const Operator* op_;
};

} // namespace

ValueId quantisedFormOf(const Model& model, const Inference& inference, ValueId id) {
    const Value& value = model.values[id];
    if (!isFloat(inference.types[id].dtype)) return id;
    const auto has = [&](NodeId node, Trait trait) { return node && hasTrait(inference.nodes[node].op, trait); };
    if (has(value.producer, Trait::Dequantises) && !model.nodes[value.producer].inputs.empty())
        return model.nodes[value.producer].inputs[0];
    const NodeId user = value.consumers.size() == 1 ? value.consumers[0] : NodeId();
    const bool isNarrowed =
        has(user, Trait::Quantises) && !model.nodes[user].outputs.empty() && model.nodes[user].inputs[0] == id;
    return isNarrowed ? model.nodes[user].outputs[0] : ValueId();
}

std::optional<Scaling> scalingOf(const Model& model, const Inference& inference, ValueId id) {
    const Value& value = model.values[id];
    if (const auto& stated = value.quantisation; stated && !stated->scales.empty())
        return Scaling{tensorOfNumbers(DType::Float64, stated->scales),
                       tensorOfNumbers(DType::Int64, stated->zeroPoints), stated->axis};
    const DTypeInfo& info = infoOf(inference.types[id].dtype);
    if (info.bits == 0 || info.bits > (info.kind == DTypeClass::Float ? 8 : 32)) return std::nullopt;
    for (const NodeId consumer : value.consumers) {
        const Node& user = model.nodes[consumer];
        // Of a table, only the rows that are looked up get dequantised.
        const bool looksUp =
            hasTrait(inference.nodes[consumer].op, Trait::LooksUpRows) && !user.outputs.empty() && user.inputs[0] == id;
        const ValueId rows = looksUp ? user.outputs[0] : ValueId();
        const bool isPassedOn = rows && !model.values[rows].consumers.empty();
        const ScaledOperands operands(model, inference, isPassedOn ? model.values[rows].consumers[0] : consumer);
        if (auto found = operands.ofInput(isPassedOn ? rows : id)) return found;
    }
    return value.producer ? ScaledOperands(model, inference, value.producer).ofResult() : std::nullopt;
}

std::optional<Quantisation> quantisationOf(const Model& model, const Inference& inference, ValueId id) {
    const std::optional<Scaling> scaling = scalingOf(model, inference, id);
    if (!scaling || scaling->blockSize > 0 || numbersRead<double>(scaling->scales).empty()) return std::nullopt;
    return Quantisation{numbersRead<double>(scaling->scales), numbersRead<Int>(scaling->zeroPoints), scaling->axis};
}

} // namespace shapescope
