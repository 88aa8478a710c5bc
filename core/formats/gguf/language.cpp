#include "core/formats/gguf/language.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>

#include "core/base/text.h"

namespace shapescope::gguf {
namespace {

class LanguageKeys {
public:
    explicit LanguageKeys(const Model& model)
        : model_(model), architecture_(lookUp(model.metadata, "general.architecture")) {
        for (const Value& value : model.values) tensors_.insert(value.name);
    }

    std::optional<LanguageModel> read() {
        language_ = {architecture_, "the metadata", size("embedding_length"), vocabulary(), size("context_length")};
        const Int count = size("block_count") - size("nextn_predict_layers"); // those only draft further tokens
        if (lookUp(model_.metadata, "general.type") == "adapter") {
            language_.adapter = fmt::format("{}, for {}", lookUp(model_.metadata, "adapter.type"), architecture_);
            return language_;
        }
        if (count <= 0 || count > LanguageModel::kMostLayers || language_.width == 0) return std::nullopt;
        language_.generates = text("attention.causal") != "false" && text("pooling_type").empty();
        language_.cacheDType = DType::Float16;
        language_.tokenizer = lookUp(model_.metadata, "tokenizer.ggml.model");
        language_.chatTemplate = lookUp(model_.metadata, "tokenizer.chat_template");
        if (tensors_.contains("token_embd.weight")) language_.tiesEmbedding = !tensors_.contains("output.weight");
        if (architecture_.starts_with("t5")) language_.doubts.emplace_back("It has an encoder too.");
        for (Int index = 0; index < count; ++index) language_.layers.push_back(layerAt(index, count));
        return language_;
    }

private:
    std::string_view text(std::string_view key) const {
        return lookUp(model_.metadata, fmt::format("{}.{}", architecture_, key));
    }

    static Int sizeFrom(std::string_view text) {
        const Int size = text == "true" ? 1 : parseInt(trimmed(text)).value_or(0);
        return size > 0 && size <= LanguageModel::kLargestSize ? size : 0;
    }

    /// Of a key that is one number, or an array with one for each layer.
    Int size(std::string_view key, Int layer = 0) const {
        const std::string_view value = text(key);
        if (!value.starts_with('[')) return sizeFrom(value);
        const auto index = static_cast<std::size_t>(layer);
        const auto list = std::ranges::find(model_.lists, fmt::format("{}.{}", architecture_, key), &MetadataList::key);
        if (list != model_.lists.end()) return index < list->count ? sizeFrom(list->item(index)) : 0;
        const std::vector<std::string_view> items = split(value.substr(1, value.size() - 2), ',');
        return index < items.size() ? sizeFrom(items[index]) : 0;
    }

    Int vocabulary() const {
        const auto tokens = std::ranges::find(model_.lists, "tokenizer.ggml.tokens", &MetadataList::key);
        return tokens == model_.lists.end() ? size("vocab_size") : static_cast<Int>(tokens->count);
    }

    bool has(Int layer, std::string_view name) const {
        return tensors_.contains(fmt::format("blk.{}.{}.weight", layer, name));
    }

    /// llama.cpp has the period in its code, unless the file gives one. It ignores the window of other architectures.
    Int windowAt(Int layer) const {
        constexpr std::string_view kPattern = "attention.sliding_window_pattern";
        static const std::map<std::string, Int> kPeriods{{"gemma2", 2}, {"gpt-oss", 2}, {"cohere2", 4}, {"exaone4", 4},
                                                         {"olmo2", 4},  {"gemma3n", 5}, {"gemma3", 6}};
        const Int window = size("attention.sliding_window");
        if (text(kPattern).starts_with('[')) return size(kPattern, layer) > 0 ? window : 0;
        Int period = size(kPattern);
        if (const auto usual = kPeriods.find(architecture_); period == 0 && usual != kPeriods.end())
            period = usual->second;
        return period > 0 && (layer + 1) % period != 0 ? window : 0;
    }

    LanguageAttention attentionAt(Int layer, Int heads, Int cachedHeads) const {
        LanguageAttention attention{.heads = heads, .cachedHeads = cachedHeads, .window = windowAt(layer)};
        // llama.cpp leaves room for a batch of tokens beside the window, and rounds up.
        constexpr Int kTokensAtOnce = 512;
        constexpr Int kCellsInStep = 256;
        attention.mostKept = ceilDivide(attention.window + kTokensAtOnce, kCellsInStep) * kCellsInStep;
        const auto widthOf = [&](const std::string& key) {
            const Int ofWindow = attention.window > 0 ? size(key + "_swa") : 0;
            const Int stated = ofWindow > 0 ? ofWindow : size(key);
            return stated > 0 ? stated : language_.width / heads;
        };
        attention.keyWidth = widthOf("attention.key_length");
        attention.valueWidth = widthOf("attention.value_length");
        // An older file of latent attention lacks these keys, and llama.cpp then caches whole keys and values.
        if (size("attention.key_length_mla") > 0) {
            attention.latentWidth = attention.keyWidth;
            attention.keyWidth = size("attention.key_length_mla");
            attention.valueWidth = size("attention.value_length_mla");
        }
        return attention;
    }

    LanguageLayer layerAt(Int index, Int count) const {
        LanguageLayer layer;
        const Int heads = size("attention.head_count", index);
        const Int cachedHeads =
            text("attention.head_count_kv").empty() ? heads : size("attention.head_count_kv", index);
        const Int period = size("full_attention_interval");
        if (has(index, "ssm_out")) layer.otherMixer = period > 0 ? "linear attention" : "state space";
        if (has(index, "shortconv.conv")) layer.otherMixer = "convolution";
        if (has(index, "time_mix_key")) layer.otherMixer = "linear attention";
        const bool onlyMixes = !layer.otherMixer.empty() && !has(index, "attn_output");
        if (heads > 0 && cachedHeads > 0 && !onlyMixes) {
            layer.attention = attentionAt(index, heads, cachedHeads);
            layer.attention->reusesCache = index >= count - size("attention.shared_kv_layers");
        }
        if (has(index, "ffn_up")) layer.feedWidth = size("feed_forward_length", index);
        if (!has(index, "ffn_gate_inp")) return layer;
        layer.experts = size("expert_count");
        layer.activeExperts = std::min(layer.experts, size("expert_used_count"));
        const Int ofExpert = size("expert_feed_forward_length");
        layer.feedWidth = ofExpert > 0 ? ofExpert : size("feed_forward_length", index);
        layer.sharedWidth =
            std::max(size("expert_shared_feed_forward_length"), size("expert_shared_count") * layer.feedWidth);
        return layer;
    }

    const Model& model_;
    std::string architecture_;
    std::set<std::string_view> tensors_;
    LanguageModel language_;
};

} // namespace

std::optional<LanguageModel> languageOf(const Model& model) {
    return LanguageKeys(model).read();
}

} // namespace shapescope::gguf
