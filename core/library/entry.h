#pragma once

#include <map>

#include "core/compare/digest.h"
#include "core/document/document.h"

namespace shapescope {

/// A fixed-size sample of a model's features: its operators, their wiring and their settings.
struct Sketch {
    static constexpr std::size_t kSize = 192;

    std::vector<std::uint32_t> lowest = {}; ///< the digests of the features with the lowest ones, in order
    Int features = 0;

    /// An estimate of the share of features that the two have in common, from 0 to 1.
    double similarity(const Sketch& other) const;
};

/// All that is kept of a model in a folder of many. Its size does not grow with the model's.
struct LibraryEntry {
    std::string path;
    std::string error = {}; ///< if it is set, nothing else is
    std::string format = {};
    Int nodes = 0;
    Int mainNodes = 0; ///< of the main graph alone
    Int parameters = 0;
    Int tensors = 0;
    Int unknownTensors = 0;
    Int errors = 0;
    Int warnings = 0;
    std::vector<std::string> dtypes = {};
    std::vector<std::string> symbols = {};
    std::vector<std::string> frozenSymbols = {};
    std::map<std::string, Int> operators = {};
    std::string storedHash = {}; ///< GraphNet's graph_hash.txt
    std::string fingerprint = {};
    Sketch sketch = {};
};

LibraryEntry entryOf(const Document& document);

/// One line, without its line break. `similarity` is that to the model that a scan asks about.
std::string entryJson(const LibraryEntry& entry, std::optional<double> similarity = {});

} // namespace shapescope
