#pragma once

#include "core/infer/rules/tensorflow/shared.h"
#include "core/infer/rules/tflite/tables.h"

namespace shapescope::tflite {

// Most of LiteRT's operators are TensorFlow's under another name.
using namespace tensorflow;

} // namespace shapescope::tflite
