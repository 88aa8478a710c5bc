#pragma once

#include <string>
#include <vector>

#include "core/base/checked.h"
#include "core/model/dtype.h"

// What a configuration says about a language model whose file has no graph. A size of 0 is one that it does not give.

namespace shapescope {

struct LanguageAttention {
    Int heads = 0;
    Int cachedHeads = 0; ///< of keys and values
    Int keyWidth = 0;    ///< of one head
    Int valueWidth = 0;
    Int latentWidth = 0;      ///< if it caches one compressed vector in place of keys and values
    Int window = 0;           ///< 0 if it sees the whole context
    Int mostKept = 0;         ///< positions of a window, as its usual runtime keeps them
    bool reusesCache = false; ///< that of an earlier layer

    bool operator==(const LanguageAttention&) const = default;
};

struct LanguageLayer {
    std::optional<LanguageAttention> attention = {};
    std::string otherMixer = {}; ///< "state space", "convolution" or "linear attention"; these keep no keys
    Int feedWidth = 0;           ///< of the feed-forward network, or of each expert
    Int experts = 0;
    Int activeExperts = 0;
    Int sharedWidth = 0; ///< of the experts that every token passes, together

    bool operator==(const LanguageLayer&) const = default;
};

struct LanguageModel {
    static constexpr Int kMostLayers = 4096;
    /// No size of a real model comes near it, and a product of two cannot overflow.
    static constexpr Int kLargestSize = Int{1} << 28;
    /// The names of its symbols.
    static constexpr const char* kBatch = "batch";
    static constexpr const char* kContext = "context";

    std::string architecture;
    std::string source; ///< "config.json"
    Int width = 0;
    Int vocabulary = 0;
    Int longestContext = 0;
    std::vector<LanguageLayer> layers = {};
    std::optional<bool> tiesEmbedding = {};
    bool gatesFeed = false;            ///< its feed-forward networks have three matrices
    bool hasUsualWeights = false;      ///< so that their count can be estimated from these sizes
    bool generates = true;             ///< an encoder or a classifier has no head for tokens, and keeps no cache
    DType dtype = DType::Unknown;      ///< of the weights
    DType cacheDType = DType::Unknown; ///< unless the user picks another
    std::string quantisation = {};     ///< "gptq, 4 bits"
    std::string adapter = {};          ///< what it adapts and how, if the tensors are only an adapter's
    std::string tokenizer = {};
    std::string chatTemplate = {};
    std::vector<std::string> doubts = {}; ///< why its layers may be otherwise, each a sentence
};

} // namespace shapescope
