#pragma once

#include "core/thaw/thaw.h"

namespace shapescope::graphnet {

/// The text of a model.py with these repairs. All else stays, to the byte. Throws Error, naming the line, if a place
/// cannot be told apart in it.
std::string repairedCode(std::string_view code, const Model& model, const thaw::Repairs& repairs);

} // namespace shapescope::graphnet
