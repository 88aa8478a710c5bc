#include "core/edit/block_cut.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/layout/blocks.h"

namespace shapescope {
namespace {

bool liesInScope(const Model& model, ScopeId inner, ScopeId outer) {
    while (inner && inner != outer) inner = model.scopes[inner].parent;
    return static_cast<bool>(inner);
}

/// The picture has no block for a small module, so the file's own are looked up first.
ScopeId moduleAt(const Model& model, const Outline& outline, std::string_view path) {
    while (path.starts_with('/')) path.remove_prefix(1);
    while (path.ends_with('/')) path.remove_suffix(1);
    const bool mayBeEnd = !outline.byPath.contains(std::string(path));
    const std::string tail = fmt::format("/{}", path);
    ScopeId byEnd;
    for (const ScopeId scope : model.scopes.ids()) {
        const std::string whole = model.scopePath(scope);
        if (whole == path) return scope;
        if (mayBeEnd && !byEnd && whole.ends_with(tail)) byEnd = scope;
    }
    return byEnd;
}

[[noreturn]] void refuseBlockPath(const Outline& outline, const std::string& path) {
    std::vector<std::string> paths;
    for (const Block& block : outline.blocks) {
        if (block.depth > 0 && block.depth <= 2 && !block.isSeries()) paths.push_back(block.path);
    }
    throw Error(fmt::format("there is no block \"{}\"; the blocks are: {}", path, listed(paths)));
}

IdVector<NodeId, bool> nodesOfBlock(const Model& model, const Outline& outline, const std::string& path) {
    const ScopeId module = moduleAt(model, outline, path);
    const BlockId found = module ? BlockId() : outline.find(path);
    if (!module && !found) refuseBlockPath(outline, path);
    const auto isDrawnInside = [&](NodeId node) {
        const UnitId unit = outline.folded.unitOf[node];
        for (BlockId id = unit ? outline.places[unit].block : BlockId(); id; id = outline.blocks[id].place.block) {
            if (module ? liesInScope(model, outline.blocks[id].module, module) : id == found) return true;
        }
        return false;
    };
    IdVector<NodeId, bool> inside(model.nodes.size(), false);
    for (const NodeId id : model.mainGraph().nodes) {
        const ScopeId scope = model.nodes[id].scope;
        inside[id] = module && scope ? liesInScope(model, scope, module) : isDrawnInside(id);
    }
    return inside;
}

} // namespace

BlockCut::BlockCut(const Model& model, const Inference& inference, const std::string& path, const Progress& progress) {
    const IdVector<NodeId, bool> inside =
        nodesOfBlock(model, makeOutline(model, inference, Model::kMainGraph, {}, progress), path);
    const Graph& graph = model.mainGraph();
    const auto isData = [&](ValueId value) { return value && inference.types[value].fromData; };
    const auto isOutside = [&](NodeId node) { return !inside[node] && model.nodes[node].graph == Model::kMainGraph; };
    const auto takesData = [&](NodeId node) {
        return isOutside(node) && std::ranges::any_of(model.nodes[node].outputs, isData);
    };
    std::vector<std::string> lesser;
    for (const ValueId input : graph.inputs) foreign_.insert(model.values[input].name);
    for (const NodeId node : graph.order) {
        for (const ValueId id : model.nodes[node].outputs) {
            if (!id) continue;
            const Value& value = model.values[id];
            if (!inside[node]) {
                foreign_.insert(value.name);
            } else if (value.kind == ValueKind::Output ||
                       (isData(id) && std::ranges::any_of(value.consumers, takesData))) {
                outputs_.push_back(value.name);
            } else if (std::ranges::any_of(value.consumers, isOutside)) {
                lesser.push_back(value.name);
            }
        }
    }
    if (outputs_.empty()) outputs_ = std::move(lesser);
    if (outputs_.empty()) throw Error(fmt::format("the main graph takes nothing from the block \"{}\"", path));
}

std::vector<std::string> BlockCut::inputs(const Model& model, const Inference& inference) const {
    const Graph& graph = model.mainGraph();
    IdVector<ValueId, bool> isNeeded(model.values.size(), false);
    std::vector<ValueId> border;
    std::vector<ValueId> pending = graph.outputs;
    while (!pending.empty()) {
        const ValueId id = pending.back();
        pending.pop_back();
        if (isNeeded[id]) continue;
        isNeeded[id] = true;
        const Value& value = model.values[id];
        if (foreign_.contains(value.name)) {
            border.push_back(id);
        } else if (value.producer) {
            model.nodes[value.producer].forEachOperand([&](ValueId operand) { pending.push_back(operand); });
        }
    }

    const auto isAtHand = [&](ValueId id) {
        const Value& value = model.values[id];
        return value.constant || (isNeeded[id] && (inference.types[id].fromData || !foreign_.contains(value.name)));
    };
    IdVector<ValueId, bool> follows(model.values.size(), false);
    for (const NodeId id : graph.order) {
        bool hasOperands = true;
        model.nodes[id].forEachOperand(
            [&](ValueId operand) { hasOperands = hasOperands && (follows[operand] || isAtHand(operand)); });
        for (const ValueId output : model.nodes[id].outputs) {
            if (output) follows[output] = hasOperands && !inference.types[output].fromData;
        }
    }
    std::sort(border.begin(), border.end());
    std::vector<std::string> names;
    for (const ValueId id : border) {
        if (model.values[id].producer && !follows[id]) names.push_back(model.values[id].name);
    }
    return names;
}

} // namespace shapescope
