#include "core/findings/failure.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/text.h"
#include "core/findings/feasible.h"
#include "core/findings/working_sizes.h"
#include "core/infer/operator.h"

namespace shapescope {
namespace {

using AxisSizes = std::optional<std::vector<MaybeInt>>;

/// An axis whose symbols have no value yet is "_".
std::string numbersText(const AxisSizes& sizes) {
    if (!sizes) return {};
    std::vector<std::string> parts;
    for (const MaybeInt size : *sizes) parts.push_back(size ? std::to_string(*size) : "_");
    return "[" + joined(parts, ", ") + "]";
}

MaybeInt productOfKnown(const AxisSizes& sizes) {
    MaybeInt product = 1;
    for (const MaybeInt size : sizes.value_or(std::vector<MaybeInt>()))
        product = checkedMultiply(product, size.value_or(1));
    return product;
}

std::string reshapeFailure(const Node& node, const Binding& binding, const Constraint& broken) {
    if (node.inputs.empty() || !node.inputs[0] || node.outputs.empty() || !node.outputs[0]) return {};
    const Inference& inference = binding.inference();
    const TensorType& result = inference.types[node.outputs[0]];
    AxisSizes target = binding.sizesOf(node.outputs[0]);
    if (!target || !result.shape || result.shape->size() != target->size()) return {};
    if (productOfKnown(target) == productOfKnown(binding.sizesOf(node.inputs[0]))) return {};
    bool hasRest = false;
    for (std::size_t axis = 0; axis < target->size(); ++axis) {
        const CauseId cause = (*result.shape)[axis].from[0];
        if (!cause || inference.causes[cause].reason != Reason::Reshaped) continue;
        (*target)[axis] = -1;
        hasRest = true;
    }
    if (broken.kind == Constraint::Kind::Divisible && !hasRest) return {};
    const std::string from = numbersText(binding.sizesOf(node.inputs[0]));
    const std::string to = numbersText(target);
    return from.empty() || to.empty() ? "" : fmt::format("cannot reshape {} to {}", from, to);
}

/// "a, b and c". A long list loses its repeats, which are not what is at fault.
std::string listedWithAnd(std::vector<std::string> shapes) {
    constexpr std::size_t kMostListed = 4;
    if (shapes.size() > kMostListed) shapes.erase(std::ranges::unique(shapes).begin(), shapes.end());
    if (shapes.size() < 2 || shapes.size() > kMostListed) return listed(shapes, kMostListed);
    const std::string last = shapes.back();
    shapes.pop_back();
    return joined(shapes, ", ") + " and " + last;
}

/// For a node that needs its operands to agree.
std::string mismatchFailure(const Node& node, const Operator& op, const Binding& binding) {
    const Inference& inference = binding.inference();
    std::vector<std::string> shapes;
    std::set<std::size_t> ranks;
    bool isJoin = false;
    for (const ValueId output : node.outputs) {
        if (!output) continue;
        for (const Dim& axis : inference.types[output].shape.value_or(Shape()))
            isJoin = isJoin || (axis.from[0] && inference.causes[axis.from[0]].reason == Reason::Joined);
    }
    for (const ValueId input : node.inputs) {
        if (!input || inference.types[input].isNumber) continue;
        if (!inference.types[input].isTensor()) return {};
        const AxisSizes sizes = binding.sizesOf(input);
        if (!sizes) return {};
        if (sizes->empty()) continue;
        shapes.push_back(numbersText(sizes));
        ranks.insert(sizes->size());
    }
    // A fused attention joins its cache too, but not to its other operands.
    if (isJoin && shapes.size() >= 2 && ranks.size() == 1 && op.family != Family::Attention)
        return "cannot join " + listedWithAnd(shapes);
    if (shapes.size() != 2) return {};
    if (op.family == Family::Matrix) return fmt::format("cannot multiply {} by {}", shapes[0], shapes[1]);
    if (op.family == Family::Arithmetic) return fmt::format("cannot broadcast {} with {}", shapes[0], shapes[1]);
    return {};
}

/// "gets 385 where it needs 384". Empty unless both sides have values.
std::string shortfallText(const Binding& binding, const Constraint& broken) {
    using Kind = Constraint::Kind;
    const MaybeInt a = binding(broken.a.size);
    const MaybeInt b = binding(broken.b.size);
    if (!a || !b || broken.kind == Kind::Unequal) return {};
    if (broken.kind == Kind::Divisible) return fmt::format("gets {} where it needs a multiple of {}", *a, *b);
    const bool isTurned = broken.a.size.isConstant();
    const std::string_view bound = broken.kind != Kind::AtLeast ? "" : isTurned ? "at most " : "at least ";
    return fmt::format("gets {} where it needs {}{}", isTurned ? *b : *a, bound, isTurned ? *a : *b);
}

} // namespace

bool readsEasily(const Constraint& constraint, const SymbolNames& names) {
    constexpr std::size_t kMostTerms = 3;
    const auto isPlain = [&](Expr side) {
        return print(side, names).find_first_of("(/") == std::string::npos && termsOf(side).size() <= kMostTerms;
    };
    return isPlain(constraint.a.size) && isPlain(constraint.b.size);
}

std::string needText(const Constraint& constraint, const SymbolNames& names) {
    using Kind = Constraint::Kind;
    const bool isTurned =
        constraint.kind != Kind::Divisible && constraint.a.size.isConstant() && constraint.b.size.isSymbolic();
    const Expr wanted = isTurned ? constraint.a.size : constraint.b.size;
    const std::string left = print(isTurned ? constraint.b.size : constraint.a.size, names);
    const std::string right = print(wanted, names);
    switch (constraint.kind) {
        case Kind::Unequal:
            return fmt::format("{} to differ from {}", left, right);
        case Kind::AtLeast:
            return fmt::format("{} to be at {} {}", left, isTurned ? "most" : "least", right);
        case Kind::Divisible:
            return fmt::format("{} to be a multiple of {}", left, right);
        case Kind::Broadcast:
            if (wanted.isConstant()) return fmt::format("{} to be {} or 1", left, right);
            return fmt::format("{} and {} to be equal, or one of them to be 1", left, right);
        case Kind::Equal:
            break;
    }
    return fmt::format("{} to {} {}", left, wanted.isConstant() ? "be" : "equal", right);
}

std::string failureText(const Model& model, const Binding& binding, const Constraint& broken,
                        const SymbolNames& names) {
    const Node& node = model.nodes[broken.node];
    const Operator* op = binding.inference().nodes[broken.node].op;
    std::string text;
    if (op && broken.kind != Constraint::Kind::AtLeast && binding.breaks(broken))
        text = hasTrait(op, Trait::View) ? reshapeFailure(node, binding, broken) : mismatchFailure(node, *op, binding);
    if (!text.empty()) return text;
    if (!readsEasily(broken, names)) text = shortfallText(binding, broken);
    if (text.empty()) text = "needs " + needText(broken, names);
    return broken.subject.text.empty() ? text : fmt::format("{} (it checks {})", text, broken.subject.text);
}

Remedy remedyFor(const Binding& binding, const Constraint& broken, const SymbolValues& chosen) {
    using Way = findings::SizeSearch::Way;
    constexpr std::size_t kMostSymbolsTried = 4;
    const Inference& inference = binding.inference();
    findings::TrialValues values;
    for (const SymbolId id : inference.symbols.ids()) values.add(binding.value(id));
    findings::SizeSearch search(inference, values);
    std::vector<SymbolId> symbols = findings::symbolsIn(broken);
    std::ranges::reverse(symbols); // the batch comes first, and is the least likely to be at fault
    std::ranges::stable_partition(symbols, [&](SymbolId id) { return chosen.contains(inference.names[id]); });
    for (const SymbolId id : symbols | std::views::take(kMostSymbolsTried)) {
        const MaybeInt size = values[id];
        if (!size) continue;
        findings::ConstraintList constraints;
        for (const Constraint& each : inference.constraints) {
            if (std::ranges::count(findings::symbolsIn(each), id) > 0) constraints.push_back(&each);
        }
        Remedy remedy{id};
        for (const Way way : {Way::Down, Way::Up}) {
            if (const MaybeInt found = search.next(id, *size, way, constraints)) remedy.sizes.push_back(*found);
        }
        if (!remedy.sizes.empty()) return remedy;
    }
    return {};
}

} // namespace shapescope
