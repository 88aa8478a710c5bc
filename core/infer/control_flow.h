#pragma once

#include "core/infer/engine.h"
#include "core/infer/rule_context.h"

// Inference through conditionals and loops, for any dialect.

namespace shapescope::control {

/// Sets the node's outputs to what holds for whichever branch runs. `condition` is 0, 1, symbolic or unknown.
/// A branch that cannot run, or after which the graph cannot, is ruled out, and that becomes a constraint.
void conditional(RuleContext& node, const Dim& condition, GraphId then, GraphId otherwise,
                 const std::vector<TensorType>& inputs = {});

/// The same for the branch at `index`, or the last if there is none there.
void choice(RuleContext& node, const Dim& index, const std::vector<GraphId>& branches,
            const std::vector<TensorType>& inputs = {});

struct Loop {
    GraphId body;
    std::vector<TensorType> leading;  ///< the body's first inputs, which have the same type in each iteration
    std::vector<TensorType> carried;  ///< the next ones, before the first iteration
    std::vector<TensorType> trailing; ///< the last ones, again the same in each iteration
    std::size_t firstCarriedOutput = 0;
    /// The number of iterations, given the outputs of one.
    std::function<Dim(const std::vector<TensorType>&)> count;
    /// Whether the body hands this carried value on as it is, so that its elements stay known.
    std::function<bool(std::size_t slot)> isUnchanged = {};
};

struct LoopResult {
    std::vector<TensorType> carried;      ///< after the last iteration
    std::vector<TensorType> perIteration; ///< the body's outputs after the carried ones
    Dim count;
};

LoopResult loop(RuleContext& node, const Loop& loop);

} // namespace shapescope::control
