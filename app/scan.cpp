#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "app/commands.h"
#include "core/base/text.h"
#include "core/library/likeness.h"
#include "core/library/scan.h"

namespace shapescope::app {
namespace {

constexpr std::string_view kRowFormat = "{:16} {:>7} {:>10} {:>7} {:>6} {:>7} {:>8}  {:16}  {}\n";

std::string rowText(const std::filesystem::path& folder, const LibraryEntry& entry) {
    const std::string name = printable(pathWithin(folder, entry));
    if (!entry.error.empty())
        return fmt::format(kRowFormat, "unreadable", "", "", "", "", "", "", "", name + ": " + printable(entry.error));
    return fmt::format(kRowFormat, printable(entry.format), withThousands(entry.nodes), humanCount(entry.parameters),
                       entry.symbols.size(), entry.frozenSymbols.size(), entry.unknownTensors,
                       entry.errors + entry.warnings, entry.fingerprint, name);
}

std::string redundancyText(const std::filesystem::path& folder, const LibraryEntries& entries) {
    const Redundancy redundancy = redundancyOf(entries);
    const auto nameOf = [&](std::size_t model) { return printable(pathWithin(folder, *entries[model])); };
    std::string text;
    for (const auto& [title, groups] : {std::pair{"Same stored graph hash", &redundancy.byStoredHash},
                                        {"Same structure", &redundancy.byFingerprint}}) {
        if (!groups->empty()) text += fmt::format("\n{}\n", title);
        for (const std::vector<std::size_t>& group : *groups)
            text += fmt::format("  {}\n", fmt::join(group | std::views::transform(nameOf), " = "));
    }
    if (!redundancy.near.empty()) text += "\nNear-duplicates\n";
    for (const auto& [model, nearest, similarity] : redundancy.near)
        text += fmt::format("  {:3.0f}%  {} ~ {}\n", 100 * similarity, nameOf(model), nameOf(nearest));
    const auto unreadable = std::ranges::count_if(entries, [](const auto& entry) { return !entry->error.empty(); });
    return text + fmt::format("\n{}{}\n", counted(std::ssize(entries), "model"),
                              unreadable == 0 ? "" : fmt::format(", {} unreadable", unreadable));
}

void printLikest(const Arguments& arguments, const LibraryEntry& sample, const LibraryEntries& entries) {
    const std::filesystem::path folder = arguments.paths.front();
    const Likeness likeness = likenessOf(sample, entries);
    if (arguments.json) {
        for (const Likeness::Match& match : likeness.ranked)
            printOut(entryJson(*entries[match.model], match.similarity) + "\n");
        return;
    }
    for (const Likeness::Match& match : likeness.likest()) {
        printOut(fmt::format("{:3.0f}%  {}{}\n", 100 * match.similarity,
                             printable(pathWithin(folder, *entries[match.model])),
                             match.hasSameHash ? " (same stored graph hash)" : ""));
    }
    printOut(fmt::format("\n{} {}.\n", printable(sample.path), noveltyOf(likeness, folder, entries)));
}

} // namespace

int runScan(const Arguments& arguments) {
    const std::filesystem::path folder = arguments.paths.front();
    const EntryCache cache(arguments.skipsCache ? std::filesystem::path() : EntryCache::usualFolder());
    const std::vector<std::filesystem::path> models = modelsUnder(folder);
    LibraryEntries entries;
    const auto keep = [&](LibraryEntry entry) {
        if (!arguments.json) entry.operators.clear(); // the bulk of it, and no text shows it
        entries.push_back(std::make_shared<const LibraryEntry>(std::move(entry)));
    };
    if (!arguments.like.empty()) {
        const LibraryEntry sample = scanSample(arguments.like, cache);
        scanModels(models, cache, keep);
        printLikest(arguments, sample, entries);
    } else if (arguments.json) {
        scanModels(models, cache, [](const LibraryEntry& entry) { printOut(entryJson(entry) + "\n"); });
    } else {
        printOut(fmt::format(kRowFormat, "format", "nodes", "parameters", "symbols", "frozen", "unknown", "findings",
                             "fingerprint", "model"));
        scanModels(models, cache, [&](LibraryEntry entry) {
            printOut(rowText(folder, entry));
            keep(std::move(entry));
        });
        printOut(redundancyText(folder, entries));
    }
    finish(0);
}

} // namespace shapescope::app
