#include "core/findings/places.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/thaw/trace.h"
#include "core/thaw/wording.h"

namespace shapescope {
namespace {

using Thawed = std::variant<thaw::Repairs, thaw::Refusal>;

constexpr std::size_t kMostStepsForPlaces = 100'000;
constexpr std::size_t kMostFrozenSymbols = 8;

Thawed thawed(const Model& model, const Inference& inference, std::vector<std::string> symbols) {
    return thaw::repairsFor(model, inference, {inference.assumptions, std::move(symbols), {}, kMostStepsForPlaces});
}

/// Free symbols have the same ids in the repairs as in the inference.
std::vector<FrozenPlace> placesOf(const Model& model, const thaw::Repairs& repairs, SymbolId symbol) {
    const auto hasSymbol = [&](const thaw::Sizes& sizes) {
        return std::ranges::any_of(sizes, [&](Expr size) { return thaw::mentions(size, symbol); });
    };
    std::vector<FrozenPlace> places;
    for (const thaw::NewSizes& change : repairs.sizes) {
        if (hasSymbol(change.after)) places.push_back({change.node, thaw::describe(repairs, change)});
    }
    for (const thaw::NewOperand& change : repairs.operands) {
        if (hasSymbol(change.after)) places.push_back({change.node, thaw::describe(model, repairs, change)});
    }
    std::ranges::stable_sort(places, {}, &FrozenPlace::node);
    return places;
}

void tellOfPlaces(const Model& model, const Thawed& result, Finding& finding) {
    if (const auto* repairs = std::get_if<thaw::Repairs>(&result)) {
        finding.places = placesOf(model, *repairs, finding.symbol);
    } else if (const auto& refusal = std::get<thaw::Refusal>(result); !refusal.isOutOfSteps) {
        const std::string place = refusal.node ? " at " + model.nodes[refusal.node].name : "";
        finding.obstacle = fmt::format("Other constants alone cannot free it for sure{}: {}.", place, refusal.reason);
    }
}

} // namespace

Findings withFrozenPlaces(const Model& model, const Inference& inference, Findings found) {
    std::vector<std::string> frozen;
    for (const Finding& finding : found) {
        if (finding.saysFrozen()) frozen.push_back(inference.names[finding.symbol]);
    }
    if (frozen.empty() || frozen.size() > kMostFrozenSymbols || model.nodes.size() > kMostStepsForPlaces) return found;
    // A height and a width often share their constants, so one can only be freed with the other.
    const Thawed together = thawed(model, inference, frozen);
    const bool holdsForEach = frozen.size() == 1 || std::holds_alternative<thaw::Repairs>(together);
    for (Finding& finding : found) {
        if (!finding.saysFrozen()) continue;
        tellOfPlaces(model, holdsForEach ? together : thawed(model, inference, {inference.names[finding.symbol]}),
                     finding);
    }
    return found;
}

} // namespace shapescope
