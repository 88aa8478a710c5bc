#include "core/layout/passages.h"

#include <algorithm>

namespace shapescope {
namespace {

constexpr std::size_t kLinksPerBlock = 3;

class PassageMaker {
public:
    explicit PassageMaker(Outline& outline) : outline_(outline) {}

    void run() {
        const FoldedGraph& folded = outline_.folded;
        // By value, so that one value's passages through a block are made together.
        std::vector<std::pair<ValueId, UnitId>> wires;
        for (const UnitId id : folded.units.ids()) {
            for (const ValueId wire : folded.units[id].wires) wires.emplace_back(wire, id);
            for (const ValueId link : *folded.units[id].links) noteLink(link, id);
        }
        std::sort(wires.begin(), wires.end());
        for (const auto& [value, user] : wires)
            connect(value, outline_.places[folded.sourceOf[value]], outline_.places[user]);
        for (Block& block : outline_.blocks) {
            for (Passage& passage : block.passages) {
                std::ranges::sort(passage.to);
                passage.to.erase(std::unique(passage.to.begin(), passage.to.end()), passage.to.end());
            }
        }
    }

private:
    void add(BlockId block, ValueId value, int from, int to) {
        std::vector<Passage>& passages = outline_.blocks[block].passages;
        if (passages.empty()) passages.reserve(outline_.blocks[block].members.size() + 1); // what a chain needs
        if (passages.empty() || passages.back().value != value) passages.push_back({value, from, {}});
        passages.back().to.push_back(to);
    }

    void connect(ValueId value, Place from, Place to) {
        while (from.block != to.block) {
            if (outline_.blocks[from.block].depth > outline_.blocks[to.block].depth) {
                add(from.block, value, from.index, Passage::kBorder);
                from = outline_.blocks[from.block].place;
            } else {
                add(to.block, value, Passage::kBorder, to.index);
                to = outline_.blocks[to.block].place;
            }
        }
        add(from.block, value, from.index, to.index);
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
};

} // namespace

void addPassages(Outline& outline) {
    PassageMaker(outline).run();
}

} // namespace shapescope
