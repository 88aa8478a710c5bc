#pragma once

#include "core/model/model.h"

namespace shapescope {

/// While a reader works, an argument of the kind Input stands for a value of the model, not for a position.
inline Argument reference(ValueId value) {
    return Argument::ofInput(value.index());
}

/// Empty unless the argument is such a reference.
inline ValueId referent(const Argument& argument) {
    return argument.kind == Argument::Kind::Input ? ValueId(argument.position()) : ValueId();
}

/// Adds an argument, by position if `name` is empty. The values that it refers to become the node's inputs.
void addArgument(Node& node, std::string_view name, Argument argument);

} // namespace shapescope
