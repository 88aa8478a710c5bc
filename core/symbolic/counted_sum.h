#pragma once

#include <unordered_map>

#include "core/symbolic/expr.h"

namespace shapescope {

/// Adds up many expressions of which few differ. A running total would leave each partial sum in the pool.
class CountedSum {
public:
    void add(Expr term) {
        if (term == 0) return;
        const auto [entry, isNew] = positions_.try_emplace(term, terms_.size());
        if (isNew) terms_.emplace_back(term, 0);
        terms_[entry->second].second += 1;
    }

    Expr total() const {
        Expr sum = 0;
        for (const auto& [term, count] : terms_) sum = sum + term * count;
        return sum;
    }

private:
    std::vector<std::pair<Expr, Int>> terms_;
    std::unordered_map<Expr, std::size_t> positions_;
};

} // namespace shapescope
