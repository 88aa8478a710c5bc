#pragma once

#include <QString>

namespace shapescope {

/// Writes it to a file in the user's cache, which the same text gets again, and returns the path. Throws Error if it
/// cannot be a graph.
QString storePastedText(const QString& text);

} // namespace shapescope
