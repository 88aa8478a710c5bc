#pragma once

#include "core/io/protobuf.h"

// Single fields of small messages, by number.

namespace shapescope::coreml {

inline std::vector<std::string_view> recordsAt(std::string_view bytes, std::uint32_t number) {
    std::vector<std::string_view> found;
    for (Message message(bytes); message.next();) {
        if (message.field() == number) found.push_back(message.bytes());
    }
    return found;
}

/// Empty if it is absent.
inline std::string_view recordAt(std::string_view bytes, std::uint32_t number) {
    const std::vector<std::string_view> found = recordsAt(bytes, number);
    return found.empty() ? std::string_view() : found.back();
}

inline std::vector<Int> integersAt(std::string_view bytes, std::uint32_t number) {
    std::vector<Int> found;
    for (Message message(bytes); message.next();) {
        if (message.field() == number) message.appendIntegers(found);
    }
    return found;
}

/// 0 if it is absent.
inline Int integerAt(std::string_view bytes, std::uint32_t number) {
    const std::vector<Int> found = integersAt(bytes, number);
    return found.empty() ? 0 : found.back();
}

/// Of a message that has just one of several.
inline std::pair<std::uint32_t, std::string_view> firstRecord(std::string_view bytes) {
    for (Message message(bytes); message.next();) {
        if (message.packed()) return {message.field(), message.bytes()};
    }
    return {};
}

} // namespace shapescope::coreml
