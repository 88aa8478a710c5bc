#include "core/layout/scene.h"

#include <algorithm>
#include <cmath>

namespace shapescope {
namespace {

struct Located {
    Member member;
    Rect rect; ///< before turning
};

std::optional<Located> locate(const Scene& scene, Member member) {
    const Outline& outline = scene.outline();
    if (!member.unit && !member.block) return std::nullopt;
    std::vector<Member> path;
    for (; member.block != scene.root->block; member = {.block = outline.placeOf(member).block}) {
        if (member.block == Outline::kRoot) return std::nullopt;
        path.push_back(member);
    }
    const Level* level = scene.root.get();
    Located found{member, {0, 0, level->arrangement->size.width, level->arrangement->size.height}};
    for (auto step = path.rbegin(); step != path.rend() && level; ++step) {
        const auto index = static_cast<std::size_t>(outline.placeOf(*step).index);
        found = {*step, level->arrangement->boxes[index].moved(found.rect.origin())};
        level = level->inner[index].get();
    }
    return found;
}

bool touches(const Segment& segment, Point point, double tolerance) {
    if (point.y < segment.from.y || point.y > segment.to.y) return false;
    const auto [left, right] = std::minmax({segment.xAt(point.y - tolerance), segment.xAt(point.y + tolerance)});
    return point.x >= left - tolerance && point.x <= right + tolerance;
}

Hit hitOnCard(const Scene& scene, Member member, Point point, double width) {
    const double fromTop = point.y;
    const Card card = scene.source->cardWriter().card(member, nullptr);
    const double row =
        std::floor((fromTop - (member.block ? metrics::kClosedBlock - 4 : metrics::kHeader + 2)) / metrics::kRow);
    if (row < 0 || row >= static_cast<double>(card.rows.size())) return {member};
    return {member,
            card.rows[static_cast<std::size_t>(row)].value,
            card.rows[static_cast<std::size_t>(row)].body,
            {},
            {-point.x, -metrics::kRow / 2, width, metrics::kRow}};
}

Hit hitWithin(const Scene& scene, const Level& level, Point point, double tolerance) {
    const Block& block = scene.outline().blocks[level.block];
    const Arrangement& arrangement = *level.arrangement;
    Hit hit{.within = level.block};
    for (const Band& band : level.bandsBetween(point.y, point.y)) {
        for (const int box : band.boxes) {
            const auto index = static_cast<std::size_t>(box);
            const Rect& rect = arrangement.boxes[index];
            if (!rect.contains(point)) continue;
            const Point local{point.x - rect.x, point.y - rect.y};
            if (level.inner[index]) return hitWithin(scene, *level.inner[index], local, tolerance);
            hit = hitOnCard(scene, block.members[index], turned(local, scene.direction()),
                            turned(rect, scene.direction()).width);
            hit.within = level.block;
            return hit;
        }
        for (const int net : band.labels) {
            const Rect& label = arrangement.labels[static_cast<std::size_t>(net)];
            if (!label.contains(point)) continue;
            hit.value = block.passages[static_cast<std::size_t>(net)].value;
            hit.text = turned(label.moved({-point.x, -point.y}), scene.direction());
        }
        for (const Segment& segment : band.segments) {
            if (!hit.value && touches(segment, point, tolerance))
                hit.value = block.passages[static_cast<std::size_t>(segment.net)].value;
        }
    }
    if (!hit.value && level.block != Outline::kRoot && turned(point, scene.direction()).y <= metrics::kBlockHeader)
        hit.member.block = level.block;
    return hit;
}

/// A column of closed blocks is calmer at one width. A block with wide rows stays the exception.
void alignClosedBlocks(const Block& block, const Level& level, std::vector<Extent>& boxes) {
    constexpr double kWidestInColumn = 340;
    const auto isClosed = [&](std::size_t i) { return block.members[i].block && !level.inner[i]; };
    auto closed = std::views::iota(std::size_t{0}, boxes.size()) | std::views::filter(isClosed);
    double widest = 0;
    for (const std::size_t i : closed)
        widest = std::max(widest, boxes[i].width <= kWidestInColumn ? boxes[i].width : 0);
    for (const std::size_t i : closed) boxes[i].width = std::max(boxes[i].width, widest);
}

/// Ranks rather than places, so that like blocks still share one arrangement.
std::vector<int> ranksOf(const std::vector<double>& places) {
    std::vector<double> sorted = places;
    std::ranges::sort(sorted);
    std::vector<int> ranks;
    for (const double place : places)
        ranks.push_back(static_cast<int>(std::ranges::lower_bound(sorted, place) - sorted.begin()));
    return ranks;
}

/// By the block's passages: where each arrived at its box, while that was closed in `outer`.
std::vector<double> arrivalsAt(const Outline& outline, const Level& outer, BlockId id) {
    const Block& block = outline.blocks[id];
    const std::vector<Passage>& outside = outline.blocks[outer.block].passages;
    const double top = outer.arrangement->boxes[static_cast<std::size_t>(block.place.index)].y;
    std::vector<double> places(block.passages.size(), 0);
    for (const Band& band : outer.bandsBetween(top, top)) {
        for (const Segment& segment : band.segments) {
            if (segment.sink != block.place.index) continue;
            const ValueId value = outside[static_cast<std::size_t>(segment.net)].value;
            const auto inside = std::ranges::lower_bound(block.passages, value, {}, &Passage::value);
            places[static_cast<std::size_t>(inside - block.passages.begin())] = segment.to.x;
        }
    }
    return places;
}

} // namespace

std::span<const Band> Level::bandsBetween(double from, double to) const {
    const std::vector<Band>& bands = arrangement->bands;
    const auto first = std::ranges::lower_bound(bands, from, {}, &Band::bottom);
    return {first, std::ranges::upper_bound(first, bands.end(), to, {}, &Band::top)};
}

Rect Scene::bounds() const {
    return turned(Rect{0, 0, root->arrangement->size.width, root->arrangement->size.height}, direction());
}

Member Scene::visible(Member member) const {
    const auto found = locate(*this, member);
    return found ? found->member : Member();
}

std::optional<Rect> Scene::rectOf(Member member) const {
    const auto found = locate(*this, member);
    return found ? std::optional(turned(found->rect, direction())) : std::nullopt;
}

Hit Scene::hitAt(Point point, double tolerance) const {
    return bounds().contains(point) ? hitWithin(*this, *root, turned(point, direction()), tolerance) : Hit();
}

SceneBuilder::SceneBuilder(std::shared_ptr<const SceneSource> source, TextWidth textWidth)
    : source_(std::move(source)),
      textWidth_(std::move(textWidth)),
      writer_(source_->cardWriter()),
      latest_(source_->outline->blocks.size()) {}

Scene SceneBuilder::build(const OpenBlocks& open, BlockId root, const Progress& progress) {
    const std::scoped_lock lock(mutex_);
    done_ = 0;
    Scene scene{source_, level(root, open, progress)};
    arrangements_.clear();
    if (root != Outline::kRoot) {
        Level alone = *scene.root;
        alone.arrangement = std::make_shared<const Arrangement>(arrange(describe(alone, true), progress));
        scene.root = std::make_shared<const Level>(std::move(alone));
    }
    return scene;
}

std::shared_ptr<const Level> SceneBuilder::level(BlockId id, const OpenBlocks& open, const Progress& progress) {
    const Outline& outline = *source_->outline;
    Level fresh{id, {}, {}};
    for (const Member member : outline.blocks[id].members) {
        fresh.inner.push_back(member.block && open[member.block] ? level(member.block, open, progress) : nullptr);
    }
    if (latest_[id] && latest_[id]->inner == fresh.inner) return latest_[id];
    if (++done_ % 64 == 0) progress.report("Laying out", done_, outline.blocks.size());

    LayeredGraph graph = describe(fresh, false);
    recallSides(id, graph);
    const std::size_t hash = graph.hash();
    for (auto [at, end] = arrangements_.equal_range(hash); at != end && !fresh.arrangement; ++at) {
        if (at->second.first == graph) fresh.arrangement = at->second.second;
    }
    if (!fresh.arrangement) {
        fresh.arrangement = std::make_shared<const Arrangement>(arrange(graph, progress));
        arrangements_.emplace(hash, std::pair(std::move(graph), fresh.arrangement));
    }
    return latest_[id] = std::make_shared<const Level>(std::move(fresh));
}

void SceneBuilder::recallSides(BlockId id, LayeredGraph& graph) const {
    const Outline& outline = *source_->outline;
    if (latest_[id]) {
        std::vector<double> centres;
        for (const Rect& box : latest_[id]->arrangement->boxes) centres.push_back(box.x + box.width / 2);
        graph.formerBoxes = ranksOf(centres);
        graph.formerEntries = ranksOf(latest_[id]->arrangement->entries);
    } else if (const BlockId outer = outline.blocks[id].place.block; outer && latest_[outer]) {
        graph.formerEntries = ranksOf(arrivalsAt(outline, *latest_[outer], id));
    }
}

LayeredGraph SceneBuilder::describe(const Level& level, bool standsAlone) {
    const Outline& outline = *source_->outline;
    const Block& block = outline.blocks[level.block];
    const Direction direction = source_->display.direction;
    LayeredGraph graph;
    graph.margin = metrics::kBlockMargin;
    if (level.block != Outline::kRoot) {
        const double title =
            std::ceil((metrics::kDisclosure + textWidth_(CardWriter::blockName(block), Font::Title) + 8) / 16) * 16;
        (direction == Direction::Down ? graph.header : graph.sideHeader) =
            metrics::kBlockHeader - (direction == Direction::Down ? 4 : graph.margin);
        (direction == Direction::Down ? graph.titleWidth : graph.minLength) =
            title + (direction == Direction::Down ? 0 : 2 * graph.margin);
    }
    std::vector<Extent>& closed = closedSizes_.try_emplace(level.block, block.members.size()).first->second;
    for (std::size_t i = 0; i < block.members.size(); ++i) {
        if (!level.inner[i] && closed[i].width == 0)
            closed[i] = turned(writer_.measure(block.members[i], textWidth_), direction);
        graph.boxes.push_back(level.inner[i] ? level.inner[i]->arrangement->size : closed[i]);
    }
    if (direction == Direction::Down) alignClosedBlocks(block, level, graph.boxes);
    const auto end = [&](int member, ValueId value, bool arriving) -> LayeredGraph::End {
        const Level* inner = member == Passage::kBorder ? nullptr : level.inner[static_cast<std::size_t>(member)].get();
        if (!inner) return {member};
        const std::vector<Passage>& passages = outline.blocks[inner->block].passages; // sorted by value
        const auto net =
            static_cast<std::size_t>(std::ranges::lower_bound(passages, value, {}, &Passage::value) - passages.begin());
        return {member, (arriving ? inner->arrangement->entries : inner->arrangement->exits)[net]};
    };
    constexpr int kCrowd = 3;
    std::vector<int> arrivals(block.members.size(), 0);
    for (const Passage& passage : block.passages) {
        for (const int member : passage.to) {
            if (member != Passage::kBorder && passage.from != Passage::kBorder)
                ++arrivals[static_cast<std::size_t>(member)];
        }
    }
    for (const Passage& passage : block.passages) {
        LayeredGraph::Net& net =
            graph.nets.emplace_back(LayeredGraph::Net{end(passage.from, passage.value, false), {}});
        for (const int member : passage.to) net.sinks.push_back(end(member, passage.value, true));
        // A value is labelled where it first comes into view.
        if ((passage.from == Passage::kBorder && !standsAlone) || net.source.port) continue;
        const bool crowded = std::ranges::any_of(passage.to, [&](int member) {
            return member != Passage::kBorder && arrivals[static_cast<std::size_t>(member)] >= kCrowd;
        });
        net.label = turned(writer_.measureLabel(passage.value, textWidth_, crowded || direction == Direction::Right),
                           direction);
    }
    return graph;
}

} // namespace shapescope
