#include "core/layout/blocks.h"

#include <fmt/format.h>
#include <algorithm>
#include <queue>

#include "core/base/text.h"
#include "core/layout/attention_stretches.h"
#include "core/layout/block_summary.h"
#include "core/layout/grouping.h"
#include "core/layout/long_lines.h"
#include "core/layout/passages.h"
#include "core/layout/stages.h"

namespace shapescope {
namespace {

/// Units that become one member: all of a module, or as much of it as can run without a break.
struct Part {
    ScopeId scope; ///< empty for a unit on its own
    std::vector<UnitId> units;
};

std::string withoutDigits(std::string name) {
    std::erase_if(name, [](char c) { return c >= '0' && c <= '9'; });
    return name;
}

/// "model.3 … 8". Either may be such a range itself.
std::string rangeName(std::string_view first, std::string_view last) {
    constexpr std::string_view kDots = " … ";
    first = first.substr(0, first.find(kDots));
    if (const std::size_t dots = last.rfind(kDots); dots != std::string_view::npos)
        last.remove_prefix(dots + kDots.size());
    const std::string_view stem = first.substr(0, first.rfind('.') + 1);
    if (last.starts_with(stem) && parseInt(last.substr(stem.size()))) last.remove_prefix(stem.size());
    return fmt::format("{}{}{}", first, kDots, last);
}

class BlockBuilder {
public:
    BlockBuilder(const Model& model, const Inference& inference, Outline& outline, Grouping grouping)
        : model_(model),
          inference_(inference),
          outline_(outline),
          units_(outline.folded.units),
          grouping_(std::move(grouping)),
          local_(units_.size(), kOutside),
          dissolved_(findWrappers(outline.folded, grouping_)) {}

    void build() {
        outline_.captions = std::move(grouping_.captions);
        std::vector<UnitId> all;
        for (const UnitId id : units_.ids()) all.push_back(id);
        for (const ScopeId scope : dissolved_.ids()) {
            if (dissolved_[scope]) outline_.byPath.emplace(pathOf(scope), Outline::kRoot);
        }
        fill(outline_.blocks.add({}), all, {});
    }

private:
    static constexpr std::size_t kOutside = SIZE_MAX;

    std::string pathOf(ScopeId scope) const {
        const Scope& step = grouping_.scopes[scope];
        return step.parent ? pathOf(step.parent) + "/" + step.name : step.name;
    }

    /// The outermost of the unit's modules that lies strictly inside `outer`.
    ScopeId moduleWithin(UnitId unit, ScopeId outer) const {
        ScopeId found;
        for (ScopeId scope = grouping_.scopeOf[unit]; scope && scope != outer && !dissolved_[scope];
             scope = grouping_.scopes[scope].parent)
            found = scope;
        return found;
    }

    /// Runs whole modules while any is ready. When none is, the earliest runs as far as it can and the rest of it
    /// becomes another part: a module that is called twice must not close into a box with an edge back into itself.
    std::vector<Part> schedule(const std::vector<UnitId>& units, ScopeId outer) {
        struct Group {
            ScopeId scope;
            std::vector<std::size_t> ready = {};
            int waitingOutside = 0;
        };
        std::vector<Group> groups;
        std::unordered_map<ScopeId, std::size_t> groupOfScope;
        std::vector<std::size_t> groupOf(units.size());
        std::vector<int> waiting(units.size(), 0);
        using Wire = std::pair<std::size_t, std::size_t>; // from and to, as indices of `units`
        std::vector<Wire> wires;
        for (std::size_t i = 0; i < units.size(); ++i) {
            local_[units[i]] = i;
            const ScopeId scope = moduleWithin(units[i], outer);
            groupOf[i] = scope ? groupOfScope.try_emplace(scope, groups.size()).first->second : groups.size();
            if (groupOf[i] == groups.size()) groups.push_back({scope});
            for (const ValueId wire : units_[units[i]].wires) {
                const std::size_t source = local_[outline_.folded.sourceOf[wire]];
                if (source == kOutside) continue;
                wires.emplace_back(source, i);
                ++waiting[i];
                groups[groupOf[i]].waitingOutside += groupOf[source] == groupOf[i] ? 0 : 1;
            }
            if (waiting[i] == 0) groups[groupOf[i]].ready.push_back(i);
        }
        for (const UnitId unit : units) local_[unit] = kOutside;
        std::ranges::sort(wires);

        std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> whole;
        for (std::size_t g = 0; g < groups.size(); ++g) {
            if (groups[g].waitingOutside == 0) whole.push(g);
        }
        std::vector<Part> parts;
        for (std::size_t earliest = 0; earliest < units.size();) {
            const std::size_t g = whole.empty() ? groupOf[earliest] : whole.top();
            if (!whole.empty()) whole.pop();
            Part part{groups[g].scope, {}};
            while (!groups[g].ready.empty()) {
                const std::size_t i = groups[g].ready.back();
                groups[g].ready.pop_back();
                part.units.push_back(units[i]);
                waiting[i] = -1;
                for (const auto& [source, next] : std::ranges::equal_range(wires, i, {}, &Wire::first)) {
                    if (--waiting[next] == 0) groups[groupOf[next]].ready.push_back(next);
                    if (groupOf[next] != g && --groups[groupOf[next]].waitingOutside == 0) whole.push(groupOf[next]);
                }
            }
            std::sort(part.units.begin(), part.units.end());
            parts.push_back(std::move(part));
            while (earliest < units.size() && waiting[earliest] < 0) ++earliest;
        }
        return parts;
    }

    void fill(BlockId id, const std::vector<UnitId>& units, ScopeId scope) {
        std::vector<Part> parts = schedule(units, scope);
        // A module with nothing but one other module in it shares its box.
        while (id != Outline::kRoot && parts.size() == 1 && parts[0].scope) {
            scope = parts[0].scope;
            outline_.blocks[id].name += " / " + grouping_.scopes[scope].name;
            outline_.byPath.emplace(pathOf(scope), id);
            parts = schedule(units, scope);
        }
        const bool isFilesOwn = scope && scope.index() < grouping_.fileScopeCount;
        if (isFilesOwn) outline_.blocks[id].module = scope;
        std::vector<Member> members;
        for (const Part& part : parts) {
            if (deservesBlock(part)) {
                members.push_back({.block = addModule(part)});
                continue;
            }
            if (part.scope && part.units.size() > 1) outline_.byPath.emplace(pathOf(part.scope), id);
            for (const UnitId unit : part.units) {
                members.push_back({unit});
                if (part.scope && outline_.captions[unit]->empty())
                    outline_.captions[unit] = grouping_.scopes[grouping_.scopeOf[unit]].name;
            }
        }
        members = withSeries(members);
        setMembers(id, id == Outline::kRoot ? withStages(members) : members);
    }

    /// Two or three nodes only get one if they are a layer with its companions, which reads well as a closed box.
    bool deservesBlock(const Part& part) const {
        if (!part.scope) return false;
        Int nodes = 0;
        bool multiplies = false;
        for (const UnitId unit : part.units) {
            const NodeId node = units_[unit].node;
            nodes += node ? 1 : 0;
            multiplies = multiplies || (node && inference_.nodes[node].macs != 0);
        }
        return nodes > (multiplies ? 1 : kSmallBlock);
    }

    std::vector<Member> withStages(const std::vector<Member>& members) {
        std::vector<std::size_t> cuts = findStages(outline_, members);
        if (cuts.empty()) return outline_.options.blocks ? withAttentions(members) : members;
        cuts.push_back(members.size());
        std::vector<Member> result;
        for (std::size_t stage = 0; stage + 1 < cuts.size(); ++stage) {
            std::vector<Member> inside;
            std::vector<Member> outputs;
            for (const Member member : std::span(members).subspan(cuts[stage], cuts[stage + 1] - cuts[stage])) {
                const Unit::Kind kind = member.unit ? units_[member.unit].kind : Unit::Kind::Node;
                if (kind == Unit::Kind::Input) result.push_back(member);
                if (kind == Unit::Kind::Node) inside.push_back(member);
                if (kind == Unit::Kind::Output) outputs.push_back(member);
            }
            const bool hasBlock = std::ranges::any_of(inside, [](Member member) { return !!member.block; });
            if (std::ssize(inside) > (hasBlock ? 1 : kSmallBlock)) inside = {{.block = addStage(inside, stage)}};
            result.insert(result.end(), inside.begin(), inside.end());
            result.insert(result.end(), outputs.begin(), outputs.end());
        }
        return result;
    }

    std::vector<Member> withAttentions(std::span<const Member> members) {
        std::vector<Member> result;
        auto copied = members.begin();
        int number = 0;
        for (const std::span<const Member> steps : findAttentionStretches(model_, inference_, outline_, members)) {
            const std::string path = fmt::format("(attention {})", number++);
            const BlockId id =
                outline_.blocks.add({.name = "", .path = path, .isFound = true, .isStage = true, .isOneLayer = true});
            outline_.byPath.emplace(path, id);
            setMembers(id, {steps.begin(), steps.end()});
            result.insert(result.end(), copied, steps.begin());
            result.push_back({.block = id});
            copied = steps.end();
        }
        result.insert(result.end(), copied, members.end());
        return result;
    }

    BlockId addStage(const std::vector<Member>& members, std::size_t number) {
        std::vector<std::string_view> names;
        for (const Member member : members) {
            if (member.block && outline_.blocks[member.block].isFound) continue;
            const std::string& name =
                member.unit ? *outline_.captions[member.unit] : outline_.blocks[member.block].name;
            if (!name.empty()) names.push_back(name);
        }
        Block stage{.name = names.size() < 2 ? "" : rangeName(names.front(), names.back()),
                    .path = fmt::format("(stage {})", number),
                    .isFound = names.size() < 2,
                    .isStage = true};
        const BlockId id = outline_.blocks.add(std::move(stage));
        outline_.byPath.emplace(outline_.blocks[id].path, id);
        setMembers(id, members);
        return id;
    }

    BlockId addModule(const Part& part) {
        const std::string path = pathOf(part.scope);
        const int occurrence = ++occurrences_[path];
        const std::string suffix = occurrence == 1 ? "" : fmt::format(" ({})", occurrence);
        const BlockId id = outline_.blocks.add({grouping_.scopes[part.scope].name + suffix, path + suffix});
        outline_.blocks[id].isContinuation = occurrence > 1;
        outline_.blocks[id].isFound = grouping_.nameless.contains(part.scope);
        outline_.byPath.emplace(path + suffix, id);
        fill(id, part.units, part.scope);
        return id;
    }

    void setMembers(BlockId id, std::vector<Member> members) {
        Block& block = outline_.blocks[id];
        block.members = std::move(members);
        int index = 0;
        for (const Member member : block.members) {
            (member.unit ? outline_.places[member.unit] : outline_.blocks[member.block].place) = Place{id, index++};
            const auto add = [&](const auto& inner, std::size_t signature) {
                block.nodeCount += inner.nodeCount;
                block.arithmeticCount += inner.arithmeticCount;
                block.parameters = checkedAdd(block.parameters, inner.parameters).value_or(kMaxInt);
                block.signature +=
                    mixHash(1, signature) * (signature == 0 ? 0 : 1); // a sum, so that order is no matter
            };
            if (member.unit) {
                const Unit& unit = units_[member.unit];
                add(unit, grouping_.signatures[member.unit]);
                block.unitCount += 1;
                block.inputCount += unit.kind == Unit::Kind::Input ? 1 : 0;
                block.outputCount += unit.kind == Unit::Kind::Output ? 1 : 0;
            } else {
                const Block& inner = outline_.blocks[member.block];
                add(inner, inner.signature);
                block.unitCount += inner.unitCount;
                block.inputCount += inner.inputCount;
                block.outputCount += inner.outputCount;
            }
        }
    }

    /// Keeps the first of a run of like blocks, and puts the others into one block. A run may alternate between a
    /// few kinds, and takes along whatever lies between its blocks.
    std::vector<Member> withSeries(const std::vector<Member>& members) {
        constexpr std::size_t kLongestPeriod = 4;
        std::vector<std::size_t> positions;
        std::vector<std::size_t> kinds;
        for (std::size_t i = 0; i < members.size(); ++i) {
            if (!members[i].block) continue;
            const Block& block = outline_.blocks[members[i].block];
            positions.push_back(i);
            kinds.push_back(mixHash(block.signature, std::hash<std::string>()(withoutDigits(block.name))));
        }
        std::vector<Member> result;
        std::size_t copied = 0;
        const auto takeUpTo = [&](std::size_t end) { return std::span(members).subspan(copied, end - copied); };
        for (std::size_t first = 0; first < kinds.size(); ++first) {
            for (std::size_t period = 1; period <= kLongestPeriod; ++period) {
                std::size_t end = first + period;
                while (end < kinds.size() && kinds[end] == kinds[end - period]) ++end;
                end -= (end - first) % period;
                if (end - first < 3 * period) continue;
                std::ranges::copy(takeUpTo(positions[first + period]), std::back_inserter(result));
                copied = positions[first + period];
                const auto series = takeUpTo(positions[end - 1] + 1);
                result.push_back({.block = addSeries(series, end - first - period, members[positions[first]].block,
                                                     members[positions[first + period - 1]].block)});
                copied += series.size();
                first = end - 1;
                break;
            }
        }
        std::ranges::copy(takeUpTo(members.size()), std::back_inserter(result));
        return result;
    }

    BlockId addSeries(std::span<const Member> members, std::size_t count, BlockId firstModel, BlockId lastModel) {
        const auto& blocks = outline_.blocks;
        const Block& first = blocks[members.front().block];
        const std::string tail = " … " + blocks[members.back().block].name;
        const std::string like =
            blocks[firstModel].name + (firstModel == lastModel ? "" : " to " + blocks[lastModel].name);
        const BlockId id =
            outline_.blocks.add({rangeName(first.name, blocks[members.back().block].name), first.path + tail,
                                 fmt::format("{} blocks like {}", withThousands(static_cast<Int>(count)), like)});
        outline_.byPath.emplace(blocks[id].path, id);
        setMembers(id, {members.begin(), members.end()});
        return id;
    }

    const Model& model_;
    const Inference& inference_;
    Outline& outline_;
    const IdVector<UnitId, Unit>& units_;
    Grouping grouping_;
    IdVector<UnitId, std::size_t> local_; ///< a unit's index among those being scheduled
    IdVector<ScopeId, bool> dissolved_;
    std::unordered_map<std::string, int> occurrences_;
};

void setDepths(Outline& outline, BlockId id, int depth) {
    outline.blocks[id].depth = depth;
    for (const Member member : outline.blocks[id].members) {
        if (member.block) setDepths(outline, member.block, depth + 1);
    }
}

/// Their paths stay as they were found. Like blocks have the same content, so only one of them is read.
void nameFoundBlocks(const Model& model, const Inference& inference, Outline& outline) {
    std::unordered_map<std::size_t, std::string> names;
    for (const BlockId id : outline.blocks.ids()) {
        Block& block = outline.blocks[id];
        if (!block.isFound) continue;
        const auto [entry, isNew] = names.try_emplace(block.signature);
        if (isNew) entry->second = summaryOf(model, inference, outline, id).title;
        block.name = entry->second;
    }
}

void makeBlocks(const Model& model, const Inference& inference, Outline& outline, Grouping grouping) {
    outline.blocks = {};
    outline.blocks.reserve(grouping.scopes.size() + kSmallGraph);
    outline.byPath.clear();
    outline.byPath.reserve(grouping.scopes.size());
    outline.places = IdVector<UnitId, Place>(outline.folded.units.size());
    BlockBuilder(model, inference, outline, std::move(grouping)).build();
    setDepths(outline, Outline::kRoot, 0);
    addPassages(outline);
}

/// A converter that names only some of its nodes leaves modules in shreds, with bundles of lines between them.
bool isTornApart(const Outline& outline) {
    constexpr Int kBundle = 12;
    return std::ranges::any_of(outline.blocks, [&](const Block& block) {
        return block.isContinuation && outline.levelOf(block) == 1 &&
               std::ranges::count(block.passages, Passage::kBorder, &Passage::from) >= kBundle;
    });
}

} // namespace

BlockId Outline::find(std::string_view path) const {
    while (path.starts_with('/')) path.remove_prefix(1);
    while (path.ends_with('/')) path.remove_suffix(1);
    if (path.empty()) return kRoot;
    if (const auto exact = byPath.find(std::string(path)); exact != byPath.end()) return exact->second;
    const std::string tail = fmt::format("/{}", path);
    BlockId first;
    for (const auto& [known, block] : byPath) {
        if (known.ends_with(tail)) first = std::min(first, block);
    }
    return first;
}

int Outline::levelOf(const Block& block) const {
    const Block* outermost = &block;
    while (outermost->depth > 1) outermost = &blocks[outermost->place.block];
    return outermost->isStage && outermost != &block ? block.depth - 1 : block.depth;
}

bool Outline::contains(BlockId outer, BlockId inner) const {
    while (inner && inner != outer) inner = blocks[inner].place.block;
    return inner == outer;
}

Outline makeOutline(const Model& model, const Inference& inference, GraphId graph, const FoldOptions& options,
                    const Progress& progress) {
    progress.report("Finding blocks", 0, 2);
    Outline outline{options, fold(model, inference, graph, options), {}, {}, {}, {}};
    nameLongLines(outline.folded);
    const std::size_t count = outline.folded.units.size();
    progress.report("Finding blocks", 1, 2);
    makeBlocks(model, inference, outline,
               options.blocks ? group(model, inference, outline.folded, true) : ungrouped(count));
    if (count > kSmallGraph && isTornApart(outline))
        makeBlocks(model, inference, outline, group(model, inference, outline.folded, false));
    outline.summaries = std::make_shared<SummaryCache>();
    nameFoundBlocks(model, inference, outline);
    summaryOf(model, inference, outline, Outline::kRoot); // every frame needs it, and the window must not wait for it
    return outline;
}

} // namespace shapescope
