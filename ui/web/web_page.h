#pragma once

#include "ui/render/picture.h"
#include "ui/state/view_file.h"

namespace shapescope {

/// Writes one HTML file that shows the picture's scene, and that needs nothing else. It replaces the file all at once,
/// or throws Error and leaves it as it was.
void exportWebPage(const Picture& picture, const Findings& findings, const std::vector<Note>& notes,
                   const std::filesystem::path& path, const Progress& progress = {});

} // namespace shapescope
