#include "core/infer/pinning.h"

#include <algorithm>

#include "core/symbolic/polynomial.h"

// Numbers can close a gap. They can also settle a size that was put down to data, in four ways: they choose a branch,
// they make contents known that were too large or too intricate to follow, they decide a minimum, maximum or quotient
// that the size is in, or they show that a demand on it cannot be met. A count of a large tensor's true elements, which
// is how a mixture of experts routes its tokens, is open to none of these, and stays open at any sizes.

namespace shapescope {
namespace {

/// Whether a size that data decides is inside a minimum, a maximum or a quotient.
bool weighsData(const Inference& inference, Expr expr) {
    if (!inference.mentionsData(expr)) return false;
    return std::ranges::any_of(atomsOf(expr.polynomial()->terms), [&](const Atom* atom) {
        return inference.mentionsData(atom->a) || inference.mentionsData(atom->b);
    });
}

bool readsOnlyRunTimeData(const Model& model, const Inference& inference, NodeId id) {
    return id && std::ranges::all_of(model.nodes[id].inputs, [&](ValueId input) {
               if (!input || model.values[input].constant) return true;
               const TensorType& type = inference.types[input];
               return type.fromData && type.isTensor() && !type.smallCount();
           });
}

} // namespace

bool mayGainFromPinning(const Model& model, const Inference& inference) {
    const auto hasGap = [](const TensorType& type) { return type.gap && !type.isComplete(); };
    if (std::ranges::any_of(inference.types, hasGap)) return true;
    if (std::ranges::none_of(inference.symbols, &Symbol::isUsedData)) return false;
    if (model.graphs.size() > 1 || inference.hasDemandsOnData) return true;
    const auto maySettle = [&](const Symbol& each) {
        return each.isUsedData() && !readsOnlyRunTimeData(model, inference, each.node);
    };
    const auto isWeighed = [&](const Dim& axis) { return weighsData(inference, axis.size); };
    const auto hasWeighedAxis = [&](const TensorType& type) {
        return type.shape && std::ranges::any_of(*type.shape, isWeighed);
    };
    return std::ranges::any_of(inference.symbols, maySettle) || std::ranges::any_of(inference.types, hasWeighedAxis);
}

} // namespace shapescope
