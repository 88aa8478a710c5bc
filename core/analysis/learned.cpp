#include "core/analysis/learned.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/analysis/cost.h"
#include "core/analysis/weight_purpose.h"
#include "core/base/text.h"
#include "core/formats/catalogue.h"

namespace shapescope {
namespace {

/// Dtypes in which checkpoints keep several weights to an element.
bool mayHoldPackedWeights(DType dtype) {
    return dtype == DType::UInt8 || dtype == DType::Int32 || dtype == DType::UInt32 || dtype == DType::Int16;
}

/// A checkpoint may hold a moving average of the model, or an optimiser's copy of it, beside the model.
bool mayBeCopyOfModel(std::string_view name) {
    std::string path = asciiLower(name);
    std::ranges::replace(path, '_', '.');
    const auto marksCopy = [](std::string_view step) {
        return hasWord("ema swa teacher best target master", step) || step.starts_with("optim");
    };
    return std::ranges::any_of(split(path, '.'), marksCopy);
}

class LearnedCounter {
public:
    LearnedCounter(const Model& model, const Inference& inference) : model_(model), inference_(inference) {
        for (const ValueId id : model.values.ids()) {
            const Value& value = model.values[id];
            if (!value.tiedTo().empty() && value.kind == ValueKind::Weight) tied_[value.tiedTo()].push_back(id);
        }
    }

    LearnedCount run() const {
        if (lacksWeights()) return {{}, "a part of the model is missing"};
        if (holdsClosedBlob(model_, inference_)) return {{}, "a compiled blob cannot be opened"};
        MaybeInt total = 0;
        for (const ValueId id : model_.values.ids()) {
            const Value& value = model_.values[id];
            const Int count = parameterCount(value, inference_.types[id]);
            if (count == 0 && !isUnsized(id)) continue;
            const WeightPurpose purpose = purposeOfBytes(id);
            if (purpose == WeightPurpose::Fixed) continue;
            if (count == 0) return unknownAt("the file does not give the size of {}", value.label());
            if (purpose == WeightPurpose::Repacked) return unknownAt("{} is stored packed", value.label());
            if (purpose != WeightPurpose::Learned)
                return unknownAt("the file does not say whether {} is learned", value.label());
            total = checkedAdd(total, count);
        }
        const Flavour& flavour = flavourOf(model_.format);
        bool lacksRule = false;
        for (const NodeId id : model_.nodes.ids()) {
            const Node& node = model_.nodes[id];
            if (numbersInAttributes(node, flavour.fittedAttributes) > 0)
                return unknownAt("the file does not say which numbers of {} are learned", node.name);
            total = checkedAdd(total, numbersInAttributes(node, flavour.learnedAttributes));
            lacksRule = lacksRule || (!inference_.nodes[id].op && !node.function);
        }
        if (total == 0 && lacksRule) return {{}, "an unknown operator may hold some"};
        return {total, total ? "" : "there are too many to count"};
    }

private:
    static LearnedCount unknownAt(fmt::format_string<std::string> reason, std::string_view name) {
        return {{}, fmt::format(reason, shortened(name, 60))};
    }

    /// Where there is a graph, a weight without its data still has its shape.
    bool lacksWeights() const {
        return std::ranges::any_of(model_.readerNotices, [&](const Diagnostic& each) {
            if (each.rule == RuleId::UnreadableGraph) return true;
            return model_.holdsOnlyWeights() && (each.rule == RuleId::MissingWeights || meansDamage(each.rule.id()));
        });
    }

    bool isUnsized(ValueId id) const {
        const Value& value = model_.values[id];
        const TensorType& type = inference_.types[id];
        if (value.kind != ValueKind::Weight || !value.tiedTo().empty() || value.isState()) return false;
        return type.isTensor() && !takesNoMemory(type) && !(type.shape && constantsOf(*type.shape));
    }

    /// Of a weight and of all that are tied to it.
    WeightPurpose purposeOfBytes(ValueId id) const {
        WeightPurpose purpose = purposeOf(id);
        const Value& value = model_.values[id];
        if (purpose < WeightPurpose::Learned && !tied_.empty()) {
            const std::string inGraph = model_.graphs[value.graph].name + "/" + value.name;
            for (const std::string_view key : {std::string_view(value.name), value.label(), {inGraph}}) {
                const auto found = tied_.find(key);
                if (found == tied_.end()) continue;
                for (const ValueId other : found->second) purpose = std::max(purpose, purposeOf(other));
            }
        }
        if (purpose != WeightPurpose::Unused) return purpose;
        return isBookkeeping(inference_.types[id].dtype) ? WeightPurpose::Fixed : WeightPurpose::Unclear;
    }

    WeightPurpose purposeOf(ValueId id) const {
        const Value& value = model_.values[id];
        const TensorType& type = inference_.types[id];
        if (const std::optional<bool> stated = value.isLearned()) {
            if (*stated) return mayHoldPackedWeights(type.dtype) ? WeightPurpose::Repacked : WeightPurpose::Learned;
            // Quantising a program turns its parameters into buffers of integers.
            const bool isQuantised = type.dtype == DType::Int8 || type.dtype == DType::UInt8;
            if (!isQuantised) return WeightPurpose::Fixed;
            return std::max(WeightPurpose::Fixed, purposeByUse(model_, inference_, id));
        }
        const WeightPurpose named = purposeByName(value.label(), type);
        if (model_.holdsOnlyWeights()) return purposeInCheckpoint(value, type.dtype, named);
        if (named == WeightPurpose::Fixed) return named;
        const WeightPurpose used = purposeByUse(model_, inference_, id);
        const bool isOpen = used == WeightPurpose::Unclear || used == WeightPurpose::Unused;
        const bool isUnpacked = isFloat(type.dtype) || value.label().ends_with("_quantized");
        if (named == WeightPurpose::Learned && isOpen && isUnpacked) return named;
        const bool isScalar = type.shape && type.shape->empty();
        return used == WeightPurpose::Unused && isScalar ? WeightPurpose::Fixed : used;
    }

    static WeightPurpose purposeInCheckpoint(const Value& value, DType dtype, WeightPurpose named) {
        if (dtype == DType::Int64 || dtype == DType::Bool) return WeightPurpose::Fixed;
        if (named != WeightPurpose::Learned) return named;
        if (mayHoldPackedWeights(dtype)) return WeightPurpose::Repacked;
        return mayBeCopyOfModel(value.label()) ? WeightPurpose::Unclear : named;
    }

    const Model& model_;
    const Inference& inference_;
    std::unordered_map<std::string_view, std::vector<ValueId>> tied_;
};

} // namespace

LearnedCount countLearned(const Model& model, const Inference& inference) {
    return LearnedCounter(model, inference).run();
}

} // namespace shapescope
