#include "core/analysis/weight_tree.h"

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
    for (const ValueId id : weights) {
        std::string_view rest = model.values[id].label();
        EntryId at = kRoot;
        for (std::size_t depth = 0, dot = 0;
             depth < kDeepest && (dot = rest.find('.', 1)) < rest.size() - 1 && !rest.empty(); ++depth) {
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

} // namespace shapescope
