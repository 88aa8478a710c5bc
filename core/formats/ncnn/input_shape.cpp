#include "core/formats/ncnn/input_shape.h"

#include "core/base/text.h"
#include "core/formats/hints.h"
#include "core/formats/ncnn/layer_weights.h"

namespace shapescope::ncnn {
namespace {

using Dims = std::vector<DeclaredDim>;

bool keepsChannels(const LayerLine& layer) {
    if (layer.type == "Padding") return layer.number(7) == 0 && layer.number(8) == 0;
    if (layer.type == "Pooling") return layer.number(4) == 0;
    return hasWord(
        "Split Noop Dropout Scale Bias BatchNorm InstanceNorm Power UnaryOp BinaryOp Eltwise Clip ReLU Interp Cast "
        "LayerNorm RMSNorm",
        layer.type);
}

/// What a layer's weights say of its input; empty if nothing.
Dims takenBy(const LayerLine& layer) {
    const std::vector<Buffer> buffers = buffersOf(layer);
    if (layer.type == "Gemm" && layer.number(4) == 0 && layer.number(2) == 0 && layer.number(9) > 0)
        return {{}, layer.number(9)};
    if (buffers.empty() || buffers.front().dims.size() < 2) return {};
    const std::vector<Int>& weight = buffers.front().dims;
    if (layer.type.find("onvolution") != std::string::npos) {
        Dims dims(weight.size() - 1);
        dims.front() = weight[1] * layer.number(7, 1);
        return dims;
    }
    if (layer.type == "Embed") return Dims(1);
    if (layer.type == "InnerProduct") return {weight.back()};
    return hasWord("RNN GRU LSTM MultiHeadAttention", layer.type) ? Dims{{}, weight.back()} : Dims();
}

} // namespace

void declareInput(const LayerLine& input, const Readers& readers, Value& blob) {
    Dims stated;
    for (const Int key : {2, 11, 1, 0}) {
        const bool isAxis = input.number(key) != 0 || (!stated.empty() && key != 11);
        if (isAxis) stated.push_back(input.number(key) > 0 ? DeclaredDim(input.number(key)) : DeclaredDim());
    }
    if (!stated.empty()) {
        blob.declared = DeclaredType{DType::Float32, stated};
        return;
    }
    constexpr std::size_t kMostBlobs = 64;
    std::vector<std::string_view> blobs{blob.name};
    for (std::size_t next = 0; next < std::min(blobs.size(), kMostBlobs); ++next) {
        const auto [first, last] = readers.equal_range(blobs[next]);
        for (const auto& [name, layer] : std::ranges::subrange(first, last) | std::views::take(kMostBlobs)) {
            if (keepsChannels(*layer)) blobs.insert(blobs.end(), layer->outputs.begin(), layer->outputs.end());
            const Dims dims = layer->inputs.front() == name ? takenBy(*layer) : Dims();
            if (dims.empty()) continue;
            blob.declared = DeclaredType{layer->type == "Embed" ? DType::Int32 : DType::Float32, dims};
            blob.metadata.edit().emplace_back(kGuessedFromKey, layer->name);
            return;
        }
    }
}

} // namespace shapescope::ncnn
