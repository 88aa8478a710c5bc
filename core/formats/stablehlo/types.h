#pragma once

#include "core/formats/stablehlo/syntax.h"
#include "core/model/model.h"

namespace shapescope::stablehlo {

/// A type that is no tensor and no number is opaque. Throws Error past the limit on axes.
DeclaredType declaredTypeOf(const Token& written, const Source& source, DTypeNames& dtypes);

/// The tensor that `dense<…>` or `dense_resource<…>` spells. It lacks values if they are left out, or cannot be read.
/// Null unless its type has all its sizes.
TensorPtr tensorOf(const Token& elements, const DeclaredType& type, const Source& source);

} // namespace shapescope::stablehlo
