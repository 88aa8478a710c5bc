#include "core/formats/tensorflow/wiring.h"

#include <fmt/format.h>
#include <algorithm>
#include <numeric>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/tensorflow/attributes.h"
#include "core/formats/tensorflow/results.h"

namespace shapescope::tensorflow {
namespace {

/// A node may claim any number of results, so a graph gets only so many for its size.
constexpr std::size_t kResultsPerNode = 32;
constexpr std::size_t kSpareResults = 20'000;

bool isSwitch(const NodeRecord& node) {
    return node.op == "Switch" || node.op == "RefSwitch";
}

} // namespace

Wiring::Wiring(std::span<const NodeRecord> nodes, const ProgramRecord& program, bool isFunction,
               const std::vector<std::string_view>& ends)
    : nodes_(nodes),
      isFunction_(isFunction),
      joints_(nodes.size()),
      order_(nodes.size()),
      resultsLeft_(kResultsPerNode * nodes.size() + kSpareResults) {
    std::iota(order_.begin(), order_.end(), 0);
    for (const std::size_t node : order_) {
        if (nodes[node].op.empty())
            throw Error(fmt::format("the node \"{}\" has no operator", shortened(nodes[node].name, 80)));
        if (!byName_.emplace(nodes[node].name, node).second)
            throw Error(fmt::format("two nodes are called \"{}\"", shortened(nodes[node].name, 80)));
        nameResults(node, program);
    }
    for (const std::size_t node : order_) {
        for (const std::string_view input : nodes[node].inputs) {
            if (input.starts_with('^')) {
                const auto earlier = byName_.find(input.substr(1));
                if (earlier == byName_.end()) continue;
                joints_[node].after.push_back(earlier->second);
                joints_[earlier->second].isUsed = true;
                continue;
            }
            const Source source = use(input);
            const bool comesRound =
                nodes[node].op == "Merge" && source.node != kNoNode && nodes[source.node].op == "NextIteration";
            if (comesRound) joints_[node].nextIteration = source.node;
            if (!comesRound) joints_[node].operands.emplace_back(input, source);
        }
    }
    for (const std::string_view end : ends) use(end);
    if (std::ranges::none_of(nodes, isSwitch)) return;
    sortForFrames();
    markBranches();
}

void Wiring::nameResults(std::size_t node, const ProgramRecord& program) {
    const NodeRecord& record = nodes_[node];
    const std::vector<std::string_view> names = namesOfResults(record.op);
    const auto count =
        names.empty() ? static_cast<std::size_t>(std::max<Int>(countOfResults(record, program), 0)) : names.size();
    if (count > resultsLeft_) throw Error("its nodes claim more results than a file of this size can use");
    resultsLeft_ -= count;
    for (std::size_t i = 0; i < count; ++i) {
        std::string id = fmt::format("{}:{}", record.name, i);
        if (isFunction_)
            id = fmt::format("{}:{}:{}", record.name, names.empty() ? "output" : names[i], names.empty() ? i : 0);
        joints_[node].results.push_back(std::move(id));
    }
}

Wiring::Source Wiring::sourceOf(std::string_view reference) const {
    const std::size_t colon = reference.find(':');
    const auto found = byName_.find(reference.substr(0, colon));
    if (found == byName_.end() || (isFunction_ && colon == std::string_view::npos)) return {};
    if (colon == std::string_view::npos) return {found->second, 0};
    const Int index = parseInt(reference.substr(reference.rfind(':') + 1)).value_or(0);
    if (index < 0) return {};
    const std::vector<std::string>& results = joints_[found->second].results;
    const auto position = static_cast<std::size_t>(index);
    if (!isFunction_ || (position < results.size() && results[position] == reference)) return {found->second, position};
    const auto named = std::ranges::find(results, reference);
    return {found->second, named == results.end() ? position : static_cast<std::size_t>(named - results.begin())};
}

/// A reference is the only place that names a plain result, and that shows the further results of an unknown operator.
Wiring::Source Wiring::use(std::string_view reference) {
    Source source = sourceOf(reference);
    if (source.node == kNoNode) return source;
    Joint& joint = joints_[source.node];
    const auto isTaken = [&](std::size_t result) {
        const std::string& id = joint.results[result];
        return id != reference && id != fmt::format("{}:output:{}", nodes_[source.node].name, result);
    };
    if (isFunction_ && source.result < joint.results.size() && isTaken(source.result))
        source.result = joint.results.size();
    while (joint.results.size() <= source.result) {
        if (resultsLeft_-- == 0) throw Error("its nodes claim more results than a file of this size can use");
        joint.results.push_back(
            fmt::format("{}:{}{}", nodes_[source.node].name, isFunction_ ? "output:" : "", joint.results.size()));
    }
    if (isFunction_) joint.results[source.result] = reference;
    joint.isUsed = true;
    return source;
}

std::string_view Wiring::frameOf(std::size_t merge) const {
    const Joint& joint = joints_[merge];
    if (joint.nextIteration == kNoNode || joint.operands.empty() || joint.operands[0].second.node == kNoNode) return {};
    const std::vector<std::string_view> names = itemsIn(nodes_[joint.operands[0].second.node].attribute("frame_name"));
    return names.empty() ? std::string_view() : names.front();
}

/// Producers come before their users, and all that enters a loop before any of its Merges.
void Wiring::sortForFrames() {
    std::unordered_map<std::string_view, std::vector<std::size_t>> entering;
    for (const std::size_t node : order_) {
        for (const std::string_view frame : itemsIn(nodes_[node].attribute("frame_name")))
            entering[frame].push_back(node);
    }
    const auto earlierThan = [&](std::size_t node) {
        std::vector<std::size_t> all = joints_[node].after;
        for (const auto& [reference, source] : joints_[node].operands) all.push_back(source.node);
        if (auto enters = entering.extract(frameOf(node)))
            all.insert(all.end(), enters.mapped().begin(), enters.mapped().end());
        std::ranges::reverse(all);
        return all;
    };
    std::vector<bool> isSeen(nodes_.size(), false);
    std::vector<std::pair<std::size_t, std::vector<std::size_t>>> stack{{kNoNode, {order_.rbegin(), order_.rend()}}};
    order_.clear();
    while (stack.size() > 1 || !stack.back().second.empty()) {
        if (stack.back().second.empty()) {
            order_.push_back(stack.back().first);
            stack.pop_back();
            continue;
        }
        const std::size_t next = stack.back().second.back();
        stack.back().second.pop_back();
        if (next == kNoNode || isSeen[next]) continue;
        isSeen[next] = true;
        stack.emplace_back(next, earlierThan(next));
    }
    std::vector<std::size_t> positions(nodes_.size());
    for (std::size_t position = 0; const std::size_t node : order_) positions[node] = position++;
    std::unordered_map<std::string_view, std::size_t> firstMerges;
    for (const std::size_t node : order_) {
        if (joints_[node].nextIteration == kNoNode) continue;
        const std::size_t first = firstMerges.try_emplace(frameOf(node), node).first->second;
        const std::size_t last = std::max(positions[joints_[node].nextIteration], positions[node]);
        joints_[first].loopLength = std::max(joints_[first].loopLength, last - positions[first] + 1);
    }
}

/// A Switch leads into a branch or a loop, and a Merge or an Exit out of it.
void Wiring::markBranches() {
    std::vector<int> depths(nodes_.size(), 0);
    for (const std::size_t node : order_) {
        Joint& joint = joints_[node];
        const auto follow = [&](std::size_t earlier) {
            if (earlier != kNoNode)
                depths[node] = std::max(depths[node], depths[earlier] + (isSwitch(nodes_[earlier]) ? 1 : 0));
        };
        std::ranges::for_each(joint.after, follow);
        for (const auto& [reference, source] : joint.operands) follow(source.node);
        const bool leaves = hasWord("Merge RefMerge Exit RefExit", nodes_[node].op) && joint.nextIteration == kNoNode;
        if (leaves && depths[node] > 0) --depths[node];
        if (depths[node] > 0) joint.reach = Reach::Sometimes;
    }
}

std::vector<bool> Wiring::neededBy(const SignatureRecord& signature) const {
    std::vector<bool> isNeeded(nodes_.size(), false);
    for (const SignatureRecord::End& input : signature.inputs) {
        if (const std::size_t node = sourceOf(input.tensor).node; node != kNoNode) isNeeded[node] = true;
    }
    std::vector<std::size_t> pending;
    for (const SignatureRecord::End& output : signature.outputs) pending.push_back(sourceOf(output.tensor).node);
    while (!pending.empty()) {
        const std::size_t node = pending.back();
        pending.pop_back();
        if (node == kNoNode || isNeeded[node]) continue;
        isNeeded[node] = true;
        pending.insert(pending.end(), joints_[node].after.begin(), joints_[node].after.end());
        pending.push_back(joints_[node].nextIteration);
        for (const auto& [reference, source] : joints_[node].operands) pending.push_back(source.node);
    }
    return isNeeded;
}

} // namespace shapescope::tensorflow
