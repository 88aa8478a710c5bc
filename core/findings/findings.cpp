#include "core/findings/findings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "core/base/text.h"
#include "core/findings/exporter.h"
#include "core/findings/failure.h"
#include "core/findings/feasible.h"
#include "core/findings/recurrence.h"
#include "core/findings/rules.h"
#include "core/infer/dialect.h"

namespace shapescope {
namespace {

void advise(Findings& found) {
    for (Finding& finding : found) {
        if (finding.advice.empty()) finding.advice = usualAdvice(finding.rule.id());
    }
    std::ranges::stable_sort(found, std::greater(), &Finding::severity);
}

/// A wrong size or dtype shows again at each later node, so those of one rule are one finding, led by the first.
void addDiagnostics(const Model& model, const std::vector<Diagnostic>& diagnostics, bool merges, Findings& found) {
    std::map<std::string_view, std::pair<std::size_t, std::size_t>> byRule; // position and count
    for (const Diagnostic& each : diagnostics) {
        auto& [position, count] = byRule[each.rule.name()];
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
    std::string message =
        fmt::format("At {} the model stops at {}, which {}.", sizesText(inference, binding, *broken),
                    model.nodes[broken->node].name, failureText(model, binding, *broken, inference.names));
    const Remedy remedy = binding.firstBroken() ? remedyFor(binding, *broken, chosen) : Remedy();
    if (remedy.symbol)
        message += fmt::format(" Try {} = {}.", inference.names[remedy.symbol], fmt::join(remedy.sizes, " or "));
    return Finding{Severity::Error, RuleId::BrokenConstraint, std::move(message), {}, {broken->node}};
}

struct Obstacle {
    std::string text; ///< follows "must be dynamic, but"
    std::vector<NodeId> nodes = {};
    RuleId adviceOf = RuleId::NotDynamic;
    std::string ownAdvice = {};
};

/// A product that must equal a number, as in `batch*seq = 24`, leaves a symbol several values but no freedom.
const Constraint* productThatPins(const Inference& inference, SymbolId id) {
    if (inference.symbols[id].range.max >= inference.symbols[id].declaredRange.max) return nullptr;
    for (const Constraint& each : inference.constraints) {
        const bool equalsNumber =
            each.kind == Constraint::Kind::Equal && (each.a.constant() > 0 || each.b.constant() > 0);
        const std::vector<SymbolId> symbols = findings::symbolsIn(each);
        if (equalsNumber && symbols.size() > 1 && std::ranges::count(symbols, id) > 0) return &each;
    }
    return nullptr;
}

std::optional<Obstacle> obstacleToDynamism(const Inference& inference, const Findings& general, SymbolId id) {
    if (!id || inference.symbols[id].kind != Symbol::Kind::Free) return Obstacle{"no input has such a dimension."};
    for (const Finding& each : general) {
        if (!each.saysFrozen() || each.symbol != id) continue;
        const bool isUsual = each.advice == usualAdvice(each.rule.id());
        return Obstacle{"it is not. " + each.message, each.nodes, RuleId::NotDynamic, isUsual ? "" : each.advice};
    }
    if (const Constraint* pins = productThatPins(inference, id)) {
        return Obstacle{fmt::format("the model needs {}.", needText(*pins, inference.names)), {pins->node}};
    }
    const Interval range = inference.symbols[id].range;
    if (range.min == range.max) return Obstacle{fmt::format("it can only be {}.", range.min)};
    if (!inference.untriedBranches.empty()) {
        return Obstacle{"that is not certain: there are too many branches to try.",
                        {inference.untriedBranches.front()},
                        RuleId::LimitReached};
    }
    const IdVector<SymbolId, MaybeInt> noneGiven(inference.symbols.size());
    if (findings::feasibleValues(inference, noneGiven).cutShort.contains(id)) {
        return Obstacle{"that is not certain: there are too many sizes to try.", {}, RuleId::LimitReached};
    }
    return std::nullopt;
}

} // namespace

std::string findings::nodePhrase(const Model& model, NodeId id) {
    const Node& node = model.nodes[id];
    const std::string op(shortName(model.format, node));
    if (asciiLower(node.name).find(asciiLower(op)) != std::string::npos) return "the node " + node.name;
    return fmt::format("the {} node {}", op, node.name);
}

std::string findings::andOthers(std::size_t total) {
    return total <= 1 ? "" : fmt::format(" (and {} more like it)", withThousands(static_cast<Int>(total) - 1));
}

Findings findingsOf(const Model& model, const Inference& inference) {
    Findings found;
    addDiagnostics(model, model.readerNotices, false, found);
    addDiagnostics(model, model.structureNotices, true, found);
    addDiagnostics(model, inference.diagnostics, true, found);
    for (const auto add : {findings::addFrozenAndRequired, findings::addAboutDTypes, findings::addAboutStructure})
        add(model, inference, found);
    findings::addBatchReducedForTime(model, inference, found);
    findings::heedExporter(model, found);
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
        const auto stop = std::ranges::find(found, RuleName(RuleId::CannotRun), &Finding::rule);
        const bool stopsEarlier = stop != found.end() && !stop->nodes.empty() && !problem->nodes.empty() &&
                                  stop->nodes[0] <= problem->nodes[0];
        if (!stopsEarlier && stop != found.end() && !chosen.empty()) found.erase(stop);
        if (!stopsEarlier) found.insert(found.begin(), std::move(*problem));
    }
    if (auto broken = findings::brokenGuard(model, inference, binding)) found.push_back(std::move(*broken));
    advise(found);
    return found;
}

std::optional<Finding> requireDynamic(const Inference& inference, const Findings& general, std::string_view name) {
    const SymbolId id = inference.findSymbol(name);
    std::optional<Obstacle> obstacle = obstacleToDynamism(inference, general, id);
    if (!obstacle) return std::nullopt;
    return Finding{
        .severity = Severity::Error,
        .rule = RuleId::NotDynamic,
        .message = fmt::format("{} must be dynamic, but {}", name, obstacle->text),
        .advice = obstacle->ownAdvice.empty() ? std::string(usualAdvice(obstacle->adviceOf)) : obstacle->ownAdvice,
        .nodes = std::move(obstacle->nodes),
        .symbol = id,
    };
}

} // namespace shapescope
