#include "core/layout/passages.h"

#include <algorithm>

namespace shapescope {
namespace {

constexpr std::size_t kLinksPerBlock = 3;
constexpr std::size_t kUsualStepsPerUnit = 3;

class PassageMaker {
public:
    explicit PassageMaker(Outline& outline) : outline_(outline) {}

    void run() {
        const FoldedGraph& folded = outline_.folded;
        steps_.reserve(kUsualStepsPerUnit * folded.units.size());
        for (const UnitId id : folded.units.ids()) {
            for (const ValueId wire : folded.units[id].wires)
                connect(wire, outline_.places[folded.sourceOf[wire]], outline_.places[id]);
            for (const ValueId link : *folded.units[id].links) noteLink(link, id);
        }
        std::ranges::sort(steps_);
        steps_.erase(std::ranges::unique(steps_).begin(), steps_.end());
        gather();
    }

private:
    /// One wire's way through one block.
    struct Step {
        BlockId block;
        ValueId value;
        int from;
        int to;

        auto operator<=>(const Step&) const = default;
    };

    /// The steps of one value through one block become a passage.
    void gather() {
        const auto ends = std::make_shared<std::vector<int>>(steps_.size());
        std::ranges::transform(steps_, ends->begin(), &Step::to);
        outline_.passageEnds = ends;
        std::vector<Passage> passages;
        for (std::size_t first = 0, next = 1; first < steps_.size(); ++next) {
            const Step& step = steps_[first];
            const bool endsBlock = next == steps_.size() || steps_[next].block != step.block;
            if (!endsBlock && steps_[next].value == step.value) continue;
            passages.push_back({step.value, step.from, std::span(*ends).subspan(first, next - first)});
            first = next;
            if (!endsBlock) continue;
            outline_.blocks[step.block].passages = passages; // a copy has no spare room
            passages.clear();
        }
    }

    void connect(ValueId value, Place from, Place to) {
        while (from.block != to.block) {
            if (outline_.blocks[from.block].depth > outline_.blocks[to.block].depth) {
                steps_.push_back({from.block, value, from.index, Passage::kBorder});
                from = outline_.blocks[from.block].place;
            } else {
                steps_.push_back({to.block, value, Passage::kBorder, to.index});
                to = outline_.blocks[to.block].place;
            }
        }
        steps_.push_back({from.block, value, from.index, to.index});
    }

    void noteLink(ValueId value, UnitId user) {
        const BlockId home = outline_.places[outline_.folded.sourceOf[value]].block;
        for (BlockId id = outline_.places[user].block; !outline_.contains(id, home);
             id = outline_.blocks[id].place.block) {
            std::vector<ValueId>& links = outline_.blocks[id].links.edit();
            if (links.size() < kLinksPerBlock && std::ranges::count(links, value) == 0) links.push_back(value);
        }
    }

    Outline& outline_;
    std::vector<Step> steps_;
};

} // namespace

void addPassages(Outline& outline) {
    PassageMaker(outline).run();
}

} // namespace shapescope
