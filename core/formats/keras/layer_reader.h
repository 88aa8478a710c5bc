#pragma once

#include "core/formats/keras/listing.h"
#include "core/io/json_file.h"
#include "core/model/builder.h"

namespace shapescope::keras {

/// Whether the configuration lists layers. That of a subclassed model does not.
bool hasLayers(const Json& model);
/// Adds the main graph, and one for each model inside it.
void addLayers(const Json& model, const Listing& listing, ModelBuilder& builder, const Progress& progress);

} // namespace shapescope::keras
