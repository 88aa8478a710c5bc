#include "core/analysis/weight_tree.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/analysis/cost.h"
#include "core/base/text.h"

namespace shapescope {

WeightTree::WeightTree(const Model& model, const Inference& inference) {
    constexpr std::size_t kDeepest = 24;
    std::vector<ValueId> weights;
    for (const ValueId id : model.values.ids()) {
        if (model.values[id].kind == ValueKind::Weight) weights.push_back(id);
    }
    std::ranges::stable_sort(weights, naturallyBefore, [&](ValueId id) { return model.values[id].label(); });
    entries.add({});
    const auto addChild = [&](EntryId parent, std::string_view name) {
        const EntryId id = entries.add({std::string(name), parent, static_cast<int>(entries[parent].children.size())});
        entries[parent].children.push_back(id);
        return id;
    };
    std::map<std::pair<EntryId, std::string_view>, EntryId> modules;
    for (std::size_t position = 0; position < weights.size(); ++position) {
        const ValueId id = weights[position];
        std::string_view rest = model.values[id].label();
        // A module with one tensor is one row. In this order, a second one would be next to it.
        const auto holdsOthers = [&](std::size_t dot) {
            const std::string_view whole = model.values[id].label();
            const std::string_view path = whole.substr(0, whole.size() - rest.size() + dot + 1);
            const auto isInside = [&](std::size_t other) {
                return other < weights.size() && model.values[weights[other]].label().starts_with(path);
            };
            return isInside(position - 1) || isInside(position + 1);
        };
        EntryId at = kRoot;
        for (std::size_t depth = 0, dot = 0;
             depth < kDeepest && (dot = rest.find('.', 1)) < rest.size() - 1 && !rest.empty() && holdsOthers(dot);
             ++depth) {
            EntryId& module = modules[{at, rest.substr(0, dot)}];
            at = module = module ? module : addChild(at, rest.substr(0, dot));
            rest.remove_prefix(dot + 1);
        }
        at = byValue[id] = addChild(at, rest);
        entries[at].value = id;
        const TensorType& type = inference.types[id];
        const Int count = parameterCount(model.values[id], type);
        for (; at; at = entries[at].parent) {
            Entry& entry = entries[at];
            entry.dtype = entry.tensors++ == 0 || entry.dtype == type.dtype ? type.dtype : DType::Unknown;
            entry.parameters = checkedAdd(entry.parameters, count).value_or(kMaxInt);
            entry.bytes = checkedAdd(entry.bytes, bytesOf(type.dtype, count).value_or(0)).value_or(kMaxInt);
        }
    }
}

Metadata weightsByDType(const Model& model, const Inference& inference) {
    std::map<DType, WeightTree::Entry> sums;
    for (const ValueId id : model.values.ids()) {
        const DType dtype = inference.types[id].dtype;
        const Int count = parameterCount(model.values[id], inference.types[id]);
        if (count == 0) continue;
        WeightTree::Entry& sum = sums[dtype];
        sum.name = infoOf(dtype).name;
        sum.tensors += 1;
        sum.parameters = checkedAdd(sum.parameters, count).value_or(kMaxInt);
        sum.bytes = checkedAdd(sum.bytes, bytesOf(dtype, count).value_or(0)).value_or(kMaxInt);
    }
    std::vector<WeightTree::Entry> sorted;
    sorted.reserve(sums.size());
    for (auto& [dtype, sum] : sums) sorted.push_back(std::move(sum));
    std::ranges::stable_sort(sorted, std::greater(), &WeightTree::Entry::bytes);
    Metadata rows;
    for (const WeightTree::Entry& sum : sorted) {
        const double bits = 8 * static_cast<double>(sum.bytes) / static_cast<double>(sum.parameters);
        rows.emplace_back(
            sum.name, counted(sum.tensors, "tensor") +
                          (sum.bytes == 0 ? "" : fmt::format(", {}, {:.4g} bits each", humanBytes(sum.bytes), bits)));
    }
    return rows;
}

} // namespace shapescope
