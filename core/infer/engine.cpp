#include "core/infer/engine.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/formats/catalogue.h"
#include "core/infer/call.h"
#include "core/infer/dialect.h"
#include "core/infer/exact_axes.h"
#include "core/infer/program.h"
#include "core/symbolic/assume.h"
#include "core/symbolic/counted_sum.h"
#include "core/symbolic/prove.h"

// When a declared type beats an inferred one
//
// A file's word on a value is worth what the tool that wrote it is worth, and that differs.
//
// Usually the rule wins. Exporters leave declarations from the sizes that they traced with, and tools edit graphs
// without updating them. So a declaration only fills in what the rule left unknown (fillFromDeclared), and one that
// contradicts the rule becomes a finding. A single wrong shape discredits the others: `infer` then runs the pass again,
// and fills in no declared shape at all.
//
// Where the dialect trusts declared types, the framework worked them out and its runtime relies on them. There the
// declaration wins a conflict (overrideByDeclared), and the rule's answer is kept aside for a note. Without a conflict
// the rule's expressions stay, since they say more than an unnamed size, but a declared number replaces an expression.
//
// A compiled program declares upper bounds, and those need not fit each other. A rule that fails on them or contradicts
// them shows no fault, so nothing is reported, and a size that the program leaves open stays open.
//
// A what-if that changes an input's shape ends all trust in declared shapes, since they were for other sizes. Declared
// dtypes still fill gaps.

namespace shapescope {
namespace {

constexpr int kMaxNesting = 96;
// Calls and nested loops can make a small file stand for an astronomical number of nodes.
constexpr std::size_t kStepsPerNode = 50;
constexpr std::size_t kFreeSteps = 500000;
constexpr std::size_t kStepsPerReport = 2048;

Inference emptyInference(const Model& model, const Assumptions& assumptions) {
    Inference result;
    result.pool = std::make_shared<ExprPool>();
    result.assumptions = assumptions;
    result.types = IdVector<ValueId, TensorType>(model.values.size());
    result.nodes = IdVector<NodeId, NodeFacts>(model.nodes.size());
    return result;
}

/// Counts up for as long as it lives.
class Counted {
public:
    Counted(int& counter, bool counts) : counter_(counter), step_(counts ? 1 : 0) { counter_ += step_; }
    Counted(const Counted&) = delete;
    Counted& operator=(const Counted&) = delete;
    ~Counted() { counter_ -= step_; }

private:
    int& counter_;
    int step_;
};

bool hasKnownContents(const TensorType& type) {
    return type.contents && std::ranges::all_of(*type.contents, &Element::known);
}

/// Unknown elements are a gap only in a small tensor that no data decides, since a later shape may need them.
bool isAllThatCanBeKnown(const TensorType& type) {
    return type.isComplete() && (hasKnownContents(type) || type.fromData || !type.smallCount());
}

/// Forgets whatever `other` says differently. Returns whether that cost any of the dtype or shape.
bool keepCommon(TensorType& type, const TensorType& other) {
    const bool wasComplete = type.isComplete();
    if (type.dtype != other.dtype) type.dtype = DType::Unknown;
    if (type.shape && (!other.shape || other.shape->size() != type.shape->size())) type.shape.reset();
    for (std::size_t axis = 0; type.shape && axis < type.shape->size(); ++axis) {
        if ((*type.shape)[axis].size != (*other.shape)[axis].size) (*type.shape)[axis].size = {};
    }
    const auto same = [](const Element& a, const Element& b) {
        return a.value.size == b.value.size && a.real == b.real && a.denominator == b.denominator;
    };
    if (type.contents &&
        (!other.contents || !std::ranges::equal(*type.contents, *other.contents, same) || !type.smallCount())) {
        type.contents.reset();
    }
    return wasComplete && !type.isComplete();
}

} // namespace

Engine::Engine(const Model& model, const Assumptions& assumptions, const PassPlan& plan, const Progress& progress)
    : model_(model),
      dialect_(dialectOf(model.format)),
      plan_(plan),
      progress_(progress),
      result_(emptyInference(model, assumptions)),
      declared_(model, result_),
      ledger_(result_, plan.mayPresume),
      visited_(model.graphs.size(), false),
      running_(model.graphs.size(), 0),
      trustsDeclared_(dialect_.trustsDeclared && !result_.reshapesInputs),
      isCompiled_(trustsDeclared_ && flavourOf(model.format).isCompiled()) {}

void Engine::overrideByDeclared(ValueId id, TensorType& type) {
    const DeclaredType& stated = model_.values[id].declared;
    if (!stated.shape || !stated.containers.empty()) return;
    TensorType declared = declared_.resolve(stated);
    const Shape& sizes = declared.shape.value();
    const bool fits = type.isTensor() && type.shape && type.shape->size() == sizes.size() &&
                      (type.dtype == stated.dtype || type.dtype == DType::Unknown);
    bool conflicts = !fits && (type.shape || (type.dtype != stated.dtype && type.dtype != DType::Unknown));
    for (std::size_t axis = 0; fits && axis < sizes.size(); ++axis)
        conflicts = conflicts || provablyUnequal((*type.shape)[axis].size, sizes[axis].size);
    if (conflicts && !isCompiled_ && exploring_ == 0) overridden_.insert_or_assign(id, type);
    if (!fits || conflicts || (isCompiled_ && !declared.hasWholeShape())) {
        type = std::move(declared);
    } else {
        for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
            if (!sizes[axis].constant() || (*type.shape)[axis].constant()) continue;
            (*type.shape)[axis] = sizes[axis];
            type.source = TypeSource::Mixed;
        }
    }
    type.isUpperBound = stated.isUpperBound;
    type.isNumber = stated.number.has_value();
}

void Engine::setInputs() {
    const std::vector<ValueId> inputs = model_.entryInputs();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        TensorType type = declared_.input(i);
        type.fromData = !type.contents;
        type.source = TypeSource::Declared;
        if (!type.isComplete()) {
            type.gap = result_.gaps.add(
                {{},
                 fmt::format("the file does not give the whole type of the input {}", model_.values[inputs[i]].name)});
        }
        store(inputs[i], std::move(type));
    }
}

void Engine::run() {
    result_.causes.reserve(model_.values.size() * 3);
    setInputs();
    for (const GraphId id : model_.graphs.ids()) {
        if (model_.graphs[id].isEntry()) runGraph(id);
    }
    // Functions that nobody calls, and bodies of operators without a rule, still show what can be known.
    for (const GraphId id : model_.graphs.ids()) {
        if (visited_[id]) continue;
        const Ledger::Trial trial(ledger_);
        TensorType unknown;
        unknown.gap =
            result_.gaps.add({model_.graphs[id].owner, "the file does not say what inputs this graph is given"});
        try {
            runBody(id, std::vector(model_.graphs[id].inputs.size(), unknown), Purpose::Repeats);
        } catch (const Undetermined&) {
            break; // out of steps
        }
    }
    for (auto& [id, type] : acrossCalls_) result_.types[id] = std::move(type);
    if (isCompiled_) markExactAxes(model_, result_, progress_);
}

BodyResult Engine::runBody(GraphId body, std::vector<TensorType> inputs, Purpose purpose) {
    const Graph& graph = model_.graphs[body];
    if (running_[body] > 0) {
        throw Undetermined{graph.kind == GraphKind::Function ? "the function calls itself"
                                                             : "graphs call each other without end"};
    }
    if (nesting_ == kMaxNesting) throw Undetermined{fmt::format("graphs are nested more than {} deep", kMaxNesting)};
    if (steps_ > kFreeSteps + kStepsPerNode * model_.nodes.size())
        throw Undetermined{"the calls and loops are too many to follow"};
    if (inputs.size() != graph.inputs.size()) {
        throw CannotRun{fmt::format("{} takes {}, but gets {}", graph.name, counted(std::ssize(graph.inputs), "input"),
                                    inputs.size())};
    }
    const Counted nesting(nesting_, true);
    const Counted repeating(repeating_, purpose != Purpose::Result);
    const Counted exploring(exploring_, purpose == Purpose::Explore);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        fillFromDeclared(graph.inputs[i], inputs[i]);
        store(graph.inputs[i], std::move(inputs[i]));
    }
    BodyResult result{{}, runGraph(body)};
    std::forward_list<TensorType> scratch;
    for (const ValueId output : graph.outputs) result.outputs.push_back(current(output, scratch));
    return result;
}

void Engine::setConstants(GraphId id) {
    for (const ValueId valueId : model_.graphs[id].values) {
        const Value& value = model_.values[valueId];
        if (value.producer || value.kind == ValueKind::Input) continue;
        TensorType type = value.constant ? typeOf(*value.constant) : TensorType();
        fillFromDeclared(valueId, type);
        type.source = TypeSource::Declared;
        if (!type.isComplete()) {
            type.gap = result_.gaps.add({{}, fmt::format("the file does not say what {} is", value.name)});
        }
        store(valueId, std::move(type));
    }
}

Expr Engine::runGraph(GraphId id) {
    const Graph& graph = model_.graphs[id];
    const Counted running(running_[id], true);
    visited_[id] = true;
    steps_ += 1;
    setConstants(id);
    CountedSum macs;
    for (std::size_t i = 0; i < graph.order.size(); ++i) {
        if (++steps_ % kStepsPerReport == 0) {
            progress_.throwIfCancelled();
            if (id == Model::kMainGraph) progress_.report("Inferring shapes", i, graph.order.size());
        }
        macs.add(runWhereReached(graph.order[i]));
    }
    return macs.total();
}

/// What a node demands holds only if a run gets there.
Expr Engine::runWhereReached(NodeId id) {
    const Reach reach = model_.nodes[id].metadata->empty() ? Reach::Always : reachOf(model_, id);
    if (reach == Reach::Always) return runNode(id);
    const Ledger::Trial trial(ledger_);
    runNode(id);
    if (reach == Reach::Never) result_.nodes[id].macs = 0;
    return result_.nodes[id].macs;
}

void Engine::explore(std::span<const NodeId> nodes) {
    steps_ += nodes.size();
    if (nesting_ == kMaxNesting || steps_ > kFreeSteps + kStepsPerNode * model_.nodes.size())
        throw Undetermined{"the calls and loops are too many to follow"};
    const Counted nesting(nesting_, true);
    const Counted repeating(repeating_, true);
    const Counted exploring(exploring_, true);
    const Ledger::Trial trial(ledger_);
    for (const NodeId id : nodes) runWhereReached(id);
}

Expr Engine::runNode(NodeId id) {
    const Node& node = model_.nodes[id];
    NodeFacts& facts = result_.nodes[id];
    if (!facts.op && !node.function) facts.op = findOperator(model_.format, node);
    ledger_.setNode(id);
    RuleContext context(*this, id, facts.op);
    const Outcome outcome = applyRule(id, context);
    ledger_.setNode(id); // the nodes of its bodies have come between
    facts.macs = context.macs(!outcome.reason.empty());

    const Heritage heritage = heritageOf(id);
    GapId gap = outcome.ownGap ? GapId() : heritage.gap;
    std::vector<TensorType> outputs = context.takeOutputs();
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        if (!node.outputs[i] || model_.isEntryInput(node.outputs[i])) continue;
        TensorType& type = outputs[i];
        completeOutput(node.outputs[i], type, heritage, context.readsData());
        if (isAllThatCanBeKnown(type)) {
            type.gap = {};
        } else if (!type.gap || outcome.ownGap) {
            if (!gap && !type.isComplete()) {
                gap = result_.gaps.add({id, outcome.reason.empty() ? context.whyIncomplete() : outcome.reason});
            }
            type.gap = gap;
        }
        store(node.outputs[i], std::move(type));
    }
    return facts.macs;
}

Engine::Outcome Engine::applyRule(NodeId id, RuleContext& context) {
    const Node& node = model_.nodes[id];
    const Operator* op = result_.nodes[id].op;
    if (!op && !node.function) {
        return {fmt::format("Shapescope does not know the operator {}{}{}", *node.domain,
                            node.domain->empty() ? "" : ".", node.op),
                true};
    }
    try {
        if (node.function) {
            context.setMacs(call(id, context));
        } else if (op->rule.onCall) {
            Call::run(context, *op);
        } else {
            op->rule.onNode(context);
        }
        return {};
    } catch (const Undetermined& problem) {
        return {problem.reason, false};
    } catch (const CannotRun& problem) {
        ledger_.setNode(id);
        if (!isCompiled_) ledger_.recordFailure(fmt::format("{} cannot run: {}.", node.name, problem.reason));
        return {"it cannot run: " + problem.reason, true};
    }
}

Engine::Heritage Engine::heritageOf(NodeId id) const {
    const Node& node = model_.nodes[id];
    Heritage heritage;
    heritage.fromData = !result_.nodes[id].op && !node.function;
    node.forEachOperand([&](ValueId operand) {
        const TensorType& type = result_.types[operand];
        if (!heritage.gap) heritage.gap = type.gap;
        heritage.fromData = heritage.fromData || type.fromData;
        heritage.isUpperBound = heritage.isUpperBound || type.isUpperBound;
    });
    return heritage;
}

void Engine::completeOutput(ValueId id, TensorType& type, const Heritage& heritage, bool readsData) {
    type.source = TypeSource::Inferred;
    type.omitted = false;
    type.isUpperBound = heritage.isUpperBound && !type.isNumber;
    if (heritage.isUpperBound) type.forgetElements();
    if (trustsDeclared_) overrideByDeclared(id, type);
    fillFromDeclared(id, type);
    if (heritage.fromData && readsData) type.fromData = true;
    if (hasKnownContents(type)) type.fromData = false;
    limitFloats(type);
}

void Engine::limitFloats(const TensorType& type) {
    if (type.dtype != DType::Float32 || !type.contents) return;
    for (const Element& element : *type.contents) {
        if (element.value.size.isSymbolic())
            ledger_.holdsOnlyWhere(elements::kLargestSafeNumerator, element.value, kFloatIsExact);
    }
}

Expr Engine::call(NodeId id, RuleContext& context) {
    const Node& node = model_.nodes[id];
    std::vector<TensorType> inputs;
    for (std::size_t i = 0; i < std::max(node.inputs.size(), model_.graphs[node.function].inputs.size()); ++i) {
        inputs.push_back(context.has(i) ? context.input(i) : TensorType{.omitted = true});
    }
    calls_.push_back({&node, siteOf(id)});
    BodyResult result;
    try {
        result = runBody(node.function, std::move(inputs));
    } catch (...) {
        calls_.pop_back();
        throw;
    }
    calls_.pop_back();
    for (std::size_t i = 0; i < result.outputs.size(); ++i) context.set(i, std::move(result.outputs[i]));
    return result.macs;
}

void Engine::fillFromDeclared(ValueId id, TensorType& type) {
    const DeclaredType& stated = model_.values[id].declared;
    if (type.isComplete() || type.omitted || stated.empty()) return;
    const bool wasBlank = !type.shape;
    if (stated.number && wasBlank) type.isNumber = true;
    if (type.dtype == DType::Unknown) {
        type.dtype = stated.dtype;
        if (wasBlank && type.containers->empty()) type.containers = stated.containers;
        if (stated.dtype != DType::Unknown) type.source = wasBlank ? TypeSource::Declared : TypeSource::Mixed;
    }
    // A static view of other bytes has its shape whatever the inputs are.
    const bool isStaticView = !model_.values[id].tiedTo().empty() && !stated.isUpperBound;
    const bool isOutdated = result_.reshapesInputs && !isStaticView;
    if (!stated.shape || !plan_.trustDeclaredShapes || isOutdated || *type.containers != stated.containers) return;
    const Shape shape = declared_.resolve(stated).shape.value_or(Shape());
    if (wasBlank) {
        type.shape = shape;
        type.isUpperBound = stated.isUpperBound;
        type.source = TypeSource::Declared;
        usedDeclaredShapes_ = true;
    }
    for (std::size_t axis = 0; axis < shape.size() && shape.size() == type.shape->size(); ++axis) {
        Dim& dim = (*type.shape)[axis];
        if (dim.known() || !shape[axis].known()) continue;
        dim = shape[axis];
        type.source = TypeSource::Mixed;
        usedDeclaredShapes_ = true;
    }
}

void Engine::store(ValueId id, TensorType type) {
    const auto trace = [&](Dim& dim, std::size_t index, bool isElement) {
        const CauseId cause = result_.causes.add(
            {id, static_cast<std::uint16_t>(index), isElement, AxisRole::None, dim.reason, dim.from});
        dim.from = {cause};
        dim.reason = Reason::Carried;
    };
    for (std::size_t i = 0; type.shape && i < type.shape->size(); ++i) trace((*type.shape)[i], i, false);
    if (type.contents && type.smallCount() != type.contents->size()) type.contents.reset();
    for (std::size_t i = 0; type.contents && i < type.contents->size(); ++i) trace((*type.contents)[i].value, i, true);
    if (!calls_.empty() && exploring_ == 0) {
        const auto [common, isFirst] = acrossCalls_.try_emplace(id, type);
        if (!isFirst && keepCommon(common->second, type)) {
            common->second.gap =
                result_.gaps.add({model_.values[id].producer, "it differs between the calls of this function"});
        }
    }
    result_.types[id] = std::move(type);
}

const TensorType& Engine::current(ValueId value, std::forward_list<TensorType>& scratch) const {
    const TensorType& type = result_.types[value];
    const auto outdated = [](const Dim& dim) { return dim.size.isSymbolic() && simplified(dim.size) != dim.size; };
    if (!(type.shape && std::ranges::any_of(*type.shape, outdated)) &&
        !(type.contents && std::ranges::any_of(*type.contents, outdated, &Element::value))) {
        return type;
    }
    TensorType& fresh = scratch.emplace_front(type);
    for (Dim& dim : *fresh.shape) dim.size = simplified(dim.size);
    if (!fresh.contents) return fresh;
    for (Element& element : *fresh.contents) element.value.size = simplified(element.value.size);
    return fresh;
}

void Engine::nameElement(ValueId value, std::size_t index, const Dim& symbol) {
    TensorType& type = result_.types[value];
    const auto count = type.smallCount();
    if (!count || !isInteger(type.dtype) || ledger_.inTrial()) return;
    if (!type.contents) type.contents.emplace(*count);
    (*type.contents)[index].value = symbol;
}

const Attribute::Data* Engine::attribute(const Node& node, std::string_view name) const {
    const Attribute* found = node.attribute(name);
    const Attribute* fallback = nullptr;
    for (auto outer = calls_.rbegin(); found && std::holds_alternative<AttributeReference>(found->data); ++outer) {
        if (outer == calls_.rend()) throw Undetermined{fmt::format("{} is set by the call of the function", name)};
        const std::string& wanted = std::get<AttributeReference>(found->data).name;
        const std::vector<Attribute>& defaults = model_.graphs[outer->node->function].defaults;
        if (const auto given = std::ranges::find(defaults, wanted, &Attribute::name); given != defaults.end())
            fallback = &*given;
        found = outer->node->attribute(wanted);
    }
    found = found ? found : fallback;
    return found ? &found->data : nullptr;
}

BranchSite Engine::siteOf(NodeId node) const {
    return mixHash(calls_.empty() ? 0 : calls_.back().site, node.index() + 1);
}

std::optional<bool> Engine::plannedBranch(NodeId node, std::size_t choice) {
    const auto found = plan_.branches.find(siteOf(node) + choice);
    if (found == plan_.branches.end() || repeating_ > 0) return std::nullopt;
    if (plan_.watched == found->first) ledger_.watchFailures();
    return found->second;
}

void Engine::reportOpenBranch(NodeId node, std::size_t choice) {
    if (repeating_ == 0) openBranches_.push_back({siteOf(node) + choice, node});
}

void Engine::reportDeadBranch(GraphId body) {
    if (calls_.empty() && exploring_ == 0) result_.deadBranches.push_back(body);
}

void Engine::markRole(const Dim& dim, AxisRole role) {
    if (role == AxisRole::Time) result_.timeAxes.emplace_back(ledger_.node(), dim.size);
    for (CauseId id = dim.from[0]; id && result_.causes[id].role == AxisRole::None;) {
        Cause& cause = result_.causes[id];
        cause.role = role;
        id = cause.reason == Reason::Carried ? cause.from[0] : CauseId();
    }
}

} // namespace shapescope
