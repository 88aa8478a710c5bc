#include "core/formats/coreml/model_reader.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/formats/coreml/network_reader.h"
#include "core/formats/coreml/program_reader.h"
#include "core/formats/coreml/records.h"
#include "core/model/call_draft.h"

namespace shapescope::coreml {
namespace {

constexpr std::uint32_t kProgram = 502;

/// By their fields in a Model.
const std::map<std::uint32_t, std::string_view> kKindsOfModel{{200, "pipelineClassifier"},
                                                              {201, "pipelineRegressor"},
                                                              {202, "pipeline"},
                                                              {300, "glmRegressor"},
                                                              {301, "supportVectorRegressor"},
                                                              {302, "treeEnsembleRegressor"},
                                                              {303, "neuralNetworkRegressor"},
                                                              {304, "bayesianProbitRegressor"},
                                                              {400, "glmClassifier"},
                                                              {401, "supportVectorClassifier"},
                                                              {402, "treeEnsembleClassifier"},
                                                              {403, "neuralNetworkClassifier"},
                                                              {404, "kNearestNeighborsClassifier"},
                                                              {500, "neuralNetwork"},
                                                              {501, "itemSimilarityRecommender"},
                                                              {kProgram, "mlProgram"},
                                                              {555, "customModel"},
                                                              {556, "linkedModel"},
                                                              {560, "classConfidenceThresholding"},
                                                              {600, "oneHotEncoder"},
                                                              {601, "imputer"},
                                                              {602, "featureVectorizer"},
                                                              {603, "dictVectorizer"},
                                                              {604, "scaler"},
                                                              {606, "categoricalMapping"},
                                                              {607, "normalizer"},
                                                              {609, "arrayFeatureExtractor"},
                                                              {610, "nonMaximumSuppression"},
                                                              {900, "identity"},
                                                              {2000, "textClassifier"},
                                                              {2001, "wordTagger"},
                                                              {2002, "visionFeaturePrint"},
                                                              {2003, "soundAnalysisPreprocessing"},
                                                              {2004, "gazetteer"},
                                                              {2005, "wordEmbedding"},
                                                              {2006, "audioFeaturePrint"},
                                                              {3000, "serializedModel"}};

struct Part {
    std::string_view kind;
    std::string_view bytes;
    std::vector<Description> descriptions;
};

Part partFrom(std::string_view model) {
    for (Message message(model); message.next();) {
        const auto kind = kKindsOfModel.find(message.field());
        if (kind != kKindsOfModel.end()) return {kind->second, message.bytes(), descriptionsIn(recordAt(model, 2))};
    }
    throw Error("this Core ML model is cut short, or of a kind that is not known");
}

class ModelReader {
public:
    ModelReader(const InputFile& file, const Progress& progress) : shop_{file, progress} {}

    Model read() {
        const std::string_view bytes = shop_.file.bytes();
        const Part whole = partFrom(bytes);
        Metadata& metadata = shop_.builder.model().metadata;
        metadata = {{"kind", std::string(whole.kind)}, {"specification version", std::to_string(integerAt(bytes, 1))}};
        addMetadata(recordAt(bytes, 2), metadata);
        for (const Description& function : whole.descriptions) {
            const bool isFirst = shop_.builder.model().graphs.empty();
            Names names{shop_.builder.addGraph(function.name, isFirst ? GraphKind::Main : GraphKind::Method)};
            for (const ValueId output : addPart(whole, function, names, {}))
                shop_.builder.addOutput(names.graph, output);
            if (whole.kind != "mlProgram") break;
        }
        for (const auto& [name, weights] : shop_.weightFiles)
            weights.report(shop_.builder, "large constants have no values");
        return shop_.builder.finish();
    }

private:
    /// Returns its outputs.
    std::vector<ValueId> addPart(const Part& part, const Description& description, Names& names,
                                 const std::vector<std::string_view>& path) {
        if (part.kind == "mlProgram") return addFunction(part.bytes, description, shop_, names);
        if (part.kind.starts_with("neuralNetwork")) return addNetwork(part.bytes, description, shop_, names);
        if (!part.kind.starts_with("pipeline")) return addWholeModel(part, description, names);
        addPipeline(part.kind == "pipeline" ? part.bytes : recordAt(part.bytes, 1), names, path);
        std::vector<ValueId> outputs;
        for (const Feature& output : description.outputs) {
            if (const ValueId id = names.find(output.name)) outputs.push_back(id);
        }
        return outputs;
    }

    void addPipeline(std::string_view bytes, Names& names, std::vector<std::string_view> path) {
        constexpr std::size_t kDeepest = 16;
        if (path.size() == kDeepest) throw Error("its pipelines are nested more than 16 deep");
        const std::vector<std::string_view> titles = recordsAt(bytes, 2);
        path.emplace_back();
        for (std::size_t position = 0; const std::string_view model : recordsAt(bytes, 1)) {
            const Part part = partFrom(model);
            const std::string numbered = fmt::format("{}.{}", part.kind, position);
            path.back() = position < titles.size() ? titles[position] : numbered;
            ++position;
            Names inner{names.graph, shop_.builder.scope(path), &names};
            addPart(part, part.descriptions.front(), inner, path);
            for (const Feature& output : part.descriptions.front().outputs) {
                if (const ValueId id = inner.find(output.name)) names.own[output.name] = id;
            }
        }
    }

    /// One node, with the types that the description gives.
    std::vector<ValueId> addWholeModel(const Part& part, const Description& description, Names& names) {
        Node node{
            .op = std::string(part.kind), .domain = std::string("model"), .graph = names.graph, .scope = names.module};
        for (const Feature& input : description.inputs) {
            if (!names.find(input.name)) names.defineInput(shop_, input.name, typeOfInput(input, false, shop_));
            addArgument(node, "", reference(names.find(input.name)));
        }
        node.attributes.push_back({"blob_bytes", std::ssize(part.bytes)});
        for (const Feature& output : description.outputs) {
            node.outputs.push_back(names.define(shop_, output.name));
            DeclaredType& declared = shop_.value(node.outputs.back()).declared.edit() = output.type;
            if (!output.axes.empty()) declared.shape.emplace();
            for (const Feature::Axis& axis : output.axes) {
                const bool isFixed = axis.size > 0 && axis.least == axis.most && axis.listed.empty();
                declared.shape->push_back(isFixed ? DeclaredDim(axis.size) : DeclaredDim());
            }
        }
        return shop_.builder.model().nodes[shop_.builder.addNode(std::move(node))].outputs;
    }

    Workshop shop_;
};

} // namespace

Model readSpecification(const InputFile& file, const Progress& progress) {
    try {
        return ModelReader(file, progress).read();
    } catch (const protozero::end_of_buffer_exception&) {
        throw Error("this Core ML model is cut short or damaged: a record runs past its end");
    } catch (const protozero::exception&) {
        throw Error("this Core ML model is damaged: it has bytes that are no record");
    }
}

} // namespace shapescope::coreml
