#pragma once

#include "core/analysis/table.h"
#include "core/compare/comparison.h"

// Two files that hold only weights, tensor by tensor.

namespace shapescope {

/// What has happened to a weight, the most telling first.
enum class WeightChange : std::uint8_t { NotFinite, Reshaped, Removed, Added, DType, Values, None };

WeightChange changeOf(const Both<const Document*>& documents, const WeightPair& pair);

/// "3 of 291 tensors differ."
std::string weightsVerdict(const Both<const Document*>& documents, const Comparison& comparison);

/// A row for each of `Comparison::weights`, the most telling first, and among equals the largest.
struct WeightTable {
    Table table;
    std::vector<Both<ValueId>> values; ///< by row
};

WeightTable weightTable(const Both<std::shared_ptr<const Document>>& documents, const Comparison& comparison);

} // namespace shapescope
