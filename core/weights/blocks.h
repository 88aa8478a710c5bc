#pragma once

#include <string_view>

#include "core/model/block_types.h"

namespace shapescope {

/// Gives one element of a block, from all of the block's bytes.
using BlockDecoder = float (*)(std::string_view block, unsigned element);

/// Null for a type whose elements are looked up in codebooks.
BlockDecoder decoderOf(const BlockType& type);

} // namespace shapescope
