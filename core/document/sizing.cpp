#include "core/document/sizing.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/analysis/symbol_roles.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/infer/dialect.h"
#include "core/model/builder.h"
#include "core/symbolic/parse.h"

namespace shapescope {
namespace {

std::pair<std::string, std::string_view> nameAndRest(std::string_view flag, std::string_view example) {
    const std::size_t at = flag.rfind('=');
    if (at == std::string_view::npos) throw Error(fmt::format("\"{}\" must look like {}", flag, example));
    return {std::string(flag.substr(0, at)), trimmed(flag.substr(at + 1))};
}

std::pair<std::string, Int> parseSet(std::string_view flag) {
    const auto [name, rest] = nameAndRest(flag, "batch=2");
    const Int value = parseInt(rest).value_or(-1);
    if (value < 0) throw Error(fmt::format("\"{}\": the value must be a whole number, 0 or more", flag));
    return {name, value};
}

/// Commas inside min(a, b) do not separate axes.
std::vector<std::string_view> splitAxes(std::string_view list) {
    std::vector<std::string_view> axes;
    int depth = 0;
    std::size_t start = 0;
    for (std::size_t i = 0; i <= list.size() && !trimmed(list).empty(); ++i) {
        if (i < list.size()) depth += list[i] == '(' ? 1 : list[i] == ')' ? -1 : 0;
        if (i < list.size() && (list[i] != ',' || depth != 0)) continue;
        axes.push_back(list.substr(start, i - start));
        start = i + 1;
    }
    return axes;
}

/// A request, with the input that it names.
struct InputChange {
    ValueId input;
    InputRequest request;
};

/// By its id in `graph`, by its key, or by the name that the file has beside a numeric id.
ValueId findInput(const Model& model, const std::string& name, const std::string& graph) {
    const GraphId named = model.findGraph(graph);
    const GraphId entry = named ? model.entryOf(named) : Model::kMainGraph;
    std::vector<std::string> names;
    ValueId byLabel;
    for (const ValueId id : model.entryInputs()) {
        const Value& input = model.values[id];
        if (input.graph == entry && input.name == name) return id;
        if (input.graph == entry ? input.label() == name || (!name.empty() && input.alias() == name)
                                 : !byLabel && model.inputKey(id) == name)
            byLabel = id;
        if (input.graph == entry) names.emplace_back(input.label());
    }
    if (byLabel) return byLabel;
    throw Error(fmt::format("there is no input \"{}\"; the inputs are: {}", name, listed(names, 40)));
}

DType readDType(std::string_view name, std::string_view wording) {
    const DType dtype = findDType(name);
    if (dtype == DType::Unknown) throw Error(fmt::format("\"{}\": {} is not a dtype", wording, name));
    return dtype;
}

/// Only between brackets may an axis have a name.
DeclaredDim readAxis(std::string_view axis, bool inBrackets, std::string_view wording) {
    const MaybeInt size = parseInt(axis);
    if (size >= 0) return *size;
    if (inBrackets && axis == "?") return {};
    if (inBrackets && !size && parseExpr(axis, [](std::string_view) { return Expr(); })) return std::string(axis);
    throw Error(fmt::format(R"("{}": "{}" is not a size{})", wording, axis,
                            inBrackets ? " or a name" : "; write 2x7, or [batch,7] to use names"));
}

std::vector<DeclaredDim> readAxes(std::string_view sizes, std::string_view wording) {
    if (sizes.empty()) throw Error(fmt::format("\"{}\" gives no sizes; write scalar for rank 0", wording));
    const bool inBrackets = sizes.starts_with('[') && sizes.ends_with(']');
    if (sizes == "scalar") sizes = "";
    std::vector<DeclaredDim> dims;
    for (const std::string_view axis : inBrackets ? splitAxes(sizes.substr(1, sizes.size() - 2)) : split(sizes, 'x'))
        dims.push_back(readAxis(trimmed(axis), inBrackets, wording));
    return dims;
}

/// Unless `request` has its dtype already, the sizes may end in one, after a colon.
InputRequest withSizes(InputRequest request, std::string_view sizes) {
    const std::size_t colon = sizes.rfind(':');
    if (colon != std::string_view::npos && request.dtype == DType::Unknown) {
        request.dtype = readDType(sizes.substr(colon + 1), request.wording);
        sizes = sizes.substr(0, colon);
    }
    request.dims = readAxes(sizes, request.wording);
    if (request.dims.size() > ModelBuilder::kMaxRank)
        throw Error(fmt::format("\"{}\" has more than 64 axes", request.input));
    return request;
}

InputChange parseInput(const Model& model, const std::string& flag, const std::string& graph) {
    const auto [name, sizes] = nameAndRest(flag, "NAME=2x7 or NAME=[batch,7]");
    const ValueId input = findInput(model, name, graph);
    return {input, withSizes({name, {}, DType::Unknown, flag}, sizes)};
}

/// The input's type once the request's names, and its numbers for fixed axes, are put in.
DeclaredType whatIf(const InputChange& change, DeclaredType type, const Inference& before) {
    const InputRequest& request = change.request;
    const std::optional<Shape>& shape = before.types[change.input].shape;
    if (request.dtype != DType::Unknown) type.dtype = request.dtype;
    type.isUpperBound = type.isUpperBound && std::ranges::count(request.dims, DeclaredDim()) > 0;
    if (!type.shape || !shape) {
        type.shape = request.dims;
        return type;
    }
    if (shape->size() != request.dims.size()) {
        throw Error(fmt::format("\"{}\" has rank {}, but that input has rank {}", request.wording, request.dims.size(),
                                shape->size()));
    }
    for (std::size_t axis = 0; axis < request.dims.size(); ++axis) {
        const Expr size = (*shape)[axis].size;
        const auto* name = std::get_if<std::string>(&request.dims[axis]);
        const bool changes = name ? *name != print(size, before.names)
                                  : std::holds_alternative<Int>(request.dims[axis]) && !size.isSymbolic();
        if (changes) (*type.shape)[axis] = request.dims[axis];
    }
    return type;
}

void assumeChange(const Model& model, const InputChange& change, const Inference& before, Assumptions& assumptions) {
    const DeclaredType& declared = model.values[change.input].declared;
    const std::string key = model.inputKey(change.input);
    const auto earlier = assumptions.inputs.extract(key);
    DeclaredType type = whatIf(change, earlier ? earlier.mapped() : declared, before);
    if (type != declared) assumptions.inputs[key] = std::move(type);
}

using SolvedValues = IdVector<SymbolId, MaybeInt>;

struct Equation {
    Expr expr;
    Int size;
    const InputChange* change;
    std::size_t axis;
};

std::vector<Equation> equationsOf(const Inference& inputs, const std::vector<InputChange>& changes) {
    std::vector<Equation> equations;
    for (const InputChange& change : changes) {
        const Shape shape = inputs.types[change.input].shape.value_or(Shape());
        for (std::size_t axis = 0; axis < std::min(shape.size(), change.request.dims.size()); ++axis) {
            const auto* size = std::get_if<Int>(&change.request.dims[axis]);
            if (size && shape[axis].known()) equations.push_back({shape[axis].size, *size, &change, axis});
        }
    }
    return equations;
}

/// Solves one equation with a single open symbol after another, until none is left. Returns those that do not hold.
std::vector<Equation> solve(std::vector<Equation> equations, SolvedValues& values) {
    std::ranges::stable_partition(equations,
                                  [](const Equation& each) { return static_cast<bool>(asSymbol(each.expr)); });
    std::vector<Equation> contradicted;
    const auto settle = [&](const Equation& equation) {
        std::vector<SymbolId> open = symbolsOf(equation.expr);
        std::erase_if(open, [&](SymbolId symbol) { return values[symbol].has_value(); });
        if (open.size() > 1) return false;
        if (!open.empty()) values[open[0]] = solveFor(open[0], equation.expr, equation.size, values);
        if (evaluate(equation.expr, values) != equation.size) contradicted.push_back(equation);
        return true;
    };
    for (bool progressed = true; progressed;) progressed = std::erase_if(equations, settle) > 0;
    return contradicted;
}

SolvedValues valuesOfSets(const Inference& inputs, const SizeFlags& flags) {
    SolvedValues values(inputs.symbols.size());
    for (const std::string& set : flags.sets) {
        const auto [name, value] = parseSet(set);
        if (const SymbolId symbol = inputs.findSymbol(name)) values[symbol] = value;
    }
    return values;
}

/// Whether the equation only fails because the file names its axis after other axes.
bool isMisnamed(const Equation& equation, const SolvedValues& set, const SolvedValues& solved) {
    if (const SymbolId symbol = asSymbol(equation.expr)) return !set[symbol];
    return equation.expr.isSymbolic() && evaluate(equation.expr, solved).has_value();
}

[[noreturn]] void refuseEquation(const Inference& inputs, const Equation& equation, const SolvedValues& values) {
    const MaybeInt result = evaluate(equation.expr, values);
    throw Error(
        fmt::format("\"{}\" makes {} {}, but {}", equation.change->request.wording, print(equation.expr, inputs.names),
                    equation.size,
                    result ? fmt::format("the other sizes make it {}", *result) : "no size of 0 or more gives that"));
}

/// The values that the flags give to the symbols of `inputs`. Where names are only hints, an axis that contradicts its
/// name gets a symbol of its own, in `assumptions` and in `inputs`.
SolvedValues solveFlags(const Model& model, const SizeFlags& flags, const std::vector<InputChange>& changes,
                        Assumptions& assumptions, Inference& inputs) {
    for (bool mayRename = dialectOf(model.format).axisNamesAreHints;; mayRename = false) {
        const SolvedValues set = valuesOfSets(inputs, flags);
        SolvedValues values = set;
        const std::vector<Equation> contradicted = solve(equationsOf(inputs, changes), values);
        if (contradicted.empty()) return values;
        for (const Equation& each : contradicted) {
            if (!mayRename || !isMisnamed(each, set, values)) refuseEquation(inputs, each, values);
            const ValueId input = each.change->input;
            DeclaredType& type =
                assumptions.inputs.try_emplace(model.inputKey(input), model.values[input].declared).first->second;
            if (type.shape) (*type.shape)[each.axis] = DeclaredDim();
        }
        inputs = inferInputs(model, assumptions);
    }
}

void fixAxes(const Model& model, const Inference& inputs, const IdVector<SymbolId, MaybeInt>& values,
             Assumptions& assumptions) {
    for (const ValueId id : model.entryInputs()) {
        const Shape shape = inputs.types[id].shape.value_or(Shape());
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            const MaybeInt size = shape[axis].size.isSymbolic() ? evaluate(shape[axis].size, values) : MaybeInt();
            if (!size) continue;
            DeclaredType& type =
                assumptions.inputs.try_emplace(model.inputKey(id), model.values[id].declared).first->second;
            if (type.shape && type.shape->size() == shape.size()) (*type.shape)[axis] = *size;
        }
    }
}

} // namespace

InputRequest readInputRequest(const std::string& input, std::string_view sizes, std::string_view dtype) {
    InputRequest request{input, {}, DType::Unknown, fmt::format("{}={}", input, sizes)};
    if (!dtype.empty()) {
        request.wording += fmt::format(":{}", dtype);
        request.dtype = readDType(dtype, request.wording);
    }
    return withSizes(std::move(request), sizes);
}

SizeFlags withOwnNames(const Model& model, const Assumptions& before, SizeFlags flags, const Progress& progress) {
    if (flags.sets.empty()) return flags;
    // A name that the same flags give to an axis is that axis's own.
    const SizeFlags whatIfs{.sets = {}, .inputs = flags.inputs, .graph = flags.graph, .requests = flags.requests};
    const Assumptions assumptions = withFlags(model, {before, {}}, whatIfs).assumptions;
    const Inference inputs = inferInputs(model, assumptions);
    const auto isKnown = [&](const std::string& set) {
        return static_cast<bool>(inputs.findSymbol(parseSet(set).first));
    };
    if (std::ranges::all_of(flags.sets, isKnown) || std::ranges::none_of(inputs.names, isMadeUpName)) return flags;
    const Inference inference = infer(model, assumptions, progress);
    const SymbolNames shown = namesByRole(model, inference, rolesOf(model, inference));
    for (std::string& set : flags.sets) {
        const auto [name, value] = parseSet(set);
        for (const SymbolId id : shown.ids()) {
            if (shown[id] == name) set = fmt::format("{}={}", inference.names[id], value);
        }
    }
    return flags;
}

Sizing withFlags(const Model& model, Sizing sizing, const SizeFlags& flags) {
    if (flags.empty()) return sizing;
    std::vector<InputChange> changes;
    Inference inputs = inferInputs(model, sizing.assumptions);
    for (const std::string& flag : flags.inputs) {
        changes.push_back(parseInput(model, flag, flags.graph));
        assumeChange(model, changes.back(), inputs, sizing.assumptions);
    }
    for (const InputRequest& request : flags.requests) {
        changes.push_back({findInput(model, request.input, flags.graph), request});
        assumeChange(model, changes.back(), inputs, sizing.assumptions);
    }
    if (!sizing.assumptions.inputs.empty()) inputs = inferInputs(model, sizing.assumptions);

    const SolvedValues values = solveFlags(model, flags, changes, sizing.assumptions, inputs);
    for (const std::string& set : flags.sets) {
        const auto [name, value] = parseSet(set);
        if (flags.fixes && inputs.findSymbol(name)) sizing.values[name] = value; // tells applySets that it was a symbol
    }
    if (flags.fixes) fixAxes(model, inputs, values, sizing.assumptions);
    for (const SymbolId id : values.ids()) {
        const MaybeInt value = values[id];
        if (value) sizing.values[inputs.names[id]] = *value;
        if (value == 0 && inputs.symbols[id].declaredRange.min == 1)
            sizing.assumptions.mayBeZero.insert(inputs.names[id]);
    }
    return sizing;
}

void applySets(const Inference& inference, const SizeFlags& flags, SymbolValues& values) {
    for (const std::string& set : flags.sets) {
        const auto [name, value] = parseSet(set);
        if (const SymbolId symbol = inference.findSymbol(name)) {
            values[inference.names[symbol]] = value;
            continue;
        }
        if (flags.fixes && values.contains(name)) continue;
        std::vector<std::string> names;
        for (const SymbolId id : inference.symbols.ids()) {
            if (inference.symbols[id].used) names.push_back(inference.names[id]);
        }
        throw Error(fmt::format("there is no symbol \"{}\"; the symbols are: {}", name, listed(names, 40)));
    }
}

} // namespace shapescope
