#include "core/library/entry.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "core/compare/traits.h"
#include "core/formats/catalogue.h"
#include "core/infer/dialect.h"

namespace shapescope {
namespace {

Sketch sketchOf(const Document& document, const Traits& traits) {
    const Model& model = document.model();
    std::unordered_map<Digest, Digest> seen;
    std::vector<std::uint32_t> digests;
    // The second Conv is another feature than the first, so that counts matter.
    const auto add = [&](Digest feature) {
        digests.push_back(static_cast<std::uint32_t>(digestOf(feature, seen[feature]++)));
    };
    IdVector<NodeId, Digest> wiring;
    for (const NodeDigests& node : traits.nodes) wiring.add(node.op);
    for (const Digest depth : {0U, 1U, 2U, 3U}) {
        IdVector<NodeId, Digest> wider;
        for (const NodeId id : model.nodes.ids()) {
            add(wiring[id]);
            Digest digest = digestOf(traits.nodes[id].op, depth);
            model.nodes[id].forEachOperand([&](ValueId operand) {
                const NodeId producer = model.values[operand].producer;
                digest = digestOf(digest, producer ? wiring[producer] : 0);
            });
            wider.add(digest);
        }
        wiring = std::move(wider);
    }
    for (const NodeDigests& node : traits.nodes) add(node.own);
    for (const ValueId id : model.values.ids()) {
        if (model.holdsOnlyWeights()) add(digestOf(namelessType(document.inference().types[id])));
    }
    Sketch sketch{std::vector<std::uint32_t>(std::min(digests.size(), Sketch::kSize)), std::ssize(digests)};
    std::ranges::partial_sort_copy(digests, sketch.lowest);
    return sketch;
}

std::string storedHashOf(const Model& model) {
    const std::string_view key = flavourOf(model.format).hashKey;
    if (key.empty()) return {};
    std::vector<std::string> hashes{std::string(lookUp(model.metadata, key))};
    for (const Graph& graph : model.graphs) hashes.emplace_back(lookUp(graph.metadata, key));
    std::erase(hashes, "");
    return joined(hashes, " ");
}

} // namespace

double Sketch::similarity(const Sketch& other) const {
    // Among the lowest digests of both together, each one's own list is complete.
    std::size_t ours = 0;
    std::size_t theirs = 0;
    std::size_t seen = 0;
    std::size_t shared = 0;
    for (; seen < kSize && (ours < lowest.size() || theirs < other.lowest.size()); ++seen) {
        const std::uint64_t a = ours < lowest.size() ? lowest[ours] : UINT64_MAX;
        const std::uint64_t b = theirs < other.lowest.size() ? other.lowest[theirs] : UINT64_MAX;
        shared += a == b ? 1 : 0;
        ours += a <= b ? 1 : 0;
        theirs += b <= a ? 1 : 0;
    }
    // Exact for the counts alone: one cannot share more than the smaller has.
    const double most = static_cast<double>(std::min(features, other.features)) /
                        static_cast<double>(std::max<Int>({features, other.features, 1}));
    return seen == 0 ? 0 : std::min(most, static_cast<double>(shared) / static_cast<double>(seen));
}

LibraryEntry entryOf(const Document& document) {
    constexpr std::size_t kMostSymbols = 100;
    const Model& model = document.model();
    const Inference& inference = document.inference();
    const CostModel& cost = document.cost();
    LibraryEntry entry{document.file().string(),
                       {},
                       model.format,
                       std::ssize(model.nodes),
                       std::ssize(model.mainGraph().nodes),
                       cost.parameters(),
                       cost.tensorCount(),
                       cost.unknownCount()};
    for (const Finding& finding : document.findings()) {
        entry.errors += finding.severity == Severity::Error ? 1 : 0;
        entry.warnings += finding.severity == Severity::Warning ? 1 : 0;
        if (finding.rule == RuleId::FrozenDim && finding.symbol)
            entry.frozenSymbols.push_back(inference.names[finding.symbol]);
    }
    std::set<DType> dtypes;
    for (const TensorType& type : inference.types) {
        if (type.dtype != DType::Unknown && !takesNoMemory(type)) dtypes.insert(type.dtype);
    }
    for (const DType dtype : dtypes) entry.dtypes.emplace_back(infoOf(dtype).name);
    for (const SymbolId id : inference.symbols.ids()) {
        if (inference.symbols[id].used && entry.symbols.size() < kMostSymbols)
            entry.symbols.push_back(inference.names[id]);
    }
    for (const Node& node : model.nodes) entry.operators[std::string(shortName(model.format, node))] += 1;
    const Traits traits(document);
    entry.storedHash = storedHashOf(model);
    entry.fingerprint = fmt::format("{:016x}", fingerprintOf(document, traits));
    entry.sketch = sketchOf(document, traits);
    return entry;
}

std::string entryJson(const LibraryEntry& entry, std::optional<double> similarity) {
    using Object = nlohmann::ordered_json;
    Object row{{"path", entry.path},
               {"format", entry.format},
               {"nodes", entry.mainNodes},
               {"nodes_in_all_graphs", entry.nodes},
               {"parameters", entry.parameters},
               {"symbols", entry.symbols},
               {"tensors", entry.tensors},
               {"unknown_tensors", entry.unknownTensors},
               {"fingerprint", entry.fingerprint},
               {"error", nullptr},
               {"frozen_symbols", entry.frozenSymbols},
               {"dtypes", entry.dtypes},
               {"errors", entry.errors},
               {"warnings", entry.warnings},
               {"graph_hash", entry.storedHash.empty() ? Object() : Object(entry.storedHash)},
               {"operators", entry.operators}};
    if (!entry.error.empty()) {
        for (Object& value : row) value = nullptr;
        row["path"] = entry.path;
        row["error"] = entry.error;
    }
    if (similarity) row["similarity"] = std::round(*similarity * 1000) / 1000;
    return row.dump(-1, ' ', false, Object::error_handler_t::replace);
}

} // namespace shapescope
