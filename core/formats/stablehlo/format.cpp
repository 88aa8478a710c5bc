#include <QRegularExpression>

#include "core/formats/format.h"
#include "core/formats/stablehlo/module_reader.h"
#include "core/io/input_file.h"
#include "core/io/text_file.h"

namespace shapescope::stablehlo {
namespace {

/// Aliases of locations may fill the whole head.
bool recognise(std::string_view head, const std::filesystem::path& /*path*/) {
    static const QRegularExpression kStart(
        R"re(^(\s|//[^\n]*)*+([#!][\w.]+ = [\w#!]|(builtin\.)?module\s*(@|\{|attributes)|)re"
        R"re("builtin\.module"\(|func\.func\s))re");
    return kStart.match(QString::fromStdString(decodedText(head, kMaxInt, "its start"))).hasMatch();
}

std::string explainBytecode(std::string_view head) {
    if (head.find("ML\357R") == std::string_view::npos) return {};
    if (head.starts_with("ML\357R"))
        return "this is MLIR bytecode; print it as text with `stablehlo-translate --deserialize`, or with `mlir-opt`";
    return "this holds MLIR bytecode, as a serialised JAX export does; save "
           "`jax.export.deserialize(data).mlir_module()` as "
           "text, and open that";
}

Model read(const InputFile& file, const Progress& progress) {
    constexpr Int kMostTextBytes = Int{1} << 30;
    return modelOfText(decodedText(file.bytes(), kMostTextBytes, "MLIR text"), progress);
}

} // namespace

Format descriptor() {
    const Flavour module{
        .id = "stablehlo",
        .title = "StableHLO",
        .dialect = "stablehlo",
        .isCapturedCode = true,
        .isWholeProgram = true,
        .nodesStateInputs = true,
        .frameworkFolders = "/jax/ /flax/",
    };
    return {
        .title = "StableHLO",
        .prominence = 44,
        .flavours = {module},
        .extensions = ".mlir",
        .fileTypes = {{"text/x-mlir", "MLIR text", ".mlir"}},
        .recognise = recognise,
        .explain = explainBytecode,
        .read = read,
    };
}

} // namespace shapescope::stablehlo
