#include "core/target/support_report.h"

#include <fmt/format.h>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/base/text.h"

namespace shapescope {
namespace {

Int nodesOn(const Support& support, Support::Side side) {
    Int count = 0;
    for (const Support::Group& group : support.groups) count += group.side == side ? std::ssize(group.nodes) : 0;
    return count;
}

/// A node with bodies leaves its cost to the nodes inside.
MaybeInt macsOfGroup(const Support::Group& group, const Model& model, const Binding& binding) {
    MaybeInt macs = 0;
    for (const NodeId id : group.nodes) {
        if (model.nodes[id].bodies().empty())
            macs = checkedAdd(macs, multiplyAddsMetric()->ofNode(model, binding.inference(), binding, id));
    }
    return macs;
}

} // namespace

std::string supportVerdict(const Support& support, const Binding& binding) {
    const Int refused = nodesOn(support, Support::Side::Refused);
    const Int all = refused + nodesOn(support, Support::Side::Taken);
    if (refused == 0) return fmt::format("{}: none of {} falls back.", support.name, counted(all, "node"));
    if (refused == all) return fmt::format("{}: every node falls back.", support.name);
    const MaybeInt bytes = support.crossingBytes(binding);
    return fmt::format("{}: {} of {} {} back. That makes {}, {} of them on the fallback, and {} between them{}.",
                       support.name, withThousands(refused), counted(all, "node"), refused == 1 ? "falls" : "fall",
                       counted(support.takenPieces + support.refusedPieces, "piece"),
                       withThousands(support.refusedPieces), counted(std::ssize(support.crossings), "tensor"),
                       bytes ? ", of " + humanBytes(*bytes) : "");
}

Findings supportFindings(const Support& support) {
    Findings findings;
    for (const Support::Group& group : support.groups) {
        if (group.side != Support::Side::Refused) continue;
        const std::span first = std::span(group.nodes).first(std::min(group.nodes.size(), Finding::kMostNodes));
        findings.push_back({Severity::Error,
                            RuleId::Unsupported,
                            fmt::format("{} does not take {} ({}): {}.", support.name, group.op,
                                        counted(std::ssize(group.nodes), "node"), group.reason),
                            std::string(usualAdvice(RuleId::Unsupported)),
                            {first.begin(), first.end()}});
    }
    return findings;
}

Table supportTable(const Support& support, const Model& model, const Binding& binding) {
    using Kind = Table::Column::Kind;
    std::vector<std::vector<Table::Cell>> rows;
    for (const Support::Group& group : support.groups)
        rows.push_back({group.op, group.place, group.reason, MaybeInt(std::ssize(group.nodes)),
                        macsOfGroup(group, model, binding)});
    Table table{{{.title = "Operator", .key = "op"},
                 {"Where"},
                 {"Why"},
                 {"Nodes", Kind::Count, true},
                 {"Multiply-adds", Kind::Macs, true}},
                rows.size(),
                {}};
    table.cell = [all = std::move(rows)](std::size_t row, std::size_t column) { return all[row][column]; };
    return table;
}

MetricPtr supportColours(const Support& support, const Model& model) {
    constexpr Int kRefused = 4;
    static constexpr std::array<Int, 3> kTaken{1, 0, 2}; // the coolest colours
    Metric metric{
        .name = support.name, .heading = support.name, .sum = Metric::Sum::Largest, .scale = {1, 2, 3, kRefused}};
    metric.whyUnknown = "no kernel needed";
    metric.isMeasured = true;
    metric.categories.resize(kRefused + 1);
    auto levels = std::make_shared<IdVector<NodeId, MaybeInt>>(model.nodes.size());
    std::map<std::string, Int> levelOfPlace;
    for (const Support::Group& group : support.groups) {
        const bool isRefused = group.side == Support::Side::Refused;
        const Int free = kTaken.at(std::min(levelOfPlace.size(), kTaken.size() - 1));
        const Int level = isRefused ? kRefused : levelOfPlace.try_emplace(group.place, free).first->second;
        std::string& category = metric.categories[static_cast<std::size_t>(level)];
        category = category.empty() || category == group.place ? group.place : "other delegates";
        for (const NodeId id : group.nodes) {
            (*levels)[id] = support.sides[id] == Support::Side::Refused ? kRefused : level;
            const NodeId owner = model.graphs[model.nodes[id].graph].owner;
            if (owner) (*levels)[owner] = std::max((*levels)[owner], (*levels)[id]);
        }
    }
    metric.ofNode = [levels](const Model&, const Inference&, const Binding&, NodeId id) {
        return id.index() < levels->size() ? (*levels)[id] : std::nullopt;
    };
    return std::make_shared<const Metric>(std::move(metric));
}

nlohmann::ordered_json supportRecord(const Support& support, const Model& model, const Binding& binding) {
    using Verdict = nlohmann::ordered_json;
    const auto number = [](MaybeInt value) { return value ? Verdict(*value) : Verdict(); };
    Verdict groups = Verdict::array();
    for (const Support::Group& group : support.groups) {
        Verdict names = Verdict::array();
        for (const NodeId id : group.nodes) names.push_back(model.nodes[id].name);
        groups.push_back({{"op", group.op},
                          {"where", group.place},
                          {"why", group.reason},
                          {"macs", number(macsOfGroup(group, model, binding))},
                          {"nodes", names}});
    }
    return {{"name", support.name},
            {"source", support.source},
            {"unsupported_nodes", nodesOn(support, Support::Side::Refused)},
            {"pieces", support.takenPieces + support.refusedPieces},
            {"fallback_pieces", support.refusedPieces},
            {"crossing_tensors", support.crossings.size()},
            {"crossing_bytes", number(support.crossingBytes(binding))},
            {"operators", groups}};
}

} // namespace shapescope
