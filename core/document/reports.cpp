#include "core/document/reports.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/analysis/type_text.h"
#include "core/analysis/why.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/infer/dialect.h"

namespace shapescope {
namespace {

using Report = nlohmann::ordered_json;

std::string dumped(const Report& report) {
    return report.dump(2, ' ', false, Report::error_handler_t::replace) + "\n";
}

std::string firstSourceLine(const Model& model, const Finding& finding) {
    return finding.nodes.empty() ? "" : sourceLineOf(model, finding.nodes[0]);
}

std::string placesText(const Model& model, const Finding& finding) {
    if (!finding.obstacle.empty()) return fmt::format("  but  {}\n", printable(finding.obstacle));
    if (finding.places.empty()) return {};
    std::string text = fmt::format("  {} to change:\n", counted(std::ssize(finding.places), "place"));
    for (const FrozenPlace& place : finding.places) {
        text += fmt::format("    {}: {}\n", printable(model.nodes[place.node].name), printable(place.change));
        if (const std::string line = sourceLineOf(model, place.node); !line.empty())
            text += fmt::format("      {}\n", printable(line));
    }
    return text;
}

Report placeRecord(const Model& model, const FrozenPlace& place) {
    Report record{{"node", model.nodes[place.node].name}, {"change", place.change}};
    if (const std::string line = sourceLineOf(model, place.node); !line.empty()) record["source"] = line;
    return record;
}

std::vector<Int> axesToTrace(const TensorType& type, MaybeInt axis) {
    if (axis || !type.shape) return {axis.value_or(0)};
    const bool allStatic = constantsOf(*type.shape).has_value();
    std::vector<Int> axes;
    for (std::size_t each = 0; each < type.shape->size(); ++each) {
        if (allStatic || !(*type.shape)[each].constant()) axes.push_back(static_cast<Int>(each));
    }
    return axes;
}

} // namespace

std::string findingsText(const Document& document, const Findings& findings) {
    const Model& model = document.model();
    std::string text;
    std::map<Severity, Int, std::greater<>> counts;
    for (const Finding& finding : findings) {
        counts[finding.severity] += 1;
        text += fmt::format("{} [{}]: {}\n", severityName(finding.severity), printable(finding.rule.name()),
                            printable(finding.message));
        std::vector<std::string> names;
        for (const NodeId node : finding.nodes) names.push_back(model.nodes[node].name);
        for (const auto& [label, line] : {std::pair{"at", joined(names, ", ")},
                                          {"from", firstSourceLine(model, finding)},
                                          {"fix", finding.advice}}) {
            if (!line.empty()) text += fmt::format("  {:4} {}\n", label, printable(line));
        }
        text += placesText(model, finding) + '\n';
    }
    std::vector<std::string> totals;
    totals.reserve(counts.size());
    for (const auto& [severity, count] : counts) totals.push_back(counted(count, severityName(severity)));
    return text + fmt::format("{}: {}\n", printable(document.file().string()),
                              totals.empty() ? "no findings" : joined(totals, ", "));
}

std::string findingsJson(const Document& document, const Findings& findings, const Report* target) {
    const Model& model = document.model();
    Report list = Report::array();
    for (const Finding& finding : findings) {
        Report record{{"rule", finding.rule.name()},
                      {"severity", severityName(finding.severity)},
                      {"message", finding.message},
                      {"nodes", Report::array()},
                      {"symbol", finding.symbol ? Report(document.inference().names[finding.symbol]) : Report()},
                      {"advice", finding.advice}};
        for (const NodeId node : finding.nodes) record["nodes"].push_back(model.nodes[node].name);
        for (const ValueId value : finding.values) record["values"].push_back(model.values[value].name);
        if (!finding.nodes.empty()) record["graph"] = model.graphs[model.nodes[finding.nodes[0]].graph].name;
        if (const std::string line = firstSourceLine(model, finding); !line.empty()) record["source"] = line;
        for (const FrozenPlace& place : finding.places) record["places"].push_back(placeRecord(model, place));
        if (!finding.obstacle.empty()) record["obstacle"] = finding.obstacle;
        list.push_back(std::move(record));
    }
    Report report{{"findings", std::move(list)}};
    if (target) report["target"] = *target;
    return dumped(report);
}

ValueId valueNamed(const Model& model, std::string_view name, GraphId graph) {
    std::pair<int, ValueId> best{INT32_MAX, {}};
    std::vector<std::string> similar;
    for (const ValueId id : model.values.ids()) {
        const Value& value = model.values[id];
        const int match = value.name == name                                           ? 0
                          : value.label() == name                                      ? 1
                          : value.producer && model.nodes[value.producer].name == name ? 2
                                                                                       : -1;
        if (match >= 0) best = std::min(best, {match + (value.graph == graph ? 0 : 3), id});
        if (similar.size() < 100 && value.name.find(name) != std::string::npos) similar.push_back(value.name);
    }
    if (!best.second)
        throw Error(fmt::format("there is no value \"{}\"{}{}", name, similar.empty() ? "" : "; there are ",
                                listed(similar, 5)));
    return best.second;
}

std::string whyText(const Document& document, const Binding& binding, ValueId value, MaybeInt axis) {
    const Model& model = document.model();
    const Inference& inference = document.inference();
    std::string text = printable(fmt::format("{} is {}", model.values[value].label(),
                                             plainText(TypeWriter(inference.names).type(inference.types[value])))) +
                       "\n";
    for (const Int each : axesToTrace(inference.types[value], axis)) {
        const Why why = traceAxis(model, inference, value, each);
        text += fmt::format("\nAxis {}\n", each);
        for (const WhyStep& step : why.steps) {
            const Value& holder = model.values[step.value];
            const MaybeInt size = step.size.isSymbolic() ? binding(step.size) : std::nullopt;
            const bool hasNode = holder.producer && holder.kind != ValueKind::Input && holder.kind != ValueKind::Weight;
            const std::string who = hasNode
                                        ? fmt::format("{} {}", shortName(model.format, model.nodes[holder.producer]),
                                                      model.nodes[holder.producer].name)
                                        : std::string(holder.label());
            text += printable(fmt::format("{:{}}{}{}  {}: {}", "", 2 + 2 * std::min(step.depth, 10),
                                          print(step.size, inference.names), size ? fmt::format(" = {}", *size) : "",
                                          who, reasonText(model, inference, step))) +
                    "\n";
        }
        if (why.isCutShort) text += "  … and further back\n";
    }
    return text;
}

std::string whyJson(const Document& document, const Binding& binding, ValueId value, MaybeInt axis) {
    const Model& model = document.model();
    const Inference& inference = document.inference();
    const auto orNull = [](MaybeInt number) { return number ? Report(*number) : Report(); };
    Report steps = Report::array();
    for (const Int each : axesToTrace(inference.types[value], axis)) {
        for (const WhyStep& step : traceAxis(model, inference, value, each).steps) {
            const Value& holder = model.values[step.value];
            steps.push_back({{"node", holder.producer ? Report(model.nodes[holder.producer].name) : Report()},
                             {"value", holder.name},
                             {"axis", step.isElement ? Report() : Report(step.index)},
                             {"dim", step.size.isSymbolic() ? Report(print(step.size, inference.names))
                                                            : orNull(step.size.constant())},
                             {"reason", reasonText(model, inference, step)},
                             {"element", step.isElement ? Report(step.index) : Report()},
                             {"size", orNull(binding(step.size))},
                             {"depth", step.depth},
                             {"of_axis", each}});
        }
    }
    return dumped({{"steps", std::move(steps)}});
}

} // namespace shapescope
