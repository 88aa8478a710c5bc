#include "core/formats/ncnn/layer_weights.h"

#include "core/base/text.h"
#include "core/model/types.h"

namespace shapescope::ncnn {
namespace {

using Buffers = std::vector<Buffer>;

/// `dims` with its one 0 set so that there are `count` elements; a vector if none does that.
std::vector<Int> fitted(std::vector<Int> dims, std::size_t open, Int count) {
    dims[open] = 1;
    const Int others = productOf(dims).value_or(0);
    if (others <= 0 || count % others != 0) return {count};
    dims[open] = count / others;
    return dims;
}

void addIf(Buffers& buffers, Int condition, Buffer buffer) {
    if (condition != 0) buffers.push_back(std::move(buffer));
}

Buffers ofConvolution(const LayerLine& layer) {
    const bool isTransposed = layer.type.starts_with("Deconv");
    const bool isVolume = layer.type.ends_with("3D");
    if (!isVolume && layer.number(isTransposed ? 28 : 19) != 0) return {};
    std::vector<Int> dims{layer.number(0), 0};
    if (isVolume) dims.push_back(layer.number(21, layer.number(1)));
    if (!layer.type.ends_with("1D")) dims.push_back(layer.number(11, layer.number(1)));
    dims.push_back(layer.number(1));
    Buffers buffers{{"weight", fitted(dims, 1, layer.number(6)), true}};
    addIf(buffers, layer.number(5), {"bias", {layer.number(0)}});
    if (!isQuantised(layer)) return buffers;
    constexpr Int kRequantises = 100;
    const Int term = layer.number(8);
    const Int ofGroups = term % kRequantises == 1 ? layer.number(7, 1) : 1;
    buffers.push_back({"weight_scales", {layer.type == "Convolution" ? layer.number(0) : ofGroups}});
    buffers.push_back({"input_scale", {1}});
    if (term > kRequantises) buffers.push_back({"output_scale", {1}});
    return buffers;
}

Buffers ofRecurrence(const LayerLine& layer) {
    const Int directions = layer.number(2) == 2 ? 2 : 1;
    const Int units = layer.number(0);
    const Int hidden = layer.type == "LSTM" ? layer.number(3, units) : units;
    const Int gates = layer.type == "LSTM" ? 4 : layer.type == "GRU" ? 3 : 1;
    Buffers buffers{{"weight_xc", fitted({directions, gates * hidden, 0}, 2, layer.number(1)), true},
                    {"bias", {directions, gates == 1 ? 1 : 4, hidden}, true},
                    {"weight_hc", {directions, gates * hidden, units}, true}};
    addIf(buffers, hidden - units, {"weight_hr", {directions, units, hidden}, true});
    for (const char* name : {"weight_xc_scales", "weight_hc_scales"})
        addIf(buffers, layer.number(8), {name, {directions, gates * hidden}});
    return buffers;
}

Buffers ofAttention(const LayerLine& layer) {
    const Int width = layer.number(0);
    const Int query = width > 0 ? layer.number(2) / width : 0;
    Buffers buffers{{"q_weight", {width, query}, true},
                    {"q_bias", {width}},
                    {"k_weight", {width, layer.number(3, width)}, true},
                    {"k_bias", {width}},
                    {"v_weight", {width, layer.number(4, width)}, true},
                    {"v_bias", {width}},
                    {"out_weight", {query, width}, true},
                    {"out_bias", {query}}};
    for (const char* name : {"q_scales", "k_scales", "v_scales"}) addIf(buffers, layer.number(18), {name, {width}});
    addIf(buffers, layer.number(18), {"out_scale", {1}});
    return buffers;
}

Buffers ofProduct(const LayerLine& layer) {
    const Int rows = layer.number(7);
    const Int columns = layer.number(8);
    const Int inner = layer.number(9);
    const std::map<Int, std::vector<Int>> biases{
        {0, {1}}, {1, {rows}}, {2, {rows, 1}}, {3, {rows, columns}}, {4, {1, columns}}};
    Buffers buffers;
    addIf(buffers, layer.number(4),
          {"weight_a", layer.number(2) == 0 ? std::vector{rows, inner} : std::vector{inner, rows}, true});
    addIf(buffers, layer.number(5),
          {"weight_b", layer.number(3) == 0 ? std::vector{inner, columns} : std::vector{columns, inner}, true});
    if (biases.contains(layer.number(10))) addIf(buffers, layer.number(6), {"bias", biases.at(layer.number(10)), true});
    addIf(buffers, layer.number(18) * layer.number(4), {"a_scales", {rows}});
    addIf(buffers, layer.number(18) * layer.number(5), {"b_scale", {1}});
    return buffers;
}

Buffers ofData(const LayerLine& layer) {
    std::vector<Int> dims;
    for (const Int key : {2, 11, 1, 0}) {
        if (layer.number(key) != 0) dims.push_back(layer.number(key));
    }
    return dims.empty() ? Buffers() : Buffers{{"data", dims, layer.number(21, 1) == 0}};
}

/// Vectors that all have the length at one key.
Buffers vectorsOf(const LayerLine& layer, std::string_view names, Int lengthKey, bool arePresent = true) {
    Buffers buffers;
    for (const std::string_view name : words(names)) {
        if (arePresent && layer.number(lengthKey) > 0)
            buffers.push_back({std::string(name), {layer.number(lengthKey)}});
    }
    return buffers;
}

Buffers ofLinear(const LayerLine& layer) {
    const bool isTable = layer.type == "Embed";
    const Int units = layer.number(0);
    Buffers buffers{
        {"weight", isTable ? fitted({0, units}, 0, layer.number(3)) : fitted({units, 0}, 1, layer.number(2)), true}};
    addIf(buffers, layer.number(isTable ? 2 : 1), {"bias", {units}});
    addIf(buffers, layer.number(isTable ? 18 : 8), {"weight_scales", {isTable ? 1 : units}});
    if (!isTable) addIf(buffers, layer.number(8), {"input_scale", {1}});
    return buffers;
}

Buffers ofRounding(const LayerLine& layer) {
    const bool hasTwoScales = layer.type == "Requantize";
    Buffers buffers{{"input_scale", {layer.number(0, 1)}}};
    if (hasTwoScales) buffers.push_back({"output_scale", {layer.number(1, 1)}});
    const Int biases = layer.type == "Quantize" ? 0 : layer.number(hasTwoScales ? 2 : 1);
    addIf(buffers, biases, {"bias", {biases}});
    return buffers;
}

} // namespace

bool isQuantised(const LayerLine& layer) {
    if (hasWord("Embed Gemm MultiHeadAttention", layer.type)) return layer.number(18) != 0;
    return hasWord("Convolution ConvolutionDepthWise InnerProduct RNN GRU LSTM", layer.type) && layer.number(8) != 0;
}

std::vector<Buffer> buffersOf(const LayerLine& layer) {
    const std::string& type = layer.type;
    if (type.starts_with("Convolution") || type.starts_with("Deconvolution") || type == "DeformableConv2D")
        return ofConvolution(layer);
    if (hasWord("InnerProduct Embed", type)) return ofLinear(layer);
    if (hasWord("RNN GRU LSTM", type)) return ofRecurrence(layer);
    if (hasWord("Quantize Dequantize Requantize", type)) return ofRounding(layer);
    if (type == "MultiHeadAttention") return ofAttention(layer);
    if (type == "Gemm") return ofProduct(layer);
    if (type == "MemoryData") return ofData(layer);
    if (type == "BatchNorm") return vectorsOf(layer, "slope mean variance bias", 0);
    if (type == "Bias") return vectorsOf(layer, "bias", 0);
    if (type == "Scale") return vectorsOf(layer, layer.number(1) != 0 ? "scale bias" : "scale", 0);
    if (type == "PReLU") return vectorsOf(layer, "slope", 0);
    if (type == "Normalize") return vectorsOf(layer, "scale", 3);
    if (type == "Padding") return vectorsOf(layer, "channel_values", 6);
    if (type == "GroupNorm") return vectorsOf(layer, "gamma beta", 1, layer.number(3, 1) != 0);
    if (type == "RMSNorm") return vectorsOf(layer, "gamma", 0, layer.number(2, 1) != 0);
    return vectorsOf(layer, "gamma beta", 0, hasWord("InstanceNorm LayerNorm", type) && layer.number(2, 1) != 0);
}

} // namespace shapescope::ncnn
