#include "core/thaw/trace.h"

#include <fmt/format.h>
#include <algorithm>
#include <bit>

#include "core/analysis/symbol_roles.h"
#include "core/base/text.h"

namespace shapescope::thaw {
namespace {

using TraceValues = IdVector<SymbolId, MaybeInt>;

bool failsAt(const Constraint& constraint, const TraceValues& values) {
    const MaybeInt a = evaluate(constraint.a.size, values);
    const MaybeInt b = evaluate(constraint.b.size, values);
    return a && b && !constraint.holdsFor(*a, *b);
}

bool runsAt(const Inference& inference, const TraceValues& values) {
    return std::ranges::none_of(inference.constraints, [&](const Constraint& each) { return failsAt(each, values); });
}

/// The number that the file itself has on an axis to which the user has given this symbol.
MaybeInt declaredSizeOf(const Model& model, const Inference& inference, SymbolId symbol) {
    MaybeInt found;
    for (const ValueId input : model.mainGraph().inputs) {
        const auto& declared = model.values[input].declared->shape;
        const auto whatIf = inference.assumptions.inputs.find(model.inputKey(input));
        if (!declared || whatIf == inference.assumptions.inputs.end()) continue;
        const std::vector<DeclaredDim> named = whatIf->second.shape.value_or(std::vector<DeclaredDim>());
        for (std::size_t axis = 0; axis < std::min(named.size(), declared->size()); ++axis) {
            const auto* size = std::get_if<Int>(&(*declared)[axis]);
            if (!size || named[axis] != DeclaredDim(inference.names[symbol])) continue;
            if (found && *found != *size) {
                throw Refusal{{}, fmt::format("the file has {} on one of its axes and {} on another", *found, *size)};
            }
            found = *size;
        }
    }
    return found;
}

/// The one size that the graph allows, or the roundest of the few that a stride cannot tell apart.
MaybeInt frozenSizeOf(const Inference& inference, SymbolId symbol) {
    constexpr Int kLargestTried = 16384;
    const Interval range = inference.symbols[symbol].range;
    if (range.min == range.max) return range.min;
    std::vector<const Constraint*> own;
    for (const Constraint& each : inference.constraints) {
        if (mentions(each.a.size, symbol) || mentions(each.b.size, symbol)) own.push_back(&each);
    }
    TraceValues values(inference.symbols.size());
    for (const SymbolId other : values.ids()) {
        const Interval known = inference.symbols[other].range;
        if (known.min == known.max) values[other] = known.min;
    }
    std::vector<Int> working;
    for (Int size = std::max<Int>(range.min, 1); size <= std::min(range.max, kLargestTried); ++size) {
        values[symbol] = size;
        if (std::ranges::any_of(own, [&](const Constraint* each) { return failsAt(*each, values); })) continue;
        // A size that is broadcast works at 1 too, which says nothing of the trace.
        if (working == std::vector<Int>{1}) working.clear();
        working.push_back(size);
        if (size >= 2 * working.front()) return std::nullopt;
    }
    if (working.empty() || working.back() == kLargestTried) return std::nullopt;
    return std::ranges::max(working, {}, [](Int size) { return std::countr_zero(static_cast<std::uint64_t>(size)); });
}

bool isNamedAsExtent(const std::string& name) {
    const std::string lower = asciiLower(name);
    return std::ranges::any_of(words("seq len time frame step token height width channel"),
                               [&](std::string_view part) { return lower.find(part) != std::string::npos; });
}

bool leadsItsInputs(const Model& model, const Inference& inference, SymbolId symbol) {
    const auto& named = inference.assumptions.inputs;
    return std::ranges::all_of(model.mainGraph().inputs, [&](ValueId input) {
        const auto whatIf = named.find(model.inputKey(input));
        const DeclaredType& type = whatIf == named.end() ? *model.values[input].declared : whatIf->second;
        if (!type.shape || type.shape->empty()) return true;
        const DeclaredDim own(inference.names[symbol]);
        return std::find(type.shape->begin() + 1, type.shape->end(), own) == type.shape->end();
    });
}

/// For a symbol that is dynamic already. Odd sizes are seldom mistaken for a constant of the graph.
void chooseSample(const Inference& inference, SymbolId symbol, TraceValues& values) {
    for (const Int size : {37, 11, 3, 352, 704, 1, 224, 256, 512, 1024, 16000}) {
        values[symbol] = size;
        if (runsAt(inference, values)) return;
    }
    values[symbol] = inference.symbols[symbol].example;
    if (values[symbol] && runsAt(inference, values)) return;
    throw Refusal{{}, fmt::format("no size of {} was found at which the model runs; set one", inference.names[symbol])};
}

} // namespace

bool mentions(Expr size, SymbolId symbol) {
    return size.isSymbolic() && std::ranges::count(symbolsOf(size), symbol) > 0;
}

Sizes sizesOf(const Shape& shape) {
    Sizes sizes;
    for (const Dim& dim : shape) sizes.push_back(dim.size);
    return sizes;
}

Trace::Trace(const Model& model, const Inference& inference, const Request& request)
    : assumptions_(request.assumptions) {
    const SymbolRoles roles = rolesOf(model, inference);
    std::set<SymbolId> wanted;
    for (const std::string& name : request.symbols) wanted.insert(inference.findSymbol(name));
    for (const SymbolId id : inference.symbols.ids()) {
        if (inference.symbols[id].kind != Symbol::Kind::Free) break;
        const std::string& name = inference.names[id];
        const auto given = request.traced.find(name);
        MaybeInt size = declaredSizeOf(model, inference, id);
        if (!size) size = frozenSizeOf(inference, id);
        const bool isFrozen = size || (given != request.traced.end() && wanted.contains(id));
        if (!size && given != request.traced.end()) size = given->second;
        values_.add(size);
        if (isFrozen && !wanted.contains(id)) assumptions_.pinned[name] = size.value_or(0);
        if (!isFrozen || !wanted.contains(id)) continue;
        freed_.push_back(id);
        // Frozen views can scatter a batch of one over other axes, so that it seems to have another role.
        const bool mayBeBatch = (roles[id] == SymbolRole::Unclear || size == 1) && !isNamedAsExtent(name);
        if (!batch_ && (roles[id] == SymbolRole::Batch || (mayBeBatch && leadsItsInputs(model, inference, id))))
            batch_ = id;
        if (id != batch_ && size <= 1) {
            throw Refusal{{},
                          fmt::format("the model was exported where {} is 1, so it does not show what longer "
                                      "inputs need. If that axis is the batch, call it batch",
                                      name)};
        }
    }
    TraceValues all = values_;
    while (all.size() < inference.symbols.size()) all.add({});
    for (const SymbolId id : values_.ids()) {
        if (!all[id]) chooseSample(inference, id, all);
        values_[id] = all[id];
    }
}

Trace::Values Trace::valuesFor(Expr a, Expr b) const {
    Values values = values_;
    for (const Expr each : {a, b}) {
        for (const SymbolId id : symbolsOf(each)) {
            while (values.size() <= id.index()) values.add({});
        }
    }
    return values;
}

Int Trace::of(Expr size) const {
    if (!size.isSymbolic()) return size.constant().value_or(-1);
    return evaluate(size, valuesFor(size, {})).value_or(-1);
}

bool Trace::isFreed(Expr size) const {
    return std::ranges::any_of(freed_, [&](SymbolId id) { return mentions(size, id); });
}

bool Trace::hasBatch(Expr size) const {
    return batch_ && mentions(size, batch_);
}

bool Trace::agree(Expr a, Expr b) const {
    if (a == b) return true;
    if (of(a) != of(b) || symbolsOf(a) != symbolsOf(b)) return false;
    return leavesFree({Constraint::Kind::Equal, a, b});
}

bool Trace::leavesFree(const Constraint& constraint) const {
    // The last is a multiple of every stride and window that networks use, and keeps the remainders of the trace.
    constexpr Int kFarStep = Int{1024} * 9 * 5 * 7;
    const Values traced = valuesFor(constraint.a.size, constraint.b.size);
    return std::ranges::all_of(freed_, [&](SymbolId id) {
        const Int size = traced[id].value_or(1);
        Values values = traced;
        const auto holdsAt = [&](Int other) {
            values[id] = other;
            return !failsAt(constraint, values);
        };
        if (id == batch_) return holdsAt(size + 1) && holdsAt(2 * size + 1);
        const bool isBound = constraint.kind == Constraint::Kind::AtLeast;
        return holdsAt(2 * size) || holdsAt(3 * size) || holdsAt(size + kFarStep) || (size >= 4 && holdsAt(size / 2)) ||
               (isBound && holdsAt(size + 1));
    });
}

} // namespace shapescope::thaw
