#pragma once

#include "core/infer/dialect.h"

namespace shapescope {
class Call;
} // namespace shapescope

namespace shapescope::aten {

/// The operators as their schemas have them, which is how an exported program calls them.
Dialect schemaDialect();

/// Whether the call is one of Python's functions, some of which return less than their operator does.
bool isFromPython(Call& call);
bool isFromScript(Call& call);

} // namespace shapescope::aten
