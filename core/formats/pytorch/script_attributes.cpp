#include <algorithm>

#include "core/formats/pytorch/script_packed.h"
#include "core/formats/pytorch/script_writer.h"
#include "core/model/call_draft.h"

// The attributes of modules, which a script can write as it does variables. The graph is that of the first call after
// loading, so an attribute starts as the file has it.

namespace shapescope::pytorch {

Item ScriptWriter::unreadable() {
    return callOperator("prim::Unreadable", {});
}

ScriptWriter::Slot ScriptWriter::slotOf(const Item& module, std::string_view name) {
    const std::size_t number = moduleNumbers_.try_emplace(module.object, moduleNumbers_.size()).first->second;
    return {module, std::string(name), number};
}

Item ScriptWriter::readAttribute(const Slot& slot) {
    const auto found = written_.find(slot);
    if (found != written_.end()) return upToDate(found->second);
    if (losses_ > 0 && archive_.isWritten(slot.name)) return unreadable();
    return upToDate(attributeAtStart(slot, loops_.size()));
}

/// As it is at the start of an iteration of the loop at this depth, or for 0 of the call. A loop learns only here that
/// it must carry the attribute, because the write may be in any method that its body calls.
Item ScriptWriter::attributeAtStart(const Slot& slot, std::size_t depth) {
    if (depth == 0) return archive_.attribute(slot.module, slot.name);
    OpenLoop& open = *loops_[depth - 1];
    for (const auto& [carried, inside] : open.attributes) {
        if (carried.key() == slot.key()) return inside;
    }
    const auto found = open.writtenBefore.find(slot);
    Item start = upToDate(found == open.writtenBefore.end() ? attributeAtStart(slot, depth - 1) : found->second);
    if (start.kind == Item::Kind::Unset || !archive_.isWritten(slot.name)) return start;
    spend(open.attributes.size());
    if (archive_.isEdited(slot.name) && start.kind == Item::Kind::List && start.keys.empty()) {
        const GraphId inner = std::exchange(graph_, open.outer);
        if (archive_.holdsTensorList(slot.module, slot.name)) start.name = "Tensor";
        start = asGrowingList(start);
        graph_ = inner;
    }
    return open.attributes.emplace_back(slot, carry(start, open.body, open.initial)).second;
}

void ScriptWriter::forgetAttributes() {
    written_.clear();
    ++losses_;
}

/// Expects `written_` to be what the second branch left.
void ScriptWriter::mergeAttributes(Written then, const std::array<GraphId, 2>& bodies, Node& node) {
    Written otherwise = std::exchange(written_, {});
    const auto complete = [&](Written& side, const Written& other) {
        for (const Slot& slot : std::views::keys(other)) {
            if (!side.contains(slot)) side.emplace(slot, readAttribute(slot));
        }
    };
    complete(then, otherwise);
    complete(otherwise, then);
    for (const auto& [slot, item] : then) written_.emplace(slot, merge(item, otherwise.at(slot), bodies, node));
}

void ScriptWriter::restoreModules() {
    for (const Item& module : archive_.modulesToRestore()) {
        invoke(archive_.find(module.object->text).method("__setstate__"), {module, archive_.stateOf(module)});
        for (auto& [slot, item] : std::exchange(written_, {}))
            archive_.restore(slot.module, slot.name, std::move(item));
    }
}

void ScriptWriter::storeAttributes() {
    for (const auto& [slot, item] : std::exchange(written_, {})) {
        if (item.isConstant() || item.kind == Item::Kind::Module) continue;
        Node node{.op = "prim::SetAttr"};
        addArgument(node, "name", Argument::ofText(memberPath(slot.module.name, slot.name)));
        addArgument(node, "value", upToDate(item).asArgument());
        add(std::move(node));
    }
}

} // namespace shapescope::pytorch
