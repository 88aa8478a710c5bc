#pragma once

#include "core/infer/dialect.h"

namespace shapescope::tensorflow {

std::span<const Operator> controlOperators();
std::span<const Operator> elementwiseOperators();
std::span<const Operator> imageAndSignalOperators();
std::span<const Operator> indexingOperators();
std::span<const Operator> layerOperators();
std::span<const Operator> layoutOperators();
std::span<const Operator> listOperators();
std::span<const Operator> matrixOperators();
std::span<const Operator> stateOperators();
std::span<const Operator> textOperators();

/// Those whose operands are all plain tensors, which LiteRT also has as Flex operators.
std::vector<OperatorTable> tablesOnTensors();

} // namespace shapescope::tensorflow
