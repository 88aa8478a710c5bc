#include "core/language/tensor_check.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "core/base/text.h"
#include "core/model/block_types.h"

// Tensors are known by the steps of their dotted names, which a few conventions cover. A matrix may be stored either
// way round. One that is packed into integers has other sizes, and is not checked.

namespace shapescope {
namespace {

using NameSteps = std::vector<std::string_view>;

bool hasStep(const NameSteps& steps, std::string_view names) {
    return std::ranges::any_of(steps, [&](std::string_view step) { return hasWord(names, step); });
}

bool isOfOtherTower(const NameSteps& steps) {
    return std::ranges::any_of(steps, [](std::string_view step) {
        return step.starts_with("vis") || step.starts_with("audio") || step.starts_with("mtp") || step == "talker";
    });
}

/// The number of the layer, and the steps after it.
std::pair<MaybeInt, NameSteps> placeInLayer(const NameSteps& steps) {
    for (std::size_t i = 0; i + 1 < steps.size(); ++i) {
        const MaybeInt number = parseInt(steps[i + 1]);
        if (number >= 0 && hasWord("layers layer h blk blocks block", steps[i]))
            return {number, {steps.begin() + static_cast<std::ptrdiff_t>(i) + 2, steps.end()}};
    }
    return {};
}

class TensorChecker {
public:
    explicit TensorChecker(const Model& model) : model_(model), language_(*model.language) {}

    TensorCheck run() {
        result_.layers.resize(language_.layers.size());
        for (const ValueId id : model_.values.ids()) place(id);
        if (!language_.adapter.empty() || model_.values.empty()) return std::move(result_);
        checkEmbedding();
        const Int found = std::ranges::count_if(result_.layers, [](const auto& each) { return !each.empty(); });
        if (found > 0 && found < std::ssize(result_.layers) && model_.readerNotices.empty())
            contradict(fmt::format("It has {}, but the tensors are of {}.",
                                   counted(std::ssize(result_.layers), "layer"), found));
        if (layerCount_ > std::ssize(result_.layers))
            result_.remarks.push_back(fmt::format("The tensors go on for {} past the last, perhaps to draft tokens.",
                                                  counted(layerCount_ - std::ssize(result_.layers), "layer")));
        for (std::size_t layer = 0; layer < result_.layers.size(); ++layer) {
            for (const ValueId id : result_.layers[layer]) checkInLayer(id, language_.layers[layer]);
        }
        return std::move(result_);
    }

private:
    void place(ValueId id) {
        const NameSteps steps = split(model_.values[id].label(), '.');
        const bool isForeign = isOfOtherTower(steps) || steps.empty();
        const MaybeInt layer = isForeign ? std::nullopt : placeInLayer(steps).first;
        const bool isMatrix = !isForeign && !layer && steps.back() == "weight";
        if (layer) layerCount_ = std::max(layerCount_, std::min(*layer, LanguageModel::kMostLayers) + 1);
        if (layer && *layer < std::ssize(result_.layers)) {
            result_.layers[static_cast<std::size_t>(*layer)].push_back(id);
        } else if (isMatrix && !result_.embedding &&
                   hasStep(steps, "embed_tokens wte word_embeddings token_embd tok_embeddings embed_in shared")) {
            result_.embedding = id;
        } else if (isMatrix && !result_.head && hasStep(steps, "lm_head output embed_out output_layer")) {
            result_.head = id;
        } else {
            result_.others.push_back(id);
        }
    }

    /// Empty unless it is a matrix whose elements are the weights themselves.
    std::vector<Int> matrixSizes(ValueId id) const {
        const StoredTensor* tensor = id ? model_.values[id].constant.get() : nullptr;
        if (!tensor || tensor->dims.size() != 2 || !model_.values[id].label().ends_with(".weight")) return {};
        const bool isPlain = isFloat(tensor->dtype) || blockTypeOf(tensor->dtype) || tensor->dtype == DType::Int8;
        return isPlain ? tensor->dims : std::vector<Int>();
    }

    void contradict(std::string sentence) {
        constexpr std::size_t kMostSentences = 3;
        if (result_.contradictions.size() < kMostSentences) result_.contradictions.push_back(std::move(sentence));
    }

    void checkEmbedding() {
        for (const ValueId id : {result_.embedding, result_.head}) {
            const std::vector<Int> sizes = matrixSizes(id);
            if (sizes.empty() || language_.vocabulary == 0) continue;
            if (sizes == std::vector{language_.vocabulary, language_.width}) {
                result_.agreeing += 1;
            } else {
                result_.remarks.push_back(fmt::format("{} is [{}], not [{}, {}].", model_.values[id].label(),
                                                      fmt::join(sizes, ", "), language_.vocabulary, language_.width));
            }
        }
    }

    /// The number of results that a projection of this name must have; 0 for any other name.
    static Int resultsOf(const NameSteps& steps, const LanguageAttention& attention) {
        if (hasStep(steps, "kv_a_proj_with_mqa attn_kv_a_mqa")) return attention.latentWidth;
        const Int keys = attention.cachedHeads * attention.keyWidth;
        const Int values = attention.cachedHeads * attention.valueWidth;
        if (hasStep(steps, "k_proj attn_k wk")) return keys;
        if (hasStep(steps, "v_proj attn_v wv")) return values;
        if (hasStep(steps, "qkv_proj attn_qkv query_key_value c_attn Wqkv wqkv W_pack"))
            return attention.heads * attention.keyWidth + keys + values;
        return 0;
    }

    void checkInLayer(ValueId id, const LanguageLayer& layer) {
        const std::string_view name = model_.values[id].label();
        const NameSteps steps = placeInLayer(split(name, '.')).second;
        const std::vector<Int> sizes = matrixSizes(id);
        if (sizes.empty() || hasStep(steps, "encoder_attn crossattention cross_attn indexer linear_attn")) return;
        if (!layer.attention) {
            if (layer.otherMixer != "linear attention" && hasStep(steps, "k_proj attn_k"))
                contradict(fmt::format("It has no attention where {} is.", name));
            return;
        }
        const Int results = resultsOf(steps, *layer.attention);
        if (results == 0) return;
        if (sizes[0] == results || (sizes[1] == results && sizes[0] == language_.width && hasStep(steps, "c_attn"))) {
            result_.agreeing += 1;
        } else {
            contradict(
                fmt::format("Its heads need {} rows in {}, which is [{}].", results, name, fmt::join(sizes, ", ")));
        }
    }

    const Model& model_;
    const LanguageModel& language_;
    TensorCheck result_;
    Int layerCount_ = 0; ///< as the names have it
};

} // namespace

TensorCheck checkTensors(const Model& model) {
    return TensorChecker(model).run();
}

bool isOfRoutedExperts(std::string_view tensorName) {
    const NameSteps steps = split(tensorName, '.');
    const bool isFused = hasStep(steps, "block_sparse_moe") && hasStep(steps, "input_linear output_linear");
    return isFused || std::ranges::any_of(
                          steps, [](std::string_view step) { return step == "experts" || step.ends_with("_exps"); });
}

} // namespace shapescope
