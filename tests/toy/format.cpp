#include "core/formats/format.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/archive.h"
#include "core/io/input_file.h"
#include "core/model/builder.h"

// A whole format in one folder. Its text is the word TOY, then the name of the input's one axis, then a word for each
// node of a chain. It comes as a file, or under the name chain.txt in a folder or a zip.

namespace shapescope::toy {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMagic = "TOY ";
const std::string kEntry = "chain.txt";

Model parse(std::string_view text) {
    const std::vector<std::string_view> parts = words(trimmed(text));
    if (parts.size() < 2) throw Error("a toy needs an axis");
    ModelBuilder builder("toy");
    const GraphId graph = builder.addGraph("main", GraphKind::Main);
    ValueId last = builder.newValue(graph, "v0");
    builder.model().values[last].declared =
        DeclaredType{DType::Float32, std::vector<DeclaredDim>{std::string(parts[1])}};
    builder.addInput(last);
    for (std::size_t i = 2; i < parts.size(); ++i) {
        Node node{.op = std::string(parts[i]), .graph = graph, .inputs = {last}};
        node.attributes = {{"times", static_cast<Int>(i)}};
        last = builder.newValue(graph, "v" + std::to_string(i - 1));
        node.outputs = {last};
        builder.addNode(std::move(node));
    }
    builder.addOutput(graph, last);
    return builder.finish();
}

bool recognise(std::string_view head, const fs::path& /*path*/) {
    return head.starts_with(kMagic) || (isZip(head) && head.find(kEntry) != std::string_view::npos);
}

Model readFile(const InputFile& file, const Progress& /*progress*/) {
    return isZip(file.bytes()) ? parse(Archive(file.path()).read(kEntry)) : parse(file.bytes());
}

bool isToyFolder(const fs::path& path) {
    std::error_code missing;
    return fs::exists(path / kEntry, missing);
}

fs::path modelIn(const fs::path& folder) {
    return isToyFolder(folder) ? folder : fs::path();
}

bool owns(const fs::path& entry, bool /*isFolder*/) {
    return entry.filename() == kEntry;
}

Model readFolder(const fs::path& folder, const Progress& /*progress*/) {
    return parse(InputFile(folder / kEntry).bytes());
}

} // namespace

Format descriptor() {
    const Flavour chain{
        .id = "toy",
        .title = "Toy chain",
        .dialect = "toy",
    };
    return {
        .title = "Toy",
        .flavours = {chain},
        .extensions = ".toy",
        .fileTypes = {{"application/x-toy", "Toy chain", ".toy", kMagic, 0}},
        .evidence = Format::Evidence::Magic,
        .recognise = recognise,
        .read = readFile,
        .folder = {modelIn, isToyFolder, owns, readFolder},
    };
}

} // namespace shapescope::toy
