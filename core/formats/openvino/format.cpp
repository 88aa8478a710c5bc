#include <fmt/format.h>
#include <QRegularExpression>

#include "core/base/error.h"
#include "core/formats/format.h"
#include "core/formats/openvino/net_reader.h"
#include "core/io/text_file.h"

namespace shapescope::openvino {
namespace {

namespace fs = std::filesystem;

bool recognise(std::string_view head, const fs::path& /*path*/) {
    static const QRegularExpression kStart(R"((?s)^(\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(\[.*?\])?>)*+<net\s)",
                                           QRegularExpression::CaseInsensitiveOption);
    return kStart.match(QString::fromStdString(decodedText(head, kMaxInt, "its start"))).hasMatch();
}

fs::path netOfWeights(std::string_view /*head*/, const fs::path& path) {
    constexpr Int kHeadBytes = 4096;
    const fs::path net = fs::path(path).replace_extension(".xml");
    return path.extension() == ".bin" && recognise(readPart(net, 0, kHeadBytes), net) ? net : fs::path();
}

Model read(const InputFile& file, const Progress& progress) {
    constexpr std::size_t kMostBytes = std::size_t{1} << 29U;
    constexpr int kOldestVersion = 10;
    if (file.bytes().size() > kMostBytes) throw Error("an OpenVINO model's XML may have at most 512 MiB");
    // pugixml expands no entity of a file's own, and fetches nothing.
    pugi::xml_document document;
    if (const pugi::xml_parse_result parsed = document.load_buffer(file.bytes().data(), file.bytes().size()); !parsed) {
        throw Error(fmt::format("this OpenVINO model is cut short or damaged at byte {}: {}", parsed.offset,
                                asciiLower(parsed.description())));
    }
    if (const int version = document.document_element().attribute("version").as_int(); version < kOldestVersion) {
        throw Error(
            fmt::format("this is OpenVINO IR of version {}, which has other layers than versions 10 and 11; "
                        "convert its source again with `ovc`",
                        version));
    }
    WeightFile weights(file.path(), file.path().filename().replace_extension(".bin").string());
    return modelOfNet(document.document_element(), weights, progress);
}

} // namespace

Format descriptor() {
    const Flavour net{
        .id = "openvino",
        .title = "OpenVINO",
        .dialect = "openvino",
        .nodesStateInputs = true,
    };
    return {
        .title = "OpenVINO",
        .prominence = 40,
        .flavours = {net},
        .otherPatterns = "*.xml",
        .usualNames = "openvino_model.",
        .evidence = Format::Evidence::Structure,
        .recognise = recognise,
        .wholeOf = netOfWeights,
        .read = read,
    };
}

} // namespace shapescope::openvino
