#include "core/analysis/precision.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/analysis/cost.h"
#include "core/base/text.h"
#include "core/infer/dialect.h"

namespace shapescope {
namespace {

constexpr int kMostStepsBack = 8; // which also ends a cycle

/// What the producer of a value makes it from, if that changes at most its dtype, or with `orLayout` its shape.
ValueId formBefore(const Model& model, const Inference& inference, ValueId value, bool orLayout) {
    const NodeId producer = model.values[value].producer;
    const Operator* op = producer ? inference.nodes[producer].op : nullptr;
    if (!op || model.nodes[producer].inputs.empty() || model.nodes[producer].outputs.front() != value) return {};
    const ValueId before = model.nodes[producer].inputs.front();
    if (!before) return {};
    const TensorType& from = inference.types[before];
    const TensorType& to = inference.types[value];
    if (op->family == Family::Layout)
        return orLayout && from.dtype == to.dtype && op->inputs.find('*') == std::string_view::npos ? before
                                                                                                    : ValueId();
    const bool keepsShape =
        from.shape && to.shape && std::ranges::equal(*from.shape, *to.shape, {}, &Dim::size, &Dim::size);
    if (op->family == Family::Arithmetic && keepsShape && dialectOf(model.format).preparesWeights) {
        const std::vector<ValueId>& operands = model.nodes[producer].inputs;
        const bool isScaling = operands.size() == 2 && operands[1] && !inference.types[operands[1]].fromData;
        return isScaling && (orLayout || !to.fromData) ? before : ValueId();
    }
    return hasTrait(op, Trait::Forwards) || (op->family == Family::Conversion && (keepsShape || !from.shape))
               ? before
               : ValueId();
}

bool isStoredValue(const Value& value) {
    return value.kind == ValueKind::Weight || value.constant;
}

DType roundedBy(const Model& model, NodeId id) {
    const auto roundsInputTo = dialectOf(model.format).roundsInputTo;
    return id && roundsInputTo ? roundsInputTo(model.nodes[id]) : DType::Unknown;
}

/// An operand of a node that multiplies, seen through the conversions before it.
struct Multiplicand {
    DType given = DType::Unknown;
    DType narrowest = DType::Unknown;
    Int storedElements = -1; ///< negative unless it is a weight
};

Multiplicand multiplicandOf(const Model& model, const Inference& inference, ValueId value) {
    Multiplicand found{inference.types[value].dtype, inference.types[value].dtype};
    for (int step = 0; value && step < kMostStepsBack; ++step) {
        const TensorType& type = inference.types[value];
        const bool isStored = isStoredValue(model.values[value]);
        const NodeId maker = model.values[value].producer;
        const bool isConverted =
            maker && inference.nodes[maker].op && inference.nodes[maker].op->family == Family::Conversion;
        if (isConverted && roundedBy(model, maker) != DType::Unknown) found.narrowest = roundedBy(model, maker);
        const bool isNarrower = infoOf(type.dtype).bits < infoOf(found.narrowest).bits && infoOf(type.dtype).bits > 0;
        if (isNarrower && (isQuantisedDType(type.dtype) || (isStored && isFloat(type.dtype))))
            found.narrowest = type.dtype;
        if (isStored) {
            const auto sizes = type.shape ? constantsOf(*type.shape) : std::nullopt;
            found.storedElements = sizes ? productOf(*sizes).value_or(0) : 0;
            break;
        }
        value = formBefore(model, inference, value, true);
    }
    return found;
}

/// Empty for a family that does not multiply.
std::string_view workerNoun(Family family) {
    switch (family) {
        case Family::Convolution:
            return "convolution";
        case Family::Matrix:
            return "matrix product";
        case Family::Attention:
            return "attention layer";
        case Family::Recurrent:
            return "recurrent layer";
        default:
            return {};
    }
}

/// What a node multiplies, without its scales, biases and sizes.
struct Multiplicands {
    Multiplicand first;
    Multiplicand second; ///< its largest weight, if it has any
};

Multiplicands multiplicandsOf(const Model& model, const Inference& inference, const Node& node) {
    std::vector<Multiplicand> data;
    std::vector<Multiplicand> vectors;
    Multiplicand weight;
    for (const ValueId input : node.inputs) {
        if (!input || takesNoMemory(inference.types[input])) continue;
        const Multiplicand operand = multiplicandOf(model, inference, input);
        const std::optional<Shape>& shape = inference.types[input].shape;
        const bool isVector = shape && shape->size() < 2;
        if (operand.storedElements < 0) (isVector ? vectors : data).push_back(operand);
        if (operand.storedElements > weight.storedElements && !isVector) weight = operand;
    }
    if (data.empty()) data.push_back(vectors.empty() ? weight : vectors.front());
    return {data.front(), weight.storedElements < 0 && data.size() > 1 ? data[1] : weight};
}

} // namespace

bool isQuantisedDType(DType dtype) {
    const DTypeInfo& info = infoOf(dtype);
    if (info.kind == DTypeClass::Bool || info.bits == 0) return false;
    return info.bits <= 8 || (info.bits == 16 && isInteger(dtype));
}

ValueId storedBehind(const Model& model, const Inference& inference, ValueId value) {
    for (int step = 0; value && step < kMostStepsBack; ++step) {
        if (isStoredValue(model.values[value])) return value;
        value = formBefore(model, inference, value, false);
    }
    return {};
}

std::string Precision::name() const {
    if (!stored.empty()) return stored + " weights";
    return computed == DType::Unknown ? "" : std::string(infoOf(computed).name);
}

std::optional<Precision> precisionOf(const Model& model, const Inference& inference, NodeId id) {
    const NodeFacts& facts = inference.nodes[id];
    if (!facts.op || workerNoun(facts.op->family).empty() || facts.macs == Expr(0)) return std::nullopt;
    const Node& node = model.nodes[id];
    auto [first, second] = multiplicandsOf(model, inference, node);
    if (const DType rounded = roundedBy(model, id); rounded != DType::Unknown) first.narrowest = rounded;
    const int secondBits = infoOf(second.narrowest).bits;
    const bool hasSecond = second.given != DType::Unknown;
    Precision found{facts.op->family, first.given};
    if (isQuantisedDType(first.narrowest) && (hasSecond ? isQuantisedDType(second.narrowest) : !isFloat(first.given))) {
        // Unsigned activations and signed weights are the usual int8.
        found.computed = secondBits == infoOf(first.narrowest).bits ? second.narrowest : first.narrowest;
        found.isQuantised = true;
    } else if (second.storedElements >= 0 && secondBits > 0 && secondBits < infoOf(first.given).bits) {
        // Weights of fewer bits than a byte come packed, and the node says how many they have.
        const Attribute* bits = node.attribute("bits");
        const Int packed = bits ? asArgument(bits->data).integer : 0;
        found.stored = packed > 0 ? fmt::format("int{}", packed) : std::string(infoOf(second.narrowest).name);
        found.isQuantised = isQuantisedDType(second.narrowest);
    }
    return found;
}

PrecisionGroups precisionGroupsOf(const Model& model, const Inference& inference, GraphId entry,
                                  const Progress& progress) {
    PrecisionGroups all;
    for (const GraphId graph : model.graphs.ids()) {
        if (model.entryOf(graph) != entry) continue;
        for (const NodeId id : model.graphs[graph].nodes) {
            progress.throwIfCancelled();
            const std::optional<Precision> own = precisionOf(model, inference, id);
            if (!own) continue;
            auto group = std::ranges::find(all, *own, &PrecisionGroup::precision);
            if (group == all.end()) group = all.insert(group, PrecisionGroup{*own});
            group->nodes.push_back(id);
        }
    }
    std::ranges::stable_sort(all, std::greater(), [](const PrecisionGroup& each) {
        return std::tuple(each.precision.isQuantised, each.precision.computed != DType::Unknown, each.nodes.size());
    });
    return all;
}

std::string Coverage::text() const {
    const std::string whole = counted(total, noun);
    if (count < total) return withThousands(count) + " of " + whole;
    return total == 1 ? whole : "all " + whole;
}

Coverage coverageOf(const PrecisionGroup& group, const PrecisionGroups& all) {
    Coverage coverage{std::ssize(group.nodes), 0, workerNoun(group.precision.family)};
    for (const PrecisionGroup& each : all) {
        if (each.precision.family == group.precision.family) coverage.total += std::ssize(each.nodes);
    }
    return coverage;
}

} // namespace shapescope
