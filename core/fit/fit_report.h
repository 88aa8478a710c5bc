#pragma once

#include "core/fit/budget.h"

// What `fit` prints.

namespace shapescope {

std::string fitText(const Document& document, const FitAnswer& answer);
std::string fitJson(const Document& document, const FitAnswer& answer);

/// "It fits: 5.2 GiB of 8 GiB."
std::string fitVerdict(const FitAnswer& answer);

} // namespace shapescope
