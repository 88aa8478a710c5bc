#include "core/analysis/data_limits.h"

#include <algorithm>
#include <unordered_map>

namespace shapescope {
namespace {

/// Tells from its form alone that an expression never falls as a size that data decides grows.
class DataTrends {
public:
    explicit DataTrends(const Inference& inference) : inference_(inference) {}

    bool neverFalls(Expr expr) {
        if (!inference_.mentionsData(expr)) return true;
        if (const auto found = known_.find(expr); found != known_.end()) return found->second;
        const bool rises =
            std::ranges::all_of(expr.polynomial()->terms, [&](const Term& term) { return neverFalls(term); });
        return known_[expr] = rises;
    }

private:
    bool isData(SymbolId id) const { return id && inference_.symbols[id].kind == Symbol::Kind::Data; }

    bool neverFalls(const Term& term) {
        return std::ranges::all_of(term.factors, [&](const Atom* atom) {
            if (atom->kind == Atom::Kind::Symbol) return term.coefficient > 0 || !isData(atom->symbol);
            if (!inference_.mentionsData(atom->a) && !inference_.mentionsData(atom->b)) return true;
            if (atom->kind == Atom::Kind::FloorDiv && inference_.mentionsData(atom->b)) return false;
            return term.coefficient > 0 && neverFalls(atom->a) && neverFalls(atom->b);
        });
    }

    const Inference& inference_;
    std::unordered_map<Expr, bool> known_;
};

} // namespace

std::optional<Binding> atCostliestData(const Binding& binding) {
    const Inference& inference = (binding.atSizes() ? *binding.atSizes() : binding).inference();
    if (std::ranges::none_of(inference.symbols, &Symbol::isUsedData)) return std::nullopt;
    DataTrends trends(inference);
    const auto rises = [&](Expr expr) { return trends.neverFalls(expr); };
    const auto hasRisingAxes = [&](const TensorType& type) {
        return !type.shape || std::ranges::all_of(*type.shape, rises, &Dim::size);
    };
    if (!std::ranges::all_of(inference.types, hasRisingAxes)) return std::nullopt;
    if (!std::ranges::all_of(inference.nodes, rises, &NodeFacts::macs)) return std::nullopt;
    if (!std::ranges::all_of(inference.symbols, rises, &Symbol::limit)) return std::nullopt;
    return binding.atLimits();
}

} // namespace shapescope
