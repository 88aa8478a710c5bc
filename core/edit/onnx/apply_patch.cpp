#include "core/edit/onnx/apply_patch.h"

#include "core/edit/onnx/new_records.h"

namespace shapescope::onnx {
namespace {

void insertPatchNodes(const Model& model, const Patch& patch, Records& nodes) {
    UniqueNames names;
    for (const auto& node : nodes) names.take(std::string(node->text(node_field::Name)));
    std::map<NodeId, Records> before;
    for (const Patch::NewNode& node : patch.nodes) {
        before[node.before].push_back(std::make_unique<Record>(
            nodeRecord(names.make(node.output), node.op, node.inputs, node.output, node.attributes)));
    }
    Records all;
    const auto addThoseBefore = [&](NodeId id) {
        if (const auto found = before.find(id); found != before.end())
            std::ranges::move(found->second, std::back_inserter(all));
    };
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        addThoseBefore(model.mainGraph().nodes[i]);
        all.push_back(std::move(nodes[i]));
    }
    addThoseBefore({});
    nodes = std::move(all);
}

} // namespace

void applyPatch(Draft& draft, const Patch& patch) {
    const Model& model = draft.model();
    const std::vector<Record*> nodes = draft.main().nodes();
    std::unordered_map<NodeId, Record*> records;
    for (std::size_t i = 0; i < nodes.size(); ++i) records[model.mainGraph().nodes[i]] = nodes[i];

    for (const Patch::NewInput& input : patch.inputs)
        records.at(input.node)->setAt(node_field::Input, input.position, input.value);
    for (const Patch::DroppedAttribute& dropped : patch.droppedAttributes) {
        records.at(dropped.node)->removeIf(node_field::Attribute, [&](Record& attribute) {
            return attribute.text(attribute_field::Name) == dropped.name;
        });
    }
    for (const Patch::Constant& constant : patch.constants) {
        draft.newName(constant.name); // only so that later edits keep clear of it
        addInitializer(draft, tensorRecord(constant.name, constant.tensor));
    }
    for (const Patch::NewNode& node : patch.nodes) draft.newName(node.output);
    draft.main().record->rewrite(graph_field::Node, [&](Records& all) { insertPatchNodes(model, patch, all); });
    for (const std::string& change : patch.changes) draft.note(change);
    draft.changed();
}

} // namespace shapescope::onnx
