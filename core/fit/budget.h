#pragma once

#include "core/fit/footprint.h"

namespace shapescope {

/// How far one symbol can grow within a budget, while the others keep their chosen sizes.
struct LargestFit {
    enum class Limit : std::uint8_t { Budget, Model, None };

    SymbolId symbol;
    MaybeInt size = {}; ///< nothing if no size fits
    Footprint footprint = {};
    Limit limit = Limit::Budget; ///< what stops it
};

/// The totals over the sizes of two symbols.
struct FitMap {
    SymbolId across;
    SymbolId up;
    std::vector<Int> columns = {};
    std::vector<Int> rows = {};
    std::vector<MaybeInt> totals = {}; ///< row by row; nothing where the model cannot run or a size is unknown
};

struct FitQuestion {
    Int budget = 0;
    SymbolValues chosen = {}; ///< the other symbols get examples, which follow the symbol that grows
    SymbolId across = {};     ///< of the map; two are picked if these are empty
    SymbolId up = {};
};

struct FitAnswer {
    Int budget = 0;
    SymbolValues sizes = {}; ///< the chosen ones, and the examples
    std::optional<Footprint> footprint = {};
    std::string whyUnknown = {};
    std::string method = {};
    std::vector<LargestFit> largest = {};
    std::optional<FitMap> map = {};

    bool fits() const { return footprint && footprint->total() <= budget; }
};

/// Those that the user can choose, and that no other symbol decides; at most 16.
std::vector<SymbolId> variableSymbols(const Inference& inference);
FitAnswer answerFit(const FootprintModel& model, const FitQuestion& question, const Progress& progress = {});

/// "none fits", "4,096", "any size".
std::string largestText(const LargestFit& fit);

} // namespace shapescope
