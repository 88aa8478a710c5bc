#pragma once

#include "core/formats/tensorflow/wiring.h"
#include "core/model/builder.h"

namespace shapescope::tensorflow {

/// The stored tensor of each variable of a SavedModel, by the name of its node. What is missing or damaged is a notice.
std::map<std::string_view, StoredTensor> storedVariables(const std::filesystem::path& folder, const Wiring& graph,
                                                         const ProgramRecord& program, ModelBuilder& builder);

bool isVariable(const NodeRecord& node);

} // namespace shapescope::tensorflow
