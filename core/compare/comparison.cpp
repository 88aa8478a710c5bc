#include "core/compare/comparison.h"

#include <fmt/format.h>
#include <algorithm>
#include <future>

#include "core/analysis/type_text.h"
#include "core/base/text.h"
#include "core/compare/regions.h"
#include "core/compare/weight_values.h"
#include "core/formats/catalogue.h"
#include "core/infer/dialect.h"
#include "core/infer/signature.h"

namespace shapescope {
namespace {

constexpr std::size_t kLongestTrait = 80;

std::string became(std::string_view subject, std::string_view before, std::string_view after) {
    const auto shown = [](std::string_view text) { return text.empty() ? "none" : shortened(text, kLongestTrait); };
    return fmt::format("{} {} became {}", subject, shown(before), shown(after));
}

bool haveOneShape(const TensorType& a, const TensorType& b) {
    return a.shape && b.shape && constantsOf(*a.shape) == constantsOf(*b.shape);
}

class Comparer {
public:
    Comparer(const Both<const Document*>& documents, bool byValue, const Progress& progress)
        : documents_(documents),
          models_{&documents[0]->model(), &documents[1]->model()},
          byValue_(byValue),
          progress_(progress) {}

    Comparison run() {
        result_.matchesNodes = models_[0]->format == models_[1]->format ||
                               (models_[0]->holdsOnlyWeights() && models_[1]->holdsOnlyWeights());
        result_.matching.partners = {IdVector<NodeId, NodeId>(models_[0]->nodes.size()),
                                     IdVector<NodeId, NodeId>(models_[1]->nodes.size())};
        if (!result_.matchesNodes) {
            group(changesByConverter(
                result_.conversion.emplace(matchConversion(documents_, result_.matching, progress_))));
            return std::move(result_);
        }
        result_.comparedValues = byValue_;
        const auto inputs = pairEnds(models_, {models_[0]->entryInputs(), models_[1]->entryInputs()});
        Both<std::map<ValueId, std::size_t>> places;
        for (std::size_t i = 0; i < inputs.size(); ++i) places[0][inputs[i][0]] = places[1][inputs[i][1]] = i;
        auto second = std::async(std::launch::async, [&] { return Traits(*documents_[1], places[1]); });
        const Both<Traits> traits{Traits(*documents_[0], places[0]), second.get()};
        traits_ = &traits;
        result_.matching = matchNodes(documents_, traits, progress_);

        for (const auto& [a, b] : inputs) compareEnds("input", a, b);
        compareOutputs();
        compareUnusedWeights();
        std::vector<Change> changes = unmatchedRegions(models_, result_.matching, outputs_);
        for (const NodeId a : models_[0]->nodes.ids()) {
            progress_.report("Comparing", a.index(), models_[0]->nodes.size());
            const NodeId b = partnerOf(0, a);
            if (std::vector<std::string> what = b ? differences(a, b) : std::vector<std::string>(); !what.empty())
                changes.push_back({Change::Kind::Changed, {{{a}, {b}}}, 0, std::move(what)});
        }
        group(std::move(changes));
        return std::move(result_);
    }

private:
    NodeId partnerOf(std::size_t side, NodeId node) const { return result_.matching.partners.at(side)[node]; }
    const TensorType& typeAt(std::size_t side, ValueId id) const { return documents_.at(side)->inference().types[id]; }
    std::string typeText(std::size_t side, ValueId id) const {
        return plainText(writers_.at(side).type(typeAt(side, id)));
    }

    /// The weighted layers that one side lacks, and those whose weights have another dtype.
    std::vector<Change> changesByConverter(const Conversion& conversion) const {
        std::vector<Change> changes;
        if (conversion.pairs.empty()) return changes;
        for (const auto& [a, b] : conversion.pairs) {
            const Both<WeightedLayer> layers{conversion.layers[0][a], conversion.layers[1][b]};
            const std::string_view before = infoOf(typeAt(0, layers[0].weight).dtype).name;
            const std::string_view after = infoOf(typeAt(1, layers[1].weight).dtype).name;
            if (before != after)
                changes.push_back({Change::Kind::Changed,
                                   {{{layers[0].node}, {layers[1].node}}},
                                   0,
                                   {became("weight", before, after)}});
        }
        for (const std::size_t side : {0U, 1U}) {
            for (const WeightedLayer& layer : conversion.layers.at(side)) {
                if (partnerOf(side, layer.node)) continue;
                changes.push_back({side == 0 ? Change::Kind::Removed : Change::Kind::Added});
                changes.back().nodes.at(side) = {layer.node};
            }
        }
        return changes;
    }

    void note(std::string text, ValueId a, ValueId b) { result_.elsewhere.push_back({std::move(text), {a, b}}); }

    void compareEnds(std::string_view kind, ValueId a, ValueId b) {
        if (!a || !b)
            return note(
                fmt::format("{} {} was {}", kind, a ? models_[0]->values[a].label() : models_[1]->values[b].label(),
                            a ? "removed" : "added"),
                a, b);
        const std::string_view name = models_[0]->values[a].label();
        // Where a graph is a function's code, its results are only variables, and their names tell a caller nothing.
        const bool nameCounts = kind == "input" || !flavourOf(models_[0]->format).isCapturedCode;
        if (nameCounts && name != models_[1]->values[b].label())
            note(became(kind, name, models_[1]->values[b].label()), a, b);
        const bool differs = kind == "input" ? typeText(0, a) != typeText(1, b)
                                             : namelessType(typeAt(0, a)) != namelessType(typeAt(1, b));
        if (differs) note(became(fmt::format("{} {}:", kind, name), typeText(0, a), typeText(1, b)), a, b);
    }

    void compareOutputs() {
        for (const Graph& first : models_[0]->graphs) {
            const GraphId other = first.kind == GraphKind::Main ? Model::kMainGraph
                                  : first.isEntry()             ? models_[1]->findGraph(first.name)
                                                                : GraphId();
            if (other) compareOutputsOf(first, models_[1]->graphs[other]);
        }
    }

    void compareOutputsOf(const Graph& first, const Graph& second) {
        for (const auto& [a, b] : pairEnds(models_, {first.outputs, second.outputs})) {
            compareEnds("output", a, b);
            if (a && b && isRewired(a, b))
                note(fmt::format("output {} comes from elsewhere", models_[0]->values[a].label()), a, b);
            outputs_.push_back({a, b});
        }
    }

    /// A checkpoint's tensors are all of this kind, and have only their names to go by.
    void compareUnusedWeights() {
        std::map<std::string_view, Both<ValueId>> byName;
        for (const std::size_t side : {0U, 1U}) {
            for (const ValueId id : models_.at(side)->values.ids()) {
                const Value& value = models_.at(side)->values[id];
                if (isStoredWeight(value) && value.consumers.empty()) byName[value.label()].at(side) = id;
            }
        }
        std::map<std::string, Int> surplus; // by type, so that a weight that was only renamed cancels out
        const auto sideOf = [](const Both<ValueId>& ids) { return ids[0] ? 0U : 1U; };
        const auto traitOf = [&](const Both<ValueId>& ids) {
            return weightTrait(*documents_.at(sideOf(ids)), ids.at(sideOf(ids)));
        };
        for (const auto& [name, ids] : byName) surplus[traitOf(ids)] += (ids[0] ? 1 : 0) - (ids[1] ? 1 : 0);
        for (const auto& [name, ids] : byName) {
            std::vector<std::string> what;
            if (ids[0] && ids[1]) {
                compareWeights(fmt::format("weight {}:", name), ids[0], ids[1], what);
            } else if (models_[0]->holdsOnlyWeights() || surplus[traitOf(ids)] != 0) {
                what.push_back(fmt::format("{}weight {} was {}", models_[0]->holdsOnlyWeights() ? "" : "unused ", name,
                                           ids[0] ? "removed" : "added"));
            }
            for (std::string& text : what) note(std::move(text), ids[0], ids[1]);
            const auto compared = valueDifferences_.find(ids);
            result_.weights.push_back({ids, compared == valueDifferences_.end() ? "" : compared->second});
        }
    }

    void compareWeights(const std::string& subject, ValueId a, ValueId b, std::vector<std::string>& what) {
        const std::string before = weightTrait(*documents_[0], a);
        const std::string after = weightTrait(*documents_[1], b);
        if (before != after) what.push_back(became(subject, before, after));
        const bool onlyRetyped = typeAt(0, a).dtype != typeAt(1, b).dtype && haveOneShape(typeAt(0, a), typeAt(1, b));
        if (!byValue_ || (before != after && !onlyRetyped)) return;
        const auto [entry, isNew] = valueDifferences_.try_emplace({a, b});
        if (isNew) entry->second = valueDifference(models_[0]->values[a], models_[1]->values[b], progress_);
        if (!entry->second.empty()) what.push_back(subject + " " + entry->second);
    }

    /// A value from a node that only one model has is that node's change, not its user's.
    bool isRewired(ValueId a, ValueId b) const {
        const Value& ours = models_[0]->values[a];
        const Value& theirs = models_[1]->values[b];
        if ((*traits_)[0].origins[a] == (*traits_)[1].origins[b]) return false;
        if ((ours.producer && !partnerOf(0, ours.producer)) || (theirs.producer && !partnerOf(1, theirs.producer)))
            return false;
        const auto positionOf = [&](std::size_t side, ValueId id) {
            const Model& model = *models_.at(side);
            const std::vector<ValueId>& all = model.values[id].producer ? model.nodes[model.values[id].producer].outputs
                                                                        : model.graphs[model.values[id].graph].inputs;
            return std::ranges::find(all, id) - all.begin();
        };
        if (!ours.producer && !theirs.producer)
            return ours.kind != theirs.kind || models_[0]->isEntryInput(a) || positionOf(0, a) != positionOf(1, b);
        return !ours.producer || partnerOf(0, ours.producer) != theirs.producer || positionOf(0, a) != positionOf(1, b);
    }

    void compareOperands(NodeId a, NodeId b, std::vector<std::string>& what) {
        const Node& first = models_[0]->nodes[a];
        const Node& second = models_[1]->nodes[b];
        for (std::size_t i = 0; i < std::max(first.inputs.size(), second.inputs.size()); ++i) {
            const ValueId ours = i < first.inputs.size() ? first.inputs[i] : ValueId();
            const ValueId theirs = i < second.inputs.size() ? second.inputs[i] : ValueId();
            const auto subject = [&] {
                return "input " + inputName(documents_.at(ours ? 0 : 1)->inference().nodes[ours ? a : b].op,
                                            ours ? first : second, i);
            };
            if (!ours || !theirs) {
                if (ours || theirs) what.push_back(subject() + (ours ? " was removed" : " was added"));
            } else if (isStoredWeight(models_[0]->values[ours]) && isStoredWeight(models_[1]->values[theirs])) {
                if (byValue_ || (*traits_)[0].nodes[a].own != (*traits_)[1].nodes[b].own)
                    compareWeights(subject() + ":", ours, theirs, what);
            } else if (isRewired(ours, theirs)) {
                what.push_back(subject() + " comes from elsewhere");
            } else if (models_[0]->isEntryInput(ours) && models_[1]->isEntryInput(theirs) &&
                       typeAt(0, ours).dtype != typeAt(1, theirs).dtype) {
                what.push_back(
                    became(subject() + ":", infoOf(typeAt(0, ours).dtype).name, infoOf(typeAt(1, theirs).dtype).name));
            }
        }
    }

    void compareResults(const Node& first, const Node& second, std::vector<std::string>& what) {
        if (first.outputs.size() != second.outputs.size())
            what.push_back(
                became("outputs:", std::to_string(first.outputs.size()), std::to_string(second.outputs.size())));
        for (std::size_t i = 0; i < std::min(first.outputs.size(), second.outputs.size()) && what.empty(); ++i) {
            const ValueId ours = first.outputs[i];
            const ValueId theirs = second.outputs[i];
            if (!ours || !theirs) continue;
            if (models_[0]->values[ours].constant || models_[0]->values[ours].kind == ValueKind::Weight) {
                compareWeights("value", ours, theirs, what);
                continue;
            }
            // A type that only the file states is a cause of its own, unless an operand's has changed too.
            if (typeAt(0, ours).source == TypeSource::Inferred ||
                namelessType(typeAt(0, ours)) == namelessType(typeAt(1, theirs)))
                continue;
            const auto areAlike = [&](ValueId a, ValueId b) {
                return !a || !b || namelessType(typeAt(0, a)) == namelessType(typeAt(1, b));
            };
            if (std::ranges::equal(first.inputs, second.inputs, areAlike))
                what.push_back(became("result", namelessType(typeAt(0, ours)), namelessType(typeAt(1, theirs))));
        }
    }

    /// Whether one node leaves the attribute out, and the other gives it its default.
    bool onlySpellsDefault(const Both<NodeId>& nodes, std::string_view name) const {
        const Both<const Attribute*> stated{models_[0]->nodes[nodes[0]].attribute(name),
                                            models_[1]->nodes[nodes[1]].attribute(name)};
        if (stated[0] && stated[1]) return false;
        const std::size_t side = stated[0] ? 0 : 1;
        // The default that matters is that of the side which leaves it out, whose version may be another.
        const Operator* op = documents_.at(1 - side)->inference().nodes[nodes.at(1 - side)].op;
        const Node& silent = models_.at(1 - side)->nodes[nodes.at(1 - side)];
        return isDefault(dialectOf(models_.at(side)->format), op, silent, *stated.at(side));
    }

    std::vector<std::string> differences(NodeId a, NodeId b) {
        const Node& first = models_[0]->nodes[a];
        const Node& second = models_[1]->nodes[b];
        if ((*traits_)[0].nodes[a].op != (*traits_)[1].nodes[b].op) {
            const auto title = [](const Node& node) {
                return node.domain->empty() ? node.op : *node.domain + "." + node.op;
            };
            return {became("operator", title(first), title(second))};
        }
        std::vector<std::string> what;
        if ((*traits_)[0].nodes[a].own != (*traits_)[1].nodes[b].own) {
            std::map<std::string, Both<std::string>> attributes;
            for (auto& [name, text] : attributeTraits(*models_[0], first)) attributes[name][0] = std::move(text);
            for (auto& [name, text] : attributeTraits(*models_[1], second)) attributes[name][1] = std::move(text);
            for (const auto& [name, texts] : attributes) {
                if (texts[0] != texts[1] && !onlySpellsDefault({a, b}, name))
                    what.push_back(became(name, texts[0], texts[1]));
            }
        }
        compareOperands(a, b, what);
        compareResults(first, second, what);
        const auto ours = first.bodies();
        const auto theirs = second.bodies();
        for (std::size_t i = 0; i < std::min(ours.size(), theirs.size()); ++i) {
            const auto agree = [&](ValueId x, ValueId y) { return !isRewired(x, y); };
            if (ours[i].first == theirs[i].first &&
                !std::ranges::equal(models_[0]->graphs[ours[i].second].outputs,
                                    models_[1]->graphs[theirs[i].second].outputs, agree))
                what.push_back(ours[i].first + " returns other values");
        }
        return what;
    }

    std::string operatorsOf(std::size_t side, const Change& change) const {
        constexpr std::size_t kMostKinds = 6;
        std::vector<NodeId> nodes = change.nodes.at(side);
        if (!nodes.empty()) nodes.insert(nodes.begin(), change.shared.at(side).begin(), change.shared.at(side).end());
        const auto isConstant = [&](NodeId id) { return models_.at(side)->nodes[id].inputs.empty(); };
        if (!std::ranges::all_of(nodes, isConstant)) std::erase_if(nodes, isConstant);
        std::sort(nodes.begin(), nodes.end());
        std::map<std::string_view, Int> counts;
        std::vector<std::string> parts;
        for (const NodeId id : nodes) {
            const std::string_view op = shortName(models_.at(side)->format, models_.at(side)->nodes[id]);
            if (counts[op]++ == 0 && parts.size() < kMostKinds) parts.emplace_back(op);
        }
        for (std::string& part : parts) part = counts[part] == 1 ? part : fmt::format("{} {}", counts[part], part);
        return joined(parts, " + ") + (counts.size() > kMostKinds ? " + …" : "");
    }

    void group(std::vector<Change> changes) {
        for (Change& change : changes) {
            const std::size_t side = change.nodes[0].empty() ? 1 : 0;
            change.depth = static_cast<double>(change.nodes.at(side)[0].index()) /
                           static_cast<double>(models_.at(side)->nodes.size());
        }
        std::ranges::stable_sort(changes, {}, &Change::depth);
        std::unordered_map<std::string, std::size_t> positions;
        for (Change& change : changes) {
            const std::string before = operatorsOf(0, change);
            const std::string after = operatorsOf(1, change);
            std::string text = before.empty()  ? after + " was added"
                               : after.empty() ? before + " was removed"
                                               : fmt::format("{} became {}", before, after);
            if (change.kind == Change::Kind::Changed && (before == after || result_.conversion)) {
                std::vector<std::string> gist; // without the figures of a comparison by value, which never repeat
                for (const std::string& each : change.what)
                    gist.push_back(each.substr(0, each.find(kValueFiguresMark)));
                text = fmt::format("{}: {}", before, joined(gist, "; "));
            }
            const auto [entry, isNew] = positions.try_emplace(text, result_.groups.size());
            if (isNew) result_.groups.push_back({std::move(text)});
            result_.groups[entry->second].changes.push_back(std::move(change));
        }
    }

    Both<const Document*> documents_;
    Both<const Model*> models_;
    Both<TypeWriter> writers_{TypeWriter(documents_[0]->inference().names),
                              TypeWriter(documents_[1]->inference().names)};
    bool byValue_;
    const Progress& progress_;
    const Both<Traits>* traits_ = nullptr;
    std::vector<Both<ValueId>> outputs_;
    std::map<Both<ValueId>, std::string> valueDifferences_;
    Comparison result_;
};

} // namespace

Comparison compare(const Both<const Document*>& documents, bool byValue, const Progress& progress) {
    return Comparer(documents, byValue, progress).run();
}

} // namespace shapescope
