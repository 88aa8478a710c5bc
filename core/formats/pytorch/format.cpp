#include "core/formats/format.h"
#include "core/formats/pytorch/pytorch_reader.h"

namespace shapescope::pytorch {

Format descriptor() {
    const Flavour exported{
        .id = "pt2",
        .title = "torch.export",
        .dialect = "aten",
        .isCapturedCode = true,
        .frameworkFolders = "/torch/",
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
