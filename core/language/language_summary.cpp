#include "core/language/language_summary.h"

#include <algorithm>

#include "core/analysis/cost.h"

namespace shapescope {
namespace {

MaybeInt attentionParameters(const LanguageAttention& attention, Int width) {
    const Int headWidths = attention.keyWidth + attention.valueWidth;
    return checkedMultiply(checkedMultiply(attention.heads + attention.cachedHeads, headWidths), width);
}

/// Of its matrices, with `experts` of the routed ones. Unknown for kinds of layer whose sizes are not kept.
MaybeInt estimatedParameters(const LanguageModel& language, const LanguageLayer& layer, Int experts) {
    if (!layer.otherMixer.empty() || (layer.attention && layer.attention->latentWidth > 0)) return std::nullopt;
    const Int networks = layer.experts > 0 ? experts : 1;
    const MaybeInt feed = checkedMultiply(networks * layer.feedWidth + layer.sharedWidth, language.gatesFeed ? 3 : 2);
    const MaybeInt mixer = layer.attention ? attentionParameters(*layer.attention, language.width) : 0;
    return checkedAdd(mixer, checkedMultiply(checkedAdd(feed, layer.experts), language.width));
}

/// Whether several weights share each of its elements.
bool isPacked(const Value& value, const TensorType& type) {
    constexpr Int kLargestBuffer = 4096;
    const bool isWords = type.dtype == DType::Int32 || type.dtype == DType::UInt32 || type.dtype == DType::UInt8;
    const bool isNamedSo =
        value.label().ends_with("weight") || value.label().ends_with("_packed") || value.label().ends_with("_blocks");
    return isWords && (isNamedSo || parameterCount(value, type) > kLargestBuffer) && !value.label().ends_with("bias");
}

} // namespace

LanguageSummary::LanguageSummary(const Model& model, const Inference& inference)
    : language_(*model.language),
      check_(checkTensors(model)),
      doubts_(language_.doubts),
      cacheDType_(language_.cacheDType) {
    doubts_.insert(doubts_.end(), check_.contradictions.begin(), check_.contradictions.end());
    for (Int position = 0; const LanguageLayer& layer : language_.layers) {
        auto kind = std::ranges::find(kinds_, layer, &LayerKind::layer);
        if (kind == kinds_.end()) kind = kinds_.insert(kind, {layer, {}});
        kind->positions.push_back(position++);
    }
    if (!isFloat(cacheDType_) && check_.embedding) cacheDType_ = inference.types[check_.embedding].dtype;
    if (!isFloat(cacheDType_)) cacheDType_ = DType::Float32; // which is what a configuration without a dtype loads as
    const auto packs = [&](ValueId id) { return isPacked(model.values[id], inference.types[id]); };
    const bool isAdapter = !language_.adapter.empty();
    const bool lacksTensors =
        std::ranges::count(model.readerNotices, RuleName(RuleId::MissingWeights), &Diagnostic::rule) > 0;
    const bool holdsAll = !model.values.empty() && !isAdapter && !lacksTensors;
    if (holdsAll) countTensors(model, inference);
    if (!holdsAll || std::ranges::any_of(model.values.ids(), packs)) estimate();
}

void LanguageSummary::countTensors(const Model& model, const Inference& inference) {
    const auto countOf = [&](ValueId id) { return parameterCount(model.values[id], inference.types[id]); };
    parameters_ = weightBytes_ = 0;
    for (const ValueId id : model.values.ids()) {
        parameters_ = checkedAdd(parameters_, countOf(id));
        weightBytes_ = checkedAdd(weightBytes_, bytesOf(inference.types[id].dtype, countOf(id)));
    }
    activeParameters_ = parameters_;
    for (LayerKind& kind : kinds_) {
        for (const Int position : kind.positions) {
            MaybeInt all = 0;
            MaybeInt routed = 0;
            for (const ValueId id : check_.layers[static_cast<std::size_t>(position)]) {
                all = checkedAdd(all, countOf(id));
                if (isOfRoutedExperts(model.values[id].label())) routed = checkedAdd(routed, countOf(id));
            }
            if (all > 0) kind.parameters = all;
            if ((routed > 0) != (kind.layer.activeExperts > 0)) activeParameters_.reset();
            if (!routed || kind.layer.experts == 0) continue;
            const Int idle = *routed / kind.layer.experts * (kind.layer.experts - kind.layer.activeExperts);
            activeParameters_ = checkedAdd(activeParameters_, -idle);
        }
    }
}

void LanguageSummary::estimate() {
    isEstimated_ = true;
    const bool hasOwnHead = language_.generates && language_.tiesEmbedding == false;
    const bool isEnough = language_.hasUsualWeights && doubts_.empty() && !kinds_.empty();
    parameters_ = isEnough ? checkedMultiply(language_.vocabulary * language_.width, hasOwnHead ? 2 : 1) : std::nullopt;
    activeParameters_ = parameters_;
    for (LayerKind& kind : kinds_) {
        const Int count = std::ssize(kind.positions);
        kind.parameters = isEnough ? estimatedParameters(language_, kind.layer, kind.layer.experts) : std::nullopt;
        const MaybeInt active = estimatedParameters(language_, kind.layer, kind.layer.activeExperts);
        parameters_ = checkedAdd(parameters_, checkedMultiply(kind.parameters, count));
        activeParameters_ = checkedAdd(activeParameters_, checkedMultiply(active, count));
    }
    if (!weightBytes_ && language_.quantisation.empty())
        weightBytes_ = bytesOf(isFloat(language_.dtype) ? language_.dtype : cacheDType_, parameters_);
}

bool LanguageSummary::hasExperts() const {
    return std::ranges::any_of(kinds_, [](const LayerKind& kind) { return kind.layer.experts > 0; });
}

bool LanguageSummary::hasOtherState() const {
    return std::ranges::any_of(kinds_, [](const LayerKind& kind) { return !kind.layer.otherMixer.empty(); });
}

MaybeInt LanguageSummary::cacheBytes(Int batch, Int context, DType dtype) const {
    if (!doubts_.empty() || !language_.generates || kinds_.empty()) return std::nullopt;
    MaybeInt elements = 0;
    for (const LayerKind& kind : kinds_) {
        if (!kind.layer.attention || kind.layer.attention->reusesCache) continue;
        const LanguageAttention& attention = *kind.layer.attention;
        const Int whole = attention.cachedHeads * (attention.keyWidth + attention.valueWidth);
        const Int kept = attention.window > 0 ? std::min(context, attention.mostKept) : context;
        const MaybeInt ofLayer = checkedMultiply(attention.latentWidth > 0 ? attention.latentWidth : whole, kept);
        elements = checkedAdd(elements, checkedMultiply(ofLayer, std::ssize(kind.positions)));
    }
    return bytesOf(cacheDType(dtype), checkedMultiply(elements, batch));
}

MaybeInt LanguageSummary::cacheBytes(const Binding& binding, DType dtype) const {
    const SymbolId batch = binding.inference().findSymbol(LanguageModel::kBatch);
    const SymbolId context = binding.inference().findSymbol(LanguageModel::kContext);
    if (!batch || !context || !binding.value(batch) || !binding.value(context)) return std::nullopt;
    return cacheBytes(*binding.value(batch), *binding.value(context), dtype);
}

std::vector<std::string> cacheDTypeNames() {
    return {"float32", "float16", "bfloat16", "float8_e4m3fn", "int8", "q8_0", "q5_1", "q4_0", "int4"};
}

} // namespace shapescope
