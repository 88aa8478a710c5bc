#pragma once

#include "core/base/progress.h"
#include "core/io/input_file.h"
#include "core/model/model.h"

namespace shapescope::coreml {

/// An .mlmodel. The models of a pipeline become modules of one graph.
Model readSpecification(const InputFile& file, const Progress& progress);

} // namespace shapescope::coreml
