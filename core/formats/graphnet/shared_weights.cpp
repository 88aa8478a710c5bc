#include "core/formats/graphnet/shared_weights.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "core/model/remarks.h"

namespace shapescope::graphnet {
namespace {

std::string typeKeyOf(const Value& weight) {
    return fmt::format("{} {}", infoOf(weight.constant->dtype).name, fmt::join(weight.constant->dims, ","));
}

/// Its name in the model if the sample has that, and else its recorded statistics. Empty if it has neither.
std::string identityKeyOf(const Value& weight) {
    const Metadata& facts = weight.metadata;
    if (!lookUp(facts, "name").empty()) return fmt::format("{} {}", typeKeyOf(weight), lookUp(facts, "name"));
    if (lookUp(facts, "mean").empty()) return {};
    return fmt::format("{} {} {} {} {}", typeKeyOf(weight), lookUp(facts, "mean"), lookUp(facts, "deviation"),
                       lookUp(facts, "minimum"), lookUp(facts, "maximum"));
}

class SharedWeights {
public:
    explicit SharedWeights(Model& model) : model_(model) {}

    void add(const Graph& graph) {
        std::vector<ValueId> weights;
        std::string layout;
        for (const ValueId id : graph.values) {
            const Value& value = model_.values[id];
            if (value.kind != ValueKind::Weight || !value.constant) continue;
            weights.push_back(id);
            layout += fmt::format("{} {} {};", value.name, lookUp(value.metadata, "name"), typeKeyOf(value));
        }
        // Training changes the statistics between captures, but not the list of weights.
        const auto [same, isNew] = byLayout_.try_emplace(layout, weights);
        for (std::size_t i = 0; !isNew && i < std::min(weights.size(), same->second.size()); ++i)
            tie(weights[i], same->second[i]);
        if (isNew) tieOneByOne(weights);
    }

private:
    void tie(ValueId later, ValueId first) { markTied(model_.values[later], model_.values[first].name); }

    /// Several weights of one graph can look alike, so each earlier one stands for only one of them.
    void tieOneByOne(const std::vector<ValueId>& weights) {
        std::map<std::string, std::size_t> taken;
        for (const ValueId id : weights) {
            const std::string key = identityKeyOf(model_.values[id]);
            if (key.empty()) continue;
            std::vector<ValueId>& alike = byIdentity_[key];
            const std::size_t position = taken[key]++;
            if (position < alike.size()) {
                tie(id, alike[position]);
            } else {
                alike.push_back(id);
            }
        }
    }

    Model& model_;
    std::map<std::string, std::vector<ValueId>> byLayout_;
    std::map<std::string, std::vector<ValueId>> byIdentity_;
};

} // namespace

void tieSharedWeights(Model& model) {
    SharedWeights shared(model);
    for (const Graph& graph : model.graphs) shared.add(graph);
}

} // namespace shapescope::graphnet
