#include "core/document/identity.h"

#include <fmt/format.h>
#include <QCryptographicHash>
#include <algorithm>

#include "core/base/text.h"
#include "core/formats/wrapped.h"
#include "core/io/input_file.h"

namespace shapescope {
namespace {

class TextDigest {
public:
    void add(std::string_view text) {
        hash_.addData(QByteArray::number(std::ssize(text)) + ':');
        hash_.addData(QByteArrayView(text.data(), std::ssize(text)));
    }
    std::string hex() const { return hash_.result().toHex().toStdString(); }

private:
    QCryptographicHash hash_{QCryptographicHash::Sha256};
};

/// All of a small file, and pieces that are spread evenly over a larger one.
std::string digestOfFile(const std::filesystem::path& file, Int mostPieces, const Progress& progress) {
    constexpr Int kPieceBytes = Int{64} << 10;
    std::error_code noFile;
    const auto size = static_cast<Int>(std::filesystem::file_size(file, noFile));
    if (noFile) return {};
    TextDigest digest;
    digest.add(std::to_string(size));
    const Int step = std::max(kPieceBytes, ceilDivide(size, mostPieces));
    for (Int offset = 0; offset < size; offset += step) {
        progress.throwIfCancelled();
        digest.add(readPart(file, offset, kPieceBytes));
    }
    return digest.hex();
}

std::string digestOfFiles(const Document& document, const Progress& progress) {
    constexpr Int kMostPieces = 1024;
    std::set<std::filesystem::path> files{pathOnDisk(document.file())};
    files.insert(document.model().companions.begin(), document.model().companions.end());
    const Int piecesOfEach = std::max<Int>(1, kMostPieces / std::ssize(files));
    std::multiset<std::string> digests; // in an order that renaming a file does not change
    for (const std::filesystem::path& file : files) digests.insert(digestOfFile(file, piecesOfEach, progress));
    TextDigest whole;
    for (const std::string& each : digests) whole.add(each);
    return whole.hex();
}

std::string digestOfGraph(const Model& model) {
    TextDigest digest;
    for (const Node& node : model.nodes) {
        digest.add(node.name);
        digest.add(node.op);
        for (const ValueId input : node.inputs) digest.add(input ? model.values[input].name : "");
    }
    return digest.hex();
}

} // namespace

ModelIdentity identityOf(const Document& document, const Progress& progress) {
    return {pathOnDisk(document.file()).filename().string(), digestOfFiles(document, progress),
            digestOfGraph(document.model())};
}

std::string differenceBetween(const ModelIdentity& own, const ModelIdentity& other) {
    if (own.bytes == other.bytes) return {};
    const std::string name = printable(shortened(other.name, 80));
    if (own.graph == other.graph) {
        return fmt::format(
            "The view was saved for a copy of {} that differs from this one. The nodes are the same, so the weights, "
            "the shapes or the attributes may have changed.",
            name);
    }
    return fmt::format("The view was saved for {}, whose graph differs from this one. Some notes may not apply.", name);
}

} // namespace shapescope
