#pragma once

#include "core/analysis/table.h"
#include "core/library/entry.h"

// What can be said of a folder's models together. Models go by their position among the entries.

namespace shapescope {

using LibraryEntries = std::vector<std::shared_ptr<const LibraryEntry>>;

/// From this similarity on, two models count as near-duplicates.
inline constexpr double kNearSimilarity = 0.8;

/// 1 only for equal fingerprints.
double similarityOf(const LibraryEntry& a, const LibraryEntry& b);

struct Redundancy {
    struct Near {
        std::size_t model;
        std::size_t nearest;
        double similarity;
    };

    std::vector<std::vector<std::size_t>> byStoredHash;
    std::vector<std::vector<std::size_t>> byFingerprint;
    /// For each model the likest other one that is not its duplicate, if that is near; the likest pair first, each
    /// once.
    std::vector<Near> near;
};

Redundancy redundancyOf(const LibraryEntries& entries, const Progress& progress = {});

/// Each operator with the number of models that use it and of its nodes, the most used first.
struct OperatorUse {
    std::string op;
    Int models = 0;
    Int nodes = 0;
};

std::vector<OperatorUse> operatorUses(const LibraryEntries& entries);

/// Paths are relative to `folder`.
Table libraryTable(const std::filesystem::path& folder, LibraryEntries entries);
std::string pathWithin(const std::filesystem::path& folder, const LibraryEntry& entry);

} // namespace shapescope
