#include "core/formats/pytorch/pytorch_reader.h"

#include "core/base/error.h"
#include "core/formats/pytorch/checkpoint.h"
#include "core/formats/pytorch/exported_program.h"
#include "core/formats/pytorch/script_reader.h"
#include "core/formats/pytorch/tensors.h"
#include "core/io/json_file.h"
#include "core/model/shard_index.h"

namespace shapescope::pytorch {
namespace {

bool isShardIndex(std::string_view head) {
    return startsLikeJson(head) && head.find("\"weight_map\"") != std::string_view::npos &&
           head.find(".safetensors\"") == std::string_view::npos;
}

} // namespace

bool recognise(std::string_view head, const std::filesystem::path& path) {
    if (!isZip(head)) return isShardIndex(head) || (isBinaryPickle(head) && hasLegacyMark(head));
    try {
        const Archive archive(path);
        return archive.find("data.pkl") || isExportedProgram(archive) || isPackage(archive);
    } catch (const Error&) {
        return head.find("data.pkl") != std::string_view::npos; // one that is cut short is still worth a message
    }
}

bool probe(std::string_view head) {
    return isZip(head) || isBinaryPickle(head);
}

std::filesystem::path indexOf(std::string_view head, const std::filesystem::path& path) {
    return probe(head) ? indexBeside(path) : std::filesystem::path();
}

Model read(const InputFile& file, const Progress& progress) {
    if (isZip(file.bytes())) {
        const Archive archive(file.path());
        if (isExportedProgram(archive)) return readExportedProgram(archive, progress);
        if (archive.find("constants.pkl") && archive.find("data.pkl")) return readScript(archive, progress);
    }
    ModelBuilder builder("state-dict");
    builder.addGraph("weights", GraphKind::Main);
    if (probe(file.bytes())) {
        addCheckpoint(builder, file);
    } else {
        readShards(file, builder, progress, [&](const std::filesystem::path& path, const std::string&) {
            addCheckpoint(builder, InputFile(path));
        });
    }
    if (builder.model().values.empty()) throw Error("it is a pickle, but holds no PyTorch tensors or NumPy arrays");
    tieViews(builder.model());
    return builder.finish();
}

} // namespace shapescope::pytorch
