#pragma once

#include "core/document/document.h"

namespace shapescope {

/// The findings as SARIF 2.1.0. `root` is the top of the repository, which files are named from. A finding stands at
/// its line of source if that file is below `root`, and otherwise at the model's file.
std::string findingsSarif(const Document& document, const Findings& findings, const std::filesystem::path& root);

} // namespace shapescope
