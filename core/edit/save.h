#pragma once

#include <filesystem>

#include "core/document/document.h"
#include "core/edit/edits.h"

namespace shapescope {

struct SaveReport {
    std::vector<std::string> changes;         ///< a sentence each
    std::vector<std::filesystem::path> files; ///< the copy, then its external data
};

/// Why no copy of this document can have such edits; empty if one can.
std::string whyNotSavable(const Document& document, const Edits& edits);
/// A name for a copy, beside the original.
std::filesystem::path suggestedCopyPath(const Document& document, std::string_view suffix);

/// Writes an edited copy. Throws Error, and writes nothing, if an edit cannot be made right.
SaveReport saveCopy(const Document& document, const Edits& edits, const std::filesystem::path& output,
                    const Progress& progress = {});

/// The same, but quick and only good for opening here: large weights stay where they are, and need not be readable.
SaveReport savePreview(const Document& document, const Edits& edits, const std::filesystem::path& output,
                       const Progress& progress = {});

} // namespace shapescope
