#pragma once

#include <cstdint>
#include <string_view>

namespace shapescope {

/// A hash that is the same on every machine and in every run, so that it can be printed and stored.
using Digest = std::uint64_t;

/// The order matters. Where it must not, add digests up.
constexpr Digest digestOf(Digest first, Digest second) {
    Digest bits = (first ^ (first >> 29U)) * 0x9e3779b97f4a7c15ULL + second + 1;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9ULL;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebULL;
    return bits ^ (bits >> 31U);
}

constexpr Digest digestOf(std::string_view text) {
    Digest bits = 0xcbf29ce484222325ULL;
    for (const char byte : text) bits = (bits ^ static_cast<unsigned char>(byte)) * 0x100000001b3ULL;
    return digestOf(bits, text.size());
}

} // namespace shapescope
