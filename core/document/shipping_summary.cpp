#include "core/document/shipping_summary.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/analysis/quantised_parts.h"
#include "core/base/text.h"
#include "core/language/language_summary.h"

namespace shapescope {
namespace {

using SummaryRecord = nlohmann::ordered_json;

SummaryRecord numberOrNull(MaybeInt value) {
    return value ? SummaryRecord(*value) : SummaryRecord();
}

std::vector<std::string> namesOfNodes(const Model& model, const std::vector<NodeId>& nodes) {
    std::vector<std::string> names;
    names.reserve(nodes.size());
    for (const NodeId id : nodes) names.push_back(model.nodes[id].name);
    return names;
}

SummaryRecord layerRecord(const LayerKind& kind) {
    SummaryRecord record{{"positions", kind.positions}};
    if (const std::optional<LanguageAttention>& attention = kind.layer.attention) {
        record["attention"] = {{"heads", attention->heads},
                               {"kv_heads", attention->cachedHeads},
                               {"key_width", attention->keyWidth},
                               {"value_width", attention->valueWidth},
                               {"latent_width", attention->latentWidth},
                               {"window", attention->window},
                               {"reuses_cache", attention->reusesCache}};
    }
    if (!kind.layer.otherMixer.empty()) record["other_mixer"] = kind.layer.otherMixer;
    record["feed_width"] = kind.layer.feedWidth;
    record["experts"] = kind.layer.experts;
    record["active_experts"] = kind.layer.activeExperts;
    return record;
}

SummaryRecord languageRecord(const LanguageSummary& summary, DType cacheDType) {
    const LanguageModel& language = summary.language();
    SummaryRecord layers = SummaryRecord::array();
    for (const LayerKind& kind : summary.kinds()) layers.push_back(layerRecord(kind));
    return {{"architecture", language.architecture},
            {"width", language.width},
            {"vocabulary", language.vocabulary},
            {"longest_context", language.longestContext},
            {"ties_embedding", language.tiesEmbedding ? SummaryRecord(*language.tiesEmbedding) : SummaryRecord()},
            {"parameters", numberOrNull(summary.parameters())},
            {"active_parameters", numberOrNull(summary.activeParameters())},
            {"parameters_are_estimated", summary.isEstimated()},
            {"cache_dtype", infoOf(summary.cacheDType(cacheDType)).name},
            {"quantisation", language.quantisation},
            {"adapter", language.adapter},
            {"tokenizer", language.tokenizer},
            {"chat_template", language.chatTemplate},
            {"agreeing_tensors", summary.check().agreeing},
            {"doubts", summary.doubts()},
            {"layers", layers}};
}

SummaryRecord precisionRecord(const Document& document, const Binding& binding, GraphId entry) {
    const Model& model = document.model();
    const PrecisionGroups groups = precisionGroupsOf(model, document.inference(), entry);
    const QuantisedParts parts = quantisedPartsOf(model, document.inference(), entry, groups);
    SummaryRecord record{{"dtypes", SummaryRecord::array()},
                         {"float_layers", namesOfNodes(model, parts.floatLayers)},
                         {"other_float_nodes", namesOfNodes(model, parts.floatOthers)},
                         {"round_trips", SummaryRecord::array()}};
    for (const PrecisionShare& share : sharesOf(groups, model, binding))
        record["dtypes"].push_back(
            {{"name", share.name}, {"layers", share.layers}, {"macs", numberOrNull(share.macs)}});
    for (const auto& [widening, narrowing] : parts.roundTrips)
        record["round_trips"].push_back(namesOfNodes(model, {widening, narrowing}));
    return record;
}

} // namespace

Facts cacheFacts(const Document& document, const Binding& binding, GraphId graph, DType dtype) {
    const LanguageSummary* language = document.language();
    const GraphCache& cache = document.cache(graph);
    const MaybeInt perToken = language ? language->cacheBytes(1, 1, dtype) : cache.bytesPerToken();
    if (language ? !perToken : cache.isEmpty()) return {};
    const MaybeInt total = language ? language->cacheBytes(binding, dtype) : cache.bytes(binding);
    Facts facts{{"keys and values", total ? humanBytes(*total) : "unknown at these sizes"}};
    if (perToken) facts.emplace_back("for each token", humanBytes(*perToken));
    if (language) facts.emplace_back("dtype", infoOf(language->cacheDType(dtype)).name);
    if (!language) facts.emplace_back("tensors", withThousands(std::ssize(cache.entries())));
    return facts;
}

Facts precisionFacts(const Document& document, const Binding& binding, GraphId graph) {
    constexpr std::size_t kMostNames = 6;
    const Model& model = document.model();
    const PrecisionGroups groups = precisionGroupsOf(model, document.inference(), model.entryOf(graph));
    const QuantisedParts parts = quantisedPartsOf(model, document.inference(), model.entryOf(graph), groups);
    if (!parts.isQuantised) return {};
    Facts facts;
    for (const PrecisionShare& share : sharesOf(groups, model, binding))
        facts.emplace_back(share.name,
                           counted(share.layers, "layer") + (share.macs ? ", " + humanMacs(*share.macs) : ""));
    std::vector<NodeId> trips;
    for (const QuantisedParts::RoundTrip& trip : parts.roundTrips) trips.push_back(trip.narrowing);
    for (const auto& [name, nodes] : {std::pair{"layers in float", parts.floatLayers},
                                      {"others in float", parts.floatOthers},
                                      {"round trips", trips}})
        facts.emplace_back(name, nodes.empty() ? "none" : listed(namesOfNodes(model, nodes), kMostNames));
    return facts;
}

void addShippingFields(SummaryRecord& summary, const Document& document, const Binding& binding, GraphId graph,
                       DType cacheDType) {
    const LanguageSummary* language = document.language();
    const GraphCache& cache = document.cache(graph);
    const GraphId entry = document.model().entryOf(graph);
    summary["kv_cache_bytes"] =
        numberOrNull(language ? language->cacheBytes(binding, cacheDType) : cache.bytes(binding));
    summary["kv_cache_bytes_per_token"] =
        numberOrNull(language ? language->cacheBytes(1, 1, cacheDType) : cache.bytesPerToken());
    if (language) summary["language_model"] = languageRecord(*language, cacheDType);
    if (!document.model().holdsOnlyWeights()) summary["precision"] = precisionRecord(document, binding, entry);
    for (const Arena& arena : arenasAt(document.model(), binding, entry)) {
        if (arena.isEstimate) summary["estimated_arena_bytes"] = arena.bytes;
    }
}

} // namespace shapescope
