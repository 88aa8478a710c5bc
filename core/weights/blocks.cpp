#include "core/weights/blocks.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/model/decode.h"

namespace shapescope {
namespace {

/// `count` bits of the byte at `offset`, from bit `shift` on.
unsigned bitsAt(std::string_view block, unsigned offset, unsigned shift = 0, unsigned count = 8) {
    return static_cast<unsigned>(static_cast<unsigned char>(block[offset])) >> shift & ((1U << count) - 1);
}

float halfAt(std::string_view block, unsigned offset) {
    return halfToFloat(bitsAt(block, offset) | bitsAt(block, offset + 1) << 8U);
}

float signedAt(std::string_view block, unsigned offset) {
    return static_cast<std::int8_t>(block[offset]);
}

/// Fields of `width` bits, packed so that `run` consecutive elements take the same bits of `run` consecutive bytes.
unsigned packedAt(std::string_view block, unsigned offset, unsigned element, unsigned width, unsigned run) {
    const unsigned perByte = 8 / width;
    return bitsAt(block, offset + element / (run * perByte) * run + element % run, element / run % perByte * width,
                  width);
}

float real(unsigned number) {
    return static_cast<float>(number);
}

unsigned fiveBitsAt(std::string_view block, unsigned offset, unsigned element) {
    return packedAt(block, offset + 4, element, 4, 16) | packedAt(block, offset, element, 1, 1) << 4U;
}

/// Q4_K and Q5_K pack a 6-bit scale and a 6-bit minimum for each 32 elements into 12 bytes.
float scaledLikeQ4K(std::string_view block, unsigned element, unsigned level) {
    const unsigned group = element / 32;
    const auto sixBits = [&](unsigned row) {
        return group < 4 ? bitsAt(block, 4 + 4 * row + group, 0, 6)
                         : bitsAt(block, 8 + group, 4 * row, 4) | bitsAt(block, 4 * row + group, 6, 2) << 4U;
    };
    return halfAt(block, 0) * real(sixBits(0)) * real(level) - halfAt(block, 2) * real(sixBits(1));
}

constexpr std::array<float, 16> kNonLinearLevels{-127, -104, -83, -65, -49, -35, -22, -10,
                                                 1,    13,   25,  38,  53,  69,  89,  113};
constexpr std::array<float, 16> kFloat4Levels{0, 0.5, 1, 1.5, 2, 3, 4, 6, 0, -0.5, -1, -1.5, -2, -3, -4, -6};

using Bits = std::string_view;

float decodeQ2K(Bits b, unsigned i) {
    const float scale = halfAt(b, 80) * real(bitsAt(b, i / 16, 0, 4));
    const float minimum = halfAt(b, 82) * real(bitsAt(b, i / 16, 4, 4));
    return scale * real(packedAt(b, 16, i, 2, 32)) - minimum;
}

float decodeQ3K(Bits b, unsigned i) {
    const unsigned scale = packedAt(b, 96, i / 16, 4, 8) | packedAt(b, 104, i / 16, 2, 4) << 4U;
    const unsigned level = packedAt(b, 32, i, 2, 32) | packedAt(b, 0, i, 1, 32) << 2U;
    return halfAt(b, 108) * (real(scale) - 32) * (real(level) - 4);
}

float decodeQ5K(Bits b, unsigned i) {
    return scaledLikeQ4K(b, i, packedAt(b, 48, i, 4, 32) | packedAt(b, 16, i, 1, 32) << 4U);
}

float decodeQ6K(Bits b, unsigned i) {
    const unsigned level = packedAt(b, 0, i, 4, 64) | packedAt(b, 128, i, 2, 32) << 4U;
    return halfAt(b, 208) * signedAt(b, 192 + i / 16) * (real(level) - 32);
}

float decodeIq4Xs(Bits b, unsigned i) {
    const unsigned scale = packedAt(b, 4, i / 32, 4, 1) | packedAt(b, 2, i / 32, 2, 1) << 4U;
    return halfAt(b, 0) * (real(scale) - 32) * kNonLinearLevels.at(packedAt(b, 8, i, 4, 16));
}

float decodeMxFloat4(Bits b, unsigned i) {
    const int exponent = static_cast<int>(bitsAt(b, 0)) - 127;
    return std::ldexp(kFloat4Levels.at(packedAt(b, 1, i, 4, 16)), exponent);
}

constexpr auto kDecoders = std::to_array<std::pair<std::string_view, BlockDecoder>>({
    {"q4_0", [](Bits b, unsigned i) { return halfAt(b, 0) * (real(packedAt(b, 2, i, 4, 16)) - 8); }},
    {"q4_1", [](Bits b, unsigned i) { return halfAt(b, 0) * real(packedAt(b, 4, i, 4, 16)) + halfAt(b, 2); }},
    {"q5_0", [](Bits b, unsigned i) { return halfAt(b, 0) * (real(fiveBitsAt(b, 2, i)) - 16); }},
    {"q5_1", [](Bits b, unsigned i) { return halfAt(b, 0) * real(fiveBitsAt(b, 4, i)) + halfAt(b, 2); }},
    {"q8_0", [](Bits b, unsigned i) { return halfAt(b, 0) * signedAt(b, 2 + i); }},
    {"q8_1", [](Bits b, unsigned i) { return halfAt(b, 0) * signedAt(b, 4 + i); }},
    {"q2_k", decodeQ2K},
    {"q3_k", decodeQ3K},
    {"q4_k", [](Bits b, unsigned i) { return scaledLikeQ4K(b, i, packedAt(b, 16, i, 4, 32)); }},
    {"q5_k", decodeQ5K},
    {"q6_k", decodeQ6K},
    {"iq4_nl", [](Bits b, unsigned i) { return halfAt(b, 0) * kNonLinearLevels.at(packedAt(b, 2, i, 4, 16)); }},
    {"iq4_xs", decodeIq4Xs},
    {"mxfp4", decodeMxFloat4},
});

} // namespace

BlockDecoder decoderOf(const BlockType& type) {
    const auto found = std::ranges::find(kDecoders, type.name, &std::pair<std::string_view, BlockDecoder>::first);
    return found == kDecoders.end() ? nullptr : found->second;
}

} // namespace shapescope
