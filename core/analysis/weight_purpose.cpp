#include "core/analysis/weight_purpose.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/formats/catalogue.h"
#include "core/infer/dialect.h"
#include "core/infer/operator.h"

namespace shapescope {
namespace {

bool mentionsAny(std::string_view name, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return name.find(part) != std::string_view::npos; });
}

bool isSingleNumber(const TensorType& type) {
    return type.shape && std::ranges::all_of(*type.shape, [](const Dim& dim) { return dim.is(1); });
}

bool hasOneLongAxisAtMost(const TensorType& type) {
    return type.shape && std::ranges::count_if(*type.shape, [](const Dim& dim) { return !dim.is(1); }) <= 1;
}

class WeightFollower {
public:
    WeightFollower(const Model& model, const Inference& inference, ValueId weight)
        : model_(model), inference_(inference), stored_(inference.types[weight]) {}

    WeightPurpose follow(ValueId id, int depth) {
        constexpr int kDeepestPreparation = 16;
        if (depth > kDeepestPreparation) return WeightPurpose::Unclear;
        WeightPurpose purpose = WeightPurpose::Unused;
        for (const NodeId user : model_.values[id].consumers) {
            const std::vector<ValueId>& inputs = model_.nodes[user].inputs;
            if (inputs.size() > stepsLeft_) return std::max(purpose, WeightPurpose::Unclear);
            stepsLeft_ -= inputs.size();
            for (std::size_t position = 0; position < inputs.size(); ++position) {
                if (inputs[position] == id) purpose = std::max(purpose, asOperand(user, position, depth));
            }
            if (purpose >= WeightPurpose::Learned) break;
        }
        return purpose;
    }

private:
    WeightPurpose withoutEvidence() const {
        const bool isSetting = isBookkeeping(stored_.dtype) || isSingleNumber(stored_);
        return isSetting ? WeightPurpose::Fixed : WeightPurpose::Unclear;
    }

    bool takesData(const Node& node) const {
        return std::ranges::any_of(node.inputs, [&](ValueId id) { return id && inference_.types[id].fromData; });
    }

    /// Whether the node combines a vector with what a layer has just computed from a weight.
    bool adjustsLayer(const Node& node, std::size_t position) const {
        if (isBookkeeping(inference_.types[node.inputs[position]].dtype) || !hasOneLongAxisAtMost(stored_))
            return false;
        return std::ranges::any_of(node.inputs, [&](ValueId id) {
            const NodeId layer = id ? model_.values[id].producer : NodeId();
            const Operator* op = layer ? inference_.nodes[layer].op : nullptr;
            if (!op || (op->family != Family::Matrix && op->family != Family::Convolution)) return false;
            const auto& shape = inference_.types[id].shape;
            if (isSingleNumber(stored_) && (!shape || shape->empty() || !shape->back().is(1))) return false;
            return std::ranges::any_of(model_.nodes[layer].inputs,
                                       [&](ValueId input) { return input && !inference_.types[input].fromData; });
        });
    }

    WeightPurpose asOperandOfLayer(const Node& node, Family family, const std::string& name, DType dtype) const {
        if (mentionsAny(name, {"mask", "cache", "zero_point", "_scale", "scales", "absmax", "past"}))
            return WeightPurpose::Fixed;
        if (hasWord("mean var variance running_mean running_var eps epsilon momentum", name))
            return WeightPurpose::Fixed;
        if (family != Family::Normalisation && name.starts_with("scale")) return WeightPurpose::Fixed;
        const bool isBias = name.ends_with("bias") || name == "b" || name == "c";
        if (isBookkeeping(dtype) && !isBias) return WeightPurpose::Fixed;
        const bool isWeightOfAttention = name == "bias" || mentionsAny(name, {"weight", "proj_", "bias_", "qkv_"});
        if (family == Family::Attention && !isWeightOfAttention) return withoutEvidence();
        // A first state may be zeros or learned.
        if (mentionsAny(name, {"initial_", "state", "hx"}) || parseInt(name)) return withoutEvidence();
        const bool isSubByte = dtype == DType::UInt8 && mentionsAnyAttribute(node, {"bits", "block_size"});
        if (isSubByte || hasWord(flavourOf(model_.format).paddingDomains, *node.domain)) return WeightPurpose::Repacked;
        return WeightPurpose::Learned;
    }

    static bool mentionsAnyAttribute(const Node& node, std::initializer_list<std::string_view> parts) {
        return std::ranges::any_of(node.attributes,
                                   [&](const Attribute& each) { return mentionsAny(each.name, parts); });
    }

    WeightPurpose asTable(const Node& node, const Operator& op, const std::string& name, DType dtype) const {
        if (name == "scales" || name == "zero_points") return WeightPurpose::Fixed;
        if (isBookkeeping(dtype)) return WeightPurpose::Fixed;
        if (dtype == DType::UInt8 && node.attribute("block_size")) return WeightPurpose::Repacked;
        const bool isLookedUp = hasTrait(&op, Trait::LooksUpRows) || name == "params" || name == "table";
        const bool isMatrix = stored_.shape && stored_.shape->size() == 2;
        if (name == "weight" || (isLookedUp && isMatrix && takesData(node))) return WeightPurpose::Learned;
        return withoutEvidence();
    }

    WeightPurpose inResults(const Node& node, int depth) {
        WeightPurpose purpose = WeightPurpose::Unused;
        for (const ValueId output : node.outputs) {
            if (output) purpose = std::max(purpose, follow(output, depth + 1));
        }
        return purpose;
    }

    WeightPurpose asOperand(NodeId user, std::size_t position, int depth) {
        const Node& node = model_.nodes[user];
        if (node.function && position < model_.graphs[node.function].inputs.size())
            return follow(model_.graphs[node.function].inputs[position], depth + 1);
        const Operator* op = inference_.nodes[user].op;
        if (!op) return withoutEvidence();
        const DType dtype = inference_.types[node.inputs[position]].dtype;
        const auto name = [&] { return asciiLower(inputName(op, node, position)); };
        switch (op->family) {
            case Family::Matrix:
            case Family::Convolution:
            case Family::Attention:
            case Family::Recurrent:
            case Family::Normalisation:
                return asOperandOfLayer(node, op->family, name(), dtype);
            case Family::Conversion:
                if (position > 0) return WeightPurpose::Fixed;
                if (isBookkeeping(dtype) && hasTrait(op, Trait::Casts) && !hasTrait(op, Trait::Dequantises))
                    return WeightPurpose::Fixed;
                return inResults(node, depth);
            case Family::Layout:
                if (isBookkeeping(dtype) || (position > 0 && isSingleNumber(stored_))) return WeightPurpose::Fixed;
                return takesData(node) ? withoutEvidence() : inResults(node, depth);
            case Family::Indexing:
                return asTable(node, *op, name(), dtype);
            case Family::Activation:
                if (hasWord("slope weight alpha bias filter", name())) return WeightPurpose::Learned;
                return withoutEvidence();
            case Family::Arithmetic:
                if (mentionsAny(name(), {"_scale", "zero_point"})) return WeightPurpose::Fixed;
                if (dialectOf(model_.format).preparesWeights && !takesData(node))
                    return position > 0 ? WeightPurpose::Fixed : inResults(node, depth);
                return adjustsLayer(node, position) ? WeightPurpose::Learned : withoutEvidence();
            case Family::Pooling:
                return position > 0 ? WeightPurpose::Fixed : withoutEvidence();
            case Family::Source:
                return WeightPurpose::Fixed;
            default:
                return hasTrait(op, Trait::Forwards) ? inResults(node, depth) : withoutEvidence();
        }
    }

    const Model& model_;
    const Inference& inference_;
    const TensorType& stored_;
    std::size_t stepsLeft_ = 2000;
};

} // namespace

bool isBookkeeping(DType dtype) {
    return dtype == DType::Int64 || dtype == DType::Int32 || dtype == DType::Bool || dtype == DType::String;
}

WeightPurpose purposeByName(std::string_view name, const TensorType& type) {
    constexpr std::string_view kFixedLeaves =
        "running_mean running_var num_batches_tracked moving_mean moving_variance _mean _variance inv_freq "
        "position_ids masked_bias causal_mask attn_mask cos_cached sin_cached cos_cache sin_cache weight_scale "
        "weight_scale_inv weight_zero_point input_scale exp_avg exp_avg_sq momentum_buffer step epoch loss rng_state";
    constexpr std::string_view kLearnedLeaves =
        "weight bias kernel gamma beta embeddings in_proj_weight in_proj_bias "
        "cls_token class_token class_embedding w_0 b_0 dist_token mask_token "
        "register_tokens pos_embedding position_embedding position_embeddings positional_embedding pos_embed "
        "layer_scale gamma_1 gamma_2 lambda1 "
        "gate_up_proj down_proj gate_up_proj_bias down_proj_bias sinks a_log dt_bias "
        "relative_position_bias_table logit_scale weight_g weight_v weight_quantized weight_fp8";
    const std::string path = asciiLower(name);
    const std::string_view leaf = std::string_view(path).substr(path.find_last_of("./") + 1);
    if (hasWord(kFixedLeaves, leaf) || path.starts_with("rope_f")) return WeightPurpose::Fixed;
    const bool isRecurrent = leaf.starts_with("weight_ih") || leaf.starts_with("weight_hh") ||
                             leaf.starts_with("bias_ih") || leaf.starts_with("bias_hh");
    if (!isRecurrent && !hasWord(kLearnedLeaves, leaf)) return WeightPurpose::Unclear;
    // Some attention layers call their causal mask so.
    if (leaf == "bias" && !hasOneLongAxisAtMost(type)) return WeightPurpose::Unclear;
    return WeightPurpose::Learned;
}

WeightPurpose purposeByUse(const Model& model, const Inference& inference, ValueId weight) {
    return WeightFollower(model, inference, weight).follow(weight, 0);
}

} // namespace shapescope
