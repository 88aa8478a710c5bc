#pragma once

#include "core/library/cache.h"
#include "core/library/redundancy.h"

// Whether one model is new to a folder of others.

namespace shapescope {

struct Likeness {
    struct Match {
        std::size_t model; ///< its position among the entries
        double similarity;
        bool hasSameHash;
    };

    /// Duplicates first, then the likest. The sample itself is left out, if it lies in the folder.
    std::vector<Match> ranked;

    /// The first few that have anything in common with the sample.
    std::vector<Match> likest() const;
};

/// Throws Error if the model cannot be read.
LibraryEntry scanSample(const std::filesystem::path& model, const EntryCache& cache, const Progress& progress = {});

Likeness likenessOf(const LibraryEntry& sample, const LibraryEntries& entries);

/// What follows the sample's name, such as "is new, but a near-duplicate of resnet34".
std::string noveltyOf(const Likeness& likeness, const std::filesystem::path& folder, const LibraryEntries& entries);

} // namespace shapescope
