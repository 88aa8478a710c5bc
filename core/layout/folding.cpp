#include "core/layout/folding.h"

#include <algorithm>
#include <unordered_set>

#include "core/analysis/cost.h"
#include "core/analysis/precision.h"
#include "core/analysis/weight_purpose.h"
#include "core/formats/catalogue.h"
#include "core/infer/dialect.h"
#include "core/infer/operator.h"
#include "core/model/remarks.h"

namespace shapescope {
namespace {

constexpr std::size_t kManyUses = 8;
// Of a much-used value, consumers keep their line if they are at most this many steps after the first.
constexpr int kNearSteps = 3;

enum class Role : std::uint8_t { Shown, Constant, Arithmetic, Quantisation };

void dropRepeats(std::vector<ValueId>& values) {
    std::unordered_set<ValueId> seen;
    if (values.size() > 1) std::erase_if(values, [&](ValueId value) { return !seen.insert(value).second; });
}

class Folder {
public:
    Folder(const Model& model, const Inference& inference, GraphId graph, const FoldOptions& options)
        : model_(model),
          inference_(inference),
          graph_(model.graphs[graph]),
          options_(options),
          isProgram_(flavourOf(model.format).isWholeProgram),
          preparesWeights_(dialectOf(model.format).preparesWeights),
          roles_(model.nodes.size(), Role::Shown),
          isOutput_(model.values.size(), false) {
        result_.graph = graph;
        result_.unitOf = IdVector<NodeId, UnitId>(model.nodes.size());
        result_.sourceOf = IdVector<ValueId, UnitId>(model.values.size());
        result_.standIn = result_.packed = result_.narrow = IdVector<ValueId, ValueId>(model.values.size());
        for (const ValueId output : graph_.outputs) isOutput_[output] = true;
    }

    FoldedGraph run() {
        for (const NodeId id : graph_.order) roles_[id] = roleOf(id);
        foldWhatIsOnlyMeasured();
        findNarrowLines();
        makeUnits();
        assignFoldedNodes();
        countParameters();
        if (options_.farUses) linkFarUses();
        return std::move(result_);
    }

private:
    bool has(NodeId id, Trait trait) const { return hasTrait(inference_.nodes[id].op, trait); }

    Role roleOf(ValueId id) const {
        const Value& value = model_.values[id];
        if (value.kind == ValueKind::Weight || (value.constant && value.graph != result_.graph)) return Role::Constant;
        if (isLoneView(value) || isHandedWeight(value)) return Role::Constant;
        if (isStatedNumber(id)) return Role::Arithmetic;
        if (value.kind == ValueKind::Input) return Role::Shown;
        return value.producer && value.graph == result_.graph ? roles_[value.producer] : Role::Shown;
    }

    /// A function's input for which every call has the same weight.
    static bool isHandedWeight(const Value& value) {
        return value.kind == ValueKind::Input && value.constant && !value.producer;
    }

    /// A size that the graph gets beside its tensor, or that a body takes from outside.
    bool isStatedNumber(ValueId id) const {
        const TensorType& type = inference_.types[id];
        const Value& value = model_.values[id];
        const bool comesFromOutside = !value.producer || value.graph != result_.graph;
        const bool isHandedSize = isProgram_ && isInteger(type.dtype) && !type.fromData && type.contents;
        return options_.shapeArithmetic && (type.isNumber || isHandedSize) && comesFromOutside &&
               (type.contents || value.consumers.empty());
    }

    /// A check, or Python's own sums and questions, on which no tensor's elements depend.
    bool isBookkeeping(NodeId id) const {
        const Operator* op = inference_.nodes[id].op;
        if (!options_.shapeArithmetic || !op || !op->rule.onCall) return false;
        if (has(id, Trait::Directs) || has(id, Trait::Delegates)) return false; // a jump has no results
        return op->outputs.empty() || std::ranges::all_of(model_.nodes[id].outputs, [&](ValueId output) {
                   if (!output) return true;
                   const TensorType& type = inference_.types[output];
                   const bool isUsed = !model_.values[output].consumers.empty();
                   const bool readsWeight = std::ranges::all_of(model_.nodes[id].inputs,
                                                                [&](ValueId input) { return input && isRow(input); });
                   return !isOutput_[output] &&
                          (type.isOpaque() || (type.isNumber && (!type.fromData || !isUsed || readsWeight)));
               });
    }

    bool isRow(ValueId value) const { return roleOf(value) != Role::Shown && !result_.standIn[value]; }

    bool isUsedWithin(const Node& node) const {
        bool used = false;
        for (const ValueId output : node.outputs) {
            if (output && isOutput_[output]) return false;
            used = used || (output && std::ranges::any_of(model_.values[output].consumers, [&](NodeId user) {
                                return model_.nodes[user].graph == result_.graph;
                            }));
        }
        return used;
    }

    bool isPlainDequantise(NodeId id) const {
        const Node& node = model_.nodes[id];
        return has(id, Trait::Dequantises) && !node.inputs.empty() && node.inputs[0] && node.outputs.size() == 1 &&
               node.graph == result_.graph && isUsedWithin(node) && hasConstantParameters(node);
    }

    bool hasConstantParameters(const Node& node) const {
        return std::all_of(node.inputs.begin() + 1, node.inputs.end(), [&](ValueId input) {
            return !input || model_.values[input].constant || roleOf(input) == Role::Constant;
        });
    }

    Role quantisationRole(NodeId id) {
        const Node& node = model_.nodes[id];
        if (node.inputs.empty() || !node.inputs[0] || node.outputs.size() != 1) return Role::Shown;
        if (has(id, Trait::Quantises)) {
            const auto undoes = [&](NodeId user) {
                return isPlainDequantise(user) && model_.nodes[user].inputs[0] == node.outputs[0];
            };
            const bool paired =
                hasConstantParameters(node) && std::ranges::all_of(model_.values[node.outputs[0]].consumers, undoes);
            return paired ? Role::Quantisation : Role::Shown;
        }
        if (!isPlainDequantise(id) || !isRow(node.inputs[0])) return Role::Shown;
        result_.packed[node.outputs[0]] = node.inputs[0];
        if (roleOf(node.inputs[0]) == Role::Quantisation) {
            const ValueId before = model_.nodes[model_.values[node.inputs[0]].producer].inputs[0];
            if (!isRow(before)) result_.standIn[node.outputs[0]] = result_.drawn(before);
        }
        return Role::Quantisation;
    }

    /// A constant, which a reader may have written into the attributes of its users.
    bool isSetting(const Node& node) const {
        const ValueId result = node.outputs.size() == 1 ? node.outputs[0] : ValueId();
        return result && model_.values[result].constant && !isOutput_[result];
    }

    /// Also notes the stored weight that its result stands for.
    bool unpacksWeight(const Node& node) {
        const auto isFixed = [&](ValueId input) { return input && isRow(input) && roleOf(input) != Role::Arithmetic; };
        if (node.inputs.empty() || node.outputs.size() != 1 || !std::ranges::all_of(node.inputs, isFixed)) return false;
        const ValueId stored = result_.packed[node.inputs[0]] ? result_.packed[node.inputs[0]] : node.inputs[0];
        const Value& source = model_.values[stored];
        if (!source.constant || shapescope::isBookkeeping(source.constant->dtype) || !node.bodies().empty())
            return false;
        result_.packed[node.outputs[0]] = stored;
        return true;
    }

    /// A cast of narrow integers, and the shift and the product after it, are how such a dialect dequantises.
    bool widensLine(NodeId id) {
        const Node& node = model_.nodes[id];
        if (node.inputs.empty() || !node.inputs[0] || node.outputs.size() != 1 || !hasConstantOperands(node))
            return false;
        const ValueId input = node.inputs[0];
        const NodeId maker = model_.values[input].producer;
        if (!maker || isRow(input) || !inference_.nodes[id].op) return false;
        const bool starts = has(id, Trait::Casts) && isQuantisedDType(inference_.types[input].dtype) &&
                            isFloat(inference_.types[node.outputs[0]].dtype);
        const bool hasEnded = hasWord(dialectOf(model_.format).idioms.product, model_.nodes[maker].op);
        const bool goesOn = result_.packed[input] && !hasEnded &&
                            inference_.nodes[id].op->family == Family::Arithmetic && node.inputs.size() == 2;
        if (!starts && !goesOn) return false;
        result_.packed[node.outputs[0]] = result_.standIn[node.outputs[0]] = result_.drawn(input);
        return true;
    }

    bool hasConstantOperands(const Node& node) const {
        return std::all_of(node.inputs.begin() + 1, node.inputs.end(),
                           [&](ValueId input) { return input && isRow(input); });
    }

    /// Where a value may have only one reader, a node makes the copies. Their lines start at the original.
    bool onlyFansOut(NodeId id) {
        const Node& node = model_.nodes[id];
        if (!options_.shapeArithmetic || !has(id, Trait::Forwards) || node.inputs.size() != 1 ||
            node.outputs.size() < 2)
            return false;
        if (!node.inputs[0] || isRow(node.inputs[0])) return false;
        for (const ValueId output : node.outputs) {
            if (output) result_.standIn[output] = result_.drawn(node.inputs[0]);
        }
        return true;
    }

    Role roleOf(NodeId id) {
        const Node& node = model_.nodes[id];
        const bool statesWeight =
            node.outputs.size() == 1 && node.outputs[0] && model_.values[node.outputs[0]].kind == ValueKind::Weight;
        if (statesWeight || has(id, Trait::MarksEnd)) return Role::Constant;
        if (preparesWeights_ && isSetting(node)) return Role::Constant;
        if (isBookkeeping(id)) return Role::Arithmetic;
        if (!isUsedWithin(node)) return Role::Shown;
        if (node.outputs[0] && model_.values[node.outputs[0]].constant) return Role::Constant;
        if (has(id, Trait::Forwards) && node.inputs.size() == 1 && node.inputs[0] &&
            roleOf(node.inputs[0]) == Role::Constant)
            return Role::Constant;
        if (options_.shapeArithmetic && has(id, Trait::Stretches) &&
            std::ranges::all_of(node.inputs, [&](ValueId input) { return input && isRow(input); }))
            return Role::Constant;
        if (preparesWeights_ && options_.quantisation && unpacksWeight(node)) return Role::Quantisation;
        if (preparesWeights_ && options_.quantisation && widensLine(id)) return Role::Quantisation;
        if (onlyFansOut(id)) return Role::Quantisation;
        if (const Role role = options_.quantisation ? quantisationRole(id) : Role::Shown; role != Role::Shown)
            return role;

        const Operator* op = inference_.nodes[id].op;
        const auto isArithmetic = [&](ValueId output) {
            if (!output) return true;
            const TensorType& type = inference_.types[output];
            if (type.isTuple())
                return !type.fromData && type.sequence->items &&
                       std::ranges::all_of(*type.sequence->items,
                                           [](const TensorType& item) { return !!item.contents; });
            return !type.fromData && type.smallCount() &&
                   (type.contents || type.dtype == DType::Int64 || type.dtype == DType::Bool);
        };
        const bool folds = options_.shapeArithmetic &&
                           (op ? op->family != Family::Control : isProgram_ && node.function) &&
                           std::ranges::all_of(node.outputs, isArithmetic);
        return folds ? Role::Arithmetic : Role::Shown;
    }

    /// A Range, say, that is made only to have its Shape taken.
    void foldWhatIsOnlyMeasured() {
        const auto isOnlyMeasured = [&](ValueId output) {
            return !output || (!inference_.types[output].fromData &&
                               std::ranges::all_of(model_.values[output].consumers,
                                                   [&](NodeId user) { return roles_[user] == Role::Arithmetic; }));
        };
        for (const NodeId id : graph_.order | std::views::reverse) {
            const Node& node = model_.nodes[id];
            if (roles_[id] == Role::Shown && std::ranges::all_of(node.outputs, isOnlyMeasured) && isUsedWithin(node) &&
                node.bodies().empty())
                roles_[id] = Role::Arithmetic;
        }
    }

    void findNarrowLines() {
        const auto isFoldedQuantise = [&](NodeId id) {
            return roles_[id] == Role::Quantisation && has(id, Trait::Quantises);
        };
        for (const NodeId id : graph_.order | std::views::filter(isFoldedQuantise)) {
            const ValueId wide = model_.nodes[id].inputs[0];
            const Value& value = model_.values[wide];
            if (!value.producer || isOutput_[wide] || result_.narrow[wide]) continue;
            const auto needsNoElements = [&](NodeId user) {
                return isFoldedQuantise(user) || roles_[user] == Role::Arithmetic;
            };
            if (std::ranges::all_of(value.consumers, needsNoElements))
                result_.narrow[wide] = model_.nodes[id].outputs[0];
        }
    }

    void addWire(Unit& unit, ValueId value) {
        const Value& details = model_.values[value];
        if (!result_.sourceOf[value] &&
            (!details.producer || details.kind == ValueKind::Input || details.graph != result_.graph)) {
            result_.sourceOf[value] = result_.units.add({.kind = Unit::Kind::Input, .value = value});
        }
        // Without a source by now, it comes from later on, round a cycle.
        std::vector<ValueId>& arrivals = result_.sourceOf[value] ? unit.wires : unit.links.edit();
        arrivals.push_back(value);
    }

    void addOutput(ValueId value) {
        Unit unit{.kind = Unit::Kind::Output, .value = value};
        addWire(unit, value);
        result_.units.add(std::move(unit));
        isOutput_[value] = false;
    }

    void makeUnits() {
        const auto shown = static_cast<std::size_t>(std::ranges::count(roles_, Role::Shown));
        result_.units.reserve(std::min(shown, graph_.order.size()) + graph_.inputs.size() + graph_.outputs.size());
        for (const NodeId id : graph_.order) {
            if (roles_[id] != Role::Shown) continue;
            const Node& node = model_.nodes[id];
            Unit unit{.node = id, .nodeCount = 1};
            node.forEachOperand([&](ValueId operand) {
                if (!isRow(operand)) addWire(unit, result_.drawn(operand));
            });
            dropRepeats(unit.wires);
            if (!unit.links->empty()) dropRepeats(unit.links.edit());
            result_.unitOf[id] = result_.units.add(std::move(unit));
            for (const ValueId output : node.outputs) {
                if (!output) continue;
                // In a damaged file it may be written twice, and lines must not start below their ends.
                if (!result_.sourceOf[output]) result_.sourceOf[output] = result_.unitOf[id];
                if (isOutput_[output]) addOutput(output);
            }
        }
        for (const ValueId output : graph_.outputs) {
            if (isOutput_[output]) addOutput(output);
        }
        for (const ValueId input : graph_.inputs) {
            if (!result_.sourceOf[input] && !isStatedNumber(input) && !isHandedWeight(model_.values[input]))
                result_.sourceOf[input] = result_.units.add({.kind = Unit::Kind::Input, .value = input});
        }
        // A graph may return what a folded node gives; that then starts at a box of its own.
        for (const UnitId unit : result_.units.ids()) {
            for (const ValueId link : std::vector(*result_.units[unit].links)) {
                if (!result_.sourceOf[link])
                    result_.sourceOf[link] = result_.units.add({.kind = Unit::Kind::Input, .value = link});
            }
        }
    }

    void assignFoldedNodes() {
        for (const NodeId id : graph_.order | std::views::reverse) {
            if (roles_[id] == Role::Shown) continue;
            UnitId host;
            for (const ValueId output : model_.nodes[id].outputs) {
                if (output) host = std::min(host, result_.unitFor(model_, output));
            }
            for (const ValueId input : model_.nodes[id].inputs) {
                if (!host && input && (isBookkeeping(id) || has(id, Trait::MarksEnd))) host = result_.sourceOf[input];
            }
            result_.unitOf[id] = host;
            if (!host) continue;
            result_.units[host].nodeCount += 1;
            result_.units[host].arithmeticCount += roles_[id] == Role::Arithmetic ? 1 : 0;
        }
    }

    void countParameters() {
        for (const ValueId id : graph_.values) {
            const Int count = parameterCount(model_.values[id], inference_.types[id]);
            const UnitId user = count > 0 ? result_.unitFor(model_, id) : UnitId();
            if (user)
                result_.units[user].parameters = checkedAdd(result_.units[user].parameters, count).value_or(kMaxInt);
        }
    }

    void linkFarUses() {
        IdVector<UnitId, int> depth(result_.units.size(), 0);
        std::vector<std::pair<ValueId, UnitId>> uses;
        for (const UnitId id : result_.units.ids()) {
            for (const ValueId wire : result_.units[id].wires) {
                depth[id] = std::max(depth[id], depth[result_.sourceOf[wire]] + 1);
                if (result_.units[id].kind == Unit::Kind::Node) uses.emplace_back(wire, id);
            }
        }
        std::ranges::sort(uses);
        const auto usersOf = [&](ValueId value) {
            return std::ranges::equal_range(uses, value, {}, &std::pair<ValueId, UnitId>::first) | std::views::values;
        };
        const auto shallower = [&](UnitId a, UnitId b) { return depth[a] < depth[b]; };
        std::vector<std::pair<int, ValueId>> spans;
        for (const ValueId value : model_.values.ids()) {
            const auto users = usersOf(value);
            if (users.size() < 2) continue;
            const auto [nearest, farthest] = std::ranges::minmax(users, shallower);
            spans.emplace_back(depth[farthest] - depth[nearest], value);
        }
        // Long lines cost layout time and space in every row that they pass, so past a budget the longest go too.
        std::sort(spans.begin(), spans.end());
        Int budget = 16 * std::ssize(result_.units) + 4096;
        for (const auto& [span, value] : spans) {
            const auto users = usersOf(value);
            const bool isMuchUsed = users.size() >= kManyUses;
            budget -= isMuchUsed ? 0 : span;
            if (!isMuchUsed && budget >= 0) continue;
            const int nearest = depth[std::ranges::min(users, shallower)];
            for (const UnitId user : users) {
                if (depth[user] <= nearest + kNearSteps) continue;
                std::erase(result_.units[user].wires, value);
                result_.units[user].links.edit().push_back(value);
            }
        }
    }

    const Model& model_;
    const Inference& inference_;
    const Graph& graph_;
    const FoldOptions& options_;
    bool isProgram_;
    bool preparesWeights_;
    IdVector<NodeId, Role> roles_;
    IdVector<ValueId, bool> isOutput_;
    FoldedGraph result_;
};

} // namespace

UnitId FoldedGraph::unitFor(const Model& model, ValueId value) const {
    UnitId first = sourceOf[value];
    if (first) return first;
    for (const NodeId user : model.values[value].consumers) first = std::min(first, unitOf[user]);
    return first;
}

FoldedGraph fold(const Model& model, const Inference& inference, GraphId graph, const FoldOptions& options) {
    return Folder(model, inference, graph, options).run();
}

} // namespace shapescope
