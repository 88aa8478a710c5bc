#pragma once

#include "core/io/bytes.h"
#include "core/model/model.h"

namespace shapescope::gguf {

std::string_view readText(ByteReader& reader);

/// One key's value as text. A long array is only begun there, and comes whole as a list.
struct Key {
    std::string name;
    std::string text;
    std::optional<MetadataList> list = {};
};

Key readKey(ByteReader& reader);

} // namespace shapescope::gguf
