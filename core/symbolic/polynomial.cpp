#include "core/symbolic/polynomial.h"

#include <algorithm>
#include <iterator>
#include <numeric>

namespace shapescope {
namespace {

constexpr std::size_t kMaxDivisionSteps = 256;

bool newer(const Atom* a, const Atom* b) {
    return a->serial > b->serial;
}

// Graded lexicographic order. Multiplication preserves it, which long division relies on.
bool leads(const Term& a, const Term& b) {
    if (a.factors.size() != b.factors.size()) return a.factors.size() > b.factors.size();
    return std::ranges::lexicographical_compare(a.factors, b.factors, newer);
}

std::optional<Terms> collected(Terms terms) {
    std::ranges::sort(terms, leads);
    Terms result;
    for (Term& term : terms) {
        if (result.empty() || result.back().factors != term.factors) {
            result.push_back(std::move(term));
            continue;
        }
        const MaybeInt sum = checkedAdd(result.back().coefficient, term.coefficient);
        if (!sum) return std::nullopt;
        result.back().coefficient = *sum;
    }
    std::erase_if(result, [](const Term& term) { return term.coefficient == 0; });
    return result;
}

} // namespace

Terms termsOf(Expr expr) {
    if (expr.isSymbolic()) return expr.polynomial()->terms;
    const Int constant = expr.constant().value_or(0);
    return constant == 0 ? Terms{} : Terms{{constant, {}}};
}

Int constantTerm(const Terms& terms) {
    return !terms.empty() && terms.back().factors.empty() ? terms.back().coefficient : 0;
}

std::optional<Terms> addTerms(const Terms& a, const Terms& b, Int scale) {
    Terms sum = a;
    for (const Term& term : b) {
        const MaybeInt coefficient = checkedMultiply(term.coefficient, scale);
        if (!coefficient) return std::nullopt;
        sum.push_back({*coefficient, term.factors});
    }
    return collected(std::move(sum));
}

std::optional<Terms> multiplyTerms(const Terms& a, const Terms& b) {
    Terms product;
    for (const Term& x : a) {
        for (const Term& y : b) {
            const MaybeInt coefficient = checkedMultiply(x.coefficient, y.coefficient);
            if (!coefficient) return std::nullopt;
            product.push_back({*coefficient, {}});
            std::ranges::merge(x.factors, y.factors, std::back_inserter(product.back().factors), newer);
        }
    }
    return collected(std::move(product));
}

std::optional<Terms> divideTermsExactly(Terms dividend, const Terms& divisor) {
    if (divisor.empty()) return std::nullopt;
    const Term& lead = divisor.front();
    Terms quotient;
    while (!dividend.empty()) {
        const Term& top = dividend.front();
        if (quotient.size() == kMaxDivisionSteps || top.coefficient % lead.coefficient != 0 ||
            !std::ranges::includes(top.factors, lead.factors, newer)) {
            return std::nullopt;
        }
        Term step{top.coefficient / lead.coefficient, {}};
        std::ranges::set_difference(top.factors, lead.factors, std::back_inserter(step.factors), newer);
        const auto taken = multiplyTerms({step}, divisor);
        auto remainder = taken ? addTerms(dividend, *taken, -1) : std::nullopt;
        if (!remainder) return std::nullopt;
        dividend = std::move(*remainder);
        quotient.push_back(std::move(step));
    }
    return quotient;
}

Term commonFactor(const Terms& terms) {
    if (terms.empty()) return {1, {}};
    Term common{0, terms.front().factors};
    for (const Term& term : terms) {
        Monomial shared;
        std::ranges::set_intersection(common.factors, term.factors, std::back_inserter(shared), newer);
        common = {std::gcd(common.coefficient, term.coefficient), std::move(shared)};
    }
    return common;
}

AtomSplit splitOn(const Terms& terms, const Atom* atom) {
    AtomSplit parts;
    for (Term term : terms) {
        const auto found = std::ranges::find(term.factors, atom);
        const bool hasAtom = found != term.factors.end();
        if (hasAtom) term.factors.erase(found);
        (hasAtom ? parts.factor : parts.rest).push_back(std::move(term));
    }
    return parts;
}

std::vector<const Atom*> atomsOf(const Terms& terms) {
    std::vector<const Atom*> atoms;
    for (const Term& term : terms) atoms.insert(atoms.end(), term.factors.begin(), term.factors.end());
    std::ranges::sort(atoms, newer);
    atoms.erase(std::unique(atoms.begin(), atoms.end()), atoms.end());
    return atoms;
}

} // namespace shapescope
