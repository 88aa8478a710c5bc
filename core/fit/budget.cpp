#include "core/fit/budget.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/document/size_guide.h"

// Memory grows with a size, but the sizes that a model takes have gaps. So the bisection is over an upper bound, and
// each bound stands for the next size below it that meets the constraints. Only a size that was tried is an answer.

namespace shapescope {
namespace {

constexpr Int kLargestTried = Int{1} << 40;

class FitSearch {
public:
    FitSearch(const FootprintModel& model, const FitQuestion& question, const Progress& progress)
        : model_(model),
          question_(question),
          progress_(progress),
          inference_(model.document().inference()),
          guide_(model.document().guide()) {}

    SymbolValues withExamples(SymbolValues values) const {
        values.merge(guide_.examples(values));
        return values;
    }

    LargestFit largest(SymbolId symbol) const {
        LargestFit best{symbol};
        const Int top = std::min(guide_.limitOf(symbol), kLargestTried);
        // Doubling first keeps the trials near the answer, where the other symbols still have sizes.
        Int low = std::max<Int>(inference_.symbols[symbol].range.min, 1);
        Int high = top;
        bool isDoubling = true;
        while (low <= high) {
            const Int bound = isDoubling ? std::min(high, 2 * low - 1) : low + (high - low) / 2;
            if (tryBound(bound, best)) {
                low = bound + 1;
            } else {
                high = bound - 1;
                isDoubling = false;
            }
        }
        const bool isBudgetIdle = isDoubling || !isOverBudget(symbol, high + 1);
        if (isBudgetIdle) best.limit = best.size == kLargestTried ? LargestFit::Limit::None : LargestFit::Limit::Model;
        return best;
    }

    FitMap map(SymbolId across, SymbolId up) const {
        FitMap result{across, up, ladderOf(across), ladderOf(up)};
        for (const Int row : result.rows) {
            for (const Int column : result.columns) {
                const std::optional<Footprint> found =
                    footprintWith({{inference_.names[up], row}, {inference_.names[across], column}});
                result.totals.push_back(found ? MaybeInt(found->total()) : std::nullopt);
            }
        }
        return result;
    }

private:
    std::optional<Footprint> footprintWith(SymbolValues values) const {
        progress_.throwIfCancelled();
        values.insert(question_.chosen.begin(), question_.chosen.end());
        return model_.at(Binding(inference_, withExamples(std::move(values))));
    }

    std::optional<Footprint> footprintAt(SymbolId symbol, Int size) const {
        return footprintWith({{inference_.names[symbol], size}});
    }

    bool isOverBudget(SymbolId symbol, Int bound) const {
        const MaybeInt size = guide_.sizeUpTo(symbol, bound, question_.chosen);
        const std::optional<Footprint> found = size ? footprintAt(symbol, *size) : std::nullopt;
        return found && found->total() > question_.budget;
    }

    /// Returns whether larger sizes are worth trying.
    bool tryBound(Int bound, LargestFit& best) const {
        const MaybeInt size = guide_.sizeUpTo(best.symbol, bound, question_.chosen);
        if (!size || size <= best.size) return true;
        const std::optional<Footprint> found = footprintAt(best.symbol, *size);
        if (!found) return !best.size; // the least sizes may be too small for the others
        if (found->total() > question_.budget) return false;
        best.size = size;
        best.footprint = *found;
        return true;
    }

    /// Sizes of the slider that about double, up to its last.
    std::vector<Int> ladderOf(SymbolId symbol) const {
        constexpr std::size_t kMostRungs = 14;
        const std::vector<Int> steps = guide_.steps(symbol);
        std::vector<Int> ladder;
        for (const Int size : steps) {
            if (size > 0 && (ladder.empty() || size >= 2 * ladder.back() || size == steps.back()))
                ladder.push_back(size);
        }
        if (ladder.size() > kMostRungs) ladder.erase(ladder.begin(), ladder.end() - kMostRungs);
        return ladder;
    }

    const FootprintModel& model_;
    const FitQuestion& question_;
    const Progress& progress_;
    const Inference& inference_;
    const SizeGuide& guide_;
};

} // namespace

std::vector<SymbolId> variableSymbols(const Inference& inference) {
    constexpr std::size_t kMostSymbols = 16;
    std::vector<SymbolId> symbols;
    for (const SymbolId id : inference.symbols.ids()) {
        const Symbol& symbol = inference.symbols[id];
        const bool varies = symbol.used && symbol.kind == Symbol::Kind::Free && !symbol.equals.known();
        if (varies && symbols.size() < kMostSymbols) symbols.push_back(id);
    }
    return symbols;
}

FitAnswer answerFit(const FootprintModel& model, const FitQuestion& question, const Progress& progress) {
    const Inference& inference = model.document().inference();
    const FitSearch search(model, question, progress);
    FitAnswer answer{
        .budget = question.budget, .sizes = search.withExamples(question.chosen), .method = model.method()};
    const Binding binding(inference, answer.sizes);
    answer.footprint = model.at(binding);
    if (!answer.footprint) answer.whyUnknown = model.whyUnknown(binding);
    if (!answer.footprint && !binding.firstBroken()) return answer;
    const std::vector<SymbolId> symbols = variableSymbols(inference);
    for (const SymbolId symbol : symbols) answer.largest.push_back(search.largest(symbol));
    if (symbols.size() < 2) return answer;
    const SymbolId across = question.across ? question.across : symbols[question.up == symbols[1] ? 0 : 1];
    const SymbolId up = question.up && question.up != across ? question.up : symbols[across == symbols[0] ? 1 : 0];
    answer.map = search.map(across, up);
    return answer;
}

std::string largestText(const LargestFit& fit) {
    if (!fit.size) return "none fits";
    if (fit.limit == LargestFit::Limit::None) return "any size";
    return withThousands(*fit.size) + (fit.limit == LargestFit::Limit::Model ? ", the model's limit" : "");
}

} // namespace shapescope
