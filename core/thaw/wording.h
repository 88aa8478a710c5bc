#pragma once

#include "core/thaw/thaw.h"

namespace shapescope::thaw {

std::string textOf(const Repairs& repairs, const Sizes& sizes);

/// "its shape [1, 7, 12] becomes [batch, 7, 12]"
std::string describe(const Repairs& repairs, const NewSizes& change);
std::string describe(const Model& model, const Repairs& repairs, const NewOperand& change);
/// "height cannot be freed at /fc/Gemm: its weight …"
std::string describe(const Model& model, const std::vector<std::string>& symbols, const Refusal& refusal);

} // namespace shapescope::thaw
