#include "core/infer/rules/coreml/common.h"

namespace shapescope::coreml {
namespace {

void describeResults(RuleContext& node) {
    for (std::size_t i = 0; i < node.outputCount(); ++i) node.set(i, node.declared(i));
}

void describeClosedModel(RuleContext& node) {
    describeResults(node);
    node.setMacs({});
}

void suppressOverlaps(RuleContext& node) {
    const Shape& scores = node.shape(0, 2, SIZE_MAX);
    const Dim count = node.ledger().dataSize("boxes", 0, {});
    describeResults(node);
    node.setShape(0, {count, scores.size() == 2 ? scores[1] : Dim()});
    node.setShape(1, {count, 4});
}

constexpr auto kWholeModelRows = std::to_array<Operator>({
    {
        .name = "glmRegressor supportVectorRegressor treeEnsembleRegressor bayesianProbitRegressor glmClassifier "
                "supportVectorClassifier treeEnsembleClassifier kNearestNeighborsClassifier itemSimilarityRecommender "
                "customModel linkedModel textClassifier wordTagger visionFeaturePrint gazetteer wordEmbedding "
                "audioFeaturePrint serializedModel",
        .inputs = "inputs*",
        .outputs = "results*:?",
        .family = Other,
        .traits = {Trait::Delegates},
        .rule = describeClosedModel,
        .summary = "Is a whole model of a kind that has no graph.",
    },
    {
        .name = "oneHotEncoder imputer featureVectorizer dictVectorizer scaler categoricalMapping normalizer "
                "arrayFeatureExtractor identity soundAnalysisPreprocessing classConfidenceThresholding",
        .inputs = "inputs*",
        .outputs = "results*:?",
        .family = Arithmetic,
        .rule = describeResults,
        .summary = "Prepares features for the next model.",
    },
    {
        .name = "nonMaximumSuppression",
        .inputs = "confidence coordinates thresholds*",
        .outputs = "confidence:? coordinates:?",
        .family = Indexing,
        .rule = suppressOverlaps,
        .summary = "Drops boxes that overlap better ones.",
    },
});

} // namespace

std::span<const Operator> wholeModelOperators() {
    return kWholeModelRows;
}

} // namespace shapescope::coreml
