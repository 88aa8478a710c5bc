#pragma once

#include <tflite_generated.h>

#include "core/model/model.h"

namespace shapescope::tflite {

/// An operator's builtin options by name, and whatever can be made of its custom ones. A subgraph is still a number.
std::vector<Attribute> optionsOf(const wire::Operation& operation, std::string_view op, std::string_view file);

/// The bytes that the file has at an offset from its start. Empty if they are not all there.
std::string_view bytesAt(std::string_view file, std::uint64_t offset, std::uint64_t size);

} // namespace shapescope::tflite
