#pragma once

#include "core/io/archive.h"
#include "core/io/input_file.h"
#include "core/model/builder.h"

namespace shapescope::pytorch {

/// Whether a file starts as torch.save started them before version 1.6.
bool hasLegacyMark(std::string_view head);
bool isBinaryPickle(std::string_view head);
/// Whether torch.package wrote it.
bool isPackage(const Archive& archive);

/// Adds each tensor and NumPy array of a torch.save, a package or a bare pickle to the main graph, under the keys that
/// lead to it. Plain values become metadata.
void addCheckpoint(ModelBuilder& builder, const InputFile& file);

} // namespace shapescope::pytorch
