#include "core/document/size_guide.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "core/base/text.h"
#include "core/findings/failure.h"
#include "core/findings/feasible.h"

namespace shapescope {
namespace {

// Exporters write a bound past this, such as 2^31 - 2, for an axis that has none.
constexpr Int kHighestRealBound = Int{1} << 30;

/// Ones at first; after that each doubling has as many rungs, which hits every power of two and the round numbers in
/// between.
Int rungOfLadder(Int position) {
    constexpr Int kRungsPerDoubling = 8;
    if (position < kRungsPerDoubling) return position;
    return (kRungsPerDoubling + position % kRungsPerDoubling) << (position / kRungsPerDoubling - 1);
}

/// Empty if it holds every size.
std::string boundsText(Interval range) {
    const bool hasTop = range.max <= kHighestRealBound;
    if (range.min == range.max) return fmt::format("only {}", range.min);
    if (range.min > 1)
        return hasTop ? fmt::format("{} to {}", range.min, range.max) : fmt::format("at least {}", range.min);
    return hasTop ? fmt::format("at most {}", range.max) : "";
}

} // namespace

SizeGuide::SizeGuide(const Model& model, const Inference& inference)
    : inference_(inference),
      roles_(rolesOf(model, inference)),
      names_(namesByRole(model, inference, roles_)),
      demands_(inference.symbols.size()) {
    if (model.language) context_ = inference.findSymbol(LanguageModel::kContext);
    if (context_ && model.language->longestContext > 0) longestContext_ = model.language->longestContext;
    for (const Constraint& each : inference.constraints) {
        const std::vector<SymbolId> symbols = findings::symbolsIn(each);
        for (const SymbolId id : symbols) {
            findings::ConstraintList& list = symbols.size() == 1 ? demands_[id].own : demands_[id].shared;
            list.push_back(&each);
            demands_[id].all.push_back(&each);
        }
    }
    for (const Condition& each : inference.conditions) {
        for (const SymbolId id : findings::symbolsIn(each.holds)) demands_[id].all.push_back(&each.holds);
    }
    for (const SymbolId id : inference.symbols.ids()) {
        if (inference.symbols[id].used && inference.symbols[id].kind == Symbol::Kind::Free) order_.push_back(id);
    }
    std::ranges::stable_sort(order_, {}, [&](SymbolId id) {
        return std::tuple(inference.symbols[id].equals.known(), roles_[id] == SymbolRole::Unclear, roles_[id]);
    });
}

std::string SizeGuide::ownDemandText(SymbolId symbol, const SymbolNames& names) const {
    const findings::ConstraintList& own = demands_[symbol].own;
    if (const std::vector<Int>& choices = inference_.symbols[symbol].choices; !choices.empty())
        return fmt::format("one of {}", fmt::join(choices, ", "));
    const Interval range = inference_.symbols[symbol].range;
    const auto isBound = [](const Constraint* each) { return each->kind == Constraint::Kind::AtLeast; };
    const auto other = std::ranges::find_if_not(own, isBound);
    if (other == own.end() || range.min == range.max) return boundsText(range);

    findings::TrialValues values(inference_.symbols.size());
    findings::SizeSearch search(inference_, values);
    if (const std::string period = findings::periodText(inference_, symbol, own, values); !period.empty()) {
        const bool minSaysMore = findings::rulesOutMore(inference_, symbol, own, values);
        const std::string bounds = boundsText({minSaysMore ? range.min : 1, range.max});
        return bounds.empty() ? period : period + "; " + bounds;
    }
    constexpr Int kMostListed = 4096;
    if (range.max > kMostListed) return "such that " + describe(**other, names);
    std::vector<Int> sizes;
    for (Int size = std::max<Int>(range.min, 0); size <= range.max && !search.isSpent(); ++size) {
        if (search.works(symbol, size, own)) sizes.push_back(size);
    }
    if (sizes.empty() || search.isSpent()) return "such that " + describe(**other, names);
    if (sizes.size() <= 3) return fmt::format("only {}", fmt::join(sizes, " or "));
    const std::string bounds = boundsText({sizes.front(), sizes.back()});
    return sizes.back() - sizes.front() < std::ssize(sizes) ? bounds : "some sizes, " + bounds;
}

std::string SizeGuide::sharedDemandText(SymbolId symbol, const SymbolNames& names) const {
    if (const Expr forced = inference_.symbols[symbol].equals; forced.isSymbolic())
        return "equal to " + print(forced, names);
    std::set<SymbolId> partners;
    std::set<std::string> relations;
    bool areEasy = true;
    for (const Constraint* each : demands_[symbol].shared) {
        const std::vector<SymbolId> symbols = findings::symbolsIn(*each);
        const bool isLeft = asSymbol(each->a.size) == symbol;
        if (isLeft && each->kind == Constraint::Kind::AtLeast) return "at least " + print(each->b.size, names);
        // Of two that are compared, the one that stands alone on its side says so, and need not be told twice.
        const SymbolId follower = each->kind == Constraint::Kind::AtLeast ? asSymbol(each->a.size) : SymbolId();
        const auto isForced = [&](SymbolId id) { return inference_.symbols[id].equals.isSymbolic(); };
        if (follower || std::ranges::any_of(symbols, isForced)) continue;
        partners.insert(symbols.begin(), symbols.end());
        areEasy = areEasy && relations.size() <= 1 && readsEasily(*each, names);
        if (areEasy) relations.insert(describe(*each, names));
    }
    if (areEasy && relations.size() == 1) return *relations.begin();
    partners.erase(symbol);
    std::vector<std::string> others;
    for (const SymbolId id : partners) others.push_back(names[id]);
    return others.empty() ? "" : "must fit " + listed(others, 2);
}

std::string SizeGuide::demandText(SymbolId symbol, const SymbolNames& names) const {
    const Symbol& details = inference_.symbols[symbol];
    std::vector<std::string> parts;
    if (symbol == context_ && longestContext_ != kInfinity) return "made for up to " + withThousands(longestContext_);
    if (details.kind == Symbol::Kind::Data) {
        const bool hasTop = details.range.max <= kHighestRealBound;
        if (!hasTop && !details.limit.known()) return "decided by data, with no limit";
        return "decided by data, at most " + print(hasTop ? Expr(details.range.max) : details.limit, names);
    }
    for (const std::string& part : {ownDemandText(symbol, names), sharedDemandText(symbol, names)}) {
        if (!part.empty()) parts.push_back(part);
    }
    return parts.empty() ? "any" : joined(parts, "; ");
}

Int SizeGuide::limitOf(SymbolId symbol) const {
    const Int most = symbol == context_ ? longestContext_ : inference_.symbols[symbol].range.max;
    return most <= kHighestRealBound ? most : kInfinity;
}

MaybeInt SizeGuide::sizeUpTo(SymbolId symbol, Int start, const SymbolValues& chosen) const {
    findings::TrialValues values(inference_.symbols.size());
    for (const SymbolId id : order_) {
        const auto found = chosen.find(inference_.names[id]);
        if (found != chosen.end() && id != symbol) values[id] = found->second;
    }
    findings::SizeSearch search(inference_, values);
    if (const std::vector<Int>& choices = inference_.symbols[symbol].choices; !choices.empty()) {
        for (const Int size : choices | std::views::reverse) {
            if (size <= start && search.works(symbol, size, demands_[symbol].all)) return size;
        }
        return std::nullopt;
    }
    if (search.works(symbol, start, demands_[symbol].all)) return start;
    return search.next(symbol, start, findings::SizeSearch::Way::Down, demands_[symbol].all);
}

std::vector<Int> SizeGuide::steps(SymbolId symbol) const {
    constexpr Int kUsualTop = 8192;
    constexpr Int kTopOfSignal = Int{1} << 20;
    constexpr Int kHighestTop = Int{1} << 40;
    const Symbol& details = inference_.symbols[symbol];
    if (!details.choices.empty()) return details.choices;
    const Int least = std::clamp<Int>(details.range.min, 0, kHighestTop);
    const Int usual = std::max({roles_[symbol] == SymbolRole::Length ? kTopOfSignal : kUsualTop, least * 16,
                                std::min(details.example.value_or(0), kHighestTop) * 4});
    const Int top = limitOf(symbol) != kInfinity ? limitOf(symbol) : std::min(usual, details.range.max);
    findings::TrialValues values(inference_.symbols.size());
    findings::SizeSearch search(inference_, values);
    const findings::ConstraintList& own = demands_[symbol].own;
    const bool hasGaps = !findings::periodText(inference_, symbol, own, values).empty();
    std::set<Int> sizes;
    for (Int position = 0, rung = -1; rung < top; ++position) {
        rung = std::min(std::max(rungOfLadder(position), least), top);
        const bool isCovered = !sizes.empty() && rung <= *sizes.rbegin();
        if (isCovered) continue;
        // Of each run of sizes that give the same shapes, the roundest stands for all.
        const MaybeInt size = hasGaps || !search.works(symbol, rung, own)
                                  ? search.next(symbol, rung, findings::SizeSearch::Way::Up, own)
                                  : rung;
        if (!size) break;
        sizes.insert(*size);
    }
    if (sizes.empty()) return {least};
    return {sizes.begin(), sizes.end()};
}

} // namespace shapescope
