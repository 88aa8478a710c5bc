#include "core/findings/exporter.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <cctype>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/findings/feasible.h"
#include "core/formats/catalogue.h"
#include "core/formats/hints.h"
#include "core/symbolic/parse.h"

namespace shapescope::findings {
namespace {

std::optional<bool> comparisonHolds(std::string_view guard, const Inference& inference, const Binding& binding) {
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

/// A guard is comparisons with "or" between them.
bool breaksGuard(std::string_view guard, const Inference& inference, const Binding& binding) {
    constexpr std::string_view kOr = " or ";
    while (comparisonHolds(guard.substr(0, guard.find(kOr)), inference, binding) == false) {
        if (guard.find(kOr) == std::string_view::npos) return true;
        guard.remove_prefix(guard.find(kOr) + kOr.size());
    }
    return false;
}

/// With the names that the user sees in place of the file's labels.
std::string withSymbolNames(std::string_view guard, const Inference& inference) {
    const auto isInWord = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    std::string text;
    while (!guard.empty()) {
        const auto length = std::ranges::find_if_not(guard, isInWord) - guard.begin();
        const std::string_view word = guard.substr(0, std::max<std::size_t>(static_cast<std::size_t>(length), 1));
        const SymbolId id = isSymbolName(word) ? inference.findSymbol(word) : SymbolId();
        text += id ? std::string_view(inference.names[id]) : word;
        guard.remove_prefix(word.size());
    }
    return text;
}

/// The inputs with a symbol for each axis that the exporter fixed.
Assumptions withFixedAxesFreed(const Model& model, std::string_view prefix) {
    Assumptions freed;
    for (const ValueId id : model.entryInputs()) {
        DeclaredType type = model.values[id].declared;
        if (!type.shape) continue;
        std::vector<DeclaredDim>& shape = *type.shape;
        for (const std::string_view word : words(lookUp(model.values[id].metadata, kFixedAxesKey))) {
            const auto axis = static_cast<std::size_t>(parseInt(word).value_or(-1));
            const Int* size = axis < shape.size() ? std::get_if<Int>(&shape[axis]) : nullptr;
            if (size) shape[axis] = fmt::format("{}{}", prefix, *size);
        }
        if (type != *model.values[id].declared) freed.inputs.emplace(model.inputKey(id), std::move(type));
    }
    return freed;
}

/// The first node that would hold such an axis to one size, if it were dynamic. Empty if only the Python code did.
NodeId firstToNeedFixedAxis(const Model& model) {
    constexpr std::string_view kPrefix = "fixed_by_export_at_";
    const Assumptions freed = withFixedAxesFreed(model, kPrefix);
    if (freed.inputs.empty()) return {};
    const Inference trial = infer(model, freed);
    for (const Constraint& each : trial.constraints) {
        if (each.kind != Constraint::Kind::Equal && each.kind != Constraint::Kind::Broadcast) continue;
        const auto isFreed = [&](SymbolId id) { return trial.names[id].starts_with(kPrefix); };
        if (std::ranges::any_of(symbolsIn(each), isFreed)) return each.node;
    }
    return {};
}

/// Under autocast the framework casts the operands itself.
bool isCastByFramework(const Model& model, const Finding& finding) {
    return finding.rule == RuleId::MixedDTypes && std::ranges::all_of(finding.nodes, [&](NodeId id) {
               const Node& node = model.nodes[id];
               return !lookUp(node.metadata, kAutocastKey).empty();
           });
}

} // namespace

std::optional<Finding> brokenGuard(const Model& model, const Inference& inference, const Binding& binding) {
    for (const std::string& guard : model.guards) {
        if (!breaksGuard(guard, inference, binding)) continue;
        return Finding{Severity::Warning, RuleId::BrokenGuard,
                       fmt::format("These sizes break a condition that the exporter recorded: {}.",
                                   withSymbolNames(guard, inference))};
    }
    for (const SymbolId id : inference.symbols.ids()) {
        const std::vector<Int>& choices = inference.symbols[id].choices;
        const MaybeInt size = binding.value(id);
        if (choices.empty() || !size || std::ranges::binary_search(choices, *size)) continue;
        return Finding{Severity::Warning, RuleId::BrokenGuard,
                       fmt::format("{} is {}, but the file only allows {}.", inference.names[id], *size,
                                   fmt::join(choices, ", "))};
    }
    return std::nullopt;
}

void heedExporter(const Model& model, Findings& found) {
    const auto isGuessed = [&](ValueId input) {
        return !lookUp(model.values[input].metadata, kGuessedFromKey).empty();
    };
    // The file never said that a guessed axis may vary.
    if (std::ranges::any_of(model.mainGraph().inputs, isGuessed))
        std::erase_if(
            found, [](const Finding& each) { return each.rule == RuleId::FrozenDim || each.rule == RuleId::FewSizes; });
    if (!flavourOf(model.format).isCapturedCode) return;
    std::erase_if(found, [&](const Finding& each) { return isCastByFramework(model, each); });
    for (Finding& finding : found) {
        if (finding.rule != RuleId::FrozenDim && finding.rule != RuleId::FewSizes) continue;
        if (const std::string_view advice = lookUp(model.metadata, kFrozenSizesKey); !advice.empty())
            finding.advice = advice;
    }
    const auto fixed = std::ranges::find_if(found, [](const Finding& each) {
        return each.rule == RuleId::FrozenDim && !each.symbol && each.nodes.empty();
    });
    if (fixed == found.end()) return;
    if (const NodeId node = firstToNeedFixedAxis(model)) fixed->nodes.push_back(node);
}

} // namespace shapescope::findings
