#include "core/language/language_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/text.h"

namespace shapescope {
namespace {

std::string attentionTitle(const LanguageAttention& attention) {
    if (attention.latentWidth > 0) return "Latent attention";
    if (attention.cachedHeads >= attention.heads) return "Attention";
    return attention.cachedHeads == 1 ? "Multi-query attention" : "Grouped attention";
}

void addParameterFacts(Metadata& facts, const LanguageSummary& summary) {
    const auto countText = [&](MaybeInt count) {
        if (!count) return std::string("unknown");
        return (summary.isEstimated() ? "about " : "") + humanCount(*count);
    };
    facts.emplace_back("parameters", countText(summary.parameters()));
    if (summary.hasExperts()) facts.emplace_back("active for a token", countText(summary.activeParameters()));
    if (!summary.weightBytes() || !(summary.parameters() > 0)) return;
    const double bits = 8 * static_cast<double>(*summary.weightBytes()) / static_cast<double>(*summary.parameters());
    facts.emplace_back("bits a weight", fmt::format("{}{:.3g}", summary.isEstimated() ? "about " : "", bits));
}

} // namespace

Captioned attentionText(const LanguageAttention& attention) {
    std::vector<std::string> parts{fmt::format("{} of {}", counted(attention.heads, "head"), attention.keyWidth)};
    if (attention.reusesCache) {
        parts.emplace_back("an earlier layer's cache");
    } else if (attention.latentWidth > 0) {
        parts.push_back(fmt::format("caches a vector of {}", attention.latentWidth));
    } else if (attention.cachedHeads < attention.heads) {
        parts.push_back(fmt::format("{} for keys and values", attention.cachedHeads));
    }
    if (attention.window > 0) parts.push_back("window of " + withThousands(attention.window));
    return {attentionTitle(attention), joined(parts, " · ")};
}

Captioned feedText(const LanguageLayer& layer) {
    const std::string width = withThousands(layer.feedWidth) + " wide";
    if (layer.experts == 0) return layer.feedWidth == 0 ? Captioned() : Captioned{"Feed-forward", width};
    std::string details = fmt::format("{} of {} for each token · each {}", layer.activeExperts, layer.experts, width);
    if (layer.sharedWidth > 0) details += fmt::format(" · shared {}", withThousands(layer.sharedWidth));
    return {"Experts", details};
}

std::string positionsText(const std::vector<Int>& positions) {
    constexpr std::size_t kMostListed = 5;
    if (positions.size() == 1) return fmt::format("layer {}", positions.front());
    if (positions.back() - positions.front() < std::ssize(positions))
        return fmt::format("layers {} to {}", positions.front(), positions.back());
    if (positions.size() <= kMostListed) return fmt::format("layers {}", fmt::join(positions, ", "));
    return fmt::format("layers {}, … {}", fmt::join(std::span(positions).first(kMostListed - 1), ", "),
                       positions.back());
}

std::string provenanceText(const LanguageSummary& summary) {
    const std::string start = fmt::format("Drawn from {}, not from a graph. ", summary.language().source);
    const TensorCheck& check = summary.check();
    if (!check.contradictions.empty()) return start + "The tensors do not agree with it.";
    if (check.agreeing == 0) return start + "No tensor confirms it.";
    return start + fmt::format("The shapes of {} agree with it.", counted(check.agreeing, "tensor"));
}

Metadata languageFacts(const LanguageSummary& summary) {
    const LanguageModel& language = summary.language();
    Metadata facts;
    const auto addText = [&](const char* name, const std::string& text) {
        if (!text.empty()) facts.emplace_back(name, text);
    };
    const auto addSize = [&](const char* name, Int size) { addText(name, size > 0 ? withThousands(size) : ""); };
    addText("architecture", language.architecture);
    addText("adapter", language.adapter);
    addSize("layers", std::ssize(language.layers));
    addSize("width", language.width);
    addSize("vocabulary", language.vocabulary);
    addSize("longest context", language.longestContext);
    if (language.tiesEmbedding && language.generates)
        addText("head", *language.tiesEmbedding ? "tied to the embedding" : "its own");
    if (!language.layers.empty()) addParameterFacts(facts, summary);
    addText("quantised", language.quantisation);
    addText("tokenizer", language.tokenizer);
    addText("chat template",
            language.chatTemplate.empty() ? "none" : counted(std::ssize(language.chatTemplate), "byte"));
    return facts;
}

Metadata layerFacts(const LanguageSummary& summary) {
    Metadata facts;
    for (const LayerKind& kind : summary.kinds()) {
        std::vector<std::string> parts;
        if (!kind.layer.otherMixer.empty()) parts.push_back(kind.layer.otherMixer);
        for (const Captioned& part :
             {kind.layer.attention ? attentionText(*kind.layer.attention) : Captioned(), feedText(kind.layer)}) {
            if (!part.title.empty()) parts.push_back(fmt::format("{} ({})", asciiLower(part.title), part.details));
        }
        facts.emplace_back(positionsText(kind.positions), joined(parts, ", "));
    }
    return facts;
}

} // namespace shapescope
