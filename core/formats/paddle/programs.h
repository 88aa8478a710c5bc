#pragma once

#include "core/base/progress.h"
#include "core/io/input_file.h"
#include "core/model/builder.h"

namespace shapescope::paddle {

// Each leaves the weights with their declared types only.
void readPir(const InputFile& file, ModelBuilder& builder, const Progress& progress);
void readLegacy(const InputFile& file, ModelBuilder& builder, const Progress& progress);

/// A TensorDesc message.
DeclaredType readTensorDescription(std::string_view bytes);
/// By its number in VarType.
DType dtypeFromCode(Int code);

/// Finds the data of the weights in the files beside the program, and notices what is missing or does not match.
void attachWeights(const std::filesystem::path& program, ModelBuilder& builder);

} // namespace shapescope::paddle
