#pragma once

#include "core/thaw/conflicts.h"
#include "core/thaw/samples.h"
#include "core/thaw/silent_constants.h"
#include "core/thaw/views.h"

namespace shapescope::thaw {

/// One walk through the graph with one set of picks, repairing as it goes.
class Pass {
public:
    Pass(const Model& model, const Trace& trace, Picks picks, const Progress& progress);

    /// Takes from `steps` for each node that it infers.
    std::optional<Refusal> run(std::size_t& steps);

    /// How many nodes it got past.
    std::size_t reach() const { return reach_; }
    const Choices& choices() const { return choices_; }
    Repairs takeRepairs();

private:
    using Repetitions = std::vector<std::pair<std::size_t, Repetition>>;

    /// Returns the node to go back to, if any.
    NodeId visit(NodeId id);
    void growConstants(NodeId id);
    void repeatOperands(NodeId id, const Repetitions& repetitions);
    void giveOperand(NewOperand change);
    std::optional<Remedy> fitIndices(NodeId id);
    std::optional<Remedy> spreadIndices(NodeId id);
    void shapeIndices(NodeId id);
    std::optional<Remedy> growIndices(NodeId id);
    std::optional<Remedy> offsetIndices(NodeId id);
    void giveSizes(NodeId id);
    std::optional<Reading> readView(NodeId id);
    Factors rowOfFactors(ValueId value, std::size_t first, std::size_t last);
    std::optional<Remedy> infer(NodeId id);
    void followView(NodeId id, const std::optional<Reading>& reading);
    void requireKnownResults(NodeId id);
    void checkOutputs();

    const Progress& progress_;
    const Trace& trace_;
    Workbench bench_;
    Choices choices_;
    Amendments amendments_;
    Axes axes_{bench_};
    SampleGuard samples_{bench_, axes_};
    SilentConstants silent_{bench_, axes_, choices_, amendments_};
    ConflictSolver solver_{bench_, axes_, amendments_};
    std::map<NodeId, std::vector<NewSizes>> sizes_;
    std::map<NodeId, std::vector<NewOperand>> operands_;
    std::size_t reach_ = 0;
};

} // namespace shapescope::thaw
