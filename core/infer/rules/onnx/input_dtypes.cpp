#include "core/infer/rules/onnx/input_dtypes.h"

#include <array>
#include <bitset>
#include <unordered_map>

#include "core/base/text.h"

// The type constraints of ai.onnx. Only the dtypes of kJudgedDTypes are listed, and no other is ever refused.

namespace shapescope::onnx {
namespace {

constexpr Int kNewestJudgedOpset = 26;
constexpr std::string_view kJudgedDTypes =
    "bool string int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 bfloat16 float32 float64";

struct TakenDTypes {
    std::string_view dtypes;
    /// Words such as "Add:7:0,1": inputs 0 and 1 of Add take these from opset 7 on, until another word says otherwise.
    std::string_view inputs;
};

constexpr auto kTakenDTypes = std::to_array<TakenDTypes>({
    {
        .dtypes = "bool",
        .inputs = "And:1:0,1 Compress:9:1 Dropout:12:2 If:1:0 Loop:1:1 Not:1:0 Or:1:0,1 Where:9:0 Xor:1:0,1",
    },
    {
        .dtypes = "float32",
        .inputs = "Celu:12:0 DequantizeLinear:10:1 DynamicQuantizeLinear:11:0 NonMaxSuppression:10:0,1,3,4 "
                  "QLinearConv:10:1,4,6 QLinearMatMul:10:1,4,6 QuantizeLinear:10:1 Resize:10:1 Resize:11:2 "
                  "Upsample:9:1",
    },
    {
        .dtypes = "int32",
        .inputs = "GRU:1:4 LSTM:1:4 QLinearConv:10:8 RNN:1:4",
    },
    {
        .dtypes = "int64",
        .inputs = "AffineGrid:20:1 Attention:24:6 Col2Im:18:1,2 ConstantOfShape:9:0 DFT:20:2 Expand:8:1 "
                  "GatherND:11:1 Loop:1:0 MaxUnpool:9:1,2 NonMaxSuppression:10:2 Pad:11:1 ReduceL1:18:1 "
                  "ReduceL2:18:1 ReduceLogSum:18:1 ReduceLogSumExp:18:1 ReduceMax:18:1 ReduceMean:18:1 "
                  "ReduceMin:18:1 ReduceProd:18:1 ReduceSum:13:1 ReduceSumSquare:18:1 Reshape:5:1 Resize:11:3 "
                  "ReverseSequence:10:1 RoiAlign:10:2 RotaryEmbedding:23:3 Scan:8:0 ScatterND:11:1 Split:13:1 "
                  "Squeeze:13:1 TensorScatter:24:2 Tile:6:1 TopK:10:1 Trilu:14:1 Unsqueeze:13:1",
    },
    {
        .dtypes = "string",
        .inputs = "RegexFullMatch:20:0 StringConcat:20:0,1 StringNormalizer:10:0 StringSplit:20:0",
    },
    {
        .dtypes = "uint8",
        .inputs = "ImageDecoder:20:0",
    },
    {
        .dtypes = "float32 float64",
        .inputs = "IsInf:10:0",
    },
    {
        .dtypes = "int32 float32",
        .inputs = "QuantizeLinear:10:0",
    },
    {
        .dtypes = "int32 int64",
        .inputs = "BlackmanWindow:17:0 CenterCropPad:18:1 CumProd:26:1 CumSum:11:1 DFT:17:1 Gather:1:1 "
                  "GatherElements:11:1 HammingWindow:17:0 HannWindow:17:0 MelWeightMatrix:17:0,1,2 "
                  "NegativeLogLikelihoodLoss:12:1 Pad:18:3 STFT:17:1,3 Scatter:9:1 ScatterElements:11:1 "
                  "SequenceAt:11:1 SequenceErase:11:1 SequenceInsert:11:2 Slice:10:1,2,3,4 "
                  "SoftmaxCrossEntropyLoss:12:1 SplitToSequence:11:1",
    },
    {
        .dtypes = "int8 uint8",
        .inputs = "ConvInteger:10:0,1,2,3 MatMulInteger:10:0,1,2,3 QLinearConv:10:0,2,3,5,7 "
                  "QLinearMatMul:10:0,2,3,5,7 QuantizeLinear:10:2",
    },
    {
        .dtypes = "bool int32 int64",
        .inputs = "Equal:1:0,1",
    },
    {
        .dtypes = "float16 bfloat16 float32",
        .inputs = "DequantizeLinear:19:1 QLinearMatMul:21:1,4,6 RotaryEmbedding:23:0,1,2",
    },
    {
        .dtypes = "float16 float32 float64",
        .inputs = "Abs:1:0 Acos:7:0 Acosh:9:0 Add:1:0,1 Asin:7:0 Asinh:9:0 Atan:7:0 Atanh:9:0 AveragePool:1:0 "
                  "BatchNormalization:1:0,1,2,3,4 Bernoulli:15:0 Ceil:1:0 Clip:1:0 Clip:11:1,2 Concat:1:0 "
                  "Conv:1:0,1,2 ConvTranspose:1:0,1,2 Cos:7:0 Cosh:9:0 DeformConv:19:0,1,2,3,4 Det:11:0 Div:1:0,1 "
                  "Dropout:1:0 Dropout:12:1 Elu:1:0 Exp:1:0 Flatten:1:0 Floor:1:0 GRU:1:0,1,2,3,5 Gemm:1:0,1,2 "
                  "GlobalAveragePool:1:0 GlobalLpPool:1:0 GlobalMaxPool:1:0 Greater:1:0,1 GridSample:16:1 "
                  "HardSigmoid:1:0 HardSwish:14:0 Hardmax:1:0 InstanceNormalization:1:0,1,2 IsNaN:9:0 LRN:1:0 "
                  "LSTM:1:0,1,2,3,5,6,7 LeakyRelu:1:0 Less:1:0,1 Log:1:0 LogSoftmax:1:0 LpNormalization:1:0 "
                  "LpPool:1:0 MatMul:1:0,1 Max:1:0 MaxPool:1:0 MaxRoiPool:1:0,1 MaxUnpool:9:0 Mean:1:0 "
                  "MeanVarianceNormalization:9:0 Min:1:0 Mish:18:0 Mul:1:0,1 Multinomial:7:0 Neg:1:0 "
                  "NegativeLogLikelihoodLoss:12:0,2 PRelu:1:0,1 Pad:1:0 Pow:1:0,1 RNN:1:0,1,2,3,5 Reciprocal:1:0 "
                  "Relu:1:0 Reshape:1:0 Resize:11:1 RoiAlign:10:0,1 Round:11:0 Selu:1:0 Sigmoid:1:0 Sin:7:0 "
                  "Sinh:9:0 Softmax:1:0 SoftmaxCrossEntropyLoss:12:0,2 Softplus:1:0 Softsign:1:0 Split:1:0,1 "
                  "Sqrt:1:0 Sub:1:0,1 Sum:1:0 Tan:7:0 Tanh:1:0 ThresholdedRelu:10:0 Tile:1:0 TopK:1:0",
    },
    {
        .dtypes = "int8 int32 uint8",
        .inputs = "DequantizeLinear:10:0,2",
    },
    {
        .dtypes = "string int32 int64",
        .inputs = "TfIdfVectorizer:9:0",
    },
    {
        .dtypes = "float16 bfloat16 float32 float64",
        .inputs = "Acos:22:0 Acosh:22:0 AffineGrid:20:0 Asin:22:0 Asinh:22:0 Atan:22:0 Atanh:22:0 "
                  "Attention:23:0,1,2,4,5 AveragePool:22:0 BatchNormalization:14:0,1,2,3,4 Bernoulli:22:0 Ceil:13:0 "
                  "Conv:22:0,1,2 ConvTranspose:22:0,1,2 Cos:22:0 Cosh:22:0 DFT:17:0 DeformConv:22:0,1,2,3,4 "
                  "Det:22:0 Dropout:13:0 Dropout:22:1 Elu:22:0 Erf:13:0 Exp:13:0 Floor:13:0 GRU:22:0,1,2,3,5 "
                  "Gelu:20:0 GlobalAveragePool:22:0 GlobalLpPool:22:0 GlobalMaxPool:22:0 GridSample:22:1 "
                  "GroupNormalization:18:0,1,2 HardSigmoid:22:0 HardSwish:22:0 Hardmax:13:0 "
                  "InstanceNormalization:22:0,1,2 IsInf:20:0 IsNaN:13:0 LRN:13:0 LSTM:22:0,1,2,3,5,6,7 "
                  "LayerNormalization:17:0,1,2 LeakyRelu:16:0 Log:13:0 LogSoftmax:13:0 LpNormalization:22:0 "
                  "LpPool:22:0 MaxRoiPool:22:0,1 MaxUnpool:22:0 Mean:13:0 MeanVarianceNormalization:13:0 "
                  "MelWeightMatrix:17:3,4 Mish:22:0 Multinomial:22:0 NegativeLogLikelihoodLoss:22:0,2 "
                  "RMSNormalization:23:0,1 RNN:22:0,1,2,3,5 Reciprocal:13:0 Relu:13:0 RoiAlign:22:0,1 Round:22:0 "
                  "STFT:17:0,2 Selu:22:0 Sigmoid:13:0 Sin:22:0 Sinh:22:0 Softmax:13:0 "
                  "SoftmaxCrossEntropyLoss:13:0,2 Softplus:22:0 Softsign:22:0 Sqrt:13:0 Sum:13:0 Swish:24:0 "
                  "Tan:22:0 Tanh:13:0 ThresholdedRelu:22:0",
    },
    {
        .dtypes = "int32 float16 bfloat16 float32",
        .inputs = "QuantizeLinear:19:0,1",
    },
    {
        .dtypes = "int8 int16 uint8 uint16",
        .inputs = "QuantizeLinear:21:2",
    },
    {
        .dtypes = "uint8 uint16 uint32 uint64",
        .inputs = "BitShift:11:0,1",
    },
    {
        .dtypes = "int16 int32 int64 float32 float64",
        .inputs = "Range:11:0,1,2",
    },
    {
        .dtypes = "int32 int64 float16 float32 float64",
        .inputs = "Pow:12:0",
    },
    {
        .dtypes = "int8 int16 int32 uint8 uint16",
        .inputs = "DequantizeLinear:21:0,2",
    },
    {
        .dtypes = "int8 uint8 float16 float32 float64",
        .inputs = "MaxPool:12:0",
    },
    {
        .dtypes = "bool int32 int64 float16 float32 float64",
        .inputs = "Upsample:1:0",
    },
    {
        .dtypes = "int32 int64 float16 bfloat16 float32 float64",
        .inputs = "Pow:13:0",
    },
    {
        .dtypes = "int32 int64 uint32 uint64 float32 float64",
        .inputs = "CumSum:11:0",
    },
    {
        .dtypes = "int8 uint8 float16 bfloat16 float32 float64",
        .inputs = "MaxPool:22:0",
    },
    {
        .dtypes = "int32 int64 uint32 uint64 float16 float32 float64",
        .inputs = "Add:6:0,1 Div:6:0,1 Gemm:9:0,1,2 MatMul:9:0,1 Mul:6:0,1 PRelu:9:0,1 ReduceL1:1:0 ReduceL2:1:0 "
                  "ReduceLogSum:1:0 ReduceLogSumExp:1:0 ReduceMax:1:0 ReduceMean:1:0 ReduceMin:1:0 ReduceProd:1:0 "
                  "ReduceSum:1:0 ReduceSumSquare:1:0 Sub:6:0,1",
    },
    {
        .dtypes = "int8 int16 int32 int64 float16 float32 float64",
        .inputs = "Neg:6:0",
    },
    {
        .dtypes = "int32 int64 uint32 uint64 float16 bfloat16 float32 float64",
        .inputs = "Add:13:0,1 CumProd:26:0 CumSum:14:0 Div:13:0,1 Gemm:13:0,1,2 MatMul:13:0,1 Mul:13:0,1 "
                  "PRelu:16:0,1 ReduceL1:13:0 ReduceL2:13:0 ReduceLogSum:13:0 ReduceLogSumExp:13:0 ReduceMean:13:0 "
                  "ReduceProd:13:0 ReduceSum:13:0 ReduceSumSquare:13:0 Sub:13:0,1",
    },
    {
        .dtypes = "int8 int16 int32 int64 float16 bfloat16 float32 float64",
        .inputs = "Neg:13:0 Relu:14:0",
    },
    {
        .dtypes = "int8 int16 int32 int64 uint8 uint16 uint32 uint64",
        .inputs = "BitwiseAnd:18:0,1 BitwiseNot:18:0 BitwiseOr:18:0,1 BitwiseXor:18:0,1",
    },
    {
        .dtypes = "int8 int32 int64 uint8 uint32 uint64 float16 float32 float64",
        .inputs = "ReduceMax:12:0 ReduceMin:12:0",
    },
    {
        .dtypes = "int8 int32 int64 uint8 uint32 uint64 float16 bfloat16 float32 float64",
        .inputs = "ReduceMax:13:0 ReduceMin:13:0",
    },
    {
        .dtypes = "bool int8 int32 int64 uint8 uint32 uint64 float16 bfloat16 float32 float64",
        .inputs = "ReduceMax:20:0 ReduceMin:20:0",
    },
    {
        .dtypes = "int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64",
        .inputs = "Abs:6:0 ArgMax:1:0 ArgMin:1:0 Clip:12:0,1,2 Einsum:12:0 Erf:9:0 Greater:9:0,1 "
                  "GreaterOrEqual:12:0,1 Less:9:0,1 LessOrEqual:12:0,1 Max:12:0 Min:12:0 Mod:10:0,1 OneHot:9:0,1 "
                  "Pad:11:0,2 Pow:12:1 Shrink:9:0 Sign:9:0 TopK:11:0",
    },
    {
        .dtypes = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64",
        .inputs = "Cast:1:0 Equal:11:0,1 EyeLike:9:0",
    },
    {
        .dtypes = "int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 bfloat16 float32 float64",
        .inputs = "Abs:13:0 Add:14:0,1 ArgMax:13:0 ArgMin:13:0 Clip:13:0,1,2 Div:14:0,1 Greater:13:0,1 "
                  "GreaterOrEqual:16:0,1 Less:13:0,1 LessOrEqual:16:0,1 Max:13:0 Min:13:0 Mod:13:0,1 Mul:14:0,1 "
                  "Pow:15:1 Sign:13:0 Sub:14:0,1 TopK:24:0",
    },
    {
        .dtypes = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 bfloat16 float32 float64",
        .inputs = "Attention:23:3 BitCast:26:0 Equal:13:0,1 EyeLike:22:0",
    },
    {
        .dtypes = "bool string int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64",
        .inputs = "Cast:9:0 Compress:9:0 Concat:4:0 DepthToSpace:1:0 Expand:8:0 Flatten:9:0 Gather:1:0 "
                  "GatherElements:11:0 GatherND:11:0 GridSample:16:0 Identity:1:0 Loop:1:2 NonZero:9:0 OneHot:9:2 "
                  "Optional:15:0 OptionalGetElement:18:0 OptionalHasElement:18:0 RandomNormalLike:1:0 "
                  "RandomUniformLike:1:0 Reshape:5:0 Resize:10:0 ReverseSequence:10:0 Scan:8:1 Scan:9:0 "
                  "Scatter:9:0,2 ScatterElements:11:0,2 ScatterND:11:0,2 SequenceConstruct:11:0 SequenceInsert:11:1 "
                  "SequenceMap:17:1 Shape:1:0 Size:1:0 Slice:1:0 SpaceToDepth:1:0 Split:2:0 SplitToSequence:11:0 "
                  "Squeeze:1:0 Tile:6:0 Transpose:1:0 Unique:11:0 Unsqueeze:1:0 Upsample:7:0 Where:9:1,2",
    },
    {
        .dtypes = "bool string int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 bfloat16 float32 float64",
        .inputs = "Cast:13:0 Concat:13:0 DepthToSpace:13:0 Equal:19:0,1 Expand:13:0 Flatten:13:0 Gather:13:0 "
                  "GatherElements:13:0 GatherND:13:0 GridSample:22:0 Identity:13:0 Loop:16:2 NonZero:13:0 "
                  "Pad:13:0,2 RandomNormalLike:22:0 RandomUniformLike:22:0 Reshape:13:0 Resize:13:0 Scan:16:0 "
                  "ScatterElements:13:0,2 ScatterND:13:0,2 Shape:13:0 Size:13:0 Slice:13:0 SpaceToDepth:13:0 "
                  "Split:13:0 SplitToSequence:24:0 Squeeze:13:0 Tile:13:0 Transpose:13:0 Unsqueeze:13:0 "
                  "Where:16:1,2",
    },
});

using DTypeSet = std::bitset<256>;

struct RefusedDTypes {
    Int since;
    Int input;
    DTypeSet dtypes;
};

DTypeSet dtypesNamed(std::string_view names) {
    DTypeSet found;
    for (const std::string_view name : words(names)) found.set(static_cast<std::size_t>(findDType(name)));
    return found;
}

std::unordered_map<std::string_view, std::vector<RefusedDTypes>> refusedDTypesByOperator() {
    std::unordered_map<std::string_view, std::vector<RefusedDTypes>> index;
    for (const TakenDTypes& row : kTakenDTypes) {
        const DTypeSet refused = dtypesNamed(kJudgedDTypes) & ~dtypesNamed(row.dtypes);
        for (const std::string_view word : words(row.inputs)) {
            const std::vector<std::string_view> fields = shapescope::split(word, ':');
            for (const std::string_view input : shapescope::split(fields[2], ','))
                index[fields[0]].push_back({parseInt(fields[1]).value_or(0), parseInt(input).value_or(0), refused});
        }
    }
    return index;
}

} // namespace

bool refusesDType(const Node& node, std::size_t input, DType dtype) {
    static const auto kIndex = refusedDTypesByOperator();
    const auto found = kIndex.find(node.op);
    if (!node.domain->empty() || node.version > kNewestJudgedOpset || found == kIndex.end()) return false;
    const RefusedDTypes* newest = nullptr;
    for (const RefusedDTypes& each : found->second) {
        if (each.input != static_cast<Int>(input) || each.since > node.version) continue;
        if (!newest || each.since > newest->since) newest = &each;
    }
    const auto bit = static_cast<std::size_t>(dtype);
    return newest && bit < newest->dtypes.size() && newest->dtypes.test(bit);
}

} // namespace shapescope::onnx
