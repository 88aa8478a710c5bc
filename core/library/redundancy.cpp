#include "core/library/redundancy.h"

#include <algorithm>

#include "core/base/text.h"

namespace shapescope {
namespace {

std::vector<std::vector<std::size_t>> equalBy(const LibraryEntries& entries, std::string LibraryEntry::*key) {
    std::map<std::string_view, std::vector<std::size_t>> all;
    for (std::size_t i = 0; i < entries.size(); ++i) {
        if (!((*entries[i]).*key).empty()) all[(*entries[i]).*key].push_back(i);
    }
    std::vector<std::vector<std::size_t>> groups;
    for (auto& [value, members] : all) {
        if (members.size() > 1) groups.push_back(std::move(members));
    }
    std::ranges::sort(groups);
    return groups;
}

} // namespace

double similarityOf(const LibraryEntry& a, const LibraryEntry& b) {
    if (!a.error.empty() || !b.error.empty()) return 0;
    return a.fingerprint == b.fingerprint ? 1 : std::min(0.99, a.sketch.similarity(b.sketch));
}

Redundancy redundancyOf(const LibraryEntries& entries, const Progress& progress) {
    Redundancy result{equalBy(entries, &LibraryEntry::storedHash), equalBy(entries, &LibraryEntry::fingerprint), {}};
    std::vector<std::size_t> distinct;
    std::set<std::string_view> fingerprints;
    for (std::size_t i = 0; i < entries.size(); ++i) {
        if (entries[i]->error.empty() && fingerprints.insert(entries[i]->fingerprint).second) distinct.push_back(i);
    }
    const auto featuresOf = [&](std::size_t i) { return static_cast<double>(entries[i]->sketch.features); };
    std::ranges::stable_sort(distinct, {}, featuresOf);
    std::vector<std::pair<double, std::size_t>> best(entries.size());
    for (std::size_t at = 0; at < distinct.size(); ++at) {
        progress.report("Looking for duplicates", at, distinct.size());
        const std::size_t a = distinct[at];
        // A much larger model cannot be near.
        for (std::size_t later = at + 1;
             later < distinct.size() && featuresOf(distinct[later]) * kNearSimilarity <= featuresOf(a); ++later) {
            const std::size_t b = distinct[later];
            const double similarity = similarityOf(*entries[a], *entries[b]);
            best[a] = std::max(best[a], {similarity, b});
            best[b] = std::max(best[b], {similarity, a});
        }
    }
    for (std::size_t i = 0; i < best.size(); ++i) {
        const auto [similarity, nearest] = best[i];
        if (similarity >= kNearSimilarity && (i < nearest || best[nearest].second != i))
            result.near.push_back({i, nearest, similarity});
    }
    std::ranges::stable_sort(result.near, std::greater(), &Redundancy::Near::similarity);
    return result;
}

std::vector<OperatorUse> operatorUses(const LibraryEntries& entries) {
    std::map<std::string_view, OperatorUse> byName;
    for (const auto& entry : entries) {
        for (const auto& [op, count] : entry->operators) {
            byName[op].models += 1;
            byName[op].nodes += count;
        }
    }
    std::vector<OperatorUse> uses;
    uses.reserve(byName.size());
    for (const auto& [op, use] : byName) uses.push_back({std::string(op), use.models, use.nodes});
    std::ranges::stable_sort(uses, std::greater(), &OperatorUse::models);
    return uses;
}

std::string pathWithin(const std::filesystem::path& folder, const LibraryEntry& entry) {
    const std::filesystem::path relative = std::filesystem::path(entry.path).lexically_relative(folder);
    return relative.empty() || relative == "." ? entry.path : relative.string();
}

Table libraryTable(const std::filesystem::path& folder, LibraryEntries entries) {
    using enum Table::Column::Kind;
    const std::size_t count = entries.size();
    const auto cell = [folder, all = std::make_shared<const LibraryEntries>(std::move(entries))](
                          std::size_t row, std::size_t column) -> Table::Cell {
        const LibraryEntry& entry = *(*all)[row];
        const auto known = [&](Int number) { return entry.error.empty() ? MaybeInt(number) : std::nullopt; };
        // clang-format off
        switch (column) {
            case 0: return pathWithin(folder, entry);
            case 1: return entry.error.empty() ? entry.format : "unreadable";
            case 2: return known(entry.nodes);
            case 3: return known(entry.parameters);
            case 4: return known(entry.unknownTensors);
            case 5: return known(entry.errors + entry.warnings);
            case 6: return joined(entry.symbols, " ");
            case 7: return joined(entry.frozenSymbols, " ");
            case 8: return joined(entry.dtypes, " ");
            case 9: return entry.fingerprint;
            default: return entry.error;
        }
        // clang-format on
    };
    // It has no column to lead with, so that rows stay where they are while a scan adds more.
    return {.columns = {{"Model"},
                        {"Format"},
                        {"Nodes", Count, true},
                        {"Parameters", Count, true},
                        {"Unknown shapes", Count, true},
                        {"Findings", Count, true},
                        {"Symbols"},
                        {"Frozen"},
                        {"Dtypes"},
                        {"Fingerprint", Code},
                        {"Error"}},
            .rowCount = count,
            .cell = cell,
            .whyUnknown = "those models cannot be read"};
}

} // namespace shapescope
