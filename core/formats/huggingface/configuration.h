#pragma once

#include "core/io/json_file.h"
#include "core/model/language_model.h"

namespace shapescope::huggingface {

/// The first of these keys that is set; else null.
const Json& settingOf(const Json& settings, std::string_view keys);
/// Empty unless it is text.
std::string textIn(const Json& settings, std::string_view keys);

/// Nothing unless the settings are those of a model with a vocabulary and layers.
std::optional<LanguageModel> languageOf(const Json& settings);

} // namespace shapescope::huggingface
