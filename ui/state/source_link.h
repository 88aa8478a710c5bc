#pragma once

#include "core/document/document.h"

// A model says which file made each node, and a model is untrusted. So only an existing Python file is opened, and only
// by an editor that is started directly: never by a shell, nor by the desktop, which may run such a file.

namespace shapescope {

/// Whether the file that made the node is on this machine.
bool canOpenSource(const Document& document, NodeId node);
/// Starts the user's editor at that line. If it cannot, a tooltip at the pointer says why. Call it only on a click.
void openSource(const Document& document, NodeId node);

} // namespace shapescope
