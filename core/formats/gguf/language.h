#pragma once

#include "core/model/model.h"

namespace shapescope::gguf {

/// What the keys say of the layers, as llama.cpp takes them. Nothing for a file that is no language model.
std::optional<LanguageModel> languageOf(const Model& model);

} // namespace shapescope::gguf
