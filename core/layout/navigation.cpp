#include "core/layout/navigation.h"

#include <algorithm>
#include <cmath>

namespace shapescope {
namespace {

void addSinks(const Scene& scene, BlockId id, ValueId value, std::vector<Member>& found) {
    const Block& block = scene.outline().blocks[id];
    const auto passage = std::ranges::lower_bound(block.passages, value, {}, &Passage::value);
    for (const int index : passage->to) {
        if (index == Passage::kBorder) {
            if (id != scene.root->block) addSinks(scene, block.place.block, value, found);
            continue;
        }
        const Member member = block.members[static_cast<std::size_t>(index)];
        const bool isOpen =
            member.block && scene.visible(scene.outline().blocks[member.block].members.front()) != member;
        if (isOpen) {
            addSinks(scene, member.block, value, found);
        } else {
            found.push_back(member);
        }
    }
}

Rect uprightRect(const Scene& scene, Member member) {
    return turned(scene.rectOf(member).value_or(Rect()), scene.direction());
}

} // namespace

std::vector<Member> neighbours(const Scene& scene, Member member, Flow flow) {
    const Outline& outline = scene.outline();
    const Place place = outline.placeOf(member);
    std::vector<Member> found;
    if (!place.block) return found;
    for (const Passage& passage : outline.blocks[place.block].passages) {
        if (flow == Flow::Downstream && passage.from == place.index) addSinks(scene, place.block, passage.value, found);
        if (flow == Flow::Upstream && std::ranges::binary_search(passage.to, place.index)) {
            found.push_back(scene.visible({outline.folded.sourceOf[passage.value]}));
        }
    }
    std::erase(found, Member());
    std::ranges::sort(found, {},
                      [&](Member each) { return std::tuple(uprightRect(scene, each).x, each.unit, each.block); });
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
}

Member beside(const Scene& scene, Member member, int step) {
    const BlockId parent = scene.outline().placeOf(member).block;
    if (!parent) return {};
    const Rect own = uprightRect(scene, member);
    Member nearest;
    double least = scene.bounds().width + scene.bounds().height;
    for (const Member other : scene.outline().blocks[parent].members) {
        const Rect rect = uprightRect(scene, other);
        const double distance = (rect.x - own.x) * step;
        if (rect.y >= own.bottom() || own.y >= rect.bottom() || distance <= 0 || distance >= least) continue;
        least = distance;
        nearest = other;
    }
    return nearest;
}

Member counterpart(const Scene& from, Member member, const Scene& to) {
    if (&from.outline() == &to.outline()) return member;
    if (member.block) return {.block = to.outline().find(from.outline().blocks[member.block].path)};
    const Unit& unit = from.outline().folded.units[member.unit];
    const Model& before = from.source->document->model();
    const Model& after = to.source->document->model();
    const Graph& graph = after.graphs[to.outline().folded.graph];
    for (const NodeId id : graph.nodes) {
        if (unit.node && after.nodes[id].name == before.nodes[unit.node].name) return {to.outline().folded.unitOf[id]};
    }
    for (const ValueId id : graph.inputs) {
        if (unit.value && after.values[id].name == before.values[unit.value].name)
            return {to.outline().folded.sourceOf[id]};
    }
    return {};
}

Member nearestBox(const Scene& scene, Point point) {
    constexpr double kReach = 400;
    Point at = turned(point, scene.direction());
    Member nearest;
    for (const Level* level = scene.root.get(); level;) {
        std::optional<std::size_t> best;
        double least = HUGE_VAL;
        for (const Band& band : level->bandsBetween(at.y - kReach, at.y + kReach)) {
            for (const int box : band.boxes) {
                const Rect& rect = level->arrangement->boxes[static_cast<std::size_t>(box)];
                const double distance = std::hypot(at.x - std::clamp(at.x, rect.x, rect.right()),
                                                   at.y - std::clamp(at.y, rect.y, rect.bottom()));
                if (distance >= least) continue;
                least = distance;
                best = box;
            }
        }
        if (!best) break;
        nearest = scene.outline().blocks[level->block].members[*best];
        at = {at.x - level->arrangement->boxes[*best].x, at.y - level->arrangement->boxes[*best].y};
        level = level->inner[*best].get();
    }
    return nearest;
}

} // namespace shapescope
