#pragma once

#include <fmt/format.h>

#include "tests/support/onnx_file.h"

namespace shapescope::test {

/// x, of [batch, 2], becomes a, b and y through the nodes first, second and third.
inline Bytes threeSteps() {
    return model(input("x", "batch,2") + node("Relu", {"x"}, {"a"}, named("first")) +
                 node("Exp", {"a"}, {"b"}, named("second")) + node("Neg", {"b"}, {"y"}, named("third")) + output("y"));
}

/// As safetensors, with rows of two.
inline std::filesystem::path saveRecording(const std::string& name,
                                           const std::map<std::string, std::vector<float>>& tensors) {
    std::string header;
    std::string data;
    for (const auto& [key, numbers] : tensors) {
        const std::size_t start = data.size();
        data.append(static_cast<const char*>(static_cast<const void*>(numbers.data())), 4 * numbers.size());
        header += fmt::format(R"({}"{}":{{"dtype":"F32","shape":[{},2],"data_offsets":[{},{}]}})",
                              header.empty() ? "{" : ",", key, numbers.size() / 2, start, data.size());
    }
    header += "}";
    const std::uint64_t length = header.size();
    return save(std::string(static_cast<const char*>(static_cast<const void*>(&length)), sizeof length) + header + data,
                name);
}

} // namespace shapescope::test
