#include "core/layout/layers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "core/analysis/precision.h"
#include "core/base/text.h"
#include "core/infer/program.h"

namespace shapescope {
namespace {

constexpr int kMostStepsPassed = 4;

/// "3×3"; or "2" if all are the same and `mayCollapse`.
std::string timesText(const std::vector<Int>& numbers, bool mayCollapse) {
    if (mayCollapse && std::ranges::count(numbers, numbers.front()) == std::ssize(numbers))
        return std::to_string(numbers.front());
    return fmt::format("{}", fmt::join(numbers, "×"));
}

/// The one of `others` that is where `value` is among `own`; empty unless the two lists pair up.
ValueId counterpartOf(ValueId value, std::span<const ValueId> own, std::span<const ValueId> others) {
    const auto position = static_cast<std::size_t>(std::ranges::find(own, value) - own.begin());
    return own.size() == others.size() && position < own.size() ? others[position] : ValueId();
}

} // namespace

Family LayerReader::familyOf(NodeId id) const {
    const Operator* op = id ? inference_.nodes[id].op : nullptr;
    return op ? op->family : Family::Other;
}

bool LayerReader::isCalled(NodeId id, std::string_view names) const {
    return id && hasWord(names, shortName(model_.format, model_.nodes[id]));
}

const Shape* LayerReader::shapeOf(std::span<const ValueId> values, std::size_t position) const {
    if (position >= values.size() || !values[position]) return nullptr;
    const std::optional<Shape>& shape = inference_.types[values[position]].shape;
    return shape ? &*shape : nullptr;
}

GraphId LayerReader::delegatedBy(NodeId id) const {
    if (!id || !hasTrait(inference_.nodes[id].op, Trait::Delegates)) return {};
    const auto bodies = model_.nodes[id].bodies();
    return bodies.empty() ? GraphId() : bodies.front().second;
}

NodeId LayerReader::takerOf(ValueId value) const {
    const Graph& home = model_.graphs[model_.values[value].graph];
    const bool mayLeave = model_.values[value].graph != within_ && delegatedBy(home.owner);
    if (mayLeave && model_.values[value].consumers.empty())
        value = counterpartOf(value, home.outputs, model_.nodes[home.owner].outputs);
    if (!value || model_.values[value].consumers.empty()) return {};
    const NodeId taker = model_.values[value].consumers.back();
    const GraphId delegated = delegatedBy(taker);
    if (!delegated) return taker;
    const ValueId inner = counterpartOf(value, model_.nodes[taker].inputs, model_.graphs[delegated].inputs);
    return inner && !model_.values[inner].consumers.empty() ? model_.values[inner].consumers.back() : taker;
}

NodeId LayerReader::nextAfter(NodeId id) const {
    for (int step = 0; step <= kMostStepsPassed; ++step) {
        const std::vector<ValueId>& outputs = model_.nodes[id].outputs;
        id = outputs.empty() || !outputs[0] ? NodeId() : takerOf(outputs[0]);
        if (!id) return {};
        const bool passesOn = familyOf(id) == Family::Layout || familyOf(id) == Family::Conversion ||
                              hasTrait(inference_.nodes[id].op, Trait::Forwards);
        if (!passesOn) return id;
    }
    return {};
}

ValueId LayerReader::beforeConversions(ValueId value) const {
    for (int step = 0; value && step < kMostStepsPassed; ++step) {
        const NodeId producer = model_.values[value].producer;
        if (familyOf(producer) != Family::Conversion || model_.nodes[producer].inputs.empty()) break;
        if (const ValueId source = model_.nodes[producer].inputs[0]) value = source;
    }
    return value;
}

bool LayerReader::weighsValues(NodeId softmax) const {
    NodeId next = nextAfter(softmax);
    // Exporters may put a dropout, or a guard against rows that are all masked, in between.
    for (int step = 0; next && step < 2 && familyOf(next) != Family::Matrix; ++step) next = nextAfter(next);
    if (familyOf(next) != Family::Matrix) return false;
    return std::ranges::count_if(model_.nodes[next].inputs, [&](ValueId input) { return isFromData(input); }) >= 2;
}

bool LayerReader::gatesItsInput(NodeId id) const {
    const NodeId next = nextAfter(id);
    if (!isCalled(next, idioms_.product) || model_.nodes[id].inputs.empty()) return false;
    const ValueId gated = beforeConversions(model_.nodes[id].inputs[0]);
    return std::ranges::any_of(model_.nodes[next].inputs,
                               [&](ValueId input) { return beforeConversions(input) == gated; });
}

bool LayerReader::endsLayer(NodeId id) const {
    if (familyOf(id) != Family::Arithmetic) return false;
    return std::ranges::any_of(model_.nodes[id].inputs, [&](ValueId input) {
        const NodeId gate = input ? model_.values[beforeConversions(input)].producer : NodeId();
        return familyOf(gate) == Family::Activation && isCalled(gate, idioms_.logistic) && nextAfter(gate) == id &&
               gatesItsInput(gate);
    });
}

bool LayerReader::followsReduction(NodeId id) const {
    for (int step = 0; step < 2; ++step) {
        const std::vector<ValueId>& inputs = model_.nodes[id].inputs;
        if (inputs.empty() || !inputs[0]) return false;
        id = model_.values[beforeConversions(inputs[0])].producer;
        if (familyOf(id) != Family::Arithmetic) break;
    }
    return familyOf(id) == Family::Reduction;
}

bool LayerReader::isPlumbing(NodeId id) const {
    const Family family = familyOf(id);
    const Node& node = model_.nodes[id];
    if (family == Family::Layout || family == Family::Conversion || family == Family::Source) return true;
    if (family != Family::Arithmetic && family != Family::Indexing && family != Family::Reduction) return false;
    if (node.outputs.empty() || !node.outputs[0]) return true;
    const TensorType& result = inference_.types[node.outputs[0]];
    return !result.fromData || result.dtype == DType::Bool || result.dtype == DType::Int64;
}

Layer LayerReader::layerAt(NodeId id) const {
    using enum Layer::Rank;
    const Node& node = model_.nodes[id];
    const Operator* op = inference_.nodes[id].op;
    const Family family = familyOf(id);
    const std::string_view own = shortName(model_.format, node);
    const auto dataInputs = [&] {
        return std::ranges::count_if(node.inputs, [&](ValueId input) { return isFromData(input); });
    };
    switch (family) {
        case Family::Convolution: {
            const std::string lower = asciiLower(own);
            const bool isPlain = lower.find("conv") != std::string::npos &&
                                 lower.find("transpose") == std::string::npos &&
                                 lower.find("backprop") == std::string::npos;
            return {id, isPlain ? "Conv" : own, family, Worker};
        }
        case Family::Matrix:
            if (dataInputs() == 1 && node.inputs.size() > 1) return {id, "Linear", family, Worker};
            return {id, own, family, dataInputs() > 1 ? Companion : Plumbing};
        case Family::Attention:
            if (inference_.nodes[id].macs == 0) return {id, own, family, Companion};
            return {id, "Attention", family, Worker};
        case Family::Recurrent:
            return {id, own, family, Worker};
        case Family::Indexing: {
            const Shape* table = shapeOf(node.inputs, 0);
            const bool looksUp = hasTrait(op, Trait::LooksUpRows) && table && table->size() == 2;
            if (looksUp && dialectOf(model_.format).preparesWeights && storedBehind(model_, inference_, node.inputs[0]))
                return {id, "Embedding", family, Worker};
            const Value* rows =
                looksUp ? &model_.values[beforeCopies(model_, beforeConversions(node.inputs[0]))] : nullptr;
            if (rows && (rows->kind == ValueKind::Weight || (rows->kind == ValueKind::Input && rows->constant)))
                return {id, "Embedding", family, Worker};
            return {id, own, family, Plumbing};
        }
        case Family::Pooling:
            return {id, own, family, Shaper};
        case Family::Control:
        case Family::Other:
            return {id, own, family, dataInputs() > 0 || !node.captures->empty() ? Shaper : Plumbing};
        default:
            break;
    }
    if (hasTrait(op, Trait::Softmax))
        return weighsValues(id) ? Layer{id, "Attention", Family::Attention, Worker} : Layer{id, own, family, Shaper};
    if (isPlumbing(id)) return {id, own, family, Plumbing};
    if (isCalled(id, idioms_.logistic) && gatesItsInput(id)) return {id, "SiLU", Family::Activation, Companion};
    if (isCalled(id, idioms_.errorFunction) && familyOf(nextAfter(id)) == Family::Arithmetic)
        return {id, "Gelu", Family::Activation, Companion};
    if (isCalled(id, idioms_.root) && followsReduction(id)) return {id, "Norm", Family::Normalisation, Companion};
    return {id, own, family, family == Family::Activation || family == Family::Normalisation ? Companion : Plumbing};
}

/// A weight has one axis more than its input if that has no batch, or if the weight has an axis for its groups.
std::optional<LayerReader::Kernel> LayerReader::kernelOfLongerWeight(const Node& node) const {
    const Shape* input = shapeOf(node.inputs, 0);
    const Shape* weight = shapeOf(node.inputs, 1);
    const Shape* output = shapeOf(node.outputs, 0);
    const auto sizes = weight && weight->size() == input->size() + 1 ? constantsOf(*weight) : std::nullopt;
    if (!sizes) return std::nullopt;
    const bool hasGroups = (*output)[1].constant() == checkedMultiply((*sizes)[0], (*sizes)[1]) &&
                           (*input)[1].constant() == checkedMultiply((*sizes)[0], (*sizes)[2]);
    if (hasGroups == (*output)[0].is((*sizes)[0])) return std::nullopt;
    const std::size_t channels = hasGroups ? 1 : 0;
    const MaybeInt taken = (*input)[channels].constant();
    const MaybeInt given = (*output)[channels].constant();
    if (!taken || !given) return std::nullopt;
    return Kernel{{sizes->begin() + (hasGroups ? 3 : 2), sizes->end()}, {*taken, *given}};
}

/// Formats keep a convolution's channels either first or last, and only the sizes tell which.
std::optional<LayerReader::Kernel> LayerReader::kernelOf(const Node& node) const {
    const Shape* input = shapeOf(node.inputs, 0);
    const Shape* output = shapeOf(node.outputs, 0);
    if (!input || !output || input->size() < 3 || input->size() != output->size()) return std::nullopt;
    std::optional<std::vector<Int>> weight;
    for (std::size_t position = 1; position < node.inputs.size() && !weight; ++position) {
        const Shape* shape = shapeOf(node.inputs, position);
        if (shape && shape->size() == input->size()) weight = constantsOf(*shape);
    }
    if (!weight) return kernelOfLongerWeight(node);
    const std::vector<Int>& sizes = *weight;
    const Int takenFirst = (*input)[1].constant().value_or(0);
    const Int takenLast = input->back().constant().value_or(0);
    const Int givenLast = output->back().constant().value_or(0);
    if (dialectOf(model_.format).kernelsStartSpatial) {
        const Int taken = sizes[sizes.size() - 2];
        const bool fits =
            taken > 0 && takenLast > 0 && takenLast % taken == 0 && sizes.back() > 0 && givenLast % sizes.back() == 0;
        return fits ? std::optional(Kernel{{sizes.begin(), sizes.end() - 2}, {takenLast, givenLast}}) : std::nullopt;
    }
    const bool fitsFirst = takenFirst > 0 && sizes[1] > 0 && takenFirst % sizes[1] == 0 && (*output)[1].is(sizes[0]);
    const bool fitsLast = (sizes[0] == givenLast && sizes.back() == takenLast) ||
                          (sizes[0] == 1 && sizes.back() == givenLast && takenLast > 0);
    if (fitsFirst == fitsLast) return std::nullopt;
    if (fitsFirst) return Kernel{{sizes.begin() + 2, sizes.end()}, {takenFirst, sizes[0]}};
    return Kernel{{sizes.begin() + 1, sizes.end() - 1}, {takenLast, givenLast}};
}

std::vector<Int> LayerReader::numbersCalled(NodeId id, std::string_view names) const {
    std::vector<Int> numbers;
    for (const std::string_view name : words(names)) {
        const Attribute* attribute = model_.nodes[id].attribute(name);
        if (!attribute) continue;
        const Argument argument = asArgument(attribute->data);
        for (const Argument& item : argument.kind == Argument::Kind::List ? argument.items : std::vector{argument}) {
            if (item.kind != Argument::Kind::Integer) return {};
            numbers.push_back(item.integer);
        }
    }
    return numbers;
}

MaybeInt LayerReader::headsOf(NodeId id) const {
    const std::vector<Int> stated = numbersCalled(id, "num_heads q_num_heads num_head");
    if (!stated.empty()) return stated.front();
    const Node& node = model_.nodes[id];
    const Operator* op = inference_.nodes[id].op;
    const bool hasHeadsSecond = hasTrait(op, Trait::Softmax) || hasWord("query Q", inputName(op, node, 0));
    const Shape* shape = shapeOf(node.inputs, 0);
    if (!hasHeadsSecond || !shape || shape->size() != 4) return std::nullopt;
    return (*shape)[1].constant();
}

std::string LayerReader::describe(const Layer& layer) const {
    constexpr std::size_t kMostAxes = 3;
    std::string text(layer.name);
    if (layer.family == Family::Attention && layer.rank == Layer::Rank::Worker) {
        if (const MaybeInt heads = headsOf(layer.node)) text += ", " + counted(*heads, "head");
    }
    if (layer.family != Family::Convolution) return text;
    const std::optional<Kernel> kernel = kernelOf(model_.nodes[layer.node]);
    if (kernel && kernel->sizes.size() <= kMostAxes) text += " " + timesText(kernel->sizes, false);
    std::vector<Int> strides = numbersCalled(layer.node, "strides stride stride_h stride_w window_strides");
    // Some formats also give those of the batch and the channels.
    if (kernel && strides.size() == kernel->sizes.size() + 2) strides = {strides.begin() + 1, strides.end() - 1};
    const Attribute* transposed = model_.nodes[layer.node].attribute("transposed");
    const bool shrinks = layer.name == "Conv" && (!transposed || asArgument(transposed->data).integer == 0);
    if (shrinks && strides.size() <= kMostAxes && std::ranges::any_of(strides, [](Int each) { return each > 1; }))
        text += " /" + timesText(strides, true);
    return text;
}

std::optional<std::pair<Int, Int>> LayerReader::channels(const Layer& layer) const {
    const Node& node = model_.nodes[layer.node];
    if (layer.family == Family::Convolution) {
        const std::optional<Kernel> kernel = kernelOf(node);
        return kernel ? std::optional(kernel->channels) : std::nullopt;
    }
    const Shape* input = shapeOf(node.inputs, 0);
    const Shape* output = shapeOf(node.outputs, 0);
    if (layer.family != Family::Matrix || !input || !output || !isFromData(node.inputs[0])) return std::nullopt;
    if (input->empty() || input->size() != output->size()) return std::nullopt;
    const MaybeInt taken = input->back().constant();
    const MaybeInt given = output->back().constant();
    return taken && given ? std::optional(std::pair(*taken, *given)) : std::nullopt;
}

} // namespace shapescope
