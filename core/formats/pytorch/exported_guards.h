#pragma once

#include "core/io/json_file.h"
#include "core/model/builder.h"

namespace shapescope::pytorch {

/// Adds a program's guards to the model, in terms of its symbols. Those that cannot be read get a notice, and so do the
/// axes that the exporter has fixed, which only a guard gives away.
void readGuards(const Json& program, GraphId graph, ModelBuilder& builder);

} // namespace shapescope::pytorch
