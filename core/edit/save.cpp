#include "core/edit/save.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/edit/saver.h"

namespace shapescope {
namespace {

std::optional<Saver> saverOf(const Document& document) {
    for (const Saver& saver : collectedSavers()) {
        if (saver.accepts(document)) return saver;
    }
    return std::nullopt;
}

std::string savableTitles() {
    std::vector<std::string> titles;
    for (const Saver& saver : collectedSavers()) {
        if (!saver.onlyFrees) titles.emplace_back(saver.title);
    }
    return joined(titles, " and ");
}

bool onlyFrees(const Edits& edits) {
    const bool cuts = !edits.from.empty() || !edits.to.empty() || !edits.scope.empty();
    const bool changesEnds = !edits.exposed.empty() || !edits.renamed.empty();
    return !edits.freed.empty() && !cuts && !changesEnds && !edits.declaresShapes && !edits.sizes.fixes;
}

SaveReport saveRequested(const SaveRequest& request) {
    if (const std::string problem = whyNotSavable(request.document, request.edits); !problem.empty())
        throw Error(problem);
    refuseOriginal(request.document, request.output);
    return saverOf(request.document).value().save(request);
}

bool isSamePlace(const std::filesystem::path& a, const std::filesystem::path& b) {
    std::error_code problem;
    const auto resolved = [&](const std::filesystem::path& path) {
        return std::filesystem::weakly_canonical(std::filesystem::absolute(path, problem), problem);
    };
    return std::filesystem::equivalent(a, b, problem) || (!resolved(a).empty() && resolved(a) == resolved(b));
}

} // namespace

void refuseOriginal(const Document& document, const std::filesystem::path& output) {
    const auto isOutput = [&](const std::filesystem::path& file) { return isSamePlace(file, output); };
    if (isOutput(document.file()) || std::ranges::any_of(document.model().companions, isOutput))
        throw Error(
            fmt::format("{} belongs to the original, which is never changed; choose another name", output.string()));
}

std::string whyNotSavable(const Document& document, const Edits& edits) {
    const std::optional<Saver> saver = saverOf(document);
    if (saver && (!saver->onlyFrees || onlyFrees(edits))) return {};
    const std::string exception = saver ? fmt::format("; a {} can only have an axis freed", saver->title) : "";
    return fmt::format("saving is for {} models{}", savableTitles(), exception);
}

std::filesystem::path suggestedCopyPath(const Document& document, std::string_view suffix) {
    const std::string_view extension = saverOf(document).value_or(Saver()).extension;
    std::filesystem::path original = std::filesystem::absolute(document.file());
    if (extension.empty() && !std::filesystem::is_directory(original)) original = original.parent_path();
    // A model inside an archive has no folder of its own.
    std::filesystem::path folder = original.parent_path();
    while (!std::filesystem::is_directory(folder)) folder = folder.parent_path();
    const std::string name = (extension.empty() ? original.filename() : original.stem()).string();
    return folder / fmt::format("{}_{}{}", name, suffix, extension);
}

SaveReport saveCopy(const Document& document, const Edits& edits, const std::filesystem::path& output,
                    const Progress& progress) {
    return saveRequested({document, edits, output, false, progress});
}

SaveReport savePreview(const Document& document, const Edits& edits, const std::filesystem::path& output,
                       const Progress& progress) {
    return saveRequested({document, edits, output, true, progress});
}

} // namespace shapescope
