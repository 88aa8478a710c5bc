#pragma once

#include <QString>

#include "core/analysis/binding.h"

// A graph's inputs at the present sizes, as text to paste elsewhere. Whatever the model says stays quoted text there.

namespace shapescope {

/// A dict of NumPy arrays of zeros. An input whose type or sizes are not known is `None`, with a comment.
QString inputsAsPython(const Model& model, GraphId graph, const Binding& binding);

/// The `--shapes` flag as one word of a POSIX shell. Throws Error for a size that is not known, and for a name that
/// the flag cannot hold.
QString inputsAsTrtexec(const Model& model, GraphId graph, const Binding& binding);

} // namespace shapescope
