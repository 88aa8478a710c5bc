#pragma once

#include "core/infer/operator.h"

// The operators of ONNX's domains, a table to a file.

namespace shapescope::onnx {

std::span<const Operator> activationOperators();
std::span<const Operator> attentionOperators();
std::span<const Operator> blockedOperators();
std::span<const Operator> classicalOperators();
std::span<const Operator> controlOperators();
std::span<const Operator> conversionOperators();
std::span<const Operator> elementwiseOperators();
std::span<const Operator> indexingOperators();
std::span<const Operator> layoutOperators();
std::span<const Operator> legacyOperators();
std::span<const Operator> matrixOperators();
std::span<const Operator> microsoftAttentionOperators();
std::span<const Operator> microsoftLayerOperators();
std::span<const Operator> microsoftOperators();
std::span<const Operator> normalisationOperators();
std::span<const Operator> previewOperators();
std::span<const Operator> reductionOperators();
std::span<const Operator> sequenceOperators();
std::span<const Operator> signalAndTextOperators();
std::span<const Operator> sourceOperators();
std::span<const Operator> spatialOperators();
std::span<const Operator> trainingOperators();

} // namespace shapescope::onnx
