#include <fmt/format.h>

#include "core/base/error.h"
#include "core/formats/format.h"
#include "core/formats/keras/layer_reader.h"
#include "core/formats/keras/weight_shelf.h"
#include "core/model/remarks.h"

namespace shapescope::keras {
namespace {

constexpr const char* kConfiguration = "config.json";
constexpr const char* kMetadata = "metadata.json";
constexpr const char* kWeights = "model.weights.h5";

bool isHdf5(std::string_view head) {
    return head.starts_with("\x89HDF\r\n\x1a\n");
}

bool recognise(std::string_view head, const std::filesystem::path& path) {
    if (!isZip(head)) return isHdf5(head);
    try {
        const Archive archive(path);
        if (!archive.size(kConfiguration)) return false;
        if (!archive.size(kMetadata)) return archive.size(kWeights).has_value();
        return archive.read(kMetadata).find("keras_version") != std::string::npos;
    } catch (const Error&) {
        return head.find("keras_version") != std::string_view::npos; // so that the reader names the damage
    }
}

Model modelOf(std::string_view configuration, const Listing& listing, ModelBuilder& builder, const Progress& progress) {
    const Json model = configuration.empty() ? Json() : parsePythonJson(configuration);
    Metadata& metadata = builder.model().metadata;
    if (!listing.version.empty()) metadata.emplace_back("producer", "Keras " + listing.version);
    if (!listing.backend.empty()) metadata.emplace_back("backend", listing.backend);
    if (hasLayers(model)) {
        addLayers(model, listing, builder, progress);
        return builder.finish();
    }
    if (listing.datasets.empty()) throw Error("this Keras model, or other HDF5 file, has neither layers nor weights");
    if (!model.is_null())
        builder.notice(Severity::Note, RuleId::Configuration,
                       "It is a subclassed model, so only its Python code has the graph.");
    const GraphId graph = builder.addGraph("weights", GraphKind::Main);
    for (const auto& [path, tensor] : listing.datasets) {
        const ValueId id = builder.newValue(graph, path);
        builder.addWeight(id, tensor);
        if (isOfTraining(path)) markRole(builder.model().values[id], WeightRole::OptimiserState);
    }
    return builder.finish();
}

Model read(const InputFile& file, const Progress& progress) {
    ModelBuilder builder("keras");
    if (isHdf5(file.bytes())) {
        const Listing listing = listingOf(file, progress);
        return modelOf(listing.configuration, listing, builder, progress);
    }
    const Archive archive(file.path());
    Listing listing;
    try {
        if (!archive.size(kWeights)) throw Error(fmt::format("it has no {}", kWeights));
        listing = listingOf(file, archive, kWeights, progress);
    } catch (const Error& error) {
        builder.notice(Severity::Warning, RuleId::UnreadableGraph,
                       fmt::format("The weights are left out: {}.", error.what()));
    }
    if (archive.size(kMetadata)) listing.version = textField(parseJson(archive.read(kMetadata)), "keras_version");
    return modelOf(archive.read(kConfiguration), listing, builder, progress);
}

} // namespace

Format descriptor() {
    const Flavour model{
        .id = "keras",
        .title = "Keras",
        .dialect = "keras",
    };
    return {
        .title = "Keras",
        .prominence = 46,
        .flavours = {model},
        .extensions = ".keras",
        .otherPatterns = "*.h5 *.hdf5",
        .fileTypes = {{"application/x-keras-model", "Keras model", ".keras"}},
        .evidence = Format::Evidence::Schema,
        .recognise = recognise,
        .read = read,
    };
}

} // namespace shapescope::keras
