#include "core/formats/format.h"
#include "core/base/text.h"
#include "core/formats/pytorch/pytorch_reader.h"

namespace shapescope::pytorch {
namespace {

std::string_view classInModuleStack(const Node& node, std::string_view path) {
    for (const std::string_view entry : split(lookUp(node.metadata, "nn_module_stack"), ';')) {
        const std::vector<std::string_view> fields = split(entry, ',');
        if (fields.size() >= 3 && fields[fields.size() - 2] == path) return fields.back();
    }
    return {};
}

} // namespace

Format descriptor() {
    const Flavour exported{
        .id = "pt2",
        .title = "torch.export",
        .dialect = "aten",
        .isCapturedCode = true,
        .frameworkFolders = "/torch/",
        .moduleClass = classInModuleStack,
    };
    const Flavour scripted{
        .id = "torchscript",
        .title = "TorchScript",
        .dialect = "aten-script",
        .isCapturedCode = true,
    };
    const Flavour checkpoint{
        .id = "state-dict",
        .title = "PyTorch checkpoint",
    };
    const FileType program{"application/x-torch-export", "torch.export program", ".pt2"};
    // Not .pth, which is also the name of Python's own files of paths.
    const FileType saved{"application/x-pytorch", "PyTorch model or checkpoint", ".pt"};
    return {
        .title = "PyTorch",
        .prominence = 70,
        .flavours = {exported, scripted, checkpoint},
        .extensions = ".pt2 .pt .pth .ptl .ckpt",
        .otherPatterns = "*.bin",
        .fileTypes = {program, saved},
        .recognise = recognise,
        .probe = probe,
        .wholeOf = indexOf,
        .read = read,
    };
}

} // namespace shapescope::pytorch
