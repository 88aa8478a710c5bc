#include <QRegularExpression>

#include "core/formats/format.h"
#include "core/formats/ncnn/net_reader.h"
#include "core/io/text_file.h"

namespace shapescope::ncnn {
namespace {

namespace fs = std::filesystem;

bool recognise(std::string_view head, const fs::path& /*path*/) {
    static const QRegularExpression kStart(R"(^\s*7767517\s)");
    return kStart.match(QString::fromStdString(decodedText(head, kMaxInt, "its start"))).hasMatch();
}

fs::path netOfWeights(std::string_view /*head*/, const fs::path& path) {
    constexpr Int kHeadBytes = 64;
    const fs::path net = fs::path(path).replace_extension(".param");
    return path.extension() == ".bin" && recognise(readPart(net, 0, kHeadBytes), net) ? net : fs::path();
}

Model read(const InputFile& file, const Progress& progress) {
    constexpr Int kMostBytes = Int{1} << 26;
    const std::vector<LayerLine> layers =
        parseLayers(decodedText(file.bytes(), kMostBytes, "an ncnn .param"), progress);
    WeightFile weights(file.path(), file.path().filename().replace_extension(".bin").string());
    return modelOfLayers(layers, weights);
}

} // namespace

Format descriptor() {
    const Flavour net{
        .id = "ncnn",
        .title = "ncnn",
        .dialect = "ncnn",
        .nodesStateInputs = true,
        .usualInputShape = "[3, height, width]",
    };
    return {
        .title = "ncnn",
        .prominence = 36,
        .flavours = {net},
        .otherPatterns = "*.param",
        .evidence = Format::Evidence::Structure,
        .recognise = recognise,
        .wholeOf = netOfWeights,
        .read = read,
    };
}

} // namespace shapescope::ncnn
