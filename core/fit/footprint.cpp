#include "core/fit/footprint.h"

#include <fmt/format.h>
#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/analysis/data_limits.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/language/language_summary.h"

// The cost model frees an input after its last use, as a runtime would if it owned it. A caller keeps it, so here each
// input comes back into the count from that step on. The cache is then told apart from the rest at the fullest step.

namespace shapescope {

FootprintModel::FootprintModel(const Document& document, GraphId graph, DType cacheDType)
    : document_(document), entry_(document.workingGraph(graph)), cacheDType_(cacheDType) {
    const Model& model = document.model();
    std::unordered_map<NodeId, std::size_t> steps;
    for (const NodeId id : model.graphs[entry_].order) steps.emplace(id, steps.size());
    for (const ValueId id : model.graphs[entry_].values) {
        const Value& value = model.values[id];
        const bool isCounted = isActivation(model, document.inference(), id);
        if (value.isState() && !isCounted && value.tiedTo().empty()) milestones_.push_back({0, id});
        if (value.kind != ValueKind::Input || !isCounted || std::ranges::count(model.graphs[entry_].outputs, id) > 0)
            continue;
        std::size_t freed = 0;
        for (const NodeId user : value.consumers) {
            const auto step = steps.find(user);
            if (step != steps.end()) freed = std::max(freed, step->second + 1);
        }
        milestones_.push_back({freed, id});
    }
    for (const auto& [past, present] : document.cache(entry_).entries()) {
        if (past) milestones_.push_back({0, past, true});
        const auto made = present ? steps.find(model.values[present].producer) : steps.end();
        if (made != steps.end()) milestones_.push_back({made->second, present, true});
    }
    std::ranges::stable_sort(milestones_, {}, &Milestone::step);
}

std::optional<Footprint> FootprintModel::ofGraph(const Binding& binding) const {
    const CostModel& cost = document_.cost(entry_);
    const std::vector<Int> profile = cost.memoryProfile(binding);
    if (profile.empty()) return std::nullopt;
    Footprint fullest{.weights = cost.weightBytes()};
    MaybeInt held = 0;
    MaybeInt cached = 0;
    auto next = milestones_.begin();
    for (std::size_t step = 0; step < profile.size(); ++step) {
        for (; next != milestones_.end() && next->step <= step; ++next) {
            MaybeInt& sum = next->isCache ? cached : held;
            sum = checkedAdd(sum, activationBytes(document_.inference().types[next->value], binding));
        }
        const MaybeInt alive = checkedAdd(profile[step], held);
        if (!alive || !cached) return std::nullopt;
        if (*alive <= fullest.cache + fullest.activations) continue;
        fullest.cache = std::min(*cached, *alive);
        fullest.activations = *alive - fullest.cache;
    }
    return fullest;
}

std::optional<Footprint> FootprintModel::at(const Binding& binding) const {
    if (const LanguageSummary* language = document_.language()) {
        const MaybeInt cache = language->language().generates ? language->cacheBytes(binding, cacheDType_) : 0;
        if (!cache || !language->weightBytes()) return std::nullopt;
        return Footprint{*language->weightBytes(), *cache, 0};
    }
    if (document_.model().holdsOnlyWeights()) return Footprint{.weights = document_.cost().weightBytes()};
    if (binding.firstBroken()) return std::nullopt;
    if (const std::optional<Footprint> exact = ofGraph(binding)) return exact;
    const std::optional<Binding> sized = document_.inferredAt(binding);
    if (const std::optional<Footprint> exact = sized ? ofGraph(*sized) : std::nullopt) return exact;
    const std::optional<Binding> fullest = atCostliestData(sized.value_or(binding));
    return fullest ? ofGraph(*fullest) : std::nullopt;
}

std::string FootprintModel::whyUnknown(const Binding& binding) const {
    const LanguageSummary* language = document_.language();
    if (!language) return binding.firstBroken() ? "the model cannot run at these sizes" : "some shapes are unknown";
    if (!language->doubts().empty()) return "the layers are in doubt";
    return language->weightBytes() ? "the cache is too large to count" : "the size of the weights is unknown";
}

std::string FootprintModel::method() const {
    if (const LanguageSummary* language = document_.language()) {
        return fmt::format(
            "The weights{}, and the keys and values in {}. Activations{} are not counted, since the file has no graph.",
            language->isEstimated() && language->check().agreeing == 0 ? " as the configuration suggests"
                                                                       : " as stored",
            infoOf(language->cacheDType(cacheDType_)).name,
            language->hasOtherState() ? " and the fixed states of the other layers" : "");
    }
    if (document_.model().holdsOnlyWeights()) return "Only the weights, since the file has no graph.";
    return "This is the stored weights, plus the most memory that tensors use at one time. Inputs count for the whole "
           "run, so a cache that is copied counts twice. A runtime adds workspace, and saves by fusing.";
}

Int parseBudget(std::string_view text) {
    constexpr double kLargestBudget = 0x1p62;
    const std::string lower = asciiLower(trimmed(text));
    double number = 0;
    const char* const end = std::from_chars(lower.data(), lower.data() + lower.size(), number).ptr;
    const std::string_view unit = trimmed(end);
    const std::size_t prefix = unit.empty() ? std::string_view::npos : std::string_view("kmgt").find(unit.front());
    const bool hasPrefix = prefix != std::string_view::npos;
    const std::string_view rest = unit.substr(hasPrefix ? 1 : 0);
    const double factor = hasPrefix ? std::pow(rest == "b" ? 1000 : 1024, prefix + 1) : 1;
    const bool isUnit = rest.empty() || hasWord(hasPrefix ? "b i ib" : "b byte bytes", rest);
    const bool isInRange = number * factor >= 1 && number * factor <= kLargestBudget;
    if (!isUnit || !isInRange)
        throw Error(fmt::format("\"{}\" is no budget; write one like 8 GiB or 512 MB", shortened(text, 40)));
    return std::llround(number * factor);
}

} // namespace shapescope
