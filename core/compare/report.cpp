#include "core/compare/report.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <set>

#include "core/analysis/type_text.h"
#include "core/base/text.h"
#include "core/document/summary.h"
#include "core/layout/cost_tables.h"

namespace shapescope {
namespace {

constexpr const char* kMacsTopic = "multiply-adds";
constexpr const char* kPeakTopic = "peak memory";

/// Rows in the order in which either model first mentions them.
class ContrastList {
public:
    void set(std::size_t side, Contrast::Section section, const std::string& topic, std::string text) {
        const auto [entry, isNew] = positions_.try_emplace({section, topic}, rows_.size());
        if (isNew) rows_.push_back({section, topic});
        rows_[entry->second].texts.at(side) = std::move(text);
    }
    std::vector<Contrast> finish() { return std::move(rows_); }

private:
    std::map<std::pair<Contrast::Section, std::string>, std::size_t> positions_;
    std::vector<Contrast> rows_;
};

void addTotalContrasts(ContrastList& list, std::size_t side, const Document& document, const Binding& binding) {
    const CostModel& cost = document.cost();
    const auto amount = [&](MaybeInt number, auto write) {
        return number ? write(*number) : std::string(binding.isComplete() ? "unknown" : "needs sizes");
    };
    list.set(side, Contrast::Section::Model, "format", formatLine(document.model()));
    list.set(side, Contrast::Section::Model, "nodes", withThousands(std::ssize(document.model().nodes)));
    list.set(side, Contrast::Section::Model, "parameters", parametersLine(cost));
    list.set(side, Contrast::Section::Model, "weights", humanBytes(cost.weightBytes()));
    list.set(side, Contrast::Section::Model, kMacsTopic, amount(cost.macs(binding), humanCount));
    list.set(side, Contrast::Section::Model, kPeakTopic, amount(cost.peakActivationBytes(binding), humanBytes));
}

/// Over the rows that the command line prints: with units, and the reason for a missing figure.
void addWindowContrasts(ContrastList& list, std::size_t side, const Document& document, const Binding& binding,
                        const SymbolNames& names) {
    const auto amount = [&](MaybeInt number, auto write) {
        return number ? write(*number) : "unknown, as " + whyCostIsUnknown(binding, names);
    };
    list.set(side, Contrast::Section::Model, kMacsTopic, amount(document.cost().macs(binding), humanMacs));
    list.set(side, Contrast::Section::Model, kPeakTopic,
             amount(document.cost().peakActivationBytes(binding), humanBytes));
}

/// A symbol's range comes after its size only where the two models give it different ones.
void addSizeContrasts(ContrastList& list, const Both<const Document*>& documents, const Both<Binding>& bindings,
                      const Both<SymbolNames>& names) {
    std::map<std::string, std::set<std::string>> ranges;
    const auto forEachSymbol = [&](const auto& action) {
        for (const std::size_t side : {0U, 1U}) {
            const auto& symbols = documents.at(side)->inference().symbols;
            for (const SymbolId id : symbols.ids()) {
                if (symbols[id].used) action(side, id, rangeText(symbols[id].range));
            }
        }
    };
    forEachSymbol(
        [&](std::size_t side, SymbolId id, const std::string& range) { ranges[names.at(side)[id]].insert(range); });
    forEachSymbol([&](std::size_t side, SymbolId id, const std::string& range) {
        const std::string& name = names.at(side)[id];
        const MaybeInt size = bindings.at(side).value(id);
        const std::string after = ranges[name].size() > 1 ? " (" + range + ")" : "";
        list.set(side, Contrast::Section::Symbols, name, size ? withThousands(*size) + after : range);
    });
}

void addEndContrasts(ContrastList& list, Contrast::Section section, const Both<const Document*>& documents,
                     const Both<TypeWriter>& writers, std::vector<ValueId> Graph::*ends) {
    const Both<const Model*> models{&documents[0]->model(), &documents[1]->model()};
    for (const Both<ValueId>& pair : pairEnds(models, {models[0]->mainGraph().*ends, models[1]->mainGraph().*ends})) {
        std::vector<std::string> names;
        for (const std::size_t side : {0U, 1U}) {
            if (pair.at(side)) names.emplace_back(models.at(side)->values[pair.at(side)].label());
        }
        if (names.front() == names.back()) names.resize(1);
        for (const std::size_t side : {0U, 1U}) {
            const Inference& inference = documents.at(side)->inference();
            if (pair.at(side))
                list.set(side, section, joined(names, " → "),
                         plainText(writers.at(side).type(inference.types[pair.at(side)])));
        }
    }
}

void addSymbolContrasts(ContrastList& list, std::size_t side, const Document& document) {
    const Inference& inference = document.inference();
    for (const SymbolId id : inference.symbols.ids()) {
        if (inference.symbols[id].used)
            list.set(side, Contrast::Section::Symbols, inference.names[id], rangeText(inference.symbols[id].range));
    }
}

template <typename NameOf>
void addTensorCounts(ContrastList& list, std::size_t side, const Document& document, Contrast::Section section,
                     NameOf nameOf) {
    std::map<std::string_view, Int> counts;
    for (const TensorType& type : document.inference().types) {
        if (!takesNoMemory(type) && !type.omitted) counts[nameOf(type)] += 1;
    }
    for (const auto& [name, count] : counts)
        list.set(side, section, name.empty() ? "unknown" : std::string(name), withThousands(count));
}

void addDynamismContrasts(ContrastList& list, std::size_t side, const Document& document) {
    addTensorCounts(list, side, document, Contrast::Section::Dynamism,
                    [](const TensorType& type) { return dynamismName(type.dynamism); });
}

void addDTypeContrasts(ContrastList& list, std::size_t side, const Document& document) {
    addTensorCounts(list, side, document, Contrast::Section::DTypes,
                    [](const TensorType& type) { return infoOf(type.dtype).name; });
}

void addOperatorContrasts(ContrastList& list, std::size_t side, const Document& document) {
    for (const auto& [op, count] : operatorCounts(document.model()))
        list.set(side, Contrast::Section::Operators, op, withThousands(count));
}

/// All that comes before the symbols.
ContrastList startContrasts(const Both<const Document*>& documents, const Both<Binding>& bindings,
                            const Both<TypeWriter>& writers) {
    ContrastList list;
    for (const std::size_t side : {0U, 1U}) addTotalContrasts(list, side, *documents.at(side), bindings.at(side));
    addEndContrasts(list, Contrast::Section::Inputs, documents, writers, &Graph::inputs);
    addEndContrasts(list, Contrast::Section::Outputs, documents, writers, &Graph::outputs);
    return list;
}

std::vector<Contrast> finishContrasts(ContrastList& list, const Both<const Document*>& documents) {
    for (const auto add : {addDynamismContrasts, addDTypeContrasts, addOperatorContrasts}) {
        for (const std::size_t side : {0U, 1U}) add(list, side, *documents.at(side));
    }
    std::vector<Contrast> rows = list.finish();
    std::erase_if(rows,
                  [](const Contrast& row) { return row.section == Contrast::Section::Operators && !row.differs(); });
    return rows;
}

std::string conversionVerdict(const Conversion& conversion) {
    if (conversion.pairs.empty()) return "The formats differ and no weight is in both, so nodes are not matched.";
    return fmt::format(
        "The formats differ. {} of A's {} are matched, of {} in B{}, and {}.",
        withThousands(std::ssize(conversion.pairs)), counted(std::ssize(conversion.layers[0]), "weighted layer"),
        withThousands(std::ssize(conversion.layers[1])),
        conversion.byOrder == 0 ? "" : fmt::format(" ({} only by their order)", withThousands(conversion.byOrder)),
        counted(conversion.others, "other node"));
}

/// Names are only unique within a graph, so those outside the main one come after their graph's.
std::string reportedName(const Model& model, NodeId id) {
    const Node& node = model.nodes[id];
    return node.graph == Model::kMainGraph ? node.name : model.graphs[node.graph].name + "/" + node.name;
}

} // namespace

std::string_view sectionTitle(Contrast::Section section) {
    static constexpr std::array<std::string_view, 7> kTitles{
        "Model", "Inputs", "Outputs", "Symbols", "Tensors by dynamism", "Tensors by dtype", "Operators"};
    return kTitles.at(static_cast<std::size_t>(section));
}

std::vector<Contrast> contrastsOf(const Both<const Document*>& documents, const Both<Binding>& bindings) {
    ContrastList list =
        startContrasts(documents, bindings,
                       {TypeWriter(documents[0]->inference().names), TypeWriter(documents[1]->inference().names)});
    for (const std::size_t side : {0U, 1U}) addSymbolContrasts(list, side, *documents.at(side));
    return finishContrasts(list, documents);
}

std::vector<Contrast> windowContrasts(const Both<const Document*>& documents, const Both<Binding>& bindings,
                                      const Both<SymbolNames>& names) {
    const Both<TypeWriter> writers{TypeWriter(names[0], &documents[0]->shortForms()),
                                   TypeWriter(names[1], &documents[1]->shortForms())};
    ContrastList list = startContrasts(documents, bindings, writers);
    addSizeContrasts(list, documents, bindings, names);
    for (const std::size_t side : {0U, 1U})
        addWindowContrasts(list, side, *documents.at(side), bindings.at(side), names.at(side));
    std::vector<Contrast> rows = finishContrasts(list, documents);
    if (documents[0]->model().holdsOnlyWeights() && documents[1]->model().holdsOnlyWeights()) {
        std::erase_if(rows, [](const Contrast& row) {
            return row.section == Contrast::Section::Dynamism || row.topic == "nodes" || row.topic == kMacsTopic ||
                   row.topic == kPeakTopic;
        });
    }
    return rows;
}

std::string verdictOf(const Comparison& comparison) {
    if (comparison.conversion) return conversionVerdict(*comparison.conversion);
    if (comparison.isSame() && comparison.comparedValues) return "They are the same model.";
    if (comparison.isSame()) return "They have the same structure. The weights' values were not compared.";
    std::map<std::string_view, Int> counts;
    for (const ChangeGroup& group : comparison.groups) {
        for (const Change& change : group.changes) {
            const bool isPair = change.kind == Change::Kind::Changed;
            counts[isPair ? "changed" : "removed"] += std::ssize(change.nodes[0]);
            counts["added"] += isPair ? 0 : std::ssize(change.nodes[1]);
        }
    }
    std::vector<std::string> parts;
    for (const auto& [what, count] : counts) {
        if (count > 0)
            parts.push_back(fmt::format("{} {}", parts.empty() ? counted(count, "node") : withThousands(count), what));
    }
    return (parts.empty() ? counted(std::ssize(comparison.elsewhere), "difference") + ", none in a node"
                          : joined(parts, ", ")) +
           ".";
}

std::string headlineOf(const ChangeGroup& group) {
    return group.changes.size() == 1 ? group.text
                                     : fmt::format("{} × {}", withThousands(std::ssize(group.changes)), group.text);
}

std::string comparisonText(const Both<const Document*>& documents, const Both<Binding>& bindings,
                           const Comparison& comparison) {
    std::string text = fmt::format("A  {}\nB  {}\n", printable(documents[0]->file().string()),
                                   printable(documents[1]->file().string()));
    std::optional<Contrast::Section> section;
    for (const Contrast& row : contrastsOf(documents, bindings)) {
        if (std::exchange(section, row.section) != row.section)
            text += fmt::format("\n{}\n", sectionTitle(row.section));
        const auto shown = [&](std::size_t side) {
            return row.texts.at(side).empty() ? "none" : printable(row.texts.at(side));
        };
        text += fmt::format("{} {:24} {}{}\n", row.differs() ? '*' : ' ', printable(row.topic), shown(0),
                            row.differs() ? "  →  " + shown(1) : "");
    }
    if (!comparison.groups.empty() || !comparison.elsewhere.empty()) text += "\nChanges\n";
    for (const ValueChange& change : comparison.elsewhere) text += fmt::format("  {}\n", printable(change.text));
    for (const ChangeGroup& group : comparison.groups) {
        const Change& first = group.changes.front();
        const std::size_t side = first.nodes[0].empty() ? 1 : 0;
        text += fmt::format("  {}\n      {} {}\n", printable(headlineOf(group)),
                            group.changes.size() == 1 ? "at" : "first at",
                            printable(reportedName(documents.at(side)->model(), first.nodes.at(side)[0])));
    }
    const bool offersValues = comparison.isSame() && !comparison.comparedValues;
    return text + "\n" + verdictOf(comparison) + (offersValues ? " Add --values to compare them.\n" : "\n");
}

std::string comparisonJson(const Both<const Document*>& documents, const Both<Binding>& bindings,
                           const Comparison& comparison, const PairedRuns* runs) {
    using Object = nlohmann::ordered_json;
    const auto nameOf = [&](std::size_t side, NodeId id) { return reportedName(documents.at(side)->model(), id); };
    Object report{{"same", comparison.isSame()}};
    if (runs) {
        const Model& second = documents[1]->model();
        const Value* first = runs->first[1] ? &second.values[runs->first[1]] : nullptr;
        report["divergence"] = {{"value", first ? Object(first->name) : Object()},
                                {"node", first && first->producer ? Object(nameOf(1, first->producer)) : Object()},
                                {"message", runs->verdict}};
    }
    for (const char* list : {"matched", "added", "removed", "changed", "groups", "summary"})
        report[list] = Object::array();
    for (const std::size_t side : {0U, 1U}) {
        for (const NodeId id : documents.at(side)->model().nodes.ids()) {
            const NodeId partner = comparison.matching.partners.at(side)[id];
            if (!partner) report[side == 0 ? "removed" : "added"].push_back(nameOf(side, id));
            if (partner && side == 0) report["matched"].push_back(Object::array({nameOf(0, id), nameOf(1, partner)}));
        }
    }
    for (const ChangeGroup& group : comparison.groups) {
        report["groups"].push_back({{"count", group.changes.size()}, {"text", group.text}});
        for (const Change& change : group.changes) {
            if (change.kind == Change::Kind::Changed)
                report["changed"].push_back({{"a", nameOf(0, change.nodes[0][0])},
                                             {"b", nameOf(1, change.nodes[1][0])},
                                             {"what", change.what}});
        }
    }
    if (const std::optional<Conversion>& found = comparison.conversion) {
        report["conversion"] = {{"weighted_layers", {found->layers[0].size(), found->layers[1].size()}},
                                {"matched_layers", found->pairs.size()},
                                {"matched_by_order", found->byOrder},
                                {"matched_others", found->others}};
    }
    report["compared_values"] = comparison.comparedValues;
    report["elsewhere"] = Object::array();
    for (const ValueChange& change : comparison.elsewhere) report["elsewhere"].push_back(change.text);
    for (const Contrast& row : contrastsOf(documents, bindings))
        report["summary"].push_back(
            {{"section", sectionTitle(row.section)}, {"topic", row.topic}, {"a", row.texts[0]}, {"b", row.texts[1]}});
    return report.dump(1, ' ', false, Object::error_handler_t::replace) + "\n";
}

} // namespace shapescope
