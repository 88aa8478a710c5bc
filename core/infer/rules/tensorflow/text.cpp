#include "core/infer/rules/tensorflow/shared.h"
#include "core/infer/rules/tensorflow/tables.h"

namespace shapescope::tensorflow {
namespace {

void joinStrings(RuleContext& node) {
    Shape shape;
    for (std::size_t i = 0; i < node.inputCount(); ++i) shape = shapes::broadcast(node.ledger(), shape, node.shape(i));
    node.setShape(0, shape);
}

void splitStrings(RuleContext& node) {
    const Dim count = node.ledger().dataSize("tokens", 0, {});
    node.setShape(0, {count, 2});
    node.setShape(1, {count});
    node.setShape(2, {2});
    node.output(2).contents = Contents{{node.shape(0, 1, 1)[0]}, {node.ledger().dataSize("longest", 0, count)}};
}

void decodeBytes(RuleContext& node) {
    node.setShape(0, chain(node.shape(0), {node.ledger().dataSize("decoded", 0, {})}));
}

/// A -1 in the stated shape, or one in place of it, leaves a size to the rows.
void padRagged(RuleContext& node) {
    constexpr std::size_t kFirstPartition = 3;
    const auto* kinds = std::get_if<std::vector<std::string>>(node.attribute("row_partition_types"));
    if (!kinds || kinds->empty()) throw Undetermined{"it does not say how its rows are parted"};
    const bool startsWithCount = kinds->front() == "FIRST_DIM_SIZE";
    const Shape stated = node.shape(0).empty() ? Shape() : node.dims(0);
    Shape shape{startsWithCount ? node.scalarSize(kFirstPartition, "rows") : node.shape(kFirstPartition, 1, 1)[0] - 1};
    for (std::size_t i = kFirstPartition + (startsWithCount ? 1 : 0); i < node.inputCount(); ++i)
        shape.push_back(node.ledger().dataSize("longest", 0, {}));
    shape = chain(shape, part(node.shape(1, 1, SIZE_MAX), 1));
    for (std::size_t axis = 0; axis < std::min(shape.size(), stated.size()); ++axis) {
        if (!stated[axis].is(-1)) shape[axis] = stated[axis];
    }
    node.setShape(0, shape);
}

void formatString(RuleContext& node) {
    node.setShape(0, {});
}

constexpr auto kTextRows = std::to_array<Operator>({
    {
        .name = "StringLower StringUpper StringStrip RegexReplace StaticRegexReplace Substr EncodeBase64 DecodeBase64 "
                "AsString",
        .inputs = "input how*",
        .outputs = "output:string",
        .family = Conversion,
        .rule = likeInput,
        .summary = "Makes a string of each element.",
    },
    {
        .name = "StringToHashBucket StringToHashBucketFast StringToHashBucketStrong",
        .inputs = "input",
        .outputs = "output:int64",
        .family = Conversion,
        .rule = likeInput,
        .summary = "A bucket for each string, by its hash.",
    },
    {
        .name = "StringLength",
        .inputs = "input",
        .outputs = "output:int32",
        .family = Conversion,
        .rule = likeInput,
        .summary = "The length of each string.",
    },
    {
        .name = "StringToNumber",
        .inputs = "input",
        .outputs = "output:@out_type=float32",
        .family = Conversion,
        .rule = likeInput,
        .summary = "The number that each string spells.",
    },
    {
        .name = "RegexFullMatch StaticRegexFullMatch",
        .inputs = "input pattern",
        .outputs = "output:bool",
        .family = Arithmetic,
        .rule = likeInput,
        .summary = "Whether each string matches a pattern.",
    },
    {
        .name = "StringJoin",
        .inputs = "inputs*",
        .outputs = "output",
        .family = Arithmetic,
        .rule = joinStrings,
        .summary = "Joins strings, element by element.",
    },
    {
        .name = "ReduceJoin",
        .inputs = "inputs axes",
        .outputs = "output",
        .family = Reduction,
        .rule = reduce,
        .summary = "Joins the strings along some axes.",
    },
    {
        .name = "StringSplit StringSplitV2",
        .inputs = "input separator",
        .outputs = "indices:int64 values shape:int64",
        .family = Indexing,
        .rule = splitStrings,
        .summary = "The tokens of each string, as a sparse matrix.",
    },
    {
        .name = "StringFormat",
        .inputs = "inputs*",
        .outputs = "output:string",
        .family = Conversion,
        .rule = formatString,
        .summary = "Writes tensors into a template.",
    },
    {
        .name = "DecodeRaw",
        .inputs = "bytes",
        .outputs = "output:@out_type",
        .family = Conversion,
        .rule = decodeBytes,
        .summary = "Reads the bytes of each string as numbers.",
    },
    {
        .name = "RaggedTensorToTensor",
        .inputs = "shape values default partitions*",
        .outputs = "result:1",
        .family = Layout,
        .rule = padRagged,
        .summary = "Pads rows of different lengths.",
    },
});

} // namespace

std::span<const Operator> textOperators() {
    return kTextRows;
}

} // namespace shapescope::tensorflow
