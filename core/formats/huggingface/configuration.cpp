#include "core/formats/huggingface/configuration.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/text.h"

// Each architecture of transformers has its own class of settings, so one fact has several spellings. Newer files list
// the kind of each layer; older ones give a period or leave it to the architecture's code. Whatever is not understood
// becomes a doubt, because a wrong layout would give a wrong size of the cache.

namespace shapescope::huggingface {
namespace {

/// Those whose count of parameters was found to follow from the usual matrices, to within 2%.
constexpr std::string_view kTypesWithUsualWeights =
    "afmoe bert biogpt bitnet bloom camembert codegen cohere cohere2 cohere2_moe cwm diffllama ernie ernie4_5 "
    "ernie4_5_moe exaone4 exaone_moe falcon flex_olmo gemma gemma2 gemma3_text glm glm4 glm4_moe gpt2 gpt_bigcode "
    "gpt_neo gpt_neox gpt_oss gptj granite granitemoe granitemoeshared helium jais2 llama minimax_m2 ministral3 "
    "mistral mixtral mpt olmo olmo2 olmo3 olmoe opt persimmon phi phi3 phimoe qwen2 qwen2_moe qwen3 qwen3_moe roberta "
    "roformer seed_oss smollm3 stablelm starcoder2 vaultgemma xglm xlm-roberta";

Int sizeFrom(const Json& value) {
    const Int size = fitsInt(value) ? value.get<Int>() : 0;
    return size > 0 && size <= LanguageModel::kLargestSize ? size : 0;
}

/// A model for pictures or sound keeps its language model's settings one or two levels down.
const Json& textSettings(const Json& settings) {
    const Json& inner = settingOf(settings, "text_config llm_config language_config thinker_config");
    return inner.is_object() ? textSettings(inner) : settings;
}

bool endsWithAny(std::string_view text, std::string_view ends) {
    return std::ranges::any_of(words(ends), [&](std::string_view end) { return text.ends_with(end); });
}

class Configuration {
public:
    explicit Configuration(const Json& all) : all_(all), text_(textSettings(all)), type_(textIn(text_, "model_type")) {
        count_ = size("num_hidden_layers n_layer n_layers num_layers num_blocks decoder_layers");
        if (const Int decoding = size("decoder_layers num_decoder_layers"); decoding > 0) count_ = decoding;
        if (count_ == 0) count_ = std::ssize(setting("layer_types layers_block_type"));
        for (const auto& own : setting("per_layer_config").items()) {
            if (const MaybeInt layer = parseInt(own.key())) settingsOfLayers_[*layer] = &own.value();
        }
    }

    std::optional<LanguageModel> read() {
        language_.width = size("hidden_size n_embd d_model model_dim n_embed dim");
        language_.vocabulary = std::max(size("vocab_size padded_vocab_size"), size("padded_vocab_size"));
        if (language_.vocabulary == 0) language_.vocabulary = sizeFrom(settingOf(all_, "vocab_size"));
        const bool isNested = &text_ != &all_;
        if ((language_.vocabulary == 0 && !isNested) || (count_ == 0 && !isNested) ||
            count_ > LanguageModel::kMostLayers)
            return std::nullopt;
        readWhole();
        for (Int index = 0; index < count_; ++index) language_.layers.push_back(layerAt(index));
        if (count_ == 0) doubt("It leaves the number of layers to the code.");
        return std::move(language_);
    }

private:
    /// Also in the groups that some architectures keep their attention and their experts in.
    const Json& setting(std::string_view keys) const {
        for (const Json* group : {&text_, &settingOf(text_, "attn_config"), &settingOf(text_, "ffn_config")}) {
            if (const Json& found = settingOf(*group, keys); !found.is_null()) return found;
        }
        return settingOf(text_, keys);
    }
    Int size(std::string_view keys) const { return sizeFrom(setting(keys)); }
    bool isOn(std::string_view keys) const { return setting(keys) == true; }
    bool isType(std::string_view types) const { return hasWord(types, type_); }

    /// Of a setting that is one value or a list with one for each layer, unless that layer has its own.
    const Json& settingAt(std::string_view keys, Int layer) const {
        if (const auto own = settingsOfLayers_.find(layer); own != settingsOfLayers_.end()) {
            if (const Json& value = settingOf(*own->second, keys); !value.is_null()) return value;
        }
        const Json& value = setting(keys);
        if (!value.is_array() || value.empty()) return value;
        return value[static_cast<std::size_t>(layer) % value.size()];
    }
    Int sizeAt(std::string_view keys, Int layer) const { return sizeFrom(settingAt(keys, layer)); }
    bool lists(std::string_view keys, Int layer) const {
        const Json& list = setting(keys);
        return list.is_array() && std::find(list.begin(), list.end(), layer) != list.end();
    }

    void doubt(const std::string& sentence) {
        constexpr std::size_t kMostDoubts = 8;
        std::vector<std::string>& doubts = language_.doubts;
        if (doubts.size() < kMostDoubts && std::ranges::count(doubts, sentence) == 0) doubts.push_back(sentence);
    }

    void readWhole() {
        const Json& classes = settingOf(all_, "architectures");
        const bool isNamed = classes.is_array() && !classes.empty();
        language_.architecture = isNamed ? displayText(classes.front()) : textIn(all_, "model_type");
        language_.source = "config.json";
        language_.generates = setting("type_vocab_size").is_null() || isOn("is_decoder");
        if (isNamed)
            language_.generates =
                type_ == "chatglm" ||
                endsWithAny(language_.architecture, "CausalLM LMHeadModel Generation Decoder ChatModel");
        language_.longestContext = size("max_position_embeddings n_positions max_seq_len seq_length n_ctx");
        const Json& ties = settingOf(text_, "tie_word_embeddings").is_null() ? settingOf(all_, "tie_word_embeddings")
                                                                             : settingOf(text_, "tie_word_embeddings");
        if (ties.is_boolean()) language_.tiesEmbedding = ties.get<bool>();
        language_.gatesFeed = !setting("rms_norm_eps").is_null() ||
                              hasWord("silu swiglu geglu", textIn(text_, "hidden_act activation_function"));
        language_.dtype = findDType(textIn(all_, "dtype torch_dtype"));
        if (!isFloat(language_.dtype)) language_.dtype = findDType(textIn(text_, "dtype torch_dtype"));
        language_.cacheDType = language_.dtype;
        const Json& packing = settingOf(all_, "quantization_config quantization");
        language_.quantisation = textIn(packing, "quant_method");
        const Int bits = settingOf(packing, "load_in_4bit") == true ? 4 : sizeFrom(settingOf(packing, "bits w_bit"));
        if (bits > 0) language_.quantisation += (language_.quantisation.empty() ? "" : ", ") + counted(bits, "bit");
        if (isOn("is_encoder_decoder")) doubt("Its decoder also keeps keys for the encoder's output.");
        if (!setting("cross_attention_layers").is_null()) doubt("Some of its layers attend to another input.");
        if (size("prompt_length") > 0) doubt("It also keeps keys for a learned prompt.");
        language_.hasUsualWeights = &text_ == &all_ && isType(kTypesWithUsualWeights);
    }

    /// In the words of `layer_types`.
    std::string kindAt(Int layer) const {
        if (const Json& kind = settingAt("layer_types layers_block_type block_types attention_layers", layer);
            kind.is_string())
            return kind.get<std::string>();
        if (const std::string pattern = textIn(text_, "hybrid_override_pattern"); layer < std::ssize(pattern)) {
            static const std::map<char, std::string> kLetters{
                {'M', "mamba"}, {'*', "attention"}, {'-', "mlp"}, {'E', "moe"}};
            const auto found = kLetters.find(pattern[static_cast<std::size_t>(layer)]);
            return found == kLetters.end() ? pattern : found->second;
        }
        if (const Int period = size("attn_layer_period"); period > 0)
            return layer % period == size("attn_layer_offset") ? "attention" : "mamba";
        if (const Int period = size("full_attention_interval"); period > 0)
            return (layer + 1) % period == 0 ? "attention" : "linear_attention";
        if (setting("full_attn_idxs").is_array()) return lists("full_attn_idxs", layer) ? "attention" : "conv";
        if (isType("bamba")) return lists("attn_layer_indices", layer) ? "attention" : "mamba";
        if (isType("falcon_h1")) return "hybrid";
        if (isType("mamba mamba2 falcon_mamba")) return "mamba";
        return slidesAt(layer) ? "sliding_attention" : "attention";
    }

    bool slidesAt(Int layer) const {
        if (size("sliding_window") == 0 || setting("use_sliding_window") == false) return false;
        if (isOn("use_sliding_window")) return layer >= size("max_window_layers");
        Int period = size("sliding_window_pattern _sliding_window_pattern");
        if (period == 0 && isType("gemma2")) period = 2;
        if (period == 0 && isType("gemma3_text")) period = 6;
        return period == 0 || (layer + 1) % period != 0;
    }

    Int cachedHeadsAt(Int layer, Int heads, Int window) const {
        if (isOn("new_decoder_architecture")) return heads; // transformers repeats the groups before it caches them
        if (isOn("multi_query")) return 1;
        if (isOn("multi_query_attention")) return size("multi_query_group_num");
        if (const Int own = size(window > 0 ? "swa_num_key_value_heads" : "num_global_key_value_heads");
            own > 0 && (window > 0 || setting("attention_k_eq_v") != false))
            return own;
        const Int stated = sizeAt("num_key_value_heads kv_n_heads n_head_kv n_kv_heads", layer);
        if (window > 0 && isType("mimo_v2_flash")) return 2 * stated;
        return stated > 0 ? stated : heads;
    }

    LanguageAttention attentionAt(Int layer, Int window) {
        LanguageAttention attention;
        attention.heads = window > 0 ? size("swa_num_attention_heads") : 0;
        if (attention.heads == 0)
            attention.heads =
                sizeAt("decoder_attention_heads num_attention_heads n_head n_heads num_heads attention_heads", layer);
        attention.cachedHeads = cachedHeadsAt(layer, attention.heads, window);
        attention.keyWidth = size(window > 0 ? "swa_head_dim" : "global_head_dim");
        if (attention.keyWidth == 0)
            attention.keyWidth = sizeAt("head_dim attention_head_dim kv_channels d_kv dim_head", layer);
        if (attention.keyWidth == 0 && attention.heads > 0) attention.keyWidth = language_.width / attention.heads;
        attention.valueWidth = size("v_head_dim") > 0 ? size("v_head_dim") : attention.keyWidth;
        if (const Int rank = size("kv_lora_rank"); rank > 0) {
            attention.latentWidth = rank + size("qk_rope_head_dim");
            attention.keyWidth = size("qk_nope_head_dim") + size("qk_rope_head_dim");
        }
        attention.window = window;
        attention.mostKept = window - 1;
        attention.reusesCache = layer >= count_ - size("num_kv_shared_layers");
        if (attention.cachedHeads == 0 || attention.keyWidth == 0) doubt("It does not give the sizes of the heads.");
        return attention;
    }

    void addFeed(LanguageLayer& layer, Int index) const {
        layer.feedWidth = sizeAt("intermediate_size ffn_dim n_inner ffn_hidden_size decoder_ffn_dim d_ff", index);
        if (layer.feedWidth == 0 && layer.attention && !language_.gatesFeed) layer.feedWidth = 4 * language_.width;
        const Int experts = sizeAt("num_local_experts num_experts n_routed_experts moe_num_experts", index);
        const Int step = std::max<Int>(size("decoder_sparse_step interleave_moe_layer_step"), 1);
        const Int period = size("expert_layer_period");
        const bool isDense = experts <= 1 || index < size("first_k_dense_replace num_dense_layers") ||
                             lists("mlp_only_layers", index) || settingAt("mlp_layer_types", index) == "dense" ||
                             (index + 1) % step != 0 || (period > 0 && index % period != size("expert_layer_offset"));
        if (isDense) {
            if (const Int own = size("intermediate_size_mlp"); own > 0) layer.feedWidth = own;
            return;
        }
        layer.experts = experts;
        layer.activeExperts = std::min(experts, sizeAt("num_experts_per_tok moe_top_k moe_topk moe_k", index));
        if (const Int own = sizeAt("moe_intermediate_size", index); own > 0) layer.feedWidth = own;
        layer.sharedWidth = size("shared_expert_intermediate_size shared_intermediate_size");
        if (layer.sharedWidth == 0) layer.sharedWidth = size("n_shared_experts num_shared_experts") * layer.feedWidth;
    }

    LanguageLayer layerAt(Int index) {
        const std::string kind = kindAt(index);
        LanguageLayer layer;
        // GPT-Neo's local layers only mask the earlier keys, and keep them all.
        if (hasWord("attention full_attention global local hybrid", kind)) {
            layer.attention = attentionAt(index, size("attention_window_size"));
        } else if (hasWord("sliding_attention hybrid_sliding", kind)) {
            layer.attention = attentionAt(index, sizeAt("sliding_window sliding_window_size", index));
        } else if (kind == "chunked_attention") {
            layer.attention = attentionAt(index, size("attention_chunk_size"));
        } else if (!hasWord("mamba conv linear_attention recurrent mlp moe", kind)) {
            doubt(fmt::format("Layers of the kind \"{}\" are not known.", shortened(kind, 40)));
        }
        const bool hasStateSpace = !setting("mamba_d_state ssm_state_size state_size").is_null();
        if (kind == "conv") layer.otherMixer = "convolution";
        if (kind == "recurrent") layer.otherMixer = "recurrence";
        if (hasWord("mamba linear_attention hybrid hybrid_sliding", kind))
            layer.otherMixer = hasStateSpace || kind == "mamba" ? "state space" : "linear attention";
        const bool hasOnlyMixer =
            isType("mamba mamba2 falcon_mamba") || (isType("nemotron_h") && !hasWord("mlp moe", kind));
        if (!hasOnlyMixer) addFeed(layer, index);
        return layer;
    }

    const Json& all_;
    const Json& text_;
    std::string type_;
    Int count_ = 0;
    std::map<Int, const Json*> settingsOfLayers_;
    LanguageModel language_;
};

} // namespace

const Json& settingOf(const Json& settings, std::string_view keys) {
    static const Json kNothing;
    for (const std::string_view key : words(keys)) {
        const auto found = settings.find(key);
        if (found != settings.end() && !found->is_null()) return *found;
    }
    return kNothing;
}

std::string textIn(const Json& settings, std::string_view keys) {
    const Json& value = settingOf(settings, keys);
    return value.is_string() ? value.get<std::string>() : "";
}

std::optional<LanguageModel> languageOf(const Json& settings) {
    if (settingOf(settings, "model_type architectures").is_null()) return std::nullopt;
    return Configuration(settings).read();
}

} // namespace shapescope::huggingface
