#include "core/weights/quantisation.h"

#include "core/infer/dialect.h"

namespace shapescope {
namespace {

template <typename Number>
std::vector<Number> operandNumbers(const Model& model, const Node& node, std::size_t position) {
    const ValueId operand = position < node.inputs.size() ? node.inputs[position] : ValueId();
    const StoredTensor* tensor = operand ? model.values[operand].constant.get() : nullptr;
    const auto* numbers = tensor ? std::get_if<std::vector<Number>>(&tensor->elements) : nullptr;
    return numbers ? *numbers : std::vector<Number>();
}

} // namespace

std::optional<Quantisation> quantisationOf(const Model& model, ValueId id) {
    if (model.values[id].quantisation) return *model.values[id].quantisation;
    for (const NodeId consumer : model.values[id].consumers) {
        const Node& user = model.nodes[consumer];
        if (user.inputs.empty() || user.inputs[0] != id) continue;
        // Of a table, only the rows that are looked up get dequantised.
        const bool looksUp = hasTrait(findOperator(model.format, user), Trait::LooksUpRows);
        const ValueId rows = looksUp && !user.outputs.empty() ? user.outputs[0] : ValueId();
        const Node& node =
            rows && !model.values[rows].consumers.empty() ? model.nodes[model.values[rows].consumers[0]] : user;
        if (!hasTrait(findOperator(model.format, node), Trait::Dequantises)) continue;
        const Attribute* axis = node.attribute("axis");
        Quantisation found{operandNumbers<double>(model, node, 1), operandNumbers<Int>(model, node, 2),
                           axis ? asArgument(axis->data).integer : 1};
        if (!found.scales.empty()) return found;
    }
    return std::nullopt;
}

} // namespace shapescope
