#pragma once

#include "core/model/model.h"

namespace shapescope {

/// Declares the symbol for an input's axis of which the file gives the range but no name, and returns that name.
std::string declareAxis(Model& model, std::string_view input, std::size_t axis, DeclaredSymbol range);

} // namespace shapescope
