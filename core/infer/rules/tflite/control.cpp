#include "core/infer/control_flow.h"
#include "core/infer/rules/tflite/common.h"

namespace shapescope::tflite {
namespace {

void branch(RuleContext& node) {
    const TensorType& condition = node.input(0);
    const bool known = condition.contents && condition.contents->size() == 1;
    control::conditional(node, known ? condition.contents->front().value : Dim(), node.graph("then_subgraph"),
                         node.graph("else_subgraph"), allInputs(node, 1));
}

void repeatWhile(RuleContext& node) {
    const auto count = [&](const std::vector<TensorType>&) { return node.ledger().dataSize("iterations", 0, {}); };
    const GraphId body = node.graph("body_subgraph");
    setAll(node, control::loop(node, {body, {}, allInputs(node), {}, 0, count}).carried);
    std::vector<TensorType> tested;
    for (const ValueId input : node.engine().model().graphs[body].inputs)
        tested.push_back(node.engine().result().types[input]);
    const Ledger::Trial trial(node.ledger());
    node.engine().runBody(node.graph("cond_subgraph"), std::move(tested), Engine::Purpose::Repeats);
}

void initialise(RuleContext& node) {
    node.engine().runBody(node.graph("init_subgraph"), {});
}

void giveHandle(RuleContext& node) {
    node.setShape(0, node.declared(0).shape.value_or(Shape()));
}

/// What a variable holds is whatever was last assigned, perhaps in another run, so only the file can say.
void readVariable(RuleContext& node) {
    node.set(0, node.declared(0));
    node.output(0).fromData = true;
}

void countEntries(RuleContext& node) {
    node.setShape(0, {1});
    node.output(0).fromData = true;
}

void onlyStores(RuleContext& /*node*/) {}

// clang-format off
constexpr auto kLiteControl = std::to_array<Operator>({
    {"IF", "condition inputs*", "outputs*:?", Control, branch, "Runs one of two subgraphs."},
    {"WHILE STABLEHLO_WHILE", "inputs*", "outputs*:?", Control, repeatWhile, "Runs one subgraph for as long as another says so."},
    {"CALL_ONCE", "", "", Control, initialise, "Runs a subgraph before the first run only."},
    {"VAR_HANDLE HASHTABLE", "", "handle:?", Source, giveHandle, "Names a variable or a table that outlasts a run."},
    {"READ_VARIABLE", "handle", "value:?", Source, readVariable, "What a variable holds."},
    {"HASHTABLE_SIZE", "table", "size:?", Source, countEntries, "The number of a table's entries."},
    {"ASSIGN_VARIABLE", "handle value", "", Other, onlyStores, "Stores a tensor in a variable."},
    {"HASHTABLE_IMPORT", "table keys values", "", Other, onlyStores, "Fills a table."},
});
// clang-format on

} // namespace

std::span<const Operator> controlOperators() {
    return kLiteControl;
}

} // namespace shapescope::tflite
