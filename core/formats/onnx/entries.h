#pragma once

#include "core/io/protobuf.h"
#include "core/model/model.h"

namespace shapescope::onnx {

/// A StringStringEntryProto.
inline std::pair<std::string_view, std::string_view> readEntry(std::string_view bytes) {
    std::pair<std::string_view, std::string_view> entry;
    for (Message message(bytes); message.next();) {
        if (message.field() == 1) entry.first = message.bytes();
        if (message.field() == 2) entry.second = message.bytes();
    }
    return entry;
}

inline void addMetadata(Metadata& metadata, std::string_view key, std::string_view text) {
    if (!text.empty()) metadata.emplace_back(key, text);
}

} // namespace shapescope::onnx
