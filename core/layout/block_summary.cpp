#include "core/layout/block_summary.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "core/analysis/metric.h"
#include "core/analysis/precision.h"
#include "core/base/text.h"
#include "core/formats/catalogue.h"
#include "core/layout/layers.h"

namespace shapescope {
namespace {

constexpr std::size_t kLongestPhrase = 34;
constexpr std::size_t kMostInSequence = 3;

template <typename Key>
void countIn(std::vector<std::pair<Key, Int>>& counts, Key key) {
    const auto found = std::ranges::find(counts, key, &std::pair<Key, Int>::first);
    if (found == counts.end()) return counts.push_back({key, 1});
    found->second += 1;
}

/// Joins as many of the parts as fit on a card, and takes those from the list.
std::string takePhrase(std::vector<std::string>& parts, std::size_t most) {
    std::string phrase;
    for (std::size_t taken = 0; taken < most && !parts.empty(); ++taken) {
        if (taken > 0 && phrase.size() + parts.front().size() > kLongestPhrase) break;
        phrase += (taken > 0 ? " · " : "") + shortened(parts.front(), kLongestPhrase);
        parts.erase(parts.begin());
    }
    return phrase;
}

class Summariser {
public:
    Summariser(const Model& model, const Inference& inference, const Outline& outline, GraphId within = {})
        : model_(model), inference_(inference), outline_(outline), reader_(model, inference, within) {}

    void addBlock(BlockId block) {
        for (const Member member : outline_.blocks[block].members) {
            const NodeId node = member.unit ? outline_.folded.units[member.unit].node : NodeId();
            if (member.block) addBlock(member.block);
            if (!node) continue;
            addCost(node);
            addNode(node, 0);
        }
    }

    void addBody(GraphId body, int depth) {
        for (const NodeId node : model_.graphs[body].order) addNode(node, depth);
    }

    NodeId firstNode() const { return first_; }

    /// A class takes the title, and what would have been the title becomes the detail.
    BlockSummary finish(std::string_view className) {
        const auto order = [](const Tally& each) {
            return std::tuple(each.first.rank, each.first.family != Family::Attention, -each.count);
        };
        std::ranges::stable_sort(tallies_, {}, order);
        std::ranges::stable_sort(summary_.makeup, std::greater(), &std::pair<Family, Int>::second);
        if (tallies_.empty()) return std::move(summary_);
        const Layer& main = tallies_.front().first;
        summary_.family = main.family;
        summary_.isPlumbing = main.rank == Layer::Rank::Plumbing;
        summary_.doesWork = main.rank == Layer::Rank::Worker;
        const auto& dtypes = workDTypes_.empty() ? otherDTypes_ : workDTypes_;
        summary_.dtype = std::ranges::max(dtypes, {}, &std::pair<DType, Int>::second).first;

        const auto isLayer = [](const Tally& each) { return each.first.rank != Layer::Rank::Plumbing; };
        const auto kinds = static_cast<std::size_t>(std::ranges::count_if(tallies_, isLayer));
        const bool repeatsItself = kinds == 1 && sequence_.size() > 1;
        // An attention's products are its parts, and must not come before it.
        const bool hasParts = main.family == Family::Attention && kinds > 1;
        const bool isSequence = kinds > 0 && !repeatsItself && !hasParts && sequence_.size() <= kMostInSequence;
        std::vector<std::string> parts = isSequence ? sequenceParts() : tallyParts();
        const std::size_t inTitle = isSequence ? kMostInSequence : (kinds == 1 ? 1 : 2);
        summary_.title = className.empty() ? takePhrase(parts, inTitle) : className;
        if (isSequence && className.empty()) addChannels(parts);
        if (isSequence && parts.empty()) parts = tallyParts(kinds);
        summary_.detail = takePhrase(parts, kMostInSequence);
        return std::move(summary_);
    }

private:
    struct Tally {
        Layer first;
        Int count = 0;
    };

    void addCost(NodeId node) {
        const Expr macs = inference_.nodes[node].macs;
        if (macs == 0) return;
        std::size_t position = summary_.costs.size();
        if (macs.known()) position = costPositions_.try_emplace(macs, position).first->second;
        if (position == summary_.costs.size()) summary_.costs.emplace_back(node, 0);
        summary_.costs[position].second += 1;
    }

    /// A call and a delegate stand for what they hold. A loop or a branch is worth naming as well.
    void addNode(NodeId id, int depth) {
        constexpr int kDeepestBody = 3;
        constexpr std::size_t kMostNodesInBodies = 20000;
        const Node& node = model_.nodes[id];
        if (!first_) first_ = id;
        const Operator* op = inference_.nodes[id].op;
        bool isLookedInto = false;
        if (!op || op->family == Family::Control) {
            for (const auto& [role, body] : node.bodies()) {
                nodesInBodies_ += model_.graphs[body].nodes.size();
                isLookedInto = depth < kDeepestBody && nodesInBodies_ <= kMostNodesInBodies;
                if (isLookedInto) addBody(body, depth + 1);
            }
        }
        if (isLookedInto && (node.function || hasTrait(op, Trait::Delegates))) return;
        const bool onlyAsserts = op && op->outputs.empty();
        if (!onlyAsserts && !reader_.endsLayer(id)) addLayer(reader_.layerAt(id));
    }

    void addLayer(const Layer& layer) {
        constexpr std::size_t kMostNames = 64;
        const auto found = std::ranges::find_if(tallies_, [&](const Tally& each) {
            return each.first.rank == layer.rank && each.first.name == layer.name;
        });
        if (found != tallies_.end()) found->count += 1;
        if (found == tallies_.end() && tallies_.size() < kMostNames) tallies_.push_back({layer, 1});
        if (layer.rank != Layer::Rank::Plumbing && sequence_.size() <= kMostInSequence) sequence_.push_back(layer);
        countIn(summary_.makeup, layer.family);
        const bool works = layer.rank == Layer::Rank::Worker;
        countIn(works ? workDTypes_ : otherDTypes_, computedDType(model_, inference_, outline_.folded, layer.node));
        for (const ValueId output : model_.nodes[layer.node].outputs) {
            if (output) summary_.dynamism = std::max(summary_.dynamism, inference_.types[output].dynamism);
        }
    }

    std::vector<std::string> sequenceParts() const {
        std::vector<std::string> parts;
        for (const Layer& layer : sequence_) parts.push_back(reader_.describe(layer));
        return parts;
    }

    std::vector<std::string> tallyParts(std::size_t first = 0) const {
        std::vector<std::string> parts;
        for (const auto& [layer, count] : std::span(tallies_).subspan(first)) {
            const std::string text = count == 1 ? reader_.describe(layer) : std::string(layer.name);
            parts.push_back(count == 1 ? text : withThousands(count) + " " + text);
        }
        return parts;
    }

    void addChannels(std::vector<std::string>& parts) const {
        std::vector<std::optional<std::pair<Int, Int>>> steps;
        for (const Layer& layer : sequence_) {
            if (layer.rank == Layer::Rank::Worker) steps.push_back(reader_.channels(layer));
        }
        const bool isChain =
            steps.size() == 1 || (steps.size() == 2 && steps[0] && steps[1] && steps[0]->second == steps[1]->first);
        if (!isChain || !steps.front()) return;
        const char* noun = summary_.family == Family::Convolution ? "channels" : "features";
        parts.push_back(fmt::format("{} → {} {}", steps.front()->first, steps.back()->second, noun));
    }

    const Model& model_;
    const Inference& inference_;
    const Outline& outline_;
    LayerReader reader_;
    BlockSummary summary_;
    NodeId first_;
    std::vector<Tally> tallies_;
    std::vector<Layer> sequence_; ///< the first few layers
    std::vector<std::pair<DType, Int>> workDTypes_;
    std::vector<std::pair<DType, Int>> otherDTypes_;
    std::unordered_map<Expr, std::size_t> costPositions_;
    std::size_t nodesInBodies_ = 0;
};

/// Empty also for a mere container, whose class says less than its content.
std::string_view classOfModule(const Model& model, ScopeId scope, NodeId inside) {
    if (!scope || !inside) return {};
    std::string path = model.scopePath(scope);
    std::ranges::replace(path, '/', '.');
    const auto recorded = flavourOf(model.format).moduleClass;
    std::string_view name = recorded ? recorded(model.nodes[inside], path) : lookUp(model.metadata, "module " + path);
    name.remove_prefix(name.rfind('.') + 1);
    return hasWord("Sequential ModuleList ModuleDict Module", name) ? std::string_view() : name;
}

BlockSummary summarise(const Model& model, const Inference& inference, const Outline& outline, BlockId id) {
    const Block& block = outline.blocks[id];
    Summariser summariser(model, inference, outline);
    summariser.addBlock(id);
    BlockSummary summary = summariser.finish(classOfModule(model, block.module, summariser.firstNode()));
    if (!block.isSeries()) return summary;
    const BlockId first = block.members.front().block;
    const auto isLikeFirst = [&](Member member) {
        return member.block && outline.blocks[member.block].signature == outline.blocks[first].signature;
    };
    if (std::ranges::all_of(block.members, isLikeFirst)) {
        const std::string& each = summaryOf(model, inference, outline, first).title;
        const bool isCounted = each.find(' ') != std::string::npos;
        summary.title = fmt::format(isCounted ? fmt::runtime("{} × ({})") : fmt::runtime("{} × {}"),
                                    withThousands(std::ssize(block.members)), each);
    }
    summary.detail = *block.like;
    return summary;
}

/// The lock is not held while it works, since one summary may ask for another.
template <typename Key, typename Make>
const BlockSummary& remembered(std::mutex& mutex, std::unordered_map<Key, BlockSummary>& known, Key key, Make make) {
    std::unique_lock lock(mutex);
    if (const auto found = known.find(key); found != known.end()) return found->second;
    lock.unlock();
    BlockSummary summary = make();
    lock.lock();
    return known.try_emplace(key, std::move(summary)).first->second;
}

} // namespace

const BlockSummary& summaryOf(const Model& model, const Inference& inference, const Outline& outline, BlockId block) {
    SummaryCache& cache = *outline.summaries;
    return remembered(cache.mutex, cache.ofBlock, block, [&] { return summarise(model, inference, outline, block); });
}

const BlockSummary& summaryOf(const Model& model, const Inference& inference, const Outline& outline, GraphId body) {
    return remembered(outline.summaries->mutex, outline.summaries->ofBody, body, [&] {
        Summariser summariser(model, inference, outline, body);
        summariser.addBody(body, 1);
        return summariser.finish({});
    });
}

DType computedDType(const Model& model, const Inference& inference, const FoldedGraph& folded, NodeId node) {
    if (const std::optional<Precision> precision = precisionOf(model, inference, node)) return precision->computed;
    const std::vector<ValueId>& outputs = model.nodes[node].outputs;
    const auto result = std::ranges::find_if(outputs, [](ValueId output) { return !!output; });
    return result == outputs.end() ? DType::Unknown : folded.lineDType(inference, *result);
}

CostShares::CostShares(const Model& model, const Inference& inference, const Outline& outline, const Binding& binding)
    : model_(model),
      inference_(inference),
      outline_(outline),
      binding_(binding),
      total_(sumOf(summaryOf(model, inference, outline, Outline::kRoot).costs)) {}

CostShares::Sum CostShares::sumOf(std::span<const std::pair<NodeId, Int>> costs) const {
    Sum sum;
    for (const auto& [node, count] : costs) {
        const MaybeInt each = multiplyAddsMetric()->ofNode(model_, inference_, binding_, node);
        sum.known += static_cast<double>(each.value_or(0)) * static_cast<double>(count);
        sum.isWhole = sum.isWhole && each;
    }
    return sum;
}

std::string CostShares::text(Member member) const {
    const NodeId node = member.unit ? outline_.folded.units[member.unit].node : NodeId();
    if (total_.known == 0 || (member.unit && !node)) return {};
    const Sum part = node ? sumOf(std::array{std::pair(node, Int{1})})
                          : sumOf(summaryOf(model_, inference_, outline_, member.block).costs);
    if (!part.isWhole) return "?%";
    if (part.known == 0) return {};
    const double percent = 100 * part.known / total_.known;
    if (percent < 1) return "<1%";
    return total_.isWhole ? fmt::format("{:.0f}%", percent) : fmt::format("≤{:.0f}%", std::ceil(percent));
}

} // namespace shapescope
