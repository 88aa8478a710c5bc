#pragma once

#include <fmt/format.h>
#include <bit>
#include <nlohmann/json.hpp>
#include <numeric>

#include "tests/support/onnx_file.h"

// Small language models, as a folder and as a graph.

namespace shapescope::test {

/// Two layers of a width of 16, with 4 heads of which 2 are cached, changed by a JSON merge patch.
inline nlohmann::json llamaSettings(std::string_view patch = "{}") {
    nlohmann::json settings = nlohmann::json::parse(contentsOf(sourcePath("tests/data/config.json")));
    settings.merge_patch(nlohmann::json::parse(patch));
    return settings;
}

/// As safetensors of float32 zeros.
inline std::string zeroTensors(const std::map<std::string, Ints>& shapes) {
    nlohmann::json header;
    Int end = 0;
    for (const auto& [name, dims] : shapes) {
        const Int start = end;
        end += std::accumulate(dims.begin(), dims.end(), Int{4}, std::multiplies());
        header[name] = {{"dtype", "F32"}, {"shape", dims}, {"data_offsets", {start, end}}};
    }
    const std::string text = header.dump();
    const auto length = std::bit_cast<std::array<char, 8>>(std::uint64_t{text.size()});
    return std::string(length.begin(), length.end()) + text + std::string(static_cast<std::size_t>(end), '\0');
}

/// The tensors are those of `llamaSettings()`, whatever the settings say.
inline std::filesystem::path saveLlamaFolder(const std::string& name, const nlohmann::json& settings) {
    std::map<std::string, Ints> shapes{{"model.embed_tokens.weight", {32, 16}}, {"lm_head.weight", {32, 16}}};
    const std::map<std::string, Ints> ofLayer{{"self_attn.q_proj", {16, 16}}, {"self_attn.k_proj", {8, 16}},
                                              {"self_attn.v_proj", {8, 16}},  {"self_attn.o_proj", {16, 16}},
                                              {"mlp.up_proj", {24, 16}},      {"mlp.gate_proj", {24, 16}},
                                              {"mlp.down_proj", {16, 24}}};
    for (const int layer : {0, 1}) {
        for (const auto& [part, dims] : ofLayer) shapes[fmt::format("model.layers.{}.{}.weight", layer, part)] = dims;
    }
    std::filesystem::create_directories(scratchPath(name));
    save(zeroTensors(shapes), name + "/model.safetensors");
    return save(settings.dump(), name + "/config.json").parent_path();
}

/// `kept`, of [batch, 2, past, 4], grows by `fresh` into `grown`. No name tells that it is a cache.
inline Bytes attentionStep() {
    return input("x", "batch,2,seq,4") + node("Tanh", {"x"}, {"fresh"}) + input("kept", "batch,2,past,4") +
           node("Concat", {"kept", "fresh"}, {"grown"}, attribute("axis", 2)) +
           node("Transpose", {"grown"}, {"turned"}, attribute("perm", Ints{0, 1, 3, 2})) +
           node("MatMul", {"fresh", "turned"}, {"scores"}) + output("scores") + output("grown");
}

} // namespace shapescope::test
