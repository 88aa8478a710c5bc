#include <QRegularExpression>

#include "core/base/error.h"
#include "core/formats/coreml/model_reader.h"
#include "core/formats/format.h"
#include "core/io/json_file.h"

namespace shapescope::coreml {
namespace {

namespace fs = std::filesystem;

/// A version, and then a description that starts with a feature or a function, which starts with its name.
bool recognise(std::string_view head, const fs::path& /*path*/) {
    static const QRegularExpression kStart(R"(^\x08[\x01-\x20]\x12(?<length>[\x80-\xff]{0,4}[^\x80-\xff]))"
                                           R"((\n|R|\xa2\x01)(?&length)\n(?&length)[^\0-\x1f]+[\x12\x1a])");
    return kStart.match(QString::fromLatin1(head.data(), std::ssize(head))).hasMatch();
}

/// The .mlmodel that a package's manifest names; empty if the folder is no package.
fs::path modelInPackage(const fs::path& folder) {
    constexpr Int kMostManifestBytes = Int{1} << 20;
    const std::string text = readPart(folder / "Manifest.json", 0, kMostManifestBytes);
    if (text.find("rootModelIdentifier") == std::string::npos) return {};
    try {
        const Json manifest = parseJson(text);
        const Json& root = field(field(manifest, "itemInfoEntries"), textField(manifest, "rootModelIdentifier"));
        return pathBeside(folder / "Data" / "model", textField(root, "path")).value_or(fs::path());
    } catch (const Error&) {
        return folder / "Data" / "com.apple.CoreML" / "model.mlmodel"; // where every converter puts it
    }
}

bool isPackage(const fs::path& path) {
    return !modelInPackage(path).empty();
}

fs::path packageAt(const fs::path& folder) {
    return isPackage(folder) ? folder : fs::path();
}

bool isPartOfPackage(const fs::path& entry, bool /*isFolder*/) {
    return hasWord("Data Manifest.json", entry.filename().string());
}

Model readPackage(const fs::path& folder, const Progress& progress) {
    const fs::path file = modelInPackage(folder);
    std::error_code missing;
    if (!fs::is_regular_file(file, missing))
        throw Error("this Core ML package lacks the model that its manifest names");
    Model model = readSpecification(InputFile(file), progress);
    model.companions.push_back(file);
    return model;
}

} // namespace

Format descriptor() {
    const Flavour model{
        .id = "coreml",
        .title = "Core ML",
        .dialect = "coreml",
        .nodesStateInputs = true,
    };
    return {
        .title = "Core ML",
        .prominence = 42,
        .flavours = {model},
        .extensions = ".mlmodel .mlpackage",
        .fileTypes = {{"application/x-coreml-model", "Core ML model", ".mlmodel"}},
        .evidence = Format::Evidence::Magic,
        .recognise = recognise,
        .read = readSpecification,
        .folder = {.modelIn = packageAt, .isModel = isPackage, .owns = isPartOfPackage, .read = readPackage},
    };
}

} // namespace shapescope::coreml
