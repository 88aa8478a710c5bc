#pragma once

#include "core/io/pickle.h"
#include "core/model/types.h"

namespace shapescope::pytorch {

/// The NumPy array of numbers that a record rebuilds, if any. `pickle` is where the pickle itself starts.
std::optional<StoredTensor> numpyArrayOf(const Pickled& record, const DataPlace& pickle);
/// The number of a NumPy scalar as text; empty for any other record.
std::string numpyScalarText(const Pickled& record);

} // namespace shapescope::pytorch
