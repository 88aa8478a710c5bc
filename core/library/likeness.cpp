#include "core/library/likeness.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/formats.h"
#include "core/library/scan.h"

namespace shapescope {
namespace {

/// A model that is a folder may have been named by the file of code in it.
bool isNamedBy(const LibraryEntry& entry, const std::filesystem::path& file) {
    const std::filesystem::path model = entry.path;
    std::error_code missing;
    return std::filesystem::equivalent(model, file, missing) ||
           std::filesystem::equivalent(model / "model.py", file, missing);
}

} // namespace

std::vector<Likeness::Match> Likeness::likest() const {
    constexpr std::size_t kMostShown = 10;
    std::vector<Match> matches;
    for (const Match& match : ranked | std::views::take(kMostShown)) {
        if (match.similarity > 0 || match.hasSameHash) matches.push_back(match);
    }
    return matches;
}

LibraryEntry scanSample(const std::filesystem::path& model, const EntryCache& cache, const Progress& progress) {
    LibraryEntry sample = scanModel(model, cache, progress);
    if (!sample.error.empty()) throw Error(fmt::format("cannot read {}: {}", model.string(), sample.error));
    return sample;
}

Likeness likenessOf(const LibraryEntry& sample, const LibraryEntries& entries) {
    const std::filesystem::path file = modelsAt(sample.path).front();
    Likeness likeness;
    for (std::size_t model = 0; model < entries.size(); ++model) {
        const LibraryEntry& entry = *entries[model];
        if (isNamedBy(entry, file)) continue;
        const bool hasSameHash = !sample.storedHash.empty() && entry.storedHash == sample.storedHash;
        likeness.ranked.push_back({model, similarityOf(sample, entry), hasSameHash});
    }
    std::ranges::stable_sort(likeness.ranked, std::greater(), [](const Likeness::Match& match) {
        return std::pair(match.similarity == 1 || match.hasSameHash, match.similarity);
    });
    return likeness;
}

std::string noveltyOf(const Likeness& likeness, const std::filesystem::path& folder, const LibraryEntries& entries) {
    if (likeness.ranked.empty()) return "is new";
    const Likeness::Match& first = likeness.ranked.front();
    const std::string name = printable(pathWithin(folder, *entries[first.model]));
    if (first.similarity == 1) return "is not new: it has the structure of " + name;
    if (first.hasSameHash) return "is not new: it has the stored graph hash of " + name;
    return first.similarity >= kNearSimilarity ? "is new, but a near-duplicate of " + name : "is new";
}

} // namespace shapescope
