#pragma once

#include "core/edit/onnx/draft.h"

// Nodes and constants that the file did not have.

namespace shapescope::onnx {

/// Of TensorProto.DataType; 0 if ONNX has no such dtype.
Int codeOf(DType dtype);

/// `tensor` has all its elements. Throws Error if they are no plain numbers.
Record tensorRecord(std::string_view name, const StoredTensor& tensor);
/// The attributes are integers, or lists of them. An empty name is left out.
Record nodeRecord(std::string_view name, std::string_view op, const std::vector<std::string>& inputs,
                  std::string_view output, const std::vector<Attribute>& attributes = {});
Record constantNode(std::string_view output, Record tensor);

/// To the main graph, and to its inputs too where the IR version demands that.
void addInitializer(Draft& draft, Record tensor);

} // namespace shapescope::onnx
