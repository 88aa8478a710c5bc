#pragma once

#include "core/base/progress.h"
#include "core/io/archive.h"
#include "core/model/model.h"

namespace shapescope::pytorch {

bool isExportedProgram(const Archive& archive);
Model readExportedProgram(const Archive& archive, const Progress& progress);

} // namespace shapescope::pytorch
