#include "ui/state/view.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/layout/opening.h"
#include "ui/render/text.h"

namespace shapescope {
namespace {

// A usual window's canvas, at the smallest zoom that is comfortable to read.
constexpr Extent kFirstViewRoom{1400, 1280};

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

GraphId chooseGraph(const ViewPlan& plan, const Document& document) {
    if (const GraphId holder = graphOf(document.model(), plan.reveal)) return holder;
    if (!plan.request.graph.empty()) return document.graphNamed(plan.request.graph);
    const GraphId remembered = document.model().findGraph(plan.saved.spot.graph);
    return remembered ? remembered : Model::kMainGraph;
}

std::shared_ptr<SceneBuilder> builderFor(const ViewPlan& plan, const std::shared_ptr<const Document>& document,
                                         const View* before, const Progress& progress) {
    SceneSource source{document, nullptr, plan.options.display, document->inference().displayNames()};
    for (const SymbolId id : source.names.ids()) {
        const auto renamed = plan.saved.renames.find(document->inference().names[id]);
        if (renamed != plan.saved.renames.end()) source.names[id] = renamed->second;
    }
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

} // namespace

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

std::set<std::string> openPaths(const Outline& outline, const OpenBlocks& open) {
    std::set<std::string> paths;
    for (const BlockId id : outline.blocks.ids()) {
        if (open[id] && id != Outline::kRoot) paths.insert(outline.blocks[id].path);
    }
    return paths;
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
    View view{sized.values, builderFor(plan, sized.document, before, progress), {}, {}, {}};
    const Outline& outline = *view.builder->source()->outline;
    if (!plan.request.scope.empty()) view.scope = blockNamed(outline, plan.request.scope);

    const Spot& spot = plan.saved.spot;
    const GraphId spotGraph = spot.graph.empty() ? Model::kMainGraph : sized.document->model().findGraph(spot.graph);
    if (plan.request.expand || view.scope) {
        view.open = openLevels(outline, plan.request.expand.value_or(0), view.scope ? view.scope : Outline::kRoot);
    } else if (spot.openBlocks && spotGraph == outline.folded.graph) {
        for (const Block& block : outline.blocks) view.open.add(spot.openBlocks->contains(block.path));
    } else {
        view.open = openToFit(*view.builder, kFirstViewRoom, progress);
    }
    if (const Member wanted = memberFor(sized.document->model(), outline, plan.reveal); wanted.unit)
        openAround(outline, wanted, view.open);
    view.scene = view.builder->build(view.open, Outline::kRoot, progress);
    sized.document->cost(outline.folded.graph); // whoever asks first works it out, and that must not be the window
    return view;
}

} // namespace shapescope
