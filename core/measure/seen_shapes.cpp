#include "core/measure/seen_shapes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "core/base/error.h"
#include "core/findings/rules.h"
#include "core/symbolic/polynomial.h"

namespace shapescope {
namespace {

using SeenValues = IdVector<SymbolId, MaybeInt>;

void solveFromAxis(Expr size, Int seen, const Inference& inference, SeenValues& values) {
    std::vector<SymbolId> open = symbolsOf(size);
    std::erase_if(open, [&](SymbolId id) { return values[id].has_value(); });
    if (open.size() == 1 && inference.symbols[open[0]].kind == Symbol::Kind::Free)
        values[open[0]] = solveFor(open[0], size, seen, values);
}

/// Empty if the expected sizes are not all known.
std::optional<std::vector<Int>> expectedDims(const Binding& binding, ValueId value) {
    const auto sizes = binding.sizesOf(value);
    const TensorType& type = binding.inference().types[value];
    if (!sizes || !type.isTensor() || type.isUpperBound || std::ranges::count(*sizes, MaybeInt()) > 0)
        return std::nullopt;
    std::vector<Int> dims;
    for (const MaybeInt size : *sizes) dims.push_back(size.value_or(0));
    return dims;
}

} // namespace

SymbolValues sizesBehind(const Document& document, std::span<const SeenShape> shapes) {
    const Inference& inference = document.inference();
    SeenValues values(inference.symbols.size());
    // Inputs go first and twice, for a size such as past + seq; what follows from them may have rounded.
    for (const bool onlyInputs : {true, true, false}) {
        for (const SeenShape& seen : shapes) {
            const std::optional<Shape>& shape = inference.types[seen.value].shape;
            if (seen.mayBePermuted || !shape || shape->size() != seen.dims.size()) continue;
            if (onlyInputs && !document.model().isEntryInput(seen.value)) continue;
            for (std::size_t axis = 0; axis < shape->size(); ++axis) {
                const Expr size = (*shape)[axis].size;
                if (size.isSymbolic() && (onlyInputs || asSymbol(size)))
                    solveFromAxis(size, seen.dims[axis], inference, values);
            }
        }
    }
    SymbolValues sizes;
    for (const SymbolId id : values.ids()) {
        if (const MaybeInt size = values[id]) sizes[inference.names[id]] = *size;
    }
    return sizes;
}

std::optional<Finding> contradictionIn(const Document& document, std::span<const SeenShape> shapes,
                                       const SymbolValues& sizes) {
    const Model& model = document.model();
    const Inference& inference = document.inference();
    const Binding binding(inference, sizes);
    const auto restsOnExample = [&](const Dim& axis) {
        return std::ranges::any_of(symbolsOf(axis.size),
                                   [&](SymbolId id) { return !sizes.contains(inference.names[id]); });
    };
    Finding finding{Severity::Warning, RuleId::RecordedShape, "", std::string(usualAdvice(RuleId::RecordedShape))};
    std::set<ValueId> wrong;
    std::size_t compared = 0;
    for (const SeenShape& seen : shapes) {
        const std::optional<std::vector<Int>> expected = expectedDims(binding, seen.value);
        if (!expected || std::ranges::any_of(inference.types[seen.value].shape.value_or(Shape()), restsOnExample))
            continue;
        compared += 1;
        if (seen.mayBePermuted ? productOf(*expected) == productOf(seen.dims) : *expected == seen.dims) continue;
        if (!wrong.insert(seen.value).second) continue;
        const Value& value = model.values[seen.value];
        if (value.producer && finding.nodes.size() < Finding::kMostNodes) finding.nodes.push_back(value.producer);
        if (wrong.size() > 1) continue;
        finding.values = {seen.value};
        finding.message = fmt::format("The run had [{}] for {}, where the model gives [{}]", fmt::join(seen.dims, ", "),
                                      value.label(), fmt::join(*expected, ", "));
    }
    if (wrong.empty()) return std::nullopt;
    finding.message += findings::andOthers(wrong.size()) + ".";
    if (wrong.size() > Finding::kMostNodes && 2 * wrong.size() > compared)
        throw Error("it is of another model, as most of its shapes differ. " + finding.message);
    return finding;
}

} // namespace shapescope
