#include "core/infer/call.h"
#include "core/infer/rules/tensorflow/shared.h"
#include "core/infer/rules/tensorflow/tables.h"

namespace shapescope::tensorflow {
namespace {

void stateConstant(RuleContext& node) {
    const Attribute::Data* value = node.attribute("value");
    const TensorPtr tensor = value ? asTensor(*value) : nullptr;
    if (!tensor) throw CannotRun{"it has no value"};
    node.set(0, typeOf(*tensor));
}

/// The handle of a variable has the type of what it holds, so that the type passes through calls and loops.
void stateShape(RuleContext& node) {
    if (!node.attribute("shape") || std::get_if<std::string>(node.attribute("shape")))
        throw Undetermined{"the file does not give its rank"};
    Shape shape;
    for (const Int size : node.integers("shape")) shape.push_back(size < 0 ? Dim() : Dim(size));
    node.setShape(0, shape);
}

void awaitFeed(RuleContext& node) {
    node.output(0).fromData = true;
    stateShape(node);
}

void handOnFirst(RuleContext& node) {
    node.set(0, node.input(0));
}

void giveNothing(RuleContext& /*node*/) {}

void giveHandles(RuleContext& node) {
    for (std::size_t i = 0; i < node.outputCount(); ++i) node.set(i, opaqueType());
}

void askOnce(RuleContext& node) {
    node.setShape(0, {});
    node.output(0).fromData = true;
}

void findKeys(RuleContext& node) {
    if (!node.shape(2).empty()) throw Undetermined{"only its table knows the shape of a value"};
    likeSecond(node);
}

void demand(RuleContext& node) {
    const Dim holds = contents::only(node.input(0)).value;
    if (holds.known()) node.ledger().requireCondition(holds, true, "what the model asserts");
}

constexpr auto kStateRows = std::to_array<Operator>({
    {
        .name = "Const HostConst",
        .inputs = "",
        .outputs = "output:@dtype",
        .quiet = "dtype",
        .family = Source,
        .rule = stateConstant,
        .summary = "A tensor that the file holds.",
    },
    {
        .name = "Placeholder PlaceholderV2",
        .inputs = "",
        .outputs = "output:@dtype",
        .family = Source,
        .traits = {Trait::MarksEnd},
        .rule = awaitFeed,
        .summary = "An input.",
    },
    {
        .name = "PlaceholderWithDefault",
        .inputs = "default",
        .outputs = "output",
        .family = Source,
        .traits = {Trait::Forwards},
        .rule = handOnFirst,
        .summary = "An input that is not fed, and so has its default.",
    },
    {
        .name = "Variable VariableV2 VarHandleOp",
        .inputs = "",
        .outputs = "variable:@dtype",
        .family = Source,
        .rule = stateShape,
        .summary = "A variable, whose values are in the checkpoint.",
    },
    {
        .name = "ReadVariableOp",
        .inputs = "variable",
        .outputs = "value",
        .quiet = "dtype",
        .family = Source,
        .traits = {Trait::Forwards},
        .rule = handOnFirst,
        .summary = "What a variable holds.",
    },
    {
        .name = "Assign AssignAdd AssignSub ScatterUpdate ScatterAdd ScatterSub ScatterNdUpdate",
        .inputs = "variable how*",
        .outputs = "output_ref",
        .family = Other,
        .traits = {Trait::Mutates},
        .rule = likeInput,
        .summary = "Changes a variable, and gives it.",
    },
    {
        .name = "AssignVariableOp AssignAddVariableOp AssignSubVariableOp ResourceScatterUpdate ResourceScatterAdd "
                "ResourceScatterSub ResourceScatterNdUpdate ResourceScatterNdAdd ResourceStridedSliceAssign "
                "DisableCopyOnRead",
        .inputs = "variable how*",
        .outputs = "",
        .family = Other,
        .rule = giveNothing,
        .summary = "Changes a variable.",
    },
    {
        .name = "VarIsInitializedOp IsVariableInitialized OptionalHasValue",
        .inputs = "subject",
        .outputs = "answer:bool",
        .family = Other,
        .rule = askOnce,
        .summary = "Whether it has a value.",
    },
    {
        .name = "NoOp ControlTrigger",
        .inputs = "",
        .outputs = "",
        .family = Control,
        .traits = {Trait::MarksEnd},
        .rule = giveNothing,
        .summary = "Does nothing; it only orders other nodes.",
    },
    {
        .name = "Assert",
        .inputs = "condition data*",
        .outputs = "",
        .family = Control,
        .traits = {Trait::MarksEnd},
        .rule = demand,
        .summary = "Stops the run unless its condition holds.",
    },
    {
        .name = "Print",
        .inputs = "input data*",
        .outputs = "output",
        .family = Other,
        .traits = {Trait::Forwards},
        .rule = handOnFirst,
        .summary = "Prints, and gives its first input.",
    },
    {
        .name = "PrintV2 Save SaveV2 MergeV2Checkpoints InitializeTable InitializeTableV2 InitializeTableFromTextFile "
                "InitializeTableFromTextFileV2 LookupTableImport LookupTableImportV2 LookupTableInsert "
                "LookupTableInsertV2",
        .inputs = "inputs*",
        .outputs = "",
        .family = Other,
        .rule = giveNothing,
        .summary = "Writes outside the graph.",
    },
    {
        .name = "HashTable HashTableV2 MutableHashTable MutableHashTableV2 OptionalFromValue OptionalNone FakeParam",
        .inputs = "inputs*",
        .outputs = "handle:?",
        .family = Source,
        .rule = giveHandles,
        .summary = "An object that is no tensor.",
    },
    {
        .name = "LookupTableFind LookupTableFindV2",
        .inputs = "table keys default",
        .outputs = "values:2",
        .family = Indexing,
        .rule = findKeys,
        .summary = "Looks up the value of each key.",
    },
    {
        .name = "LookupTableSize LookupTableSizeV2",
        .inputs = "table",
        .outputs = "size:int64",
        .family = Other,
        .rule = askOnce,
        .summary = "The number of a table's entries.",
    },
});

} // namespace

std::span<const Operator> stateOperators() {
    return kStateRows;
}

} // namespace shapescope::tensorflow
