#pragma once

#include "core/model/model.h"

// AttrValue, TensorProto and their parts. Reading throws protozero's exceptions, and Error past a limit.

namespace shapescope {
class InputFile;
}

namespace shapescope::tensorflow {

/// The number of the enum's constant, such as "DT_FLOAT"; nothing for any other word.
MaybeInt dtypeCodeNamed(std::string_view constant);
DType dtypeOfCode(Int code);

/// From a TensorShapeProto, with -1 for an unknown size. Nothing for an unknown rank.
std::optional<std::vector<Int>> sizesOfShape(std::string_view bytes);
DeclaredType declaredAs(DType dtype, const std::optional<std::vector<Int>>& sizes);

/// A tensor's elements stay on disk if `bytes` are a part of `file`, which may be null.
Attribute::Data attributeFrom(std::string_view bytes, const InputFile* file = nullptr);

/// The bytes of a string, a shape or a tensor, or of each in a list.
std::vector<std::string_view> itemsIn(std::string_view attribute);
/// The name of a function, or of each in a list.
std::vector<std::string_view> functionsIn(std::string_view attribute);
/// The strings of a TensorProto.
std::vector<std::string_view> stringsOfTensor(std::string_view tensor);

} // namespace shapescope::tensorflow
