#include "core/document/sizing.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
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

struct InputFlag {
    std::string text;
    ValueId input;
    std::vector<DeclaredDim> dims; ///< nothing keeps the axis as it is
    DType dtype = DType::Unknown;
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
        if (input.graph == entry
                ? input.label() == name || (!name.empty() && lookUp(input.metadata, "in the signature") == name)
                : !byLabel && model.inputKey(id) == name)
            byLabel = id;
        if (input.graph == entry) names.emplace_back(input.label());
    }
    if (byLabel) return byLabel;
    throw Error(fmt::format("there is no input \"{}\"; the inputs are: {}", name, listed(names, 40)));
}

InputFlag parseInput(const Model& model, const std::string& text, const std::string& graph) {
    auto [name, spec] = nameAndRest(text, "NAME=2x7 or NAME=[batch,7]");
    InputFlag flag{text, findInput(model, name, graph), {}};
    if (const std::size_t colon = spec.rfind(':'); colon != std::string_view::npos) {
        flag.dtype = findDType(spec.substr(colon + 1));
        if (flag.dtype == DType::Unknown)
            throw Error(fmt::format("\"{}\": {} is no dtype", text, spec.substr(colon + 1)));
        spec = spec.substr(0, colon);
    }
    const bool named = spec.starts_with('[') && spec.ends_with(']');
    if (spec.empty()) throw Error(fmt::format("\"{}\" gives no sizes; write scalar for rank 0", text));
    for (std::string_view axis :
         named ? splitAxes(spec.substr(1, spec.size() - 2)) : split(spec == "scalar" ? "" : spec, 'x')) {
        axis = trimmed(axis);
        if (const MaybeInt size = parseInt(axis); size >= 0) {
            flag.dims.emplace_back(*size);
        } else if (named && axis == "?") {
            flag.dims.emplace_back();
        } else if (named && !size && parseExpr(axis, [](std::string_view) { return Expr(); })) {
            flag.dims.emplace_back(std::string(axis));
        } else {
            throw Error(fmt::format(R"("{}": "{}" is not a size{})", text, axis,
                                    named ? " or a name" : "; write 2x7, or [batch,7] to use names"));
        }
    }
    if (flag.dims.size() > ModelBuilder::kMaxRank) throw Error(fmt::format("\"{}\" has more than 64 axes", name));
    return flag;
}

/// The input's type once the flag's names, and its numbers for fixed axes, are put in.
DeclaredType whatIf(const InputFlag& flag, DeclaredType type, const Inference& before) {
    const std::optional<Shape>& shape = before.types[flag.input].shape;
    if (flag.dtype != DType::Unknown) type.dtype = flag.dtype;
    type.isUpperBound = type.isUpperBound && std::ranges::count(flag.dims, DeclaredDim()) > 0;
    if (!type.shape || !shape) {
        type.shape = flag.dims;
        return type;
    }
    if (shape->size() != flag.dims.size()) {
        throw Error(
            fmt::format("\"{}\" has rank {}, but that input has rank {}", flag.text, flag.dims.size(), shape->size()));
    }
    for (std::size_t axis = 0; axis < flag.dims.size(); ++axis) {
        const Expr size = (*shape)[axis].size;
        const auto* name = std::get_if<std::string>(&flag.dims[axis]);
        const bool changes = name ? *name != print(size, before.names)
                                  : std::holds_alternative<Int>(flag.dims[axis]) && !size.isSymbolic();
        if (changes) (*type.shape)[axis] = flag.dims[axis];
    }
    return type;
}

struct Equation {
    Expr expr;
    Int size;
    const InputFlag* flag;
};

/// Solves one equation with a single open symbol after another, until none is left.
void solve(const Inference& inputs, std::vector<Equation> equations, IdVector<SymbolId, MaybeInt>& values) {
    std::ranges::stable_partition(equations,
                                  [](const Equation& each) { return static_cast<bool>(asSymbol(each.expr)); });
    for (bool progressed = true; progressed;) {
        progressed = std::erase_if(equations, [&](const Equation& equation) {
                         std::vector<SymbolId> open = symbolsOf(equation.expr);
                         std::erase_if(open, [&](SymbolId symbol) { return values[symbol].has_value(); });
                         if (open.size() > 1) return false;
                         if (!open.empty()) values[open[0]] = solveFor(open[0], equation.expr, equation.size, values);
                         const MaybeInt result = evaluate(equation.expr, values);
                         if (result == equation.size) return true;
                         throw Error(fmt::format("\"{}\" makes {} {}, but {}", equation.flag->text,
                                                 print(equation.expr, inputs.names), equation.size,
                                                 result ? fmt::format("the other sizes make it {}", *result)
                                                        : "no size of 0 or more gives that"));
                     }) > 0;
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

Sizing withFlags(const Model& model, Sizing sizing, const SizeFlags& flags) {
    if (flags.empty()) return sizing;
    std::vector<InputFlag> parsed;
    Inference inputs = inferInputs(model, sizing.assumptions);
    for (const std::string& text : flags.inputs) {
        const InputFlag& flag = parsed.emplace_back(parseInput(model, text, flags.graph));
        const Value& input = model.values[flag.input];
        const auto earlier = sizing.assumptions.inputs.extract(model.inputKey(flag.input));
        DeclaredType type = whatIf(flag, earlier ? earlier.mapped() : input.declared, inputs);
        if (type != input.declared) sizing.assumptions.inputs[model.inputKey(flag.input)] = std::move(type);
    }
    if (!sizing.assumptions.inputs.empty()) inputs = inferInputs(model, sizing.assumptions);

    IdVector<SymbolId, MaybeInt> values(inputs.symbols.size());
    for (const std::string& set : flags.sets) {
        const auto [name, value] = parseSet(set);
        const SymbolId symbol = inputs.findSymbol(name);
        if (symbol) values[symbol] = value;
        if (symbol && flags.fixes) sizing.values[name] = value; // tells applySets that it was a symbol
    }
    std::vector<Equation> equations;
    for (const InputFlag& flag : parsed) {
        const Shape shape = inputs.types[flag.input].shape.value_or(Shape());
        for (std::size_t axis = 0; axis < std::min(shape.size(), flag.dims.size()); ++axis) {
            const auto* size = std::get_if<Int>(&flag.dims[axis]);
            if (size && shape[axis].known()) equations.push_back({shape[axis].size, *size, &flag});
        }
    }
    solve(inputs, std::move(equations), values);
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
