#include "core/infer/inference.h"

#include <algorithm>

#include "core/infer/conclude.h"
#include "core/symbolic/parse.h"
#include "core/symbolic/polynomial.h"

namespace shapescope {
namespace {

// Trying branches repeats the whole pass, so it stops after this many nodes in all.
constexpr std::size_t kMaxTrialSteps = 1000000;

/// Passes until no conditional is left whose branches disagree and of which one dooms the rest of the graph.
std::unique_ptr<Engine> settleBranches(const Model& model, const Assumptions& assumptions, PassPlan& plan,
                                       const Progress& progress) {
    std::size_t steps = 0;
    const auto pass = [&](const PassPlan& with) {
        auto engine = std::make_unique<Engine>(model, assumptions, with, progress);
        engine->run();
        steps += engine->steps() + model.values.size();
        return engine;
    };
    const auto dooms = [&](BranchSite site, bool branch) {
        PassPlan trial = plan;
        trial.branches[site] = branch;
        trial.watched = site;
        return pass(trial)->ledger().watchedFailures() > 0;
    };

    std::unique_ptr<Engine> engine = pass(plan);
    std::set<BranchSite> tried;
    const auto isUntried = [&](const OpenBranch& each) { return !tried.contains(each.site); };
    while (steps < kMaxTrialSteps) {
        const auto open = std::ranges::find_if(engine->openBranches(), isUntried);
        if (open == engine->openBranches().end()) break;
        const BranchSite site = open->site;
        tried.insert(site);
        const bool elseDooms = dooms(site, false);
        if (dooms(site, true) == elseDooms) continue;
        plan.branches[site] = elseDooms;
        engine = pass(plan);
        tried.clear(); // with this one settled, others may have become decidable
    }
    for (const OpenBranch& each : engine->openBranches()) {
        if (isUntried(each)) engine->result().untriedBranches.push_back(each.node);
    }
    return engine;
}

/// A failure may only follow from what was presumed, and then it is none.
std::unique_ptr<Engine> settlePresumptions(const Model& model, const Assumptions& assumptions, PassPlan& plan,
                                           const Progress& progress) {
    std::unique_ptr<Engine> engine = settleBranches(model, assumptions, plan, progress);
    if (!engine->ledger().hasPresumed() || engine->ledger().failures().empty()) return engine;
    plan.branches.clear();
    plan.mayPresume = false;
    std::unique_ptr<Engine> exact = settleBranches(model, assumptions, plan, progress);
    if (exact->ledger().failures().empty()) return exact;
    return engine;
}

} // namespace

SymbolNames Inference::displayNames() const {
    SymbolNames shown = names;
    for (const SymbolId id : symbols.ids()) {
        const std::string& label = symbols[id].label;
        const auto isForeign = [](char c) { return static_cast<unsigned char>(c) >= 0x80; };
        std::string latin = label;
        std::ranges::replace_if(latin, isForeign, 'x');
        if (isSymbolName(latin) && latin != label && printable(label) == label) shown[id] = label;
    }
    return shown;
}

bool Inference::mentionsData(Expr expr) const {
    const auto isData = [&](SymbolId id) { return symbols[id].kind == Symbol::Kind::Data; };
    return expr.isSymbolic() && std::ranges::any_of(expr.polynomial()->symbols, isData);
}

SymbolId Inference::findSymbol(std::string_view nameOrLabel) const {
    SymbolId byLabel;
    for (const SymbolId id : symbols.ids()) {
        if (symbols[id].used && names[id] == nameOrLabel) return id;
        if (!byLabel && !nameOrLabel.empty() && symbols[id].label == nameOrLabel) byLabel = id;
    }
    return byLabel;
}

Inference infer(const Model& model, const Assumptions& assumptions, const Progress& progress) {
    PassPlan plan;
    const std::unique_ptr<Engine> engine = settlePresumptions(model, assumptions, plan, progress);
    Inference result = conclude(*engine);
    const auto isConflict = [](const Diagnostic& each) { return each.rule == RuleId::DeclaredShape; };
    if (!engine->usedDeclaredShapes() || engine->trustsDeclared() ||
        std::ranges::none_of(result.diagnostics, isConflict))
        return result;
    // Some declared shapes are demonstrably wrong, so those that could not be checked are not believed either.
    plan = {.branches = {}, .watched = {}, .trustDeclaredShapes = false};
    return conclude(*settlePresumptions(model, assumptions, plan, progress));
}

Inference inferInputs(const Model& model, const Assumptions& assumptions) {
    const PassPlan plan;
    const Progress progress;
    Engine engine(model, assumptions, plan, progress);
    engine.setInputs();
    engine.result().pool->freeze();
    return std::move(engine.result());
}

} // namespace shapescope
