#include "core/formats/ncnn/net_reader.h"

#include <fmt/format.h>
#include <deque>
#include <unordered_set>

#include "core/formats/ncnn/input_shape.h"
#include "core/formats/ncnn/layer_weights.h"
#include "core/io/bytes.h"
#include "core/model/call_draft.h"

namespace shapescope::ncnn {
namespace {

/// Moves `offset` past the tag. A table of 256 floats may follow it, and then each element is a byte that picks one.
DType dtypeAfterTag(WeightFile& weights, Int& offset) {
    constexpr Int kTagBytes = 4;
    constexpr Int kTableBytes = 1024;
    static const std::map<std::uint32_t, DType> kTags{
        {0, DType::Float32}, {0x0002C056, DType::Float32}, {0x01306B47, DType::Float16}, {0x000D4B38, DType::Int8}};
    const std::optional<std::string_view> bytes = weights.bytesAt(offset, kTagBytes);
    const auto known = kTags.find(bytes ? ByteReader(*bytes, "a tag").read<std::uint32_t>() : 0);
    offset += kTagBytes + (known == kTags.end() ? kTableBytes : 0);
    return known == kTags.end() ? DType::UInt8 : known->second;
}

/// The tensors of all the layers in order; nothing unless they use up the file exactly.
std::optional<std::deque<StoredTensor>> storedTensors(const std::vector<LayerLine>& layers, WeightFile& weights) {
    std::deque<StoredTensor> tensors;
    Int offset = 0;
    for (const LayerLine& layer : layers) {
        for (const Buffer& buffer : buffersOf(layer)) {
            StoredTensor& tensor = tensors.emplace_back(
                StoredTensor{buffer.isTagged ? dtypeAfterTag(weights, offset) : DType::Float32, buffer.dims});
            const Int bytes = bytesOf(tensor.dtype, tensor.elementCount()).value_or(-1);
            if (!weights.bytesAt(offset, bytes)) return std::nullopt;
            weights.place(tensor, offset);
            offset += (bytes + 3) / 4 * 4;
        }
    }
    return offset == weights.size() ? std::optional(tensors) : std::nullopt;
}

Argument settingFor(const LayerLine& layer, const std::string& name, const Argument& given) {
    static const std::map<std::string, std::string_view> kWords{
        {"activation_type", "none relu leaky_relu clip sigmoid mish hard_swish"},
        {"pooling_type", "max average"},
        {"resize_type", "none nearest bilinear bicubic"},
        {"operation", "sum asum sumsq mean max min prod l1 l2 logsum logsumexp"},
        {"BinaryOp", "add sub mul div max min pow rsub rdiv rpow atan2 ratan2"},
        {"UnaryOp",
         "abs neg floor ceil square sqrt rsqrt exp log sin cos tan asin acos atan reciprocal tanh log10 round trunc"},
        {"Eltwise", "prod sum max"}};
    if (name == "equation") {
        std::string letters;
        for (const Argument& letter : given.items) letters += static_cast<char>(letter.integer & 0x7f);
        return Argument::ofText(letters);
    }
    const auto known = kWords.find(name == "op_type" ? layer.type : name);
    const std::vector<std::string_view> names = words(known == kWords.end() ? "" : known->second);
    return given.position() < names.size() ? Argument::ofText(std::string(names[given.position()])) : given;
}

class NetBuilder {
public:
    NetBuilder(const std::vector<LayerLine>& layers, WeightFile& weights)
        : layers_(layers), weights_(weights), stored_(storedTensors(layers, weights)) {}

    Model build() {
        for (const LayerLine& layer : layers_) {
            for (const std::string& blob : layer.inputs) readers_.emplace(blob, &layer);
        }
        for (const LayerLine& layer : layers_) addLayer(layer);
        for (const ValueId result : results_) {
            if (!read_.contains(result) && model().values[result].kind == ValueKind::Intermediate)
                builder_.addOutput(graph_, result);
        }
        if (stored_ || !weights_.exists()) {
            weights_.report(builder_,
                            "the weights have no values, and count as float32 unless their layer is quantised");
        } else {
            builder_.notice(Severity::Warning, RuleId::WeightsMismatch,
                            fmt::format("{} has not the size that the layers need, so the weights have no values. It "
                                        "is cut short, of another model, or has weights of a custom layer.",
                                        weights_.location()));
        }
        return builder_.finish();
    }

private:
    Model& model() { return builder_.model(); }

    StoredTensor nextTensor(const LayerLine& layer, const Buffer& buffer) {
        const bool isNarrow = buffer.isTagged && buffer.name != "bias" && isQuantised(layer);
        if (!stored_) return {isNarrow ? DType::Int8 : DType::Float32, buffer.dims};
        StoredTensor tensor = std::move(stored_->front());
        stored_->pop_front();
        return tensor;
    }

    void addLayer(const LayerLine& layer) {
        Node node{.name = layer.name, .op = layer.type, .graph = graph_};
        for (const std::string& blob : layer.inputs) {
            ValueId& value = blobs_[blob];
            if (!value) value = builder_.newValue(graph_, names_.make(blob));
            read_.insert(value);
            addArgument(node, "", reference(value));
        }
        for (const std::string& blob : layer.outputs)
            node.outputs.push_back(blobs_[blob] = builder_.newValue(graph_, names_.make(blob)));
        results_.insert(results_.end(), node.outputs.begin(), node.outputs.end());
        for (const Buffer& buffer : buffersOf(layer)) {
            const bool isResult = layer.type == "MemoryData" && !node.outputs.empty();
            const ValueId id =
                isResult ? node.outputs[0] : builder_.newValue(graph_, names_.make(layer.name + "." + buffer.name));
            builder_.addWeight(id, nextTensor(layer, buffer));
            if (!isResult) addArgument(node, buffer.name, reference(id));
        }
        for (const auto& [key, given] : layer.settings) {
            const std::string name = nameOfKey(layer.type, key);
            if (!name.empty()) addArgument(node, name, settingFor(layer, name, given));
        }
        for (const ValueId input : layer.type == "Input" ? node.outputs : std::vector<ValueId>()) {
            declareInput(layer, readers_, model().values[input]);
            builder_.addInput(input);
        }
        builder_.addNode(std::move(node));
    }

    const std::vector<LayerLine>& layers_;
    WeightFile& weights_;
    std::optional<std::deque<StoredTensor>> stored_;
    ModelBuilder builder_{"ncnn"};
    GraphId graph_ = builder_.addGraph("main", GraphKind::Main);
    Readers readers_;
    UniqueNames names_;
    std::unordered_map<std::string, ValueId> blobs_; ///< the latest of each name
    std::vector<ValueId> results_;
    std::unordered_set<ValueId> read_;
};

} // namespace

Model modelOfLayers(const std::vector<LayerLine>& layers, WeightFile& weights) {
    return NetBuilder(layers, weights).build();
}

} // namespace shapescope::ncnn
