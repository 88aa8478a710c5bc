#pragma once

#include "core/infer/operator.h"

// For formats whose nodes are calls. Their files give most arguments by position only.

namespace shapescope {

/// Gives each argument that has only a position the name that its operator's signature has there.
void nameArguments(Model& model);

/// "weight" or "tensors[1]": the argument through which a call gets this input. Empty if there is none.
std::string argumentOfInput(const Node& node, std::size_t position);

/// Whether the attribute only tells which inputs an argument is.
bool onlyNamesInputs(const Attribute& attribute);

} // namespace shapescope
