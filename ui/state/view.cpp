#include "ui/state/view.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/document/size_guide.h"
#include "core/layout/opening.h"
#include "ui/render/text.h"

namespace shapescope {
namespace {

template <typename Key, typename Items>
Key findNamed(const std::vector<Key>& ids, const Items& items, const std::string& name) {
    const auto found = std::ranges::find_if(ids, [&](Key id) { return items[id].name == name; });
    return found == ids.end() ? Key() : *found;
}

SizedDocument documentFor(const ViewPlan& plan, const View* before, const Progress& progress) {
    if (plan.read || !before) return openDocument(plan.path, plan.request.sizes, plan.saved.sizing, progress);
    if (plan.reinfer) return reinfer(*before->document(), plan.request.sizes, plan.saved.sizing, progress);
    return {before->document(), plan.saved.sizing.values};
}

/// Files that cannot be read leave the model open, with what it had.
void takeMeasurements(const ViewPlan& plan, const Document& document, const View* before, View& view,
                      const Progress& progress) {
    if (plan.data.empty()) return;
    if (before && before->document().get() == &document) view.measurements = before->measurements;
    if (view.measurements && view.measurements->files == plan.data) return;
    try {
        view.measurements =
            std::make_shared<const Measurements>(measure(document, plan.data, BodyTimes::Included, progress));
    } catch (const Error& error) {
        view.dataProblem = error.what();
    }
}

GraphId chooseGraph(const ViewPlan& plan, const Document& document) {
    if (const GraphId holder = graphOf(document.model(), plan.reveal)) return holder;
    if (!plan.request.graph.empty()) return document.graphNamed(plan.request.graph);
    const GraphId remembered = document.model().findGraph(plan.saved.spot.graph);
    return remembered ? remembered : document.workingGraph();
}

std::shared_ptr<SceneBuilder> builderFor(const ViewPlan& plan, const std::shared_ptr<const Document>& document,
                                         const Measurements* measured, const View* before, const Progress& progress) {
    SceneSource source{document, nullptr, plan.options.display, shownNames(*document, plan.saved.renames)};
    source.display.recorded = measured && !measured->recordings.empty();
    const GraphId graph = chooseGraph(plan, *document);
    if (before && before->document() == document) {
        const SceneSource& old = *before->scene.source;
        if (old.outline->folded.graph == graph && old.outline->options == plan.options.folding)
            source.outline = old.outline;
        if (source.outline && old.display == source.display && std::ranges::equal(old.names, source.names))
            return before->builder;
    }
    if (!source.outline) {
        source.outline = std::make_shared<const Outline>(
            makeOutline(document->model(), document->inference(), graph, plan.options.folding, progress));
    }
    return std::make_shared<SceneBuilder>(std::make_shared<const SceneSource>(std::move(source)), textWidth());
}

void layOut(View& view, const ViewPlan& plan, const Progress& progress) {
    if (plan.drawing.source.lock() == view.builder->source()) {
        view.scene = {view.builder->source(), plan.drawing.root};
        return;
    }
    const SceneSource& source = *view.builder->source();
    if (const Member wanted = memberFor(source.document->model(), *source.outline, plan.reveal); wanted.unit)
        openAround(*source.outline, wanted, view.open);
    view.scene = view.builder->build(view.open, Outline::kRoot, progress);
}

} // namespace

SymbolNames shownNames(const Document& document, const Renames& renames) {
    SymbolNames names = document.guide().names();
    for (const SymbolId id : names.ids()) {
        const auto renamed = renames.find(document.inference().names[id]);
        if (renamed != renames.end()) names[id] = renamed->second;
    }
    return names;
}

GraphId graphOf(const Model& model, const Selection& selection) {
    if (selection.node) return model.nodes[selection.node].graph;
    return selection.value ? model.values[selection.value].graph : GraphId();
}

Member memberFor(const Model& model, const Outline& outline, const Selection& selection) {
    if (selection.node) return {outline.folded.unitOf[selection.node]};
    return selection.value ? Member{outline.folded.unitFor(model, selection.value)} : Member{.block = selection.block};
}

NodeId nodeCalled(const Model& model, GraphId graph, const std::string& name) {
    return findNamed(model.graphs[graph].nodes, model.nodes, name);
}

ValueId valueCalled(const Model& model, GraphId graph, const std::string& name) {
    return findNamed(model.graphs[graph].values, model.values, name);
}

BlockId blockNamed(const Outline& outline, const std::string& path) {
    if (const BlockId found = outline.find(path)) return found;
    std::vector<std::string> paths;
    for (const Block& block : outline.blocks) {
        if (block.depth > 0 && block.depth <= 2 && !block.isSeries()) paths.push_back(block.path);
    }
    throw Error(fmt::format("there is no block \"{}\"; the blocks are: {}", path, listed(paths)));
}

View prepareView(const ViewPlan& plan, const View* before, const Progress& progress) {
    const SizedDocument sized = documentFor(plan, before, progress);
    const auto findings = std::async(std::launch::async, [&] { sized.document->findings(); }); // beside the layout
    View view{sized.values, {}, {}, {}, {}};
    takeMeasurements(plan, *sized.document, before, view, progress);
    if (const auto& file = plan.request.view)
        view.otherModel = differenceBetween(identityOf(*sized.document, progress), file->model);
    view.builder = builderFor(plan, sized.document, view.measurements.get(), before, progress);
    const Outline& outline = *view.builder->source()->outline;
    if (!plan.request.scope.empty()) view.scope = blockNamed(outline, plan.request.scope);

    const Spot& spot = plan.saved.spot;
    const GraphId spotGraph =
        spot.graph.empty() ? sized.document->workingGraph() : sized.document->model().findGraph(spot.graph);
    if (plan.request.expand || view.scope) {
        view.open = openLevels(outline, plan.request.expand.value_or(0), view.scope ? view.scope : Outline::kRoot);
    } else if (spot.openBlocks && spotGraph == outline.folded.graph) {
        view.open = openByPaths(outline, *spot.openBlocks);
    } else if (plan.room.isValid() || ignoresRoom(outline)) {
        view.open = openToFit(*view.builder, {plan.room.width(), plan.room.height()}, progress);
    } else {
        view.open = openLevels(outline, 0); // `fitted` starts from this layout, which the builder keeps
        view.awaitsRoom = true;
    }
    layOut(view, plan, progress);
    view.dequantises = std::ranges::any_of(sized.document->inference().nodes,
                                           [](const NodeFacts& node) { return hasTrait(node.op, Trait::Dequantises); });
    sized.document->cost(outline.folded.graph); // whoever asks first works it out, and that must not be the window
    return view;
}

View fitted(View view, const ViewPlan& plan, const Progress& progress) {
    view.open = openToFit(*view.builder, {plan.room.width(), plan.room.height()}, progress);
    view.awaitsRoom = false;
    layOut(view, plan, progress);
    return view;
}

} // namespace shapescope
