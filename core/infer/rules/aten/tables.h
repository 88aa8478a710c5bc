#pragma once

#include <span>

#include "core/infer/operator.h"

// PyTorch's operators, a table to a file. A row's name is ATen's; "F.name", "Tensor.name" and "operator.name" are for
// the Python functions that take other arguments than the ATen operator of their name.

namespace shapescope::aten {

std::span<const Operator> activationOperators();
std::span<const Operator> controlOperators();
std::span<const Operator> conversionOperators();
std::span<const Operator> elementwiseOperators();
std::span<const Operator> indexingOperators();
std::span<const Operator> joiningOperators();
std::span<const Operator> layoutOperators();
std::span<const Operator> matrixOperators();
std::span<const Operator> numberOperators();
std::span<const Operator> packedOperators();
std::span<const Operator> reductionOperators();
std::span<const Operator> recurrentOperators();
std::span<const Operator> sourceOperators();
std::span<const Operator> spatialOperators();
std::span<const Operator> spectralOperators();
std::span<const Operator> splittingOperators();

} // namespace shapescope::aten
