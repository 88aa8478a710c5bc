#pragma once

#include <span>

#include "core/infer/operator.h"

// LiteRT's operators. A tensor always states its dtype, which quantisation can make any, so rows leave that to the
// file.

namespace shapescope::tflite {

std::span<const Operator> controlOperators();
std::span<const Operator> elementwiseOperators();
std::span<const Operator> indexingOperators();
std::span<const Operator> layerOperators();
std::span<const Operator> layoutOperators();
std::span<const Operator> listOperators();

} // namespace shapescope::tflite
