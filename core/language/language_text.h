#pragma once

#include "core/language/language_summary.h"

// A language model in words, for the window and for the command line.

namespace shapescope {

/// A title, and the facts below it.
struct Captioned {
    std::string title;
    std::string details;
};

/// "Grouped attention", and "32 heads of 128 · 8 cached · window of 4,096".
Captioned attentionText(const LanguageAttention& attention);
/// Empty for a layer without such a network.
Captioned feedText(const LanguageLayer& layer);
/// "layers 0 to 31", or "layers 0, 2, 4, … 24".
std::string positionsText(const std::vector<Int>& positions);
/// Where the description comes from, and how far the tensors confirm it.
std::string provenanceText(const LanguageSummary& summary);

Metadata languageFacts(const LanguageSummary& summary);
/// A row for each kind of layer.
Metadata layerFacts(const LanguageSummary& summary);

} // namespace shapescope
