#pragma once

#include "core/document/document.h"
#include "core/io/output_file.h"

namespace shapescope {

/// Writes the whole model, one record to a line, as docs/graph-json.md describes. It holds all that inference needs,
/// so opening it and writing it again gives the same bytes.
void writeGraphJson(const Document& document, const Binding& binding, const ByteSink& sink,
                    const Progress& progress = {});

} // namespace shapescope
