#pragma once

#include "core/edit/save.h"

namespace shapescope {

struct SaveRequest {
    const Document& document;
    const Edits& edits;
    std::filesystem::path output; ///< none of the document's own files
    bool isPreview = false;
    const Progress& progress;
};

/// How one format writes copies. Each folder under core/edit with a saver.cpp has a function `saver()` that gives one.
struct Saver {
    std::string_view title; ///< of the format
    bool (*accepts)(const Document&) = nullptr;
    SaveReport (*save)(const SaveRequest&) = nullptr;
    std::string_view extension = {}; ///< of a copy; none if that is a folder
    bool onlyFrees = false;
};

/// Those that the build has collected; cmake/Formats.cmake writes this function.
std::vector<Saver> collectedSavers();

/// Throws Error if `output` is, or would become, a file that the document's model is read from.
void refuseOriginal(const Document& document, const std::filesystem::path& output);

} // namespace shapescope
