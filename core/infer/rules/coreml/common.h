#pragma once

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/infer/call.h"
#include "core/infer/engine.h"
#include "core/infer/shapes/arguments.h"
#include "core/infer/shapes/contents.h"
#include "core/infer/shapes/layers.h"
#include "core/infer/shapes/padding.h"
#include "core/infer/shapes/selection.h"
#include "core/infer/shapes/squeeze.h"
#include "core/infer/shapes/tensors.h"
#include "core/symbolic/prove.h"

// The operations of ML Programs; in the domain "layer" the layers of NeuralNetworks; and in "model" the other models.

namespace shapescope::coreml {

using enum Family;
using elements::Binary;
using elements::Unary;
using shapes::axisIndex;
using shapes::chain;
using shapes::part;
using shapes::with;

std::span<const Operator> controlOperators();
std::span<const Operator> elementwiseOperators();
std::span<const Operator> layoutOperators();
std::span<const Operator> programLayerOperators();
std::span<const Operator> imageLayerOperators();
std::span<const Operator> tensorLayerOperators();
std::span<const Operator> wholeModelOperators();

// The rules that operations and layers have in common. They ask for an argument by both of its names.

inline void keepShape(Call& call) {
    call.give(call.shape());
}

void combineAs(Call& call, Binary operation, const TensorType& a, const TensorType& b);
void divideDown(Call& call, const TensorType& a, const TensorType& b);
void applyTo(Call& call, Unary operation, const TensorType& input);
void chooseBetween(Call& call, const TensorType& condition, const TensorType& then, const TensorType& otherwise);
void reduceAxes(Call& call);
void sliceByMasks(Call& call);
void transposeAxes(Call& call);
void addAxes(Call& call);
void dropAxes(Call& call);
void splitAxis(Call& call);
void flattenToMatrix(Call& call);
void slideWindows(Call& call);
void findNonZero(Call& call);
/// Rounding up drops a last window that starts in the padding, but only if there is any.
std::vector<shapes::Window> roundedUp(std::vector<shapes::Window> windows);

// A blob of a NeuralNetwork is float32, unless it is an output of another dtype.

inline TensorType blobAt(Call& call, std::size_t position) {
    return tensors::converted(call.node().input(position), DType::Float32);
}

void finishBlobs(Call& call);

template <void (*Rule)(Call&)>
void onBlobs(Call& call) {
    Rule(call);
    finishBlobs(call);
}

} // namespace shapescope::coreml
