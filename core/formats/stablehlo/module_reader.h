#pragma once

#include "core/base/progress.h"
#include "core/model/model.h"

namespace shapescope::stablehlo {

Model modelOfText(std::string_view text, const Progress& progress);

} // namespace shapescope::stablehlo
