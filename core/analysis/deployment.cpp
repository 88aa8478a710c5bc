#include "core/analysis/deployment.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/analysis/cost.h"
#include "core/analysis/estimated_arena.h"
#include "core/base/text.h"
#include "core/formats/catalogue.h"
#include "core/infer/dialect.h"

namespace shapescope {
namespace {

Int mostBytesInUse(const std::vector<PlannedTensor>& tensors) {
    // Views, and values written in place, share an offset; the bytes there count once.
    std::vector<std::tuple<std::size_t, bool, Int, Int>> events;
    for (const PlannedTensor& tensor : tensors) {
        events.emplace_back(tensor.first, false, tensor.offset, tensor.bytes);
        events.emplace_back(tensor.last, true, tensor.offset, tensor.bytes);
    }
    std::ranges::sort(events);
    std::map<Int, std::multiset<Int>> byOffset;
    Int inUse = 0;
    Int most = 0;
    for (const auto& [step, ends, offset, bytes] : events) {
        std::multiset<Int>& sizes = byOffset[offset];
        inUse -= sizes.empty() ? 0 : *sizes.rbegin();
        if (ends) {
            sizes.erase(sizes.find(bytes));
        } else {
            sizes.insert(bytes);
        }
        inUse = checkedAdd(inUse, sizes.empty() ? 0 : *sizes.rbegin()).value_or(kMaxInt);
        most = std::max(most, inUse);
    }
    return most;
}

/// The names of the values whose bytes this one may have while they are still alive.
std::vector<std::string_view> possibleOwners(const Model& model, const Value& value) {
    std::vector<std::string_view> names;
    if (!value.tiedTo().empty()) names.push_back(value.tiedTo());
    if (!value.producer || !names.empty()) return names;
    model.nodes[value.producer].forEachOperand(
        [&](ValueId operand) { names.emplace_back(model.values[operand].name); });
    return names;
}

std::string countedNames(const std::map<std::string, Int>& counts) {
    std::vector<std::pair<std::string, Int>> sorted(counts.begin(), counts.end());
    std::ranges::stable_sort(sorted, std::greater(), &std::pair<std::string, Int>::second);
    std::vector<std::string> parts;
    parts.reserve(sorted.size());
    for (const auto& [name, count] : sorted) parts.push_back(count == 1 ? name : fmt::format("{} × {}", count, name));
    return listed(parts);
}

} // namespace

std::vector<Arena> arenasOf(const Model& model, const Inference& inference, GraphId graph) {
    const Graph& method = model.graphs[graph];
    std::unordered_map<NodeId, std::size_t> steps;
    for (const NodeId id : method.nodes) steps.emplace(id, steps.size());
    const std::size_t end = std::max<std::size_t>(steps.size(), 1) - 1;
    std::vector<Arena> arenas;
    for (const Int bytes : method.plan.arenas) arenas.push_back({std::ssize(arenas), bytes});
    std::unordered_map<std::string_view, std::pair<Int, std::size_t>> positions;
    for (const auto& [id, arena, offset] : method.plan.tensors) {
        const Value& value = model.values[id];
        const TensorType& type = inference.types[id];
        const auto dims = type.shape ? constantsOf(*type.shape) : std::nullopt;
        if (arena < 0 || arena >= std::ssize(arenas) || !dims) continue;
        PlannedTensor tensor{id, offset, bytesOf(type.dtype, productOf(*dims)).value_or(0),
                             value.producer ? steps[value.producer] : 0};
        const bool lasts = value.kind == ValueKind::Weight && value.tiedTo().empty();
        tensor.last = value.kind == ValueKind::Output || value.isState() || lasts ? end : tensor.first;
        for (const NodeId user : value.consumers) tensor.last = std::max(tensor.last, steps[user]);
        // A view, or a result that is written over an operand, only keeps those bytes alive for longer.
        std::vector<PlannedTensor>& tensors = arenas[static_cast<std::size_t>(arena)].tensors;
        std::size_t position = tensors.size();
        for (const std::string_view name : possibleOwners(model, value)) {
            const auto owner = positions.find(name);
            if (owner != positions.end() && owner->second.first == arena &&
                tensors[owner->second.second].offset == offset)
                position = owner->second.second;
        }
        if (position == tensors.size()) tensors.push_back(tensor);
        tensors[position].bytes = std::max(tensors[position].bytes, tensor.bytes);
        tensors[position].last = std::max(tensors[position].last, tensor.last);
        positions[value.name] = {arena, position};
    }
    std::erase_if(arenas, [](const Arena& arena) { return arena.bytes <= 0; });
    for (Arena& arena : arenas) arena.mostInUse = mostBytesInUse(arena.tensors);
    return arenas;
}

std::vector<Arena> arenasAt(const Model& model, const Binding& binding, GraphId graph) {
    if (!flavourOf(model.format).runtimePlansArena) return arenasOf(model, binding.inference(), graph);
    std::optional<Arena> arena = estimatedArena(model, binding, graph);
    if (!arena) return {};
    arena->mostInUse = mostBytesInUse(arena->tensors);
    return {std::move(*arena)};
}

Delegation delegationOf(const Model& model, GraphId graph) {
    Delegation result;
    for (const NodeId id : model.graphs[graph].nodes) {
        const Node& node = model.nodes[id];
        if (!hasTrait(findOperator(model.format, node), Trait::Delegates)) {
            if (node.domain->empty()) result.fallbacks[std::string(shortName(model.format, node))] += 1;
            continue;
        }
        Delegation::Backend& backend = result.backends[node.op];
        backend.calls += 1;
        backend.blobBytes = checkedAdd(backend.blobBytes, blobBytesOf(node)).value_or(kMaxInt);
        for (const auto& [role, body] : node.bodies()) {
            for (const NodeId inner : model.graphs[body].nodes) backend.operators[model.nodes[inner].op] += 1;
        }
    }
    return result;
}

Facts planFacts(const Model& model, const Binding& binding, GraphId graph) {
    Facts facts;
    for (const Arena& arena : arenasAt(model, binding, graph)) {
        facts.emplace_back(arena.isEstimate ? "estimated arena" : fmt::format("arena {}", arena.id),
                           fmt::format("{} for {}; at most {} in use at once", counted(arena.bytes, "byte"),
                                       counted(std::ssize(arena.tensors), "tensor"), withThousands(arena.mostInUse)));
    }
    return facts;
}

Facts delegationFacts(const Model& model, GraphId graph) {
    const bool mayDelegate = flavourOf(model.format).isCompiled() || !model.fileParts.empty();
    if (!mayDelegate || model.graphs[graph].nodes.empty()) return {};
    const Delegation delegation = delegationOf(model, graph);
    Facts facts;
    for (const auto& [name, backend] : delegation.backends) {
        std::string text = counted(backend.calls, "call");
        if (backend.blobBytes > 0) text += ", " + humanBytes(backend.blobBytes);
        if (!backend.operators.empty()) text += ": " + countedNames(backend.operators);
        facts.emplace_back(name, std::move(text));
    }
    if (facts.empty()) facts.emplace_back("delegated", "nothing");
    if (std::ranges::any_of(delegation.backends, [](const auto& each) { return each.second.operators.empty(); }))
        facts.emplace_back("parameters", "unknown, and not counted, inside a blob that cannot be opened");
    facts.emplace_back("falls back", delegation.fallbacks.empty() ? "nothing" : countedNames(delegation.fallbacks));
    return facts;
}

Facts fileFacts(const Model& model) {
    double total = 0;
    for (const FilePart& part : model.fileParts) total += static_cast<double>(part.bytes);
    Facts facts;
    for (const FilePart& part : model.fileParts)
        facts.emplace_back(part.name, fmt::format("{} ({:.0f}%)", humanBytes(part.bytes),
                                                  100 * static_cast<double>(part.bytes) / std::max(total, 1.0)));
    return facts;
}

} // namespace shapescope
