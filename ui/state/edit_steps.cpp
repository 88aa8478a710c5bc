#include "ui/state/edit_steps.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/text.h"

namespace shapescope {
namespace {

using StepKind = EditStep::Kind;

SizeFlags whatIfsOf(const Inference& inference) {
    SizeFlags flags;
    for (const auto& [input, type] : inference.assumptions.inputs) {
        if (type.shape) flags.requests.push_back({input, *type.shape, type.dtype, input});
    }
    return flags;
}

/// Those on axes for which the file has a number.
std::set<SymbolId> symbolsOfWhatIfs(const ShownModel& shown) {
    std::set<SymbolId> symbols;
    const Inference& inference = shown.inference();
    for (const ValueId input : shown.model().mainGraph().inputs) {
        const auto& declared = shown.model().values[input].declared->shape;
        const auto whatIf = inference.assumptions.inputs.find(shown.model().inputKey(input));
        if (!declared || whatIf == inference.assumptions.inputs.end() || !whatIf->second.shape) continue;
        const std::vector<DeclaredDim>& wanted = *whatIf->second.shape;
        for (std::size_t axis = 0; axis < std::min(declared->size(), wanted.size()); ++axis) {
            const auto* name = std::get_if<std::string>(&wanted[axis]);
            if (name && std::holds_alternative<Int>((*declared)[axis]) && inference.findSymbol(*name))
                symbols.insert(inference.findSymbol(*name));
        }
    }
    return symbols;
}

} // namespace

bool whatIfAddsSymbols(const ShownModel& shown) {
    return !symbolsOfWhatIfs(shown).empty();
}

std::set<SymbolId> freeableSymbols(const Findings& findings) {
    std::set<SymbolId> symbols;
    for (const Finding& finding : findings) {
        if (finding.isFreeable()) symbols.insert(finding.symbol);
    }
    return symbols;
}

EditStep freeingStep(const ShownModel& shown, SymbolId symbol) {
    std::set<SymbolId> symbols = symbolsOfWhatIfs(shown);
    if (symbol) symbols.insert(symbol);
    Edits edits{.sizes = whatIfsOf(shown.inference())};
    std::vector<std::string> called;
    for (const SymbolId id : symbols) {
        edits.freed.push_back(shown.inference().names[id]);
        called.push_back(shown.names()[id]);
    }
    return {StepKind::Free, "Free " + joined(called, ", "), std::move(edits)};
}

EditStep fixingStep(const ShownModel& shown, const Binding& binding) {
    const Inference& inference = shown.inference();
    SizeFlags sizes = whatIfsOf(inference);
    sizes.fixes = true;
    std::vector<std::string> parts;
    for (const SymbolId id : inference.symbols.ids()) {
        const MaybeInt size = binding.value(id);
        if (!size || inference.symbols[id].kind != Symbol::Kind::Free || !inference.symbols[id].input) continue;
        sizes.sets.push_back(fmt::format("{}={}", inference.names[id], *size));
        parts.push_back(fmt::format("{} = {}", shown.names()[id], *size));
    }
    for (const InputRequest& request : parts.empty() ? sizes.requests : std::vector<InputRequest>()) {
        std::vector<Int> dims;
        for (const DeclaredDim& dim : request.dims)
            dims.push_back(std::holds_alternative<Int>(dim) ? std::get<Int>(dim) : -1);
        parts.push_back(fmt::format("{} = [{}]", request.input, fmt::join(dims, ", ")));
    }
    return {StepKind::Fix, parts.empty() ? "Fix the sizes" : "Fix " + joined(parts, ", "), {.sizes = std::move(sizes)}};
}

EditStep startingStep(const std::string& value) {
    return {StepKind::Start, "Start at " + value, {.from = {value}}};
}

EditStep endingStep(const std::string& value) {
    return {StepKind::End, "End at " + value, {.to = {value}}};
}

EditStep exposingStep(const std::string& value) {
    return {StepKind::Expose, "Add the output " + value, {.exposed = {value}}};
}

EditStep blockStep(const std::string& path) {
    return {StepKind::Block, "Keep only " + path, {.scope = path}};
}

EditStep renamingStep(const std::string& old, const std::string& name) {
    return {StepKind::Rename, fmt::format("Rename {} to {}", old, name), {.renamed = {{old, name}}}};
}

EditStep shapesStep() {
    return {StepKind::Shapes, "Declare every type", {.declaresShapes = true}};
}

} // namespace shapescope
