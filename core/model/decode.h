#pragma once

#include "core/model/types.h"

// From a tensor's bytes to its numbers.

namespace shapescope {

/// Elements from their bit patterns, for the dtypes of at least a byte that have plain numbers.
StoredTensor::Elements decodeBits(DType dtype, const std::vector<Int>& patterns);
/// Empty for more than a small tensor's worth.
std::vector<Int> littleEndianPatterns(std::string_view raw, DType dtype);
/// Gives a small tensor its elements, if `raw` is exactly all of them.
void setElements(StoredTensor& tensor, std::string_view raw);

/// For a tensor that its file spells out. `raw` is all its elements, or one that stands for all.
void setDecoded(StoredTensor& tensor, std::string raw);
/// One element of a float dtype; nothing for any other dtype.
std::optional<double> decodeFloat(DType dtype, std::uint64_t bits);
float halfToFloat(std::uint64_t bits);
/// The double that prints with as few digits as `number` does, so that 0.1f shows as 0.1.
double shortestDouble(float number);

} // namespace shapescope
