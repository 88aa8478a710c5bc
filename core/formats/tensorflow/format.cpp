#include <QRegularExpression>
#include <protozero/exception.hpp>

#include "core/base/error.h"
#include "core/formats/format.h"
#include "core/formats/tensorflow/program_reader.h"
#include "core/formats/tensorflow/text_format.h"
#include "core/io/text_file.h"

namespace shapescope::tensorflow {
namespace {

namespace fs = std::filesystem;

bool startsLike(std::string_view head, const QRegularExpression& pattern) {
    return pattern.match(QString::fromLatin1(head.data(), std::ssize(head))).hasMatch();
}

/// A node that has a name and then an operator.
bool isBinaryGraph(std::string_view head) {
    static const QRegularExpression kStart(
        R"(^\n[\x80-\xff]{0,4}[^\x80-\xff]\n[\x80-\xff]?[^\x80-\xff][!-~]+\x12[\x01-\x7f][A-Za-z_]\w)");
    return startsLike(head, kStart);
}

/// Version 1, and then a meta graph that starts with its information or its graph.
bool isBinarySavedModel(std::string_view head) {
    static const QRegularExpression kStart(R"(^\x08\x01\x12[\x80-\xff]{0,4}[^\x80-\xff][\n\x12])");
    return startsLike(head, kStart);
}

/// The message that such a text is; empty for any other.
std::string_view messageOfText(std::string_view head) {
    static const QRegularExpression kGraph(
        R"(^(\s|#[^\n]*)*+(node\s*:?\s*[{<](?s:.)*?\bop\s*:|(library|versions)\s*:?\s*[{<]))");
    static const QRegularExpression kSaved(R"(^(\s|#[^\n]*)*+(saved_model_schema_version|meta_graphs)\b)");
    const std::string text = decodedText(head, kMaxInt, "its start");
    if (startsLike(text, kSaved)) return "SavedModel";
    return startsLike(text, kGraph) ? "GraphDef" : "";
}

bool recognise(std::string_view head, const fs::path& /*path*/) {
    return isBinaryGraph(head) || isBinarySavedModel(head) || !messageOfText(head).empty();
}

Model read(const InputFile& file, const Progress& progress) {
    constexpr std::size_t kHeadBytes = 4096;
    constexpr Int kMostTextBytes = Int{1} << 30;
    const std::string_view head = file.bytes().substr(0, kHeadBytes);
    const std::string_view message = messageOfText(head);
    const bool isBinary = message.empty();
    const std::string converted =
        isBinary ? "" : binaryFromText(decodedText(file.bytes(), kMostTextBytes, "a graph as text"), message);
    const std::string_view bytes = isBinary ? file.bytes() : converted;
    try {
        const bool isSaved = isBinary ? isBinarySavedModel(head) : message == "SavedModel";
        return modelOfProgram(isSaved ? parseSavedModel(bytes) : parseGraphDef(bytes), file, isBinary, progress);
    } catch (const protozero::end_of_buffer_exception&) {
        throw Error("this TensorFlow graph is cut short or damaged: a record runs past its end");
    } catch (const protozero::exception&) {
        throw Error("this TensorFlow graph is damaged: it has bytes that are no record");
    }
}

fs::path savedModelIn(const fs::path& folder) {
    for (const char* name : {"saved_model.pb", "saved_model.pbtxt"}) {
        std::error_code missing;
        if (fs::is_regular_file(folder / name, missing)) return folder / name;
    }
    return {};
}

bool isPartOfSavedModel(const fs::path& entry, bool isFolder) {
    const std::string name = entry.filename().string();
    if (isFolder) return name == "variables" || name.starts_with("assets");
    return name.starts_with("saved_model.") || name == "fingerprint.pb" || name == "keras_metadata.pb";
}

fs::path savedModelOfVariables(std::string_view /*head*/, const fs::path& path) {
    const bool isAmongVariables =
        path.filename().string().starts_with("variables.") && path.parent_path().filename() == "variables";
    return isAmongVariables ? savedModelIn(path.parent_path().parent_path()) : fs::path();
}

} // namespace

Format descriptor() {
    const Flavour program{
        .id = "tensorflow",
        .title = "TensorFlow",
        .dialect = "tensorflow",
        .isCapturedCode = true,
        .isWholeProgram = true,
        .nodesStateInputs = true,
    };
    return {
        .title = "TensorFlow",
        .prominence = 48,
        .flavours = {program},
        .otherPatterns = "*.pb *.pbtxt",
        .usualNames = "saved_model. frozen_graph. frozen_inference_graph.",
        .evidence = Format::Evidence::Structure,
        .recognise = recognise,
        .wholeOf = savedModelOfVariables,
        .read = read,
        .folder = {.modelIn = savedModelIn, .owns = isPartOfSavedModel},
    };
}

} // namespace shapescope::tensorflow
