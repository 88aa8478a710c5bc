#include "core/findings/findings.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/text.h"
#include "core/findings/feasible.h"
#include "core/findings/rules.h"
#include "core/symbolic/parse.h"

namespace shapescope {
namespace {

// clang-format off
constexpr auto kRules = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"cannot-run", "Make the sizes that reach this node agree; \"why\" on each shows where they part."},
    {"broken-constraint", "Pad, crop or split the input to sizes that fit, or change the model at this node."},
    {"broken-guard", "PyTorch checks this before a run, although the graph may not need it. Export again at sizes like these."},
    {"frozen-dim", "Take the size from the tensor, as in x.shape[0], instead of a number, and export again."},
    {"few-sizes", "Take the size from the tensor instead of a number, and export again."},
    {"not-dynamic", "Declare the axis dynamic when exporting, and take its size from the tensor wherever it is used."},
    {"requirement", "Pad or crop inputs to fit, and declare these limits to the runtime."},
    {"declared-shape", "Remove the stale declaration, or run the framework's shape inference again."},
    {"declared-dtype", "Correct the declaration or the node. A conversion to half precision often leaves one of them behind."},
    {"mixed-dtypes", "Cast one operand to the dtype of the other."},
    {"float32-island", "Convert this part too, unless it needs the precision, as norms and softmax often do."},
    {"float64", "Cast to float32. A NumPy array or a Python number is the usual source."},
    {"cast-round-trip", "Remove both casts: they cost time, and the narrower one costs precision."},
    {"batch-first", "Give the recurrent layer batch_first=True, or swap the input's first two axes."},
    {"unbounded-tensor", "Bound the size, with torch._check or a fixed k, or give the runtime a dynamic allocator."},
    {"dead-nodes", "Remove them, or add the output that was meant."},
    {"unused-weights", "Remove them to make the file smaller, or check that the layer that should use them is called."},
    {"missing-weights", "Put the file of weights beside the model, under the name that the model gives it."},
    {"weights-mismatch", "Use the weights that were exported together with this program."},
    {"truncated-file", "Download or export the file again."},
    {"cycle", "Give each result a name of its own, so that no node depends on itself."},
    {"undefined-value", "Add it as an input or a weight, or correct its name."},
    {"duplicate-value", "Give each result a name of its own."},
    {"unknown-operator", "Have the exporter store the types of its results, and Shapescope carries on from those."},
    {"unknown-dtype", "Convert those tensors to a standard dtype, or use a newer Shapescope."},
    {"unknown-syntax", "Export the file again; if it is as the exporter wrote it, Shapescope lacks that syntax."},
    {"unreadable-graph", "Export that part again."},
    {"no-opset", "Add an opset_import to the model; runtimes refuse it without one."},
    {"default-arguments", "Script or trace a wrapper that passes the other arguments, to see their path."},
});
// clang-format on

void advise(Findings& found) {
    for (Finding& finding : found) {
        const auto* rule =
            std::ranges::find(kRules, finding.rule, &std::pair<std::string_view, std::string_view>::first);
        if (finding.advice.empty() && rule != kRules.end()) finding.advice = rule->second;
    }
    std::ranges::stable_sort(found, std::greater(), &Finding::severity);
}

/// A wrong size or dtype shows again at each later node, so those of one rule are one finding, led by the first.
void addDiagnostics(const Model& model, const std::vector<Diagnostic>& diagnostics, bool merges, Findings& found) {
    std::map<std::string_view, std::pair<std::size_t, std::size_t>> byRule; // position and count
    for (const Diagnostic& each : diagnostics) {
        auto& [position, count] = byRule[each.rule];
        if (count++ == 0 || !merges) {
            position = found.size();
            found.push_back({each.severity, each.rule, each.message});
        }
        std::vector<NodeId>& nodes = found[position].nodes;
        if (each.node && each.node.index() < model.nodes.size() && nodes.size() < Finding::kMostNodes &&
            std::ranges::count(nodes, each.node) == 0)
            nodes.push_back(each.node);
    }
    for (const auto& [rule, entry] : byRule) {
        std::string& message = found[entry.first].message;
        if (merges && message.ends_with('.')) message.insert(message.size() - 1, findings::andOthers(entry.second));
    }
}

std::optional<bool> guardHolds(std::string_view guard, const Inference& inference, const Binding& binding) {
    const std::size_t at = guard.find_first_of("<>=!");
    if (at == std::string_view::npos) return std::nullopt;
    const std::string_view sign = guard.substr(at, guard.substr(at + 1).starts_with('=') ? 2 : 1);
    const auto side = [&](std::string_view text) {
        const auto lookUp = [&](std::string_view name) {
            return inference.findSymbol(name) ? Expr::from(binding.value(inference.findSymbol(name))) : Expr();
        };
        return parseExpr(text, lookUp).value_or(Expr()).constant();
    };
    const MaybeInt a = side(guard.substr(0, at));
    const MaybeInt b = side(guard.substr(at + sign.size()));
    if (!a || !b) return std::nullopt;
    return sign == "!="
               ? *a != *b
               : (sign.ends_with('=') && *a == *b) || (sign[0] == '<' && *a < *b) || (sign[0] == '>' && *a > *b);
}

std::string sizesText(const Inference& inference, const Binding& binding, const Constraint& constraint) {
    std::vector<std::string> parts;
    for (const SymbolId id : findings::symbolsIn(constraint)) {
        if (const MaybeInt value = binding.value(id))
            parts.push_back(fmt::format("{} = {}", inference.names[id], *value));
    }
    return parts.empty() ? "these sizes" : listed(parts, 4);
}

std::optional<Finding> problemAt(const Model& model, const Inference& inference, const Binding& binding,
                                 const SymbolValues& chosen) {
    const auto outside = sizeProblem(model, inference, binding, inference.names);
    if (outside && !outside->node)
        return Finding{Severity::Error, outside->rule, outside->message,
                       "Stay within the range that the file declares, or export again with a wider one."};
    const Constraint* broken = binding.firstBroken();
    if (!broken && !chosen.empty() && !binding.isComplete()) {
        IdVector<SymbolId, MaybeInt> given;
        for (const SymbolId id : inference.symbols.ids()) given.add(binding.value(id));
        broken = findings::feasibleValues(inference, given).impossible;
    }
    if (!broken) return std::nullopt;
    return Finding{
        Severity::Error,
        "broken-constraint",
        fmt::format("At {} the model stops at {}, which needs {}, for {}.", sizesText(inference, binding, *broken),
                    model.nodes[broken->node].name, describe(*broken, inference.names), broken->subject),
        {},
        {broken->node}};
}

} // namespace

std::string findings::andOthers(std::size_t total) {
    return total <= 1 ? "" : fmt::format(" (and {} more like it)", withThousands(static_cast<Int>(total) - 1));
}

std::span<const std::pair<std::string_view, std::string_view>> findingRules() {
    return kRules;
}

Findings findingsOf(const Model& model, const Inference& inference) {
    Findings found;
    addDiagnostics(model, model.readerNotices, false, found);
    addDiagnostics(model, model.structureNotices, true, found);
    addDiagnostics(model, inference.diagnostics, true, found);
    for (const auto add : {findings::addFrozenAndRequired, findings::addAboutDTypes, findings::addAboutStructure})
        add(model, inference, found);
    advise(found);
    return found;
}

Findings findingsAt(const Model& model, const Inference& inference, const Findings& general, const Binding& binding,
                    const SymbolValues& chosen) {
    Findings found = general;
    if (std::optional<Finding> problem = problemAt(model, inference, binding, chosen)) {
        if (chosen.empty()) {
            problem->severity = Severity::Warning;
            problem->message = "The file's own example sizes do not fit. " + problem->message;
        }
        // A run stops once, at whichever comes first.
        const auto stop = std::ranges::find(found, "cannot-run", &Finding::rule);
        const bool stopsEarlier = stop != found.end() && !stop->nodes.empty() && !problem->nodes.empty() &&
                                  stop->nodes[0] <= problem->nodes[0];
        if (!stopsEarlier && stop != found.end() && !chosen.empty()) found.erase(stop);
        if (!stopsEarlier) found.insert(found.begin(), std::move(*problem));
    }
    const auto brokenGuard = std::ranges::find_if(
        model.guards, [&](const std::string& guard) { return guardHolds(guard, inference, binding) == false; });
    if (brokenGuard != model.guards.end())
        found.push_back({Severity::Warning, "broken-guard",
                         fmt::format("These sizes break the exporter's guard {}.", *brokenGuard)});
    advise(found);
    return found;
}

std::optional<Finding> requireDynamic(const Inference& inference, const Findings& general, std::string_view name) {
    const SymbolId id = inference.findSymbol(name);
    Findings found{{Severity::Error,
                    "not-dynamic",
                    fmt::format("{} must be dynamic, but no input has such a dimension.", name),
                    {},
                    {},
                    {},
                    id}};
    const auto fixes = std::ranges::find_if(general, [&](const Finding& each) {
        return id && each.symbol == id && (each.rule == "frozen-dim" || each.rule == "few-sizes");
    });
    if (fixes != general.end()) {
        found[0].message = fmt::format("{} must be dynamic, but is not: {}", name, fixes->message);
        found[0].nodes = fixes->nodes;
    } else if (id && inference.symbols[id].kind == Symbol::Kind::Free) {
        const Symbol& symbol = inference.symbols[id];
        // A product that must equal a number, as in `batch*seq = 24`, leaves a symbol several values but no freedom.
        const auto pins = std::ranges::find_if(inference.constraints, [&](const Constraint& each) {
            const std::vector<SymbolId> symbols = findings::symbolsIn(each);
            return each.kind == Constraint::Kind::Equal && (each.a.constant() > 0 || each.b.constant() > 0) &&
                   symbols.size() > 1 && std::ranges::count(symbols, id) > 0;
        });
        if (pins != inference.constraints.end() && symbol.range.max < symbol.declaredRange.max) {
            found[0].message =
                fmt::format("{} must be dynamic, but the model needs {}.", name, describe(*pins, inference.names));
            found[0].nodes = {pins->node};
        } else if (symbol.range.min == symbol.range.max) {
            found[0].message = fmt::format("{} must be dynamic, but can only be {}.", name, symbol.range.min);
        } else {
            return std::nullopt;
        }
    }
    advise(found);
    return found[0];
}

std::string sourceLineOf(const Node& node) {
    constexpr std::size_t kLongestLine = 200;
    if (const std::string_view source = lookUp(node.metadata, "source"); !source.empty())
        return fmt::format("{}: {}", lookUp(node.metadata, "location"), shortened(source, kLongestLine));
    // In a Python stack, the innermost frame that is not the framework's own.
    std::string found;
    const std::string_view exported = lookUp(node.metadata, "stack_trace");
    const std::vector<std::string_view> lines =
        split(exported.empty() ? lookUp(node.metadata, "pkg.torch.onnx.stack_trace") : exported, '\n');
    for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
        const std::vector<std::string_view> parts = split(trimmed(lines[i]), '"');
        if (parts.size() != 3 || parts[0] != "File " || parts[1].starts_with('<')) continue;
        const bool isFramework =
            parts[1].find("/torch/") != std::string_view::npos || parts[1].find("/paddle/") != std::string_view::npos;
        const std::string_view rest = parts[2].substr(std::min(parts[2].size(), std::string_view(", line ").size()));
        if (!isFramework || found.empty())
            found = fmt::format("{}:{}: {}", parts[1], rest.substr(0, rest.find(',')),
                                shortened(trimmed(lines[i + 1]), kLongestLine));
    }
    return found;
}

} // namespace shapescope
