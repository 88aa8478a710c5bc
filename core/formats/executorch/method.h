#pragma once

#include "core/base/progress.h"
#include "core/formats/executorch/container.h"

namespace shapescope::executorch {

void readMethod(ProgramFile& file, const wire::Method& method, ModelBuilder& builder, const Progress& progress);

/// The graph in a blob of the XNNPACK back end, as a body within `parent`. Throws Error if it is damaged.
/// With `bounded`, the sizes in it are those at the upper bounds of the delegate's inputs.
GraphId readXnnpackBlob(ProgramFile& file, std::string_view blob, ModelBuilder& builder, GraphId parent, bool bounded);

} // namespace shapescope::executorch
