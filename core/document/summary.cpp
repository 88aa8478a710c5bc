#include "core/document/summary.h"

#include <fmt/format.h>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/analysis/deployment.h"
#include "core/analysis/type_text.h"
#include "core/analysis/weight_tree.h"
#include "core/base/text.h"
#include "core/document/shipping_summary.h"
#include "core/formats/formats.h"
#include "core/formats/hints.h"
#include "core/language/language_text.h"

namespace shapescope {
namespace {

std::string section(std::string_view title, const Facts& rows) {
    constexpr std::size_t kMaxRows = 40;
    constexpr std::size_t kWidestName = 40;
    if (rows.empty()) return {};
    const std::span shown(rows.data(), std::min(rows.size(), kMaxRows));
    std::size_t width = 0;
    for (const auto& row : shown) width = std::max(width, std::min(row.first.size(), kWidestName));
    std::string text = fmt::format("\n{}\n", title);
    for (const auto& [name, value] : shown)
        text += fmt::format("  {:{}}  {}\n", printable(name), width, printable(value));
    if (rows.size() > shown.size()) text += fmt::format("  … and {} more\n", rows.size() - shown.size());
    return text;
}

Facts valueRows(const Document& document, const Binding& binding, const std::vector<ValueId>& values) {
    const TypeWriter writer(document.inference().names);
    Facts rows;
    for (const ValueId id : values) {
        const TensorType& type = document.inference().types[id];
        std::string text = plainText(writer.type(type));
        if (const std::string sizes = plainText(writer.shape(type, &binding)); sizes != plainText(writer.shape(type)))
            text += " = " + sizes;
        rows.emplace_back(document.model().values[id].label(), text);
    }
    return rows;
}

Facts symbolRows(const Document& document, const Binding& binding) {
    const Inference& inference = document.inference();
    Facts rows;
    for (const SymbolId id : inference.symbols.ids()) {
        const Symbol& symbol = inference.symbols[id];
        if (!symbol.used) continue;
        std::string text = rangeText(symbol.range);
        if (const MaybeInt value = binding.value(id)) text += fmt::format(", now {}", *value);
        if (symbol.equals.known()) text += ", always " + print(symbol.equals, inference.names);
        if (symbol.limit.isSymbolic()) text += ", at most " + print(symbol.limit, inference.names);
        if (symbol.node) text += ", decided by data at " + document.model().nodes[symbol.node].name;
        if (!symbol.label.empty() && symbol.label != inference.names[id])
            text += fmt::format(" (\"{}\" in the file)", symbol.label);
        rows.emplace_back(inference.names[id], text);
    }
    return rows;
}

/// Each module that has a class, below those that hold it.
void addModuleRows(const WeightTree& tree, WeightTree::EntryId parent, const std::string& path, Facts& rows) {
    for (const WeightTree::EntryId id : tree.entries[parent].children) {
        const WeightTree::Entry& entry = tree.entries[id];
        if (!entry.className.empty())
            rows.emplace_back(path + entry.step,
                              fmt::format("{:24}  {}", entry.className, counted(entry.parameters, "parameter")));
        addModuleRows(tree, id, path + entry.step + ".", rows);
    }
}

Facts weightRows(const Document& document, const WeightTree& tree) {
    // Down through modules that wrap everything, to where there is something to compare.
    std::vector<std::pair<std::string, WeightTree::EntryId>> level{{"", WeightTree::kRoot}};
    for (bool deeper = true; deeper;) {
        decltype(level) next;
        for (const auto& [path, id] : level) {
            if (tree.entries[id].value) next.emplace_back(path, id);
            for (const WeightTree::EntryId child : tree.entries[id].children)
                next.emplace_back((path.empty() ? "" : path + ".") + tree.entries[child].step, child);
        }
        deeper = next != level && (next.size() <= 40 || level.size() == 1);
        if (deeper) level = std::move(next);
    }
    Facts rows;
    for (const auto& [path, id] : level) {
        const WeightTree::Entry& entry = tree.entries[id];
        const std::string what = entry.value ? plainText(TypeWriter({}).type(document.inference().types[entry.value]))
                                             : counted(entry.tensors, "tensor");
        rows.emplace_back(path, fmt::format("{:24}  {:>9}", what, humanBytes(entry.bytes)));
    }
    return rows;
}

std::vector<Diagnostic> allDiagnostics(const Document& document, const Binding& binding) {
    std::vector<Diagnostic> all = document.diagnostics();
    if (auto problem = sizeProblem(document.model(), document.inference(), binding, document.inference().names))
        all.insert(all.begin(), std::move(*problem));
    return all;
}

} // namespace

std::string formatLine(const Model& model) {
    std::string line = formatTitle(model.format);
    const auto& opsets = model.mainGraph().opsets;
    if (const auto own = opsets.find(""); own != opsets.end()) line += fmt::format(", opset {}", own->second);
    return line;
}

std::string sizeLine(const Model& model) {
    return model.holdsOnlyWeights() ? counted(std::ssize(model.values), "tensor")
                                    : counted(std::ssize(model.nodes), "node");
}

bool lacksInputTypes(const Model& model, const Inference& inference) {
    return std::ranges::any_of(model.mainGraph().inputs, [&](ValueId input) {
        const TensorType& type = inference.types[input];
        return !type.shape && type.dtype == DType::Unknown && type.containers->empty();
    });
}

bool hasGuessedInputs(const Model& model, const Inference& inference) {
    return inference.assumptions.inputs.empty() && std::ranges::any_of(model.mainGraph().inputs, [&](ValueId input) {
               return !lookUp(model.values[input].metadata, kGuessedFromKey).empty();
           });
}

std::vector<std::string> damageOf(const Model& model) {
    std::vector<std::string> messages;
    for (const Diagnostic& each : model.readerNotices) {
        if (meansDamage(each.rule.id())) messages.push_back(each.message);
    }
    return messages;
}

std::string caveatOf(const Document& document) {
    if (document.language()) return {}; // its page says where it comes from
    if (document.model().holdsOnlyWeights())
        return "This file holds no graph, only tensors. How they are connected is in the code that loads it.";
    if (lacksInputTypes(document.model(), document.inference()))
        return "The file does not say what its inputs are, so shapes stay unknown until you do.";
    if (hasGuessedInputs(document.model(), document.inference()))
        return "The file gives an input no shape, so this one is a guess from the layers that take it.";
    const Flavour& flavour = flavourOf(document.model().format);
    const auto isDynamic = [](const TensorType& type) { return type.dynamism != Dynamism::Static; };
    if (flavour.isCompiled() && std::ranges::any_of(document.inference().types, isDynamic)) {
        return fmt::format(
            "A {} stores only the largest value of each dynamic size, marked ≤. Memory and cost are "
            "given at those bounds.",
            flavour.compiledName);
    }
    return {};
}

std::string knowledgeLine(const CostModel& cost) {
    if (cost.unknownCount() == 0) return "every shape known";
    return fmt::format("{} of {} unknown", withThousands(cost.unknownCount()), counted(cost.tensorCount(), "shape"));
}

std::string learnedLine(const CostModel& cost) {
    const LearnedCount& learned = cost.learned();
    return learned.count ? withThousands(*learned.count) : "unknown: " + learned.whyUnknown;
}

std::string briefParameters(const CostModel& cost) {
    if (const MaybeInt learned = cost.learned().count) return humanCount(*learned) + " learned parameters";
    if (cost.countsAllParameters()) return humanCount(cost.parameters()) + " parameters";
    return cost.parameters() == 0 ? "parameters unknown" : "at least " + humanCount(cost.parameters()) + " parameters";
}

std::string parametersLine(const CostModel& cost) {
    if (cost.countsAllParameters()) return withThousands(cost.parameters());
    if (cost.parameters() == 0) return "unknown: they are inside a compiled blob";
    return withThousands(cost.parameters()) + ", without those inside a compiled blob";
}

std::vector<std::pair<std::string, Int>> operatorCounts(const Model& model) {
    std::map<std::string_view, Int> counts;
    for (const Node& node : model.nodes) counts[node.op] += 1;
    std::vector<std::pair<std::string, Int>> sorted(counts.begin(), counts.end());
    std::ranges::stable_sort(sorted, std::greater(), &std::pair<std::string, Int>::second);
    return sorted;
}

std::string summaryText(const Document& document, const Binding& binding, GraphId graph, DType cacheDType) {
    const Model& model = document.model();
    const CostModel& cost = document.cost(graph);
    std::string text = fmt::format(
        "{}\n{} · {}{} · {}\n", printable(document.file().string()), printable(formatLine(model)), sizeLine(model),
        model.graphs.size() > 1 ? " in " + counted(std::ssize(model.graphs), "graph") : "", knowledgeLine(cost));
    if (const std::string caveat = caveatOf(document); !caveat.empty())
        text += caveat + (lacksInputTypes(model, document.inference()) ? " Use --input NAME=2x7:float32.\n" : "\n");
    if (const LanguageSummary* language = document.language()) {
        text += printable(provenanceText(*language)) + '\n';
        text += section("Language model", languageFacts(*language));
        text += section("Layers", layerFacts(*language));
    }
    if (model.holdsOnlyWeights()) {
        const WeightTree tree(model, document.inference());
        Facts modules;
        addModuleRows(tree, WeightTree::kRoot, "", modules);
        text += section("Modules", modules);
        text += section("Tensors", weightRows(document, tree));
        text += section("By dtype", weightsByDType(model, document.inference()));
    }
    if (flavourOf(model.format).metadataTellsModel) {
        Facts keys;
        for (const auto& [key, value] : model.metadata) keys.emplace_back(key, shortened(value, 100));
        text += section("Metadata", keys);
    }
    text += section("Inputs", valueRows(document, binding, model.graphs[graph].inputs));
    text += section("Outputs", valueRows(document, binding, model.graphs[graph].outputs));
    text += section("Symbols", symbolRows(document, binding));

    Facts demands;
    for (const Constraint& each : document.inference().constraints)
        demands.emplace_back(describe(each, document.inference().names), "at " + model.nodes[each.node].name);
    text += section("Needs", demands);
    Facts operators;
    for (const auto& [op, count] : operatorCounts(model)) operators.emplace_back(op, withThousands(count));
    text += section("Operators", operators);

    const std::string missing = binding.isComplete() ? "unknown" : "needs sizes (--set or --input)";
    const auto [macs, peak, isAtLimits] = cost.ofRun(binding);
    const char* heading = cost.isAtUpperBounds() ? "Cost, at the upper bounds"
                          : isAtLimits           ? "Cost, with the sizes that data decides at their limits"
                                                 : "Cost";
    text += section("Cache", cacheFacts(document, binding, graph, cacheDType));
    text += section("Precision", precisionFacts(document, binding, graph));
    text += section("Memory plan", planFacts(model, binding, graph));
    text += section("Delegates", delegationFacts(model, graph));
    text += section("File", fileFacts(model));
    text += section(heading, {{"learned parameters", learnedLine(cost)},
                              {"parameters", parametersLine(cost)},
                              {"weights", humanBytes(cost.weightBytes())},
                              {"multiply-adds", macs ? humanCount(*macs) : missing},
                              {"peak activations", peak ? humanBytes(*peak) : missing}});
    Facts notices;
    for (const Diagnostic& each : allDiagnostics(document, binding))
        notices.emplace_back(severityName(each.severity), each.message);
    return text + section("Notices", notices);
}

std::string summaryJson(const Document& document, const Binding& binding, GraphId graph, DType cacheDType) {
    using Json = nlohmann::ordered_json;
    const Model& model = document.model();
    const Inference& inference = document.inference();
    const CostModel& cost = document.cost(graph);
    const auto number = [](MaybeInt value) { return value ? Json(*value) : Json(); };
    const auto ids = [&](const std::vector<ValueId>& values) {
        Json list = Json::array();
        for (const ValueId id : values) list.push_back(model.values[id].name);
        return list;
    };
    const auto counts = operatorCounts(model);
    Json summary{{"format", model.format},
                 {"nodes", model.graphs[graph].nodes.size()},
                 {"learned_parameters", number(cost.learned().count)},
                 {"parameters", cost.parameters()},
                 {"counts_all_parameters", cost.countsAllParameters()},
                 {"weight_bytes", cost.weightBytes()},
                 {"macs", number(cost.macs(binding))},
                 {"peak_activation_bytes", number(cost.peakActivationBytes(binding))},
                 {"graphs", model.graphs.size()},
                 {"nodes_in_all_graphs", model.nodes.size()},
                 {"tensors", cost.tensorCount()},
                 {"unknown_tensors", cost.unknownCount()},
                 {"inputs", ids(model.graphs[graph].inputs)},
                 {"outputs", ids(model.graphs[graph].outputs)},
                 {"symbols", Json::array()},
                 {"operators", Json::object_t(counts.begin(), counts.end())},
                 {"notices", Json::array()}};
    for (const SymbolId id : inference.symbols.ids()) {
        if (inference.symbols[id].used)
            summary["symbols"].push_back({{"name", inference.names[id]}, {"value", number(binding.value(id))}});
    }
    addShippingFields(summary, document, binding, graph, cacheDType);
    if (flavourOf(model.format).isCompiled()) {
        const Delegation delegation = delegationOf(model, graph);
        summary["at_upper_bounds"] = cost.isAtUpperBounds();
        summary["arenas"] = summary["delegates"] = Json::array();
        for (const Arena& arena : arenasOf(model, inference, graph))
            summary["arenas"].push_back({{"id", arena.id}, {"bytes", arena.bytes}, {"most_in_use", arena.mostInUse}});
        for (const auto& [name, backend] : delegation.backends)
            summary["delegates"].push_back({{"backend", name},
                                            {"calls", backend.calls},
                                            {"blob_bytes", backend.blobBytes},
                                            {"operators", backend.operators}});
        summary["fallbacks"] = delegation.fallbacks;
    }
    for (const Diagnostic& each : allDiagnostics(document, binding)) {
        summary["notices"].push_back(
            {{"severity", severityName(each.severity)}, {"rule", each.rule.name()}, {"message", each.message}});
    }
    return summary.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace shapescope
