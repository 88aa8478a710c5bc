#include "core/formats/tensorflow/results.h"

#include <unordered_map>

#include "core/base/text.h"
#include "core/formats/tensorflow/attributes.h"

namespace shapescope::tensorflow {
namespace {

constexpr auto kNamedResults = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"Switch RefSwitch", "output_false output_true"},
    {"Merge RefMerge", "output value_index"},
    {"FusedBatchNorm FusedBatchNormV2", "y batch_mean batch_variance reserve_space_1 reserve_space_2"},
    {"FusedBatchNormV3", "y batch_mean batch_variance reserve_space_1 reserve_space_2 reserve_space_3"},
    {"TopK TopKV2", "values indices"},
    {"Unique", "y idx"},
    {"UniqueWithCounts", "y idx count"},
    {"ListDiff", "out idx"},
    {"MaxPoolWithArgmax", "output argmax"},
    {"SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits", "loss backprop"},
    {"QuantizeV2", "output output_min output_max"},
    {"NonMaxSuppressionV4", "selected_indices valid_outputs"},
    {"NonMaxSuppressionV5", "selected_indices selected_scores valid_outputs"},
    {"CombinedNonMaxSuppression", "nmsed_boxes nmsed_scores nmsed_classes valid_detections"},
    {"LogMatrixDeterminant", "sign log_abs_determinant"},
    {"Qr", "q r"},
    {"Svd", "s u v"},
    {"SelfAdjointEigV2", "e v"},
    {"BlockLSTM BlockLSTMV2 LSTMBlockCell", "i cs f o ci co h"},
    {"GRUBlockCell", "r u c h"},
    {"DecodeWav", "audio sample_rate"},
    {"StringSplit StringSplitV2", "indices values shape"},
    {"SparseReshape", "output_indices output_shape"},
    {"SparseFillEmptyRows", "output_indices output_values empty_row_indicator reverse_index_map"},
    {"StatelessRandomGetKeyCounter", "key counter"},
    {"TensorArrayV3", "handle flow"},
    {"TensorListPopBack", "output_handle tensor"},
    {"TensorListConcat TensorListConcatV2", "tensor lengths"},
});

constexpr auto kCountingAttributes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"Split SplitV", "num_split"},
    {"Unpack", "num"},
    {"ShapeN", "N"},
    {"DynamicPartition", "num_partitions"},
    {"IdentityN While StatelessWhile", "T"},
    {"If StatelessIf Case StatelessCase PartitionedCall StatefulPartitionedCall", "Tout"},
    {"RestoreV2", "dtypes"},
    {"NoOp ControlTrigger Assert PrintV2 Save SaveV2 MergeV2Checkpoints DisableCopyOnRead AssignVariableOp "
     "AssignAddVariableOp AssignSubVariableOp ResourceStridedSliceAssign InitializeTable InitializeTableV2 "
     "InitializeTableFromTextFile InitializeTableFromTextFileV2 LookupTableImport LookupTableImportV2 "
     "LookupTableInsert "
     "LookupTableInsertV2",
     ""},
});

std::unordered_map<std::string_view, std::string_view> byOperator(
    std::span<const std::pair<std::string_view, std::string_view>> table) {
    std::unordered_map<std::string_view, std::string_view> all;
    for (const auto& [ops, fact] : table) {
        for (const std::string_view op : words(ops)) all.emplace(op, fact);
    }
    return all;
}

} // namespace

std::vector<std::string_view> namesOfResults(std::string_view op) {
    static const auto kNames = byOperator(kNamedResults);
    const auto found = kNames.find(op);
    return found == kNames.end() ? std::vector<std::string_view>() : words(found->second);
}

Int countOfResults(const NodeRecord& node, const ProgramRecord& program) {
    static const auto kAttributes = byOperator(kCountingAttributes);
    if (const auto found = kAttributes.find(node.op); found != kAttributes.end()) {
        const Argument stated = asArgument(attributeFrom(node.attribute(found->second)));
        return stated.kind == Argument::Kind::List ? std::ssize(stated.items) : stated.integer;
    }
    if (const auto function = program.functions.find(node.op); function != program.functions.end())
        return std::ssize(function->second.outputs);
    if (node.op.starts_with("ResourceApply") || node.op.starts_with("ResourceScatter")) return 0;
    return std::max<Int>(std::ssize(itemsIn(node.attribute("_output_shapes"))), 1);
}

} // namespace shapescope::tensorflow
