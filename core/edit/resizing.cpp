#include "core/edit/resizing.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/analysis/symbol_roles.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/thaw/wording.h"

namespace shapescope {
namespace {

void addOnce(std::vector<std::string>& names, const std::string& name) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
}

std::vector<std::string> wantedSymbols(const Model& model, const Inference& inputs, const Edits& edits,
                                       const Progress& progress) {
    std::vector<std::string> wanted;
    for (const std::string& name : edits.freed) {
        SymbolId symbol = inputs.findSymbol(name);
        if (!symbol) symbol = symbolCalled(model, infer(model, inputs.assumptions, progress), name);
        if (!symbol || symbol.index() >= inputs.symbols.size()) {
            throw Error(
                fmt::format("no input has a dimension \"{0}\" to free; name one, as in --input 'x=[{0},3]'", name));
        }
        addOnce(wanted, inputs.names[symbol]);
    }
    return wanted;
}

/// Adds what must be freed because the file has a number for it.
class NumberFreer {
public:
    NumberFreer(const Model& model, const Inference& inputs, Resizing& plan)
        : model_(model), inputs_(inputs), plan_(plan) {
        for (const std::string& name : inputs.names) names_.take(name);
    }

    void add(ValueId input, DeclaredType& assumed) {
        const DeclaredType& declared = model_.values[input].declared;
        if (declared.dtype != DType::Unknown && declared.dtype != assumed.dtype) {
            throw Error(fmt::format("the input {} is {}, and a copy cannot change that", model_.values[input].name,
                                    infoOf(declared.dtype).name));
        }
        for (std::size_t axis = 0; declared.shape && axis < declared.shape->size(); ++axis) {
            const auto* old = std::get_if<Int>(&(*declared.shape)[axis]);
            DeclaredDim& dim = (*assumed.shape)[axis];
            if (!old || dim == DeclaredDim(*old)) continue;
            if (const auto* size = std::get_if<Int>(&dim)) {
                dim = symbolForChange(*old, *size);
            } else {
                addSymbolsOf(input, axis);
            }
        }
    }

private:
    /// Axes that change alike, such as the batches of two inputs, are taken to be one size.
    std::string symbolForChange(Int from, Int to) {
        std::string& name = changes_[{from, to}];
        if (name.empty()) name = names_.make(fmt::format("size_{}_to_{}", from, to));
        addOnce(plan_.freed, name);
        plan_.fixed[name] = to;
        return name;
    }

    void addSymbolsOf(ValueId input, std::size_t axis) {
        for (const SymbolId symbol : symbolsOf((*inputs_.types[input].shape)[axis].size)) {
            const std::string& name = inputs_.names[symbol];
            if (plan_.fixed.contains(name)) addOnce(plan_.freed, name);
            if (std::ranges::count(plan_.freed, name) > 0) continue;
            throw Error(fmt::format("the file has a number for axis {0} of {1}, so {2} needs --free {2}", axis,
                                    model_.values[input].name, name));
        }
    }

    const Model& model_;
    const Inference& inputs_;
    Resizing& plan_;
    UniqueNames names_;
    std::map<std::pair<Int, Int>, std::string> changes_;
};

} // namespace

SymbolId symbolCalled(const Model& model, const Inference& inference, std::string_view name) {
    if (const SymbolId found = inference.findSymbol(name)) return found;
    const SymbolNames shown = namesByRole(model, inference, rolesOf(model, inference));
    for (const SymbolId id : shown.ids()) {
        if (inference.symbols[id].used && shown[id] == name) return id;
    }
    return {};
}

Resizing planResizing(const Model& model, const Edits& edits, const Progress& progress) {
    const bool fixes = edits.sizes.fixes;
    if (!fixes && !edits.sizes.empty() && edits.freed.empty())
        throw Error("--set and --input change a copy only with --fixed or --free");

    const SizeFlags flags = withOwnNames(model, {}, edits.sizes, progress);
    SizeFlags loose = flags;
    loose.fixes = false;
    Sizing sizing = withFlags(model, {}, loose);
    const Inference inputs = inferInputs(model, sizing.assumptions);
    applySets(inputs, loose, sizing.values);

    Resizing plan;
    plan.whileFreeing = sizing.assumptions;
    plan.atLast = withFlags(model, {}, flags).assumptions;
    plan.wanted = wantedSymbols(model, inputs, edits, progress);
    plan.freed = plan.wanted;
    if (!fixes) plan.traced = sizing.values;
    for (const SymbolId id : inputs.symbols.ids()) {
        const auto value = sizing.values.find(inputs.names[id]);
        if (!fixes || value == sizing.values.end()) continue;
        plan.fixed.insert(*value);
        if (!inputs.symbols[id].label.empty()) plan.fixed[inputs.symbols[id].label] = value->second;
    }
    NumberFreer freer(model, inputs, plan);
    for (const ValueId input : model.entryInputs()) {
        const auto assumed = plan.whileFreeing.inputs.find(model.inputKey(input));
        if (assumed != plan.whileFreeing.inputs.end()) freer.add(input, assumed->second);
    }
    return plan;
}

thaw::Repairs repairsOf(const Model& model, const Inference& inference, const Resizing& plan,
                        const Progress& progress) {
    auto result = thaw::repairsFor(model, inference, {plan.whileFreeing, plan.freed, plan.traced}, progress);
    if (const auto* refusal = std::get_if<thaw::Refusal>(&result)) {
        std::vector<std::string> called = plan.wanted;
        if (called.size() < plan.freed.size()) called.emplace_back("the size that changes");
        throw Error(thaw::describe(model, called, *refusal));
    }
    return std::get<thaw::Repairs>(std::move(result));
}

} // namespace shapescope
