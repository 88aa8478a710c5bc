#include "ui/state/history.h"

namespace shapescope {

NamedSelection byName(const ShownModel& shown, const Selection& selection) {
    const Model& model = shown.model();
    NamedSelection named;
    if (const GraphId graph = graphOf(model, selection)) named.graph = model.graphs[graph].name;
    if (selection.node) named.node = model.nodes[selection.node].name;
    if (selection.value) named.value = model.values[selection.value].name;
    if (selection.block) named.block = shown.outline().blocks[selection.block].path;
    return named;
}

Selection foundIn(const View& view, const NamedSelection& named) {
    const Model& model = view.document()->model();
    const GraphId graph = model.findGraph(named.graph);
    Selection found;
    if (graph && !named.node.empty()) found.node = nodeCalled(model, graph, named.node);
    if (graph && !named.value.empty()) found.value = valueCalled(model, graph, named.value);
    if (!named.block.empty()) found.block = view.scene.outline().find(named.block);
    return found;
}

} // namespace shapescope
