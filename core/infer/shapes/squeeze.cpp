#include "core/infer/shapes/squeeze.h"

#include "core/infer/engine.h"
#include "core/infer/shapes/tensors.h"
#include "core/symbolic/prove.h"

namespace shapescope::tensors {
namespace {

/// Nothing while it is open.
std::optional<bool> settleWhetherOne(RuleContext& node, const Dim& size, std::size_t axis) {
    if (provablyEqual(size.size, 1)) return true;
    if (provablyUnequal(size.size, 1)) return false;
    if (!size.known()) return std::nullopt;
    const std::optional<bool> planned = node.engine().plannedBranch(node.id(), axis);
    if (!planned) {
        node.engine().reportOpenBranch(node.id(), axis);
        return std::nullopt;
    }
    node.ledger().adopt({*planned ? Constraint::Kind::Equal : Constraint::Kind::Unequal, size, 1, node.id(),
                         "the rank that the rest of the graph needs after squeezing"});
    return planned;
}

bool isSqueezed(RuleContext& node, const Dim& size, std::size_t axis, Squeeze which) {
    if (which == Squeeze::Each) {
        node.ledger().requireEqual(size, 1, "a squeezed axis and 1");
        return true;
    }
    const std::optional<bool> isOne = settleWhetherOne(node, size, axis);
    if (!isOne && which == Squeeze::WhereOne) {
        throw Undetermined{
            "its rank depends on whether a dynamic size is 1; fix the sizes in a what-if, or with --fixed"};
    }
    return isOne.value_or(false);
}

} // namespace

TensorType squeezed(RuleContext& node, const TensorType& type, std::vector<std::size_t> axes, Squeeze which) {
    const Shape& shape = shapeOf(type);
    std::erase_if(axes, [&](std::size_t axis) { return !isSqueezed(node, shape[axis], axis, which); });
    return reshaped(type, shapes::reduce(shape, axes, false));
}

} // namespace shapescope::tensors
