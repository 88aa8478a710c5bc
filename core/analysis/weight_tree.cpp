#include "core/analysis/weight_tree.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "core/analysis/cost.h"
#include "core/base/text.h"

namespace shapescope {
namespace {

bool areBuiltAlike(const WeightTree& tree, const Model& model, WeightTree::EntryId a, WeightTree::EntryId b) {
    const WeightTree::Entry& first = tree.entries[a];
    const WeightTree::Entry& second = tree.entries[b];
    if (first.value || second.value) {
        const auto dimsOf = [&](ValueId id) {
            return id && model.values[id].constant ? model.values[id].constant->dims : std::vector<Int>{-1};
        };
        return dimsOf(first.value) == dimsOf(second.value);
    }
    return std::ranges::equal(first.children, second.children, [&](WeightTree::EntryId x, WeightTree::EntryId y) {
        return tree.entries[x].name == tree.entries[y].name && areBuiltAlike(tree, model, x, y);
    });
}

WeightTree::EntryId addFold(WeightTree& tree, WeightTree::EntryId parent, std::span<const WeightTree::EntryId> run) {
    WeightTree::Entry fold{.name = fmt::format("{} to {}, like {}", tree.entries[run[1]].step,
                                               tree.entries[run.back()].step, tree.entries[run[0]].step),
                           .parent = parent,
                           .dtype = tree.entries[run[1]].dtype,
                           .isFold = true};
    for (const WeightTree::EntryId id : run.subspan(1)) {
        const WeightTree::Entry& member = tree.entries[id];
        fold.children.push_back(id);
        fold.tensors += member.tensors;
        fold.parameters = checkedAdd(fold.parameters, member.parameters).value_or(kMaxInt);
        fold.bytes = checkedAdd(fold.bytes, member.bytes).value_or(kMaxInt);
        if (member.dtype != fold.dtype) fold.dtype = DType::Unknown;
    }
    return tree.entries.add(std::move(fold));
}

} // namespace

void WeightTree::foldRepeats(const Model& model) {
    constexpr std::size_t kShortestRun = 3;
    const auto isNumbered = [&](EntryId id) { return !entries[id].value && parseInt(entries[id].step); };
    // Parents come first, so each is compared before anything inside it is folded.
    for (const EntryId parent : entries.ids()) {
        const std::vector<EntryId> all = std::exchange(entries[parent].children, {});
        for (std::span rest(all); !rest.empty();) {
            std::size_t length = 1;
            while (length < rest.size() && isNumbered(rest[0]) && isNumbered(rest[length]) &&
                   areBuiltAlike(*this, model, rest[0], rest[length]))
                ++length;
            entries[parent].children.push_back(rest[0]);
            const EntryId fold = length >= kShortestRun ? addFold(*this, parent, rest.first(length)) : EntryId();
            if (fold) entries[parent].children.push_back(fold);
            rest = rest.subspan(fold ? length : 1);
        }
    }
    for (const EntryId parent : entries.ids()) {
        for (int row = 0; const EntryId child : entries[parent].children) {
            entries[child].parent = parent;
            entries[child].row = row++;
        }
    }
}

WeightTree::WeightTree(const Model& model, const Inference& inference) {
    constexpr std::size_t kDeepest = 24;
    std::vector<ValueId> weights;
    for (const ValueId id : model.values.ids()) {
        if (model.values[id].kind == ValueKind::Weight) weights.push_back(id);
    }
    entries.add({});
    const auto addChild = [&](EntryId parent, std::string_view name) {
        const EntryId id = entries.add({std::string(name), parent, static_cast<int>(entries[parent].children.size())});
        entries[id].step = name;
        entries[parent].children.push_back(id);
        return id;
    };
    std::map<std::pair<EntryId, std::string_view>, EntryId> modules;
    const auto moduleIn = [&](EntryId parent, std::string_view step) {
        EntryId& module = modules[{parent, step}];
        if (!module) module = addChild(parent, step);
        return module;
    };
    for (const auto& [key, className] : model.metadata) {
        constexpr std::string_view kModuleKey = "module ";
        if (!key.starts_with(kModuleKey)) continue;
        const std::vector<std::string_view> steps = split(std::string_view(key).substr(kModuleKey.size()), '.');
        if (steps.empty() || steps.size() > kDeepest) continue;
        EntryId at = kRoot;
        for (const std::string_view step : steps) at = moduleIn(at, step);
        entries[at].className = className;
        entries[at].name = fmt::format("{} ({})", steps.back(), className);
    }
    const bool listsModules = !modules.empty();
    if (!listsModules)
        std::ranges::stable_sort(weights, naturallyBefore, [&](ValueId id) { return model.values[id].label(); });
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
            return listsModules || isInside(position - 1) || isInside(position + 1);
        };
        EntryId at = kRoot;
        for (std::size_t depth = 0, dot = 0;
             depth < kDeepest && (dot = rest.find('.', 1)) < rest.size() - 1 && !rest.empty() && holdsOthers(dot);
             ++depth) {
            at = moduleIn(at, rest.substr(0, dot));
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
