#include "core/findings/working_sizes.h"

#include <fmt/format.h>
#include <algorithm>
#include <bit>
#include <utility>

#include "core/base/text.h"
#include "core/findings/feasible.h"

// Constraints are of two sorts. Those that repeat, such as "a multiple of 32", are met within a short walk. Those that
// set a level, such as "total ≥ past + seq", may be met far away, at the size where their two sides cross; bisection
// finds that. So the search walks, leaps to where the constraint that stopped it turns, and walks again.

namespace shapescope::findings {
namespace {

constexpr Int kLargestSearched = Int{1} << 40;
constexpr Int kLongestWalk = 1024;
constexpr int kMostLeaps = 3;

Interval searchedRange(const Symbol& symbol) {
    return {std::clamp<Int>(symbol.range.min, 0, kLargestSearched), std::min(symbol.range.max, kLargestSearched)};
}

/// `below` says, rising, how far each size that works is below the next multiple of the period.
std::string remaindersText(Int period, const std::vector<Int>& below) {
    std::vector<Int> remainders;
    for (const Int gap : below) remainders.push_back((period - gap) % period);
    std::ranges::sort(remainders);
    const auto lastOfRun = [](const std::vector<Int>& rising) {
        Int last = -1;
        for (const Int each : rising) last += each == last + 1 ? 1 : 0;
        return last;
    };
    const Int less = lastOfRun(below);
    const Int more = lastOfRun(remainders);
    const std::string multiple = fmt::format("a multiple of {}", period);
    if (less >= 0 && less + 1 + more == std::ssize(below)) {
        if (less > 0 && more > 0) return fmt::format("{}, or up to {} less or {} more", multiple, less, more);
        if (less > 0) return fmt::format("{}, or up to {} less", multiple, less);
        return more > 0 ? fmt::format("{}, or up to {} more", multiple, more) : multiple;
    }
    if (remainders.size() == 1) return fmt::format("{}, plus {}", multiple, remainders.front());
    if (remainders.back() - remainders.front() < std::ssize(remainders))
        return fmt::format("{}, plus {} to {}", multiple, remainders.front(), remainders.back());
    std::vector<std::string> texts;
    for (const Int remainder : remainders) texts.push_back(std::to_string(remainder));
    return fmt::format("{}, plus one of {}", multiple, listed(texts, 6));
}

} // namespace

const Constraint* SizeSearch::firstBrokenAt(SymbolId symbol, Int size, const ConstraintList& constraints) {
    const MaybeInt before = std::exchange(values_[symbol], size);
    const auto broken =
        std::ranges::find_if(constraints, [&](const Constraint* each) { return isBroken(*each, values_); });
    values_[symbol] = before;
    trialsLeft_ -= 1 + (broken - constraints.begin());
    return broken == constraints.end() ? nullptr : *broken;
}

bool SizeSearch::works(SymbolId symbol, Int size, const ConstraintList& constraints) {
    return inference_.symbols[symbol].range.contains(size) && !firstBrokenAt(symbol, size, constraints);
}

MaybeInt SizeSearch::turningPoint(SymbolId symbol, Int start, Way way, const Constraint& constraint) {
    const auto orderAt = [&](Int size) {
        const MaybeInt before = std::exchange(values_[symbol], size);
        const Int a = evaluate(constraint.a.size, values_).value_or(kMaxInt);
        const Int b = evaluate(constraint.b.size, values_).value_or(kMaxInt);
        values_[symbol] = before;
        return a <=> b;
    };
    const Interval range = searchedRange(inference_.symbols[symbol]);
    const std::strong_ordering first = orderAt(start);
    Int same = start;
    Int turned = way == Way::Up ? range.max : range.min;
    if (orderAt(turned) == first) return std::nullopt;
    while (std::abs(turned - same) > 1) {
        const Int middle = same + (turned - same) / 2;
        Int& end = orderAt(middle) == first ? same : turned;
        end = middle;
    }
    return turned;
}

Int SizeSearch::roundestOfRun(SymbolId symbol, Int first, Way way, const ConstraintList& constraints) {
    constexpr Int kLongestRun = 64;
    const auto roundness = [](Int size) { return size == 0 ? 0 : std::countr_zero(static_cast<std::uint64_t>(size)); };
    Int roundest = first;
    for (Int count = 1; count <= kLongestRun; ++count) {
        const Int size = first + count * static_cast<Int>(way);
        // A run that reaches down to nothing is only what lies below a limit.
        if (size <= 1) break;
        if (!works(symbol, size, constraints)) return roundest;
        if (roundness(size) > roundness(roundest)) roundest = size;
    }
    return first;
}

MaybeInt SizeSearch::next(SymbolId symbol, Int start, Way way, const ConstraintList& constraints) {
    const Interval range = searchedRange(inference_.symbols[symbol]);
    Int size = way == Way::Up ? std::max(start, range.min) : std::min(start, range.max);
    for (int leaps = 0; leaps <= kMostLeaps; ++leaps) {
        const Constraint* broken = nullptr;
        for (Int count = 0; count < kLongestWalk; ++count) {
            if (broken) size += static_cast<Int>(way);
            if (!range.contains(size) || isSpent()) return std::nullopt;
            broken = firstBrokenAt(symbol, size, constraints);
            if (!broken) return roundestOfRun(symbol, size, way, constraints);
            const bool isLevel = broken->kind == Constraint::Kind::AtLeast && asSymbol(broken->a.size) == symbol;
            if (isLevel) break;
        }
        const MaybeInt turn = turningPoint(symbol, size, way, *broken);
        if (!turn) return std::nullopt;
        size = *turn;
    }
    return std::nullopt;
}

MaybeInt SizeSearch::nearest(SymbolId symbol, Int wanted, const ConstraintList& constraints) {
    if (works(symbol, wanted, constraints)) return wanted;
    const MaybeInt above = next(symbol, wanted, Way::Up, constraints);
    const MaybeInt below = next(symbol, wanted, Way::Down, constraints);
    // A size of 1 fits by stretching, which is seldom what the model is meant for.
    if (!below || (above && *below <= 1)) return above;
    return above && *above - wanted <= wanted - *below ? above : below;
}

std::string periodText(const Inference& inference, SymbolId symbol, const ConstraintList& own, TrialValues& values) {
    constexpr Int kLongestPeriod = 128;
    const auto isBound = [](const Constraint* each) { return each->kind == Constraint::Kind::AtLeast; };
    if (std::ranges::all_of(own, isBound)) return {};
    const Interval range = searchedRange(inference.symbols[symbol]);
    const Int start = (range.min / kLongestPeriod + 2) * kLongestPeriod; // past where a size of 1 would stretch
    const MaybeInt before = values[symbol];
    std::vector<bool> works;
    for (Int value = start; value < start + 4 * kLongestPeriod; ++value) {
        values[symbol] = value;
        const auto stops = [&](const Constraint* each) { return !isBound(each) && isBroken(*each, values); };
        works.push_back(std::ranges::none_of(own, stops));
    }
    values[symbol] = before;
    for (Int period = 1; period <= kLongestPeriod; ++period) {
        if (!std::equal(works.begin() + period, works.end(), works.begin())) continue;
        // The sizes that work, by how far each is below the next multiple.
        std::vector<Int> below;
        for (Int gap = 0; gap < period; ++gap) {
            if (works[static_cast<std::size_t>(2 * period - start % period - gap)]) below.push_back(gap);
        }
        if (period == 1 || below.empty()) return {};
        return remaindersText(period, below);
    }
    return {};
}

bool rulesOutMore(const Inference& inference, SymbolId symbol, const ConstraintList& own, TrialValues& values) {
    constexpr Int kMostTried = 256;
    const Int least = inference.symbols[symbol].range.min;
    const auto stops = [&](const Constraint* each) {
        return each->kind != Constraint::Kind::AtLeast && isBroken(*each, values);
    };
    const MaybeInt before = values[symbol];
    bool isAllowed = least > kMostTried;
    for (Int size = 1; size < least && !isAllowed; ++size) {
        values[symbol] = size;
        isAllowed = std::ranges::none_of(own, stops);
    }
    values[symbol] = before;
    return isAllowed;
}

} // namespace shapescope::findings
