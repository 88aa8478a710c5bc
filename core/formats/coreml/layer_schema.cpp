#include "core/formats/coreml/layer_schema.h"

#include <array>

namespace shapescope::coreml {
namespace {

struct Schema {
    std::string_view names; ///< of layers, each after its field's number
    std::string_view fields;
};

constexpr auto kLayers = std::to_array<Schema>({
    {"100 convolution",
     "1:outputChannels 2:kernelChannels 10:nGroups 20:kernelSize:list 30:stride:list 40:dilationFactor:list "
     "50:padding:message/Valid/valid 51:padding:message//same 60:isDeconvolution "
     "90:weight:weights/outputChannels/kernelChannels/kernelSize 91:bias:weights 100:outputShape:list"},
    {"120 pooling",
     "1:type:enum/max/average/l2 10:kernelSize:list 20:stride:list 30:padding:message/Valid/valid "
     "31:padding:message//same 32:padding:message/Complete/includeLastPixel 50:avgPoolExcludePadding 60:globalPooling"},
    {"130 activation",
     "5:type:message/Slopes/linear 10:type:message//ReLU 15:type:message/Slopes/leakyReLU "
     "20:type:message/Slopes/thresholdedReLU 25:type:message/LearnedSlopes/PReLU 30:type:message//tanh "
     "31:type:message/Slopes/scaledTanh 40:type:message//sigmoid 41:type:message/Slopes/sigmoidHard "
     "50:type:message/Slopes/ELU 60:type:message//softsign 70:type:message//softplus "
     "71:type:message/LearnedSlopes/parametricSoftplus"},
    {"140 innerProduct",
     "1:inputChannels 2:outputChannels 20:weight:weights/outputChannels/inputChannels 21:bias:weights"},
    {"150 embedding", "1:inputDim 2:outputChannels 20:weight:weights/outputChannels/inputDim 21:bias:weights"},
    {"160 batchnorm",
     "1:channels 5:computeMeanVar 6:instanceNormalization 10:epsilon:real 15:gamma:weights 16:beta:weights "
     "17:mean:weights 18:variance:weights"},
    {"165 mvn", "1:acrossChannels 2:normalizeVariance 3:epsilon:real"},
    {"170 l2normalize", "1:epsilon:real"},
    {"180 lrn", "1:alpha:real 2:beta:real 3:localSize 4:k:real"},
    {"190 crop", "1:cropAmounts:borders 5:offset:list"},
    {"200 padding",
     "1:type:message//constant 2:type:message//reflection 3:type:message//replication 10:paddingAmounts:borders"},
    {"210 upsample", "1:scalingFactor:list 7:fractionalScalingFactor:reals 5:mode:enum/nearest/bilinear"},
    {"211 resizeBilinear 212 cropResize", "1:targetSize:list"},
    {"220 unary",
     "1:type:enum/sqrt/rsqrt/inverse/power/exp/log/abs/threshold 2:alpha:real 3:epsilon:real 4:shift:real "
     "5:scale:real"},
    {"230 add 231 multiply 815 equal 820 notEqual 1460 clampedReLU", "1:alpha:real 2:beta:real"},
    {"825 lessThan 827 lessEqual 830 greaterThan 832 greaterEqual", "2:alpha:real"},
    {"245 scale", "1:shapeScale:list 2:scale:weights/shapeScale 4:shapeBias:list 5:bias:weights/shapeBias"},
    {"250 bias", "1:shape:list 2:bias:weights/shape"},
    {"270 dot", "1:cosineSimilarity"},
    {"280 reduce", "1:mode:enum/sum/avg/prod/logsum/sumsquare/l1/l2/max/min/argmax 3:axis:enum/CHW/HW/C/H/W"},
    {"290 loadConstant 1070 loadConstantND", "1:shape:list 2:data:weights/shape"},
    {"300 reshape", "1:targetShape:list 2:mode:enum/channelFirst/channelLast"},
    {"301 flatten", "1:mode:enum/channelFirst/channelLast"},
    {"310 permute", "1:axis:list"},
    {"320 concat", "100:sequenceConcat"},
    {"330 split", "1:nOutputs"},
    {"340 sequenceRepeat", "1:nRepetitions"},
    {"345 reorganizeData", "1:mode:enum/spaceToDepth/depthToSpace/pixelShuffle 2:blockSize"},
    {"350 slice", "1:startIndex 2:endIndex 3:stride 4:axis:enum/C/H/W"},
    {"400 simpleRecurrent",
     "1:inputVectorSize 2:outputVectorSize 15:sequenceOutput 30:weightMatrix:weights/outputVectorSize/inputVectorSize "
     "31:recursionMatrix:weights/outputVectorSize/outputVectorSize 32:bias:weights 100:reverseInput"},
    {"410 gru",
     "1:inputVectorSize 2:outputVectorSize 15:sequenceOutput 100:reverseInput "
     "30:updateWeight:weights/outputVectorSize/inputVectorSize "
     "50:updateRecursion:weights/outputVectorSize/outputVectorSize 70:updateBias:weights "
     "31:resetWeight:weights/outputVectorSize/inputVectorSize "
     "51:resetRecursion:weights/outputVectorSize/outputVectorSize 71:resetBias:weights "
     "32:outputWeight:weights/outputVectorSize/inputVectorSize "
     "52:outputRecursion:weights/outputVectorSize/outputVectorSize 72:outputBias:weights"},
    {"420 uniDirectionalLSTM 430 biDirectionalLSTM",
     "1:inputVectorSize 2:outputVectorSize 15:params:message/LstmSettings 20:weightParams:message/LstmWeights "
     "100:reverseInput"},
    {"500 custom", "10:className:text 20:weight:weights 40:description:text"},
    {"605 branch", "1:then:network 2:else:network"},
    {"615 loop", "1:maxLoopIterations 2:conditionVar:text 3:test:network 4:body:network"},
    {"635 rangeStatic 640 rangeDynamic", "1:endValue:real 2:startValue:real 3:stepSizeValue:real"},
    {"660 clip", "1:minVal:real 2:maxVal:real"},
    {"795 gelu", "1:mode:enum/exact/tanh/sigmoid"},
    {"920 tile", "1:reps:list"},
    {"925 stack 930 gather 935 scatter 950 softmaxND 952 gatherAlongAxis 954 scatterAlongAxis 1130 flattenTo2D 1455 "
     "cumSum 1461 argSort",
     "1:axis"},
    {"960 reverse", "1:reverseDim:list"},
    {"975 splitND", "1:axis 2:numSplits 3:splitSizes:list"},
    {"980 concatND", "1:axis 2:interleave"},
    {"985 transpose 1125 expandDims", "1:axes:list"},
    {"995 sliceStatic 1000 sliceDynamic",
     "1:beginIds:list 2:beginMasks:list 3:endIds:list 4:endMasks:list 5:strides:list 6:squeezeMasks:list"},
    {"1005 slidingWindows", "1:axis 2:windowSize 3:step"},
    {"1015 topK", "1:axis 2:K 3:useBottomK"},
    {"1020 argMin 1025 argMax", "1:axis 2:removeDim"},
    {"1040 embeddingND", "1:vocabSize 2:embeddingSize 20:weight:weights/embeddingSize/vocabSize 21:bias:weights"},
    {"1045 batchedMatmul",
     "1:transposeA 2:transposeB 5:weightMatrixFirstDimension 6:weightMatrixSecondDimension "
     "8:weight:weights/weightMatrixSecondDimension/weightMatrixFirstDimension 9:bias:weights"},
    {"1080 fillLike 1085 fillStatic 1090 fillDynamic", "1:value:real 2:targetShape:list"},
    {"1105 broadcastToStatic 1140 reshapeStatic 1150 rankPreservingReshape", "1:targetShape:list"},
    {"1120 squeeze", "1:axes:list 2:squeezeAll"},
    {"1155 constantPad", "1:value:real 2:padAmounts:list 3:padToGivenOutputSizeMode"},
    {"1175 randomNormalStatic 1195 randomUniformStatic", "4:targetShape:list"},
    {"1215 randomBernoulliStatic", "3:targetShape:list"},
    {"1230 categoricalDistribution", "2:numSamples"},
    {"1250 reduceL1 1255 reduceL2 1260 reduceMax 1265 reduceMin 1270 reduceSum 1275 reduceProd 1280 reduceMean 1285 "
     "reduceLogSum 1290 reduceSumSquare 1295 reduceLogSumExp",
     "1:axes:list 2:keepDims 3:reduceAll"},
    {"1315 matrixBandPart", "1:numLower 2:numUpper"},
    {"1320 lowerTriangular 1325 upperTriangular", "1:k"},
    {"1350 layerNormalization",
     "1:normalizedShape:list 2:eps:real 3:gamma:weights/normalizedShape 4:beta:weights/normalizedShape"},
    {"1400 NonMaximumSuppression", "1:iouThreshold:real 2:scoreThreshold:real 3:maxBoxes"},
    {"1450 oneHot", "1:oneHotVectorSize 2:axis"},
    {"1465 pooling3d",
     "1:type:enum/max/average 2:kernelSize:item 3:kernelSize:item 4:kernelSize:item 5:stride:item 6:stride:item "
     "7:stride:item 15:padding:enum/custom/valid/same 8:padFront 9:padBack 10:padTop 11:padBottom 12:padLeft "
     "13:padRight"},
    {"1466 globalPooling3d", "1:type:enum/max/average"},
    {"1470 sliceBySize", "2:size 3:axis"},
    {"1471 convolution3d",
     "1:outputChannels 2:inputChannels 10:nGroups 20:kernelSize:item 21:kernelSize:item 22:kernelSize:item "
     "31:stride:item 32:stride:item 33:stride:item 40:dilationFactor:item 41:dilationFactor:item "
     "42:dilationFactor:item 60:weight:weights/outputChannels/inputChannels/kernelSize 61:bias:weights "
     "70:padding:enum/custom/valid/same 80:padFront 81:padBack 82:padTop 83:padBottom 84:padLeft 85:padRight "
     "86:isDeconvolution 87:outputShape:list"},
    {"175 softmax 240 average 260 max 261 min 600 copy 620 loopBreak 625 loopContinue 665 ceil 670 floor 680 sign 685 "
     "round 700 exp2 710 sin 715 cos 720 tan 730 asin 735 acos 740 atan 750 sinh 755 cosh 760 tanh 770 asinh 775 acosh "
     "780 atanh 790 erf 840 logicalOr 845 logicalXor 850 logicalNot 855 logicalAnd 865 modBroadcastable 870 "
     "minBroadcastable 875 maxBroadcastable 880 addBroadcastable 885 powBroadcastable 890 divideBroadcastable 895 "
     "floorDivBroadcastable 900 multiplyBroadcastable 905 subtractBroadcastable 940 gatherND 945 scatterND 965 "
     "reverseSeq 1065 getShape 1100 broadcastToLike 1110 broadcastToDynamic 1135 reshapeLike 1145 reshapeDynamic 1170 "
     "randomNormalLike 1180 randomNormalDynamic 1190 randomUniformLike 1200 randomUniformDynamic 1210 "
     "randomBernoulliLike 1220 randomBernoulliDynamic 1313 whereNonZero 1330 whereBroadcastable",
     ""},
});

constexpr auto kMessages = std::to_array<Schema>({
    {"Valid", "1:paddingAmounts:borders"},
    {"Complete", "10:paddingAmounts:list"},
    {"Slopes", "1:alpha:real 2:beta:real"},
    {"LearnedSlopes", "1:alpha:weights 2:beta:weights"},
    {"LstmSettings", "10:sequenceOutput 30:forgetBias 50:coupledInputAndForgetGate"},
    {"LstmWeights",
     "1:inputGateWeight:weights/outputVectorSize/inputVectorSize "
     "20:inputGateRecursion:weights/outputVectorSize/outputVectorSize 40:inputGateBias:weights "
     "2:forgetGateWeight:weights/outputVectorSize/inputVectorSize "
     "21:forgetGateRecursion:weights/outputVectorSize/outputVectorSize 41:forgetGateBias:weights "
     "3:blockInputWeight:weights/outputVectorSize/inputVectorSize "
     "22:blockInputRecursion:weights/outputVectorSize/outputVectorSize 42:blockInputBias:weights "
     "4:outputGateWeight:weights/outputVectorSize/inputVectorSize "
     "23:outputGateRecursion:weights/outputVectorSize/outputVectorSize 43:outputGateBias:weights "
     "60:inputGatePeephole:weights 61:forgetGatePeephole:weights 62:outputGatePeephole:weights"},
});

std::map<Int, Schema> layersByNumber() {
    std::map<Int, Schema> layers;
    for (const Schema& row : kLayers) {
        const std::vector<std::string_view> parts = words(row.names);
        for (std::size_t i = 0; i + 1 < parts.size(); i += 2)
            layers[parseInt(parts[i]).value_or(0)] = {parts[i + 1], row.fields};
    }
    return layers;
}

} // namespace

std::pair<std::string_view, std::string_view> schemaOfLayer(std::uint32_t number) {
    static const std::map<Int, Schema> kByNumber = layersByNumber();
    const auto found = kByNumber.find(number);
    if (found == kByNumber.end()) return {};
    return {found->second.names, found->second.fields};
}

std::string_view fieldsOfMessage(std::string_view name) {
    const auto found = std::ranges::find(kMessages, name, &Schema::names);
    return found == kMessages.end() ? "" : found->fields;
}

} // namespace shapescope::coreml
