#include "core/infer/conclude.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "core/infer/dialect.h"
#include "core/infer/pinning.h"
#include "core/infer/program.h"
#include "core/symbolic/assume.h"
#include "core/symbolic/prove.h"

namespace shapescope {
namespace {

class Conclusion {
public:
    explicit Conclusion(Engine& engine) : engine_(engine), model_(engine.model()), result_(engine.result()) {}

    Inference take() {
        for (Symbol& symbol : result_.symbols) symbol.used = symbol.kind == Symbol::Kind::Free;
        if (result_.reshapesInputs) dropReplacedSymbols();
        for (const ValueId id : result_.types.ids()) settleType(id);
        for (NodeFacts& node : result_.nodes) node.macs = simplified(node.macs);
        dropDemandsOnData();
        settleSymbols();
        for (Cause& cause : result_.causes) {
            if (cause.role == AxisRole::None && cause.reason == Reason::Carried && cause.from[0]) {
                cause.role = result_.causes[cause.from[0]].role;
            }
        }
        result_.diagnostics = engine_.ledger().failures();
        reportOperatorsWithoutRule();
        reportUntriedBranches();
        for (const ValueId id : result_.types.ids()) compareWithDeclared(id);
        result_.mayGainFromPinning = mayGainFromPinning(model_, result_);
        result_.pool->freeze();
        return std::move(result_);
    }

private:
    /// A file may list a symbol that a what-if has taken out of its inputs, so that no size follows it.
    void dropReplacedSymbols() {
        for (Symbol& symbol : result_.symbols) symbol.used = symbol.used && symbol.input;
        const auto keep = [&](Expr size) {
            if (!size.isSymbolic()) return;
            for (const SymbolId id : symbolsOf(size)) {
                if (result_.symbols[id].kind == Symbol::Kind::Free) result_.symbols[id].used = true;
            }
        };
        for (const TensorType& type : result_.types) {
            for (const Dim& dim : type.shape.value_or(Shape())) keep(dim.size);
            if (type.contents && type.contents->size() == 1) keep(type.contents->front().value.size);
        }
    }

    void use(Expr expr) {
        if (!engine_.ledger().dependsOnData(expr)) return;
        for (const SymbolId symbol : symbolsOf(expr)) result_.symbols[symbol].used = true;
    }

    /// What only running can tell is no demand on the user's sizes.
    void dropDemandsOnData() {
        std::vector<Constraint> kept;
        std::vector<std::size_t> keptBefore{0};
        for (const Constraint& each : result_.constraints) {
            if (!engine_.ledger().dependsOnData(each.a.size) && !engine_.ledger().dependsOnData(each.b.size))
                kept.push_back(each);
            keptBefore.push_back(kept.size());
        }
        result_.hasDemandsOnData = kept.size() < result_.constraints.size();
        result_.constraints = std::move(kept);
        for (Condition& each : result_.conditions) each.constraintsBefore = keptBefore[each.constraintsBefore];
    }

    void settleType(ValueId id) {
        TensorType& type = result_.types[id];
        const Value& value = model_.values[id];
        const bool isInput = model_.isEntryInput(id);
        type.dynamism = !type.shape ? Dynamism::Unbounded : type.isUpperBound ? Dynamism::Bounded : Dynamism::Static;
        if (!type.isComplete() && !type.gap)
            type.gap = result_.gaps.add({value.producer, "it depends on a cycle, or on a graph that was not followed"});
        if (type.isOpaque()) type.dynamism = Dynamism::Static;
        if (!type.shape) return;
        const auto widen = [&](Expr size) {
            if (size.isConstant()) return;
            type.dynamism =
                std::max(type.dynamism, rangeOf(size).max == kInfinity ? Dynamism::Unbounded : Dynamism::Bounded);
        };
        for (Dim& dim : *type.shape) {
            // A size that the demands pin to one number keeps its expression, which shows what they are about.
            if (const Expr simpler = simplified(dim.size);
                !isInput && simpler != dim.size && (simpler.isSymbolic() || engine_.ledger().dependsOnData(dim.size))) {
                result_.unsimplified.emplace(dim.from[0], std::exchange(dim.size, simpler));
            }
            use(dim.size);
            widen(dim.size);
        }
        if (!type.isTensor() && type.containers->back().kind != Container::Kind::Optional) {
            widen(type.sequence ? type.sequence->length.size : Expr());
        }
        if (type.sequence) use(type.sequence->length.size);
        if (!type.contents) return;
        for (Element& element : *type.contents) {
            element.value.size = simplified(element.value.size);
            use(element.value.size);
        }
    }

    void settleSymbols() {
        // A limit only mentions earlier symbols, so going backwards finds all that are needed.
        for (const SymbolId id : result_.symbols.ids() | std::views::reverse) {
            Symbol& symbol = result_.symbols[id];
            if (symbol.used) use(symbol.limit);
        }
        UniqueNames names;
        for (const SymbolId id : result_.symbols.ids()) {
            Symbol& symbol = result_.symbols[id];
            if (!symbol.used) continue;
            result_.names[id] = names.make(result_.names[id]);
            const Interval own = result_.pool->knowledge().ranges[id];
            const Interval implied = rangeOf(simplified(symbol.expr));
            symbol.range = {std::max(own.min, implied.min),
                            std::min({own.max, implied.max, rangeOf(symbol.limit).max})};
            if (symbol.kind == Symbol::Kind::Free && simplified(symbol.expr) != symbol.expr)
                symbol.equals = simplified(symbol.expr);
            const auto stored = std::ranges::find(model_.symbols, result_.names[id], &DeclaredSymbol::name);
            if (stored != model_.symbols.end()) symbol.example = stored->example;
        }
    }

    void reportOperatorsWithoutRule() {
        std::set<std::string> names;
        NodeId first;
        for (const NodeId id : model_.nodes.ids()) {
            const Node& node = model_.nodes[id];
            if (result_.nodes[id].op || node.function || reachOf(model_, id) == Reach::Never) continue;
            names.insert(node.domain->empty() ? node.op : *node.domain + "." + node.op);
            if (!first) first = id;
        }
        if (names.empty()) return;
        const std::string_view place = lookUp(model_.nodes[first].metadata, "location");
        result_.diagnostics.push_back(
            {Severity::Warning, RuleId::UnknownOperator,
             fmt::format("{}{}Unknown operator{}: {}. After {}, only the shapes that the file declares are known.",
                         place, place.empty() ? "" : ": ", names.size() == 1 ? "" : "s",
                         listed({names.begin(), names.end()}, 5), names.size() == 1 ? "it" : "them"),
             first});
    }

    void reportUntriedBranches() {
        if (result_.untriedBranches.empty()) return;
        const std::set<NodeId> untried(result_.untriedBranches.begin(), result_.untriedBranches.end());
        for (Gap& gap : result_.gaps) {
            if (untried.contains(gap.node)) gap.reason = "its rank depends on a branch, and there are too many to try";
        }
        const NodeId first = result_.untriedBranches.front();
        result_.diagnostics.push_back(
            {Severity::Note, RuleId::LimitReached,
             fmt::format("There are too many branches to try, so the shapes after {} are unknown, and not checked.",
                         model_.nodes[first].name),
             first});
    }

    bool contradicts(Expr declared, Expr inferred) const {
        if (!declared.known() || !inferred.known() || engine_.ledger().dependsOnData(inferred)) return false;
        declared = simplified(declared);
        if (declared == inferred || provablyEqual(declared, inferred)) return false;
        // A number where the size follows an input is a leftover of the sizes that the model was traced with.
        return provablyUnequal(declared, inferred) || (declared.isConstant() && asSymbol(inferred));
    }

    std::string printShape(const Shape& shape) const {
        std::vector<std::string> dims;
        for (const Dim& dim : shape) dims.push_back(print(dim.size, result_.names));
        return "[" + joined(dims, ", ") + "]";
    }

    void compareWithDeclared(ValueId id) {
        const Value& value = model_.values[id];
        const TensorType& type = engine_.derivedType(id);
        if (!value.producer || value.kind == ValueKind::Input || value.declared->empty() ||
            *type.containers != value.declared->containers || engine_.dialect().declaredTypesAreHints ||
            isNeverReached(model_, id))
            return;
        const auto conflict = [&](RuleId rule, std::string_view declared, std::string_view inferred) {
            result_.diagnostics.push_back({engine_.trustsDeclared() ? Severity::Note : Severity::Warning, rule,
                                           fmt::format("{} is declared as {}, but {} gives {}.", value.name, declared,
                                                       model_.nodes[value.producer].op, inferred),
                                           value.producer});
        };
        if (value.declared->dtype != DType::Unknown && type.dtype != DType::Unknown &&
            value.declared->dtype != type.dtype) {
            conflict(RuleId::DeclaredDType, infoOf(value.declared->dtype).name, infoOf(type.dtype).name);
        }
        if (!value.declared->shape || !type.shape || result_.reshapesInputs) return;
        const Shape declared = engine_.declared().resolve(value.declared).shape.value_or(Shape());
        const auto agree = [&](const Dim& stated, const Dim& found) { return !contradicts(stated.size, found.size); };
        if (!std::ranges::equal(declared, *type.shape, agree))
            conflict(RuleId::DeclaredShape, printShape(declared), printShape(*type.shape));
    }

    Engine& engine_;
    const Model& model_;
    Inference& result_;
};

} // namespace

Inference conclude(Engine& engine) {
    return Conclusion(engine).take();
}

} // namespace shapescope
