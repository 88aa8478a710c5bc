#include <fmt/format.h>

#include "core/analysis/deployment.h"
#include "core/analysis/weight_tree.h"
#include "core/base/text.h"
#include "core/document/size_guide.h"
#include "core/document/summary.h"
#include "core/formats/formats.h"
#include "core/language/language_text.h"
#include "ui/panels/inspector_page.h"
#include "ui/panels/sections.h"

namespace shapescope {
namespace {

constexpr std::size_t kFewRanked = 8;

void addParameterCounts(Sheet& page) {
    const CostModel& cost = page.shown().document().cost();
    page.fact("learned parameters", page.plain(learnedLine(cost)));
    if (cost.learned().count != cost.parameters() || !cost.countsAllParameters())
        page.fact("parameters", page.plain(parametersLine(cost)));
}

void describeParameters(InspectorPage& page) {
    const Model& model = page.shown().model();
    const Inference& inference = page.shown().inference();
    startTopic(page, "Parameters",
               "Learned parameters are those that training has set. The rest are running statistics, scales, constants "
               "and an optimiser's state. The bytes are those of all.");
    addParameterCounts(page);
    const Int total = page.shown().document().cost().weightBytes();
    page.fact("bytes", page.plain(humanBytes(total)));
    addFacts(page, "By dtype", weightsByDType(model, inference));
    std::vector<std::pair<Int, ValueId>> weights;
    for (const ValueId id : model.values.ids()) {
        const Int count = parameterCount(model.values[id], inference.types[id]);
        if (count > 0) weights.emplace_back(bytesOf(inference.types[id].dtype, count).value_or(0), id);
    }
    std::ranges::stable_sort(weights, std::greater(), &std::pair<Int, ValueId>::first);
    if (!weights.empty()) page.heading("Largest");
    page.list(Fold::Ranking, weights.size(), kFewRanked, [&](std::size_t i) {
        const Phrase size =
            page.plain(humanBytes(weights[i].first)) + page.quiet(" · " + shareOfWhole(weights[i].first, total));
        page.line(page.name(weights[i].second, page.roomBeside(size)), size);
    });
}

void addCostByOperator(InspectorPage& page, const Part& part, std::string_view heading) {
    const MaybeInt total = part.macs(page.binding);
    if (total.value_or(0) <= 0) return;
    std::map<std::size_t, Int> byKind;
    for (const Part::Work& work : part.work()) byKind[work.kind] += Part::macsOf(work, page.binding).value_or(0);
    std::vector<std::pair<std::size_t, Int>> ranked(byKind.begin(), byKind.end());
    std::ranges::stable_sort(ranked, std::greater(), &std::pair<std::size_t, Int>::second);
    page.heading(heading);
    page.list(Fold::Holds, ranked.size(), kFewRanked, [&](std::size_t i) {
        const Part::Kind& kind = part.kinds()[ranked[i].first];
        const double share = static_cast<double>(ranked[i].second) / static_cast<double>(*total);
        page.fact(kind.name, page.bar(share, page.theme().header(kind.family)) +
                                 page.plain(shareOfWhole(ranked[i].second, total)));
    });
}

void addCostliestNodes(InspectorPage& page, const Part& part) {
    std::vector<std::pair<Int, const Part::Work*>> ranked;
    for (const Part::Work& work : part.work()) {
        if (const MaybeInt macs = Part::macsOf(work, page.binding)) ranked.emplace_back(*macs, &work);
    }
    if (ranked.empty()) return;
    std::ranges::stable_sort(ranked, std::greater(), &std::pair<Int, const Part::Work*>::first);
    const MaybeInt total = part.macs(page.binding);
    page.heading("Costliest, with those that cost the same");
    page.list(Fold::Ranking, ranked.size(), kFewRanked, [&](std::size_t i) {
        const std::vector<NodeId>& nodes = ranked[i].second->nodes;
        const std::string share = shareOfWhole(ranked[i].first, total);
        const Phrase others = page.quiet(nodes.size() > 1 ? " +" + withThousands(std::ssize(nodes) - 1) : "");
        const Phrase cost = page.plain(humanMacs(ranked[i].first)) + page.quiet(share.empty() ? "" : " · " + share);
        page.line(page.name(nodes.front(), page.roomBeside(cost + others)) + others, cost);
    });
}

void describeCompute(InspectorPage& page) {
    startTopic(page, "Multiply-adds",
               "Those of one run's matrix products, convolutions, attention and recurrences. A GMAC is a billion of "
               "them, or about 2 GFLOP.");
    const PartOfView* summed = page.parts.of({});
    if (!summed || !page.totals) return;
    addCost(page, *summed, page.shown().model().graphs[page.shown().graph()].isEntry());
    addCostByOperator(page, summed->part, "By operator");
    addCostliestNodes(page, summed->part);
}

void addSymbol(InspectorPage& page, SymbolId id) {
    const Symbol& symbol = page.shown().inference().symbols[id];
    const MaybeInt value = page.binding.value(id);
    page.gap();
    page.line(page.code(StyledText{{page.shown().names()[id], Span::Style::Symbol, id}}),
              value ? page.plain(withThousands(*value)) : Phrase());
    if (symbol.equals.known()) {
        page.fact("always", page.code(page.types().size(symbol.equals)));
    } else if (symbol.kind == Symbol::Kind::Free) {
        page.fact("allowed", page.plain(page.shown().document().guide().demandText(id, page.shown().names())));
    } else {
        page.fact("allowed", page.plain(rangeText(symbol.range)));
    }
    if (symbol.limit.isSymbolic()) page.fact("at most", page.code(page.types().size(symbol.limit)));
    const Phrase lead = page.quiet(symbol.node ? "decided by data at" : "axis of");
    if (symbol.node) page.line(lead, page.name(symbol.node, page.roomBeside(lead)));
    if (!symbol.node && symbol.input) page.line(lead, page.name(symbol.input, page.roomBeside(lead)));
}

void describeAxes(InspectorPage& page) {
    const Inference& inference = page.shown().inference();
    std::vector<SymbolId> used;
    for (const SymbolId id : inference.symbols.ids()) {
        if (inference.symbols[id].used) used.push_back(id);
    }
    const bool isBounded = page.shown().document().cost(page.shown().graph()).isAtUpperBounds();
    startTopic(page, "Dynamic axes",
               !used.empty() ? "Sizes that can change from run to run. Click one to light every tensor that has it."
               : isBounded   ? "The file names no symbols. Sizes marked ≤ can be anything up to that bound."
                             : "No size has a symbol. What if… shows how the model would take other inputs.");
    page.list(Fold::Ranking, used.size(), kFewRanked, [&](std::size_t i) { addSymbol(page, used[i]); });
    addEnds(page, Fold::Inputs, page.shown().model().graphs[page.shown().model().entryOf(page.shown().graph())].inputs);
}

Metadata graphMetadata(const Model& model, const Graph& graph) {
    Metadata entries;
    for (const auto& [domain, version] : graph.opsets) {
        if (!domain.empty()) entries.emplace_back("imports", fmt::format("{} {}", domain, version));
    }
    if (graph.kind == GraphKind::Main) entries.insert(entries.end(), model.metadata.begin(), model.metadata.end());
    entries.insert(entries.end(), graph.metadata.begin(), graph.metadata.end());
    return entries;
}

/// The ends of the graph, with those of its cache as one thing.
void addEndsAndCache(InspectorPage& page, const Graph& graph) {
    std::vector<ValueId> cached;
    if (graph.isEntry() && page.totals) {
        for (const auto& [past, present] : page.shown().document().cache(page.shown().graph()).entries())
            cached.insert(cached.end(), {past, present});
        std::erase(cached, ValueId());
    }
    const std::set<ValueId> apart(cached.begin(), cached.end());
    for (auto [which, ends] : {std::pair{Fold::Inputs, graph.inputs}, {Fold::Outputs, graph.outputs}}) {
        std::erase_if(ends, [&](ValueId id) { return apart.contains(id); });
        addEnds(page, which, ends);
    }
    if (page.totals && graph.isEntry()) addFacts(page, "Cache", page.totals->cacheFacts);
    page.list(Fold::Cache, cached.size(), 2, [&](std::size_t i) { page.tensor("", cached[i], page.binding); });
}

void addLanguage(Sheet& page, const LanguageSummary& summary) {
    constexpr std::size_t kLongestTemplate = 20'000;
    addFacts(page, "Language model", languageFacts(summary));
    const std::string& chat = summary.language().chatTemplate;
    if (!chat.empty() && page.fold(Fold::ChatTemplate, "Chat template")) {
        QStringList lines;
        for (const std::string_view line : split(std::string_view(chat).substr(0, kLongestTemplate), '\n'))
            lines += html(line);
        page.paragraph(monospaced(lines.join("<br>")));
    }
}

} // namespace

void addFacts(Sheet& page, std::string_view heading, const Metadata& facts) {
    if (!facts.empty()) page.heading(heading);
    for (const auto& [name, text] : facts) page.fact(name, page.plain(text));
}

void startTopic(Sheet& page, std::string_view title, std::string_view explanation) {
    page.headline(title, "");
    page.actions({page.action("topic", static_cast<std::size_t>(Topic::Model), "Back to the model")});
    page.paragraph(page.muted(explanation));
}

void describeGraph(InspectorPage& page) {
    constexpr std::size_t kMostDefaultItems = 200;
    const ShownModel& shown = page.shown();
    const Model& model = shown.model();
    const Graph& graph = model.graphs[shown.graph()];
    if (graph.kind == GraphKind::Main) {
        page.headline(modelTitle(shown.document().file()), formatLine(model));
    } else {
        page.headline(graph.name, kindName(graph.kind));
    }
    if (graph.owner) {
        const Phrase lead = page.quiet(graph.kind == GraphKind::Function ? "first call" : "body of");
        page.line(lead, page.name(graph.owner, page.roomBeside(lead)));
    }
    if (const LanguageSummary* language = shown.document().language()) addLanguage(page, *language);
    addEndsAndCache(page, graph);
    if (model.holdsOnlyWeights()) {
        if (shown.document().language() && !model.values.empty()) page.heading("Stored");
        if (!model.values.empty()) addParameterCounts(page);
        addFacts(page, "By dtype", weightsByDType(model, shown.inference()));
    } else if (const PartOfView* summed = page.parts.of({}); summed && page.totals) {
        addCost(page, *summed, graph.isEntry());
        addHolds(page, summed->part);
    }
    if (graph.isEntry()) {
        addFacts(page, "Delegates", delegationFacts(model, shown.graph()));
        addFacts(page, "File", fileFacts(model));
    }
    if (!graph.defaults.empty()) page.heading("Defaults");
    for (const Attribute& attribute : graph.defaults)
        page.fact(attribute.name, page.code(attributeText(model, {}, attribute, kMostDefaultItems)));
    addFoldedMetadata(page, graphMetadata(model, graph));
}

void describeTopic(InspectorPage& page, Topic topic) {
    switch (topic) {
        case Topic::Parameters:
            return describeParameters(page);
        case Topic::Compute:
            return describeCompute(page);
        case Topic::Precision:
            return describePrecision(page);
        case Topic::Axes:
            return describeAxes(page);
        default:
            return describeGraph(page);
    }
}

} // namespace shapescope
