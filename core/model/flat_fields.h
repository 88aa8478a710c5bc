#pragma once

#include <flatbuffers/flatbuffers.h>

#include "core/model/model.h"

namespace shapescope::flat {

/// The fields of a verified member of a union, under their names in the schema. An enumerator is its name, and a field
/// that is absent is what `defaultOf` says, or 0. Empty for a member that the schema does not have.
std::vector<Attribute> fieldsOfMember(const flatbuffers::TypeTable& choices, std::size_t choice, const void* table,
                                      const std::function<Int(std::string_view field)>& defaultOf = {});

} // namespace shapescope::flat
