#include "core/analysis/growth.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <unordered_map>

#include "core/symbolic/polynomial.h"

// For large sizes, rounding stops mattering. So each expression is replaced by a polynomial with real coefficients, its
// trend, in which x // 2 is x / 2. Keeping the coefficients lets terms cancel: x - 2*(x // 2) does not grow. A minimum
// or a maximum is whichever side wins for large sizes, and has no trend if that depends on which symbol is larger. What
// is shown of the sum is the terms that divide no other.

namespace shapescope {
namespace {

/// Sorted, and each as often as its power.
using SymbolProduct = std::vector<SymbolId>;
using Trend = std::map<SymbolProduct, double>;
using MaybeTrend = std::optional<Trend>;

constexpr std::size_t kMostTrendTerms = 256;
constexpr std::size_t kMostLeadingTerms = 4;

void addTo(Trend& trend, const SymbolProduct& product, double coefficient) {
    double& sum = trend[product];
    sum += coefficient;
    if (std::abs(sum) <= 1e-9 * std::abs(coefficient)) trend.erase(product);
}

MaybeTrend trendSum(MaybeTrend a, const MaybeTrend& b, double scale) {
    if (!a || !b || a->size() > kMostTrendTerms) return std::nullopt;
    for (const auto& [product, coefficient] : *b) addTo(*a, product, scale * coefficient);
    return a;
}

MaybeTrend trendProduct(const MaybeTrend& a, const MaybeTrend& b) {
    if (!a || !b || a->size() * b->size() > kMostTrendTerms) return std::nullopt;
    Trend result;
    for (const auto& [left, first] : *a) {
        for (const auto& [right, second] : *b) {
            SymbolProduct product;
            std::merge(left.begin(), left.end(), right.begin(), right.end(), std::back_inserter(product));
            addTo(result, product, first * second);
        }
    }
    return result;
}

bool dividesProduct(const SymbolProduct& divisor, const SymbolProduct& product) {
    return std::includes(product.begin(), product.end(), divisor.begin(), divisor.end());
}

SymbolProduct withoutFactor(const SymbolProduct& product, const SymbolProduct& factor) {
    SymbolProduct rest;
    std::set_difference(product.begin(), product.end(), factor.begin(), factor.end(), std::back_inserter(rest));
    return rest;
}

Trend leadingTerms(const Trend& trend) {
    Trend leading = trend;
    std::erase_if(leading, [&](const auto& term) {
        return std::ranges::any_of(trend, [&](const auto& other) {
            return other.first.size() > term.first.size() && dividesProduct(term.first, other.first);
        });
    });
    return leading;
}

bool endsPositive(const Trend& trend) {
    return std::ranges::all_of(leadingTerms(trend), [](const auto& term) { return term.second > 0; });
}

MaybeTrend trendQuotient(const Trend& dividend, const Trend& divisor) {
    if (divisor.size() != 1) return std::nullopt;
    const auto& [factor, scale] = *divisor.begin();
    Trend result;
    for (const auto& [product, coefficient] : dividend) {
        if (!dividesProduct(factor, product)) return std::nullopt;
        addTo(result, withoutFactor(product, factor), coefficient / scale);
    }
    return result;
}

class TrendFinder {
public:
    MaybeTrend of(Expr expr) {
        if (!expr.known()) return std::nullopt;
        if (const auto found = found_.find(expr); found != found_.end()) return found->second;
        MaybeTrend sum = Trend();
        for (const Term& term : termsOf(expr)) {
            MaybeTrend product = Trend{{{}, 1}};
            for (const Atom* atom : term.factors) product = trendProduct(product, of(*atom));
            sum = trendSum(std::move(sum), product, static_cast<double>(term.coefficient));
        }
        return found_[expr] = sum;
    }

private:
    MaybeTrend of(const Atom& atom) {
        if (atom.kind == Atom::Kind::Symbol) return Trend{{{atom.symbol}, 1}};
        const MaybeTrend a = of(atom.a);
        const MaybeTrend b = of(atom.b);
        if (!a || !b) return std::nullopt;
        if (atom.kind == Atom::Kind::FloorDiv) return trendQuotient(*a, *b);
        const auto outgrows = [](const MaybeTrend& one, const MaybeTrend& other) {
            const MaybeTrend lead = trendSum(one, other, -1);
            return lead && endsPositive(*lead);
        };
        if (outgrows(a, b)) return atom.kind == Atom::Kind::Max ? a : b;
        if (outgrows(b, a)) return atom.kind == Atom::Kind::Max ? b : a;
        return std::nullopt;
    }

    std::unordered_map<Expr, MaybeTrend> found_;
};

void writeProduct(const SymbolProduct& product, const SymbolNames& names, std::vector<ExprPiece>& pieces) {
    for (auto at = product.begin(); at != product.end();) {
        if (at != product.begin()) pieces.push_back({" × "});
        pieces.push_back({names[*at], *at});
        const auto power = std::ranges::count(product, *at);
        if (power > 1) pieces.push_back({power == 2 ? "²" : power == 3 ? "³" : "^" + std::to_string(power)});
        at += power;
    }
}

std::vector<ExprPiece> writeLeadingTerms(const Trend& leading, const SymbolNames& names) {
    SymbolProduct common = leading.begin()->first;
    for (const auto& term : leading) common = withoutFactor(common, withoutFactor(common, term.first));
    std::vector<ExprPiece> pieces;
    writeProduct(common, names, pieces);
    if (leading.size() == 1) return pieces;
    if (!common.empty()) pieces.push_back({" × ("});
    for (const auto& term : leading) {
        if (term.first != leading.begin()->first) pieces.push_back({" + "});
        writeProduct(withoutFactor(term.first, common), names, pieces);
    }
    if (!common.empty()) pieces.push_back({")"});
    return pieces;
}

} // namespace

std::vector<ExprPiece> growthOf(std::span<const SizeProduct> sum, const SymbolNames& names) {
    TrendFinder finder;
    MaybeTrend total = Trend();
    for (const SizeProduct& each : sum) {
        MaybeTrend product = Trend{{{}, 1}};
        for (const Expr factor : each.factors) product = trendProduct(product, finder.of(factor));
        total = trendSum(std::move(total), product, static_cast<double>(each.count));
        if (!total) return {};
    }
    const Trend leading = leadingTerms(*total);
    if (leading.empty() || leading.size() > kMostLeadingTerms || !endsPositive(leading)) return {};
    return writeLeadingTerms(leading, names);
}

} // namespace shapescope
