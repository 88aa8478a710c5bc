#include "core/analysis/kv_cache.h"

#include <algorithm>
#include <cctype>

#include "core/base/text.h"
#include "core/infer/operator.h"

// Two kinds of evidence make a cache. One is structure: an input comes back as an output that is longer on one axis,
// and attention or a matrix product reads it. The other is a name, which is all that a cache of a fixed size has, or
// one that is updated inside a branch. Ends that only their names make a cache are paired by their numbers.

namespace shapescope {
namespace {

bool containsAny(std::string_view text, std::string_view parts) {
    return std::ranges::any_of(words(parts),
                               [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

std::string cacheName(const Value& value) {
    return asciiLower(value.alias().empty() ? value.label() : value.alias());
}

bool isNamedLikeCache(const Value& value) {
    const std::string name = cacheName(value);
    if (containsAny(name, "mask conv ssm position scale")) return false;
    if (containsAny(name, "k_cache v_cache kv_cache cache_k cache_v kvcache")) return true;
    if (containsAny(name, "cache") && value.declared->shape && value.declared->shape->size() == 4) return true;
    return containsAny(name, "past present cache") && containsAny(name, "key value");
}

/// The same for "past_key_values.3.decoder.key" and "present.3.decoder.key".
std::string pairingKey(const Value& value) {
    std::string name = cacheName(value);
    if (const std::size_t both = name.find("key_value"); both != std::string::npos)
        name.erase(both, std::size("key_value") - 1);
    std::string key = containsAny(name, "value v_cache cache_v") ? "v" : "k";
    if (containsAny(name, "encoder cross")) key += 'x';
    std::ranges::copy_if(name, std::back_inserter(key), [](unsigned char c) { return std::isdigit(c) != 0; });
    return key;
}

/// The only axis on which they differ.
std::optional<std::size_t> grownAxis(const TensorType& past, const TensorType& present) {
    if (!past.shape || !present.shape || past.shape->size() != present.shape->size()) return std::nullopt;
    std::optional<std::size_t> grown;
    for (std::size_t axis = 0; axis < past.shape->size(); ++axis) {
        if ((*past.shape)[axis].size == (*present.shape)[axis].size) continue;
        if (grown) return std::nullopt;
        grown = axis;
    }
    return grown;
}

class CacheFinder {
public:
    CacheFinder(const Model& model, const Inference& inference, GraphId entry)
        : model_(model),
          inference_(inference),
          graph_(model.graphs[entry]),
          outputs_(graph_.outputs.begin(), graph_.outputs.end()) {}

    std::vector<GraphCache::Entry> find() {
        std::multimap<std::string, std::size_t> unpaired;
        for (const ValueId id : graph_.values) {
            const Value& value = model_.values[id];
            if ((value.kind != ValueKind::Input && !value.isState()) || !mayHoldKeys(id)) continue;
            const ValueId present = takeGrownOutput(id);
            if (!present && !isNamedLikeCache(value)) continue;
            if (!present) unpaired.emplace(pairingKey(value), entries_.size());
            entries_.push_back({id, present});
        }
        for (const ValueId id : graph_.outputs) {
            if (!outputs_.contains(id) || !mayHoldKeys(id) || !isNamedLikeCache(model_.values[id])) continue;
            const auto partner = unpaired.extract(pairingKey(model_.values[id]));
            if (partner) entries_[partner.mapped()].present = id;
            if (!partner && unpaired.empty()) entries_.push_back({.present = id});
        }
        return std::move(entries_);
    }

private:
    bool mayHoldKeys(ValueId id) const {
        const TensorType& type = inference_.types[id];
        return type.isTensor() && type.shape && type.shape->size() >= 3 && type.dtype != DType::Bool &&
               type.dtype != DType::Int64;
    }

    Family familyOf(NodeId node) const {
        return inference_.nodes[node].op ? inference_.nodes[node].op->family : Family::Other;
    }

    /// Its users, and those of whatever only rearranges, scales or converts it; the nearest first.
    std::vector<NodeId> nearUsers(ValueId start) const {
        constexpr std::size_t kMostUsers = 24;
        std::vector<NodeId> users;
        const auto addUsersOf = [&](ValueId value) {
            if (!value || !mayHoldKeys(value)) return;
            for (const NodeId user : model_.values[value].consumers) {
                if (users.size() < kMostUsers) users.push_back(user);
            }
        };
        addUsersOf(start);
        for (std::size_t next = 0; next < users.size();) {
            const NodeId user = users[next++];
            const Family family = familyOf(user);
            if (family == Family::Layout || family == Family::Conversion || family == Family::Indexing ||
                family == Family::Arithmetic)
                std::ranges::for_each(model_.nodes[user].outputs, addUsersOf);
        }
        return users;
    }

    ValueId takeGrownOutput(ValueId past) {
        const std::vector<NodeId> users = nearUsers(past);
        const auto attends = [&](NodeId user) {
            return familyOf(user) == Family::Attention || familyOf(user) == Family::Matrix;
        };
        if (!std::ranges::any_of(users, attends)) return {};
        for (const NodeId user : users) {
            if (familyOf(user) != Family::Layout && familyOf(user) != Family::Attention) continue;
            for (const ValueId result : model_.nodes[user].outputs) {
                if (!outputs_.contains(result)) continue;
                const TensorType& before = inference_.types[past];
                const TensorType& after = inference_.types[result];
                const std::optional<std::size_t> axis = grownAxis(before, after);
                if (!axis || *axis == 0 || before.dtype != after.dtype) continue;
                const MaybeInt length = (*after.shape)[*axis].constant();
                if (length && !((*before.shape)[*axis].constant().value_or(kMaxInt) < *length)) continue;
                outputs_.erase(result);
                return result;
            }
        }
        return {};
    }

    const Model& model_;
    const Inference& inference_;
    const Graph& graph_;
    std::set<ValueId> outputs_; ///< those that no entry has
    std::vector<GraphCache::Entry> entries_;
};

/// All other dynamic axes are taken for the batch, and so is the first.
MaybeInt bytesOfPosition(const TensorType& type, std::size_t tokenAxis) {
    constexpr std::size_t kRankWithBothHalves = 5;
    MaybeInt elements = 1;
    for (std::size_t axis = type.shape->size() == kRankWithBothHalves ? 0 : 1; axis < type.shape->size(); ++axis) {
        if (!(*type.shape)[axis].known()) return std::nullopt;
        if (axis != tokenAxis) elements = checkedMultiply(elements, (*type.shape)[axis].constant().value_or(1));
    }
    return bytesOf(type.dtype, elements);
}

std::optional<std::size_t> tokenAxisOf(const Inference& inference, const GraphCache::Entry& entry) {
    if (entry.past && entry.present) return grownAxis(inference.types[entry.past], inference.types[entry.present]);
    if (!entry.present) return std::nullopt;
    const Shape& shape = *inference.types[entry.present].shape;
    const std::size_t usual = shape.size() - 2;
    return shape[usual].size.isSymbolic() ? std::optional(usual) : std::nullopt;
}

} // namespace

GraphCache::GraphCache(const Model& model, const Inference& inference, GraphId entry)
    : inference_(&inference), entries_(CacheFinder(model, inference, entry).find()) {
    MaybeInt total = 0;
    for (const Entry& each : entries_) {
        const std::optional<std::size_t> axis = tokenAxisOf(inference, each);
        if (axis) total = checkedAdd(total, bytesOfPosition(inference.types[each.present], *axis));
    }
    if (total != 0) bytesPerToken_ = total;
}

MaybeInt GraphCache::bytes(const Binding& binding) const {
    if (entries_.empty()) return std::nullopt;
    const auto bytesAt = [&](ValueId id) { return id ? binding.bytes(inference_->types[id]) : 0; };
    MaybeInt total = 0;
    for (const Entry& each : entries_) {
        // Some graphs hand back only the new positions.
        const MaybeInt past = bytesAt(each.past);
        const MaybeInt present = bytesAt(each.present);
        total = checkedAdd(total, past && present ? std::max(past, present) : std::nullopt);
    }
    return total;
}

} // namespace shapescope
