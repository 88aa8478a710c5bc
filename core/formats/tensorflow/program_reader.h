#pragma once

#include "core/base/progress.h"
#include "core/formats/tensorflow/records.h"
#include "core/io/input_file.h"
#include "core/model/model.h"

namespace shapescope::tensorflow {

/// `isInPlace` says whether the records are views of the file's own bytes.
Model modelOfProgram(const ProgramRecord& program, const InputFile& file, bool isInPlace, const Progress& progress);

} // namespace shapescope::tensorflow
