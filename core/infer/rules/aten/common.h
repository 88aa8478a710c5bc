#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/infer/call.h"
#include "core/infer/rules/aten/tables.h"
#include "core/infer/shapes/arguments.h"
#include "core/infer/shapes/layers.h"
#include "core/infer/shapes/tensors.h"
#include "core/symbolic/prove.h"

// What more than one of PyTorch's tables uses.

namespace shapescope::aten {

using enum Family;
using elements::Binary;
using shapes::axisIndex;
using shapes::chain;
using shapes::part;
using shapes::with;

inline constexpr std::string_view kDim = "dim|dims|axis";
inline constexpr std::string_view kKeepDim = "keepdim|keepdims";

/// As torch.promote_types. Unknown where PyTorch refuses.
DType promoted(DType a, DType b);
/// As torch.result_type: a tensor without axes, and even more a plain number, only counts if it is of a higher kind.
DType resultType(std::initializer_list<const TensorType*> operands);
/// Integers and booleans become float32.
DType asFloat(DType dtype);
/// Integers and booleans become int64.
DType asAccumulator(DType dtype);
DType asReal(DType dtype);
DType asComplex(DType dtype);
/// The dtype that this argument names, or `fallback` if it is absent.
DType dtypeArgument(Call& call, DType fallback, std::string_view name = "dtype");

/// An axis of the first argument. A tensor without axes has an axis 0 for this purpose, as in PyTorch.
std::size_t axisOf(Call& call, Int fallback, std::string_view name = kDim);

/// The result has the shape of the first argument.
void likeSelf(Call& call);
/// The same with its elements.
void identical(Call& call);
/// The same shape, as floats.
void toFloat(Call& call);
void givesNothing(Call& call);

/// One of the start, stop and step of a slice.
const Argument& boundOf(const Argument& slice, std::size_t which);

/// max or min of two operands.
void extremeOfPair(Call& call, Binary operation);
/// Of a tuple, a list of tensors or a list of numbers.
void itemOfList(Call& call, const TensorType& list, const Argument& index);
/// Python's arithmetic and comparisons on lists. Returns whether the operands are lists.
bool combinesLists(Call& call, Binary operation, const TensorType& a, const TensorType& b);

} // namespace shapescope::aten
