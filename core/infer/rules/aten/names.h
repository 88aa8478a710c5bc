#pragma once

#include <string>
#include <vector>

#include "core/model/model.h"

// One operator goes by many names: "torch.ops.aten.add_.Tensor", "aten::add", "torch.Tensor.add", "_operator.iadd".

namespace shapescope::aten {

std::string_view bareName(const Node& node);
std::vector<std::string> namesInTables(const Node& node);
bool updatesInPlace(const Node& node);

} // namespace shapescope::aten
