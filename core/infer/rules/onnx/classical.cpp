#include "core/infer/rules/onnx/common.h"
#include "core/infer/shapes/join.h"

namespace shapescope::onnx {
namespace {

/// A vector is one sample.
Dim samples(RuleContext& node) {
    if (!node.input(0).shape) return {};
    return node.shape(0).size() < 2 ? Dim(1) : node.shape(0)[0];
}

Int classCount(const RuleContext& node) {
    return node.length("classlabels_strings") + node.length("classlabels_ints") + node.length("classlabels_int64s");
}

DType labelType(const RuleContext& node) {
    return node.length("classlabels_strings") > 0 ? DType::String : DType::Int64;
}

void classify(RuleContext& node, const Dim& scores) {
    node.output(0).dtype = labelType(node);
    node.setShape(0, {samples(node)});
    node.setShape(1, {samples(node), scores});
}

void linearClassifier(RuleContext& node) {
    const Int planes = node.length("intercepts");
    classify(node, planes == 0 ? Dim() : planes == 1 && classCount(node) == 2 ? 2 : planes);
    node.setMacs(samples(node) * node.length("coefficients"));
}

void svmClassifier(RuleContext& node) {
    const Dim classes = classCount(node);
    const bool scoresPairs = node.length("vectors_per_class") > 0 && node.length("prob_a") == 0 && classCount(node) > 2;
    classify(node, scoresPairs ? floorDiv(classes * (classes - 1), 2) : classes);
}

void treeClassifier(RuleContext& node) {
    classify(node, classCount(node));
}

void linearRegressor(RuleContext& node) {
    node.setShape(0, {samples(node), node.integer("targets", 1)});
    node.setMacs(samples(node) * node.length("coefficients"));
}

void regressor(RuleContext& node) {
    node.setShape(0, {samples(node), node.integer("n_targets", 1)});
}

void arrayFeatureExtractor(RuleContext& node) {
    const Shape& x = node.shape(0, 1, kAnyRank);
    node.setShape(0, chain(x.size() == 1 ? Shape{1} : part(x, 0, x.size() - 1), {product(node.shape(1))}));
}

void castMap(RuleContext& node) {
    const std::string to = node.text("cast_to", "TO_FLOAT");
    node.output(0).dtype = to == "TO_STRING" ? DType::String : to == "TO_INT64" ? DType::Int64 : DType::Float32;
    const bool dense = node.text("map_form", "DENSE") == "DENSE";
    node.setShape(0, {1, dense ? node.ledger().dataSize("entries", 0, {}) : node.integer("max_map", 1)});
}

void swapStringsAndNumbers(RuleContext& node) {
    const DType input = node.input(0).dtype;
    if (input != DType::Unknown) node.output(0).dtype = input == DType::String ? DType::Int64 : DType::String;
    sameShape(node);
}

void labelEncoder(RuleContext& node) {
    const auto* values = std::get_if<TensorPtr>(node.attribute("values_tensor"));
    node.output(0).dtype = values                              ? (*values)->dtype
                           : node.length("values_strings") > 0 ? DType::String
                           : node.length("values_int64s") > 0  ? DType::Int64
                           : node.length("values_floats") > 0  ? DType::Float32
                                                               : DType::Unknown;
    sameShape(node);
}

void dictVectorizer(RuleContext& node) {
    node.setShape(0, {1, node.length("string_vocabulary") + node.length("int64_vocabulary")});
}

void featureVectorizer(RuleContext& node) {
    Dim width = node.attribute("inputdimensions") ? Dim(0) : Dim();
    for (const Int each : node.integers("inputdimensions")) width = width + each;
    node.setShape(0, {samples(node), width});
}

void oneHotEncoder(RuleContext& node) {
    node.setShape(0, chain(node.shape(0), {node.length("cats_strings") + node.length("cats_int64s")}));
}

void zipMap(RuleContext& node) {
    const std::vector<Container> map{{Container::Kind::Map, labelType(node)}};
    node.set(0, shapes::sequenceOf({.dtype = DType::Float32, .shape = Shape(), .containers = map}, samples(node)));
}

constexpr auto kClassical = std::to_array<Operator>({
    {
        .name = "ArrayFeatureExtractor",
        .inputs = "X Y",
        .outputs = "Z",
        .family = Indexing,
        .rule = arrayFeatureExtractor,
        .summary = "Picks features by index.",
    },
    {
        .name = "Binarizer",
        .inputs = "X",
        .outputs = "Y",
        .family = Activation,
        .rule = sameShape,
        .summary = "1 above a threshold, else 0.",
    },
    {
        .name = "CastMap",
        .inputs = "X",
        .outputs = "Y:?",
        .family = Conversion,
        .rule = castMap,
        .summary = "A map's values as a row, in the order of the keys.",
    },
    {
        .name = "CategoryMapper",
        .inputs = "X",
        .outputs = "Y:?",
        .family = Conversion,
        .rule = swapStringsAndNumbers,
        .summary = "Looks strings up as numbers, or numbers as strings.",
    },
    {
        .name = "DictVectorizer",
        .inputs = "X",
        .outputs = "Y",
        .family = Conversion,
        .rule = dictVectorizer,
        .summary = "A map's values as a row, in the order of a vocabulary.",
    },
    {
        .name = "FeatureVectorizer",
        .inputs = "X*",
        .outputs = "Y:float32",
        .family = Layout,
        .rule = featureVectorizer,
        .summary = "Puts groups of features side by side.",
    },
    {
        .name = "Imputer",
        .inputs = "X",
        .outputs = "Y",
        .family = Conversion,
        .rule = sameShape,
        .summary = "Fills in missing values.",
    },
    {
        .name = "LabelEncoder",
        .inputs = "X",
        .outputs = "Y:?",
        .family = Conversion,
        .rule = swapStringsAndNumbers,
        .summary = "Looks each element up in a table.",
    },
    {
        .name = "LabelEncoder",
        .since = 2,
        .inputs = "X",
        .outputs = "Y:?",
        .family = Conversion,
        .rule = labelEncoder,
        .summary = "Looks each element up in a table.",
    },
    {
        .name = "LinearClassifier",
        .inputs = "X",
        .outputs = "Y:? Z:float32",
        .defaults = "post_transform=NONE",
        .family = Matrix,
        .rule = linearClassifier,
        .summary = "Scores classes by weighted sums, and names the best.",
    },
    {
        .name = "LinearRegressor",
        .inputs = "X",
        .outputs = "Y:float32",
        .defaults = "post_transform=NONE",
        .family = Matrix,
        .rule = linearRegressor,
        .summary = "Weighted sums of the features.",
    },
    {
        .name = "Normalizer",
        .inputs = "X",
        .outputs = "Y:float32",
        .family = Normalisation,
        .rule = sameShape,
        .summary = "Divides each row by its norm.",
    },
    {
        .name = "OneHotEncoder",
        .inputs = "X",
        .outputs = "Y:float32",
        .family = Conversion,
        .rule = oneHotEncoder,
        .summary = "Turns each category into a vector with a single 1.",
    },
    {
        .name = "SVMClassifier",
        .inputs = "X",
        .outputs = "Y:? Z:float32",
        .defaults = "post_transform=NONE",
        .family = Matrix,
        .rule = svmClassifier,
        .summary = "Classifies with a support vector machine.",
    },
    {
        .name = "SVMRegressor",
        .inputs = "X",
        .outputs = "Y:float32",
        .defaults = "post_transform=NONE",
        .family = Matrix,
        .rule = regressor,
        .summary = "Predicts with a support vector machine.",
    },
    {
        .name = "Scaler",
        .inputs = "X",
        .outputs = "Y:float32",
        .family = Normalisation,
        .rule = sameShape,
        .summary = "Shifts and scales each feature.",
    },
    {
        .name = "TreeEnsemble",
        .inputs = "X",
        .outputs = "Y",
        .family = Control,
        .rule = regressor,
        .summary = "Combines the leaves that decision trees reach.",
    },
    {
        .name = "TreeEnsembleClassifier",
        .inputs = "X",
        .outputs = "Y:? Z:float32",
        .defaults = "post_transform=NONE",
        .family = Control,
        .rule = treeClassifier,
        .summary = "Classifies by the votes of decision trees.",
    },
    {
        .name = "TreeEnsembleRegressor",
        .inputs = "X",
        .outputs = "Y:float32",
        .defaults = "post_transform=NONE",
        .family = Control,
        .rule = regressor,
        .summary = "Combines the leaves that decision trees reach.",
    },
    {
        .name = "ZipMap",
        .inputs = "X",
        .outputs = "Z:?",
        .family = Conversion,
        .rule = zipMap,
        .summary = "Pairs each row's scores with the class labels.",
    },
});

} // namespace

std::span<const Operator> classicalOperators() {
    return kClassical;
}

} // namespace shapescope::onnx
