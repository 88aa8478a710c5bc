#include <fmt/format.h>
#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/formats/pytorch/script_writer.h"
#include "core/model/call_draft.h"
#include "core/model/module_path.h"

namespace shapescope::pytorch {
namespace {

using python::Expression;
using python::Statement;

bool isCallOf(const Expression& expression, std::string_view function) {
    return expression.kind == Expression::Kind::Call && expression.items[0].text == function;
}

const Statement* raiseIn(const std::vector<Statement>& block) {
    const auto found =
        std::ranges::find_if(block, [](const Statement& each) { return isCallOf(each.value, "RaiseException"); });
    return found == block.end() ? nullptr : &*found;
}

/// What a loop's body does to the variables around it.
struct Effects {
    std::set<std::string_view> assigned;
    std::set<std::string_view> appended;
    bool picksItems = false;

    void add(const Expression& expression, bool isTarget) {
        if (isTarget && expression.kind == Expression::Kind::Name) assigned.insert(expression.text);
        if (isCallOf(expression, "append") && expression.items.size() > 1) appended.insert(expression.items[1].text);
        picksItems = picksItems || expression.kind == Expression::Kind::Subscript;
        for (const Expression& item : expression.items) add(item, isTarget && expression.isSequence());
    }

    void add(const std::vector<Statement>& block) {
        for (const Statement& statement : block) {
            for (const Expression& target : statement.targets) add(target, true);
            add(statement.value, false);
            add(statement.body);
            add(statement.otherwise);
        }
    }
};

} // namespace

void ScriptWriter::spend(std::size_t steps) {
    // Calls and loops can make a small script stand for an astronomical graph.
    constexpr std::size_t kMostSteps = 20'000'000;
    constexpr std::size_t kMostNodes = 1'000'000;
    steps_ += steps;
    if (steps_ > kMostSteps || model_.nodes.size() > kMostNodes)
        throw Error("written out, its code would have more than a million nodes or 20 million steps");
    progress_.throwIfCancelled();
}

ValueId ScriptWriter::newResult(Node& node) {
    return node.outputs.emplace_back(builder_.newValue(graph_, ""));
}

void ScriptWriter::add(Node node) {
    node.graph = graph_;
    if (frame_) {
        node.scope = frame_->scope;
        node.metadata = {{"location", fmt::format("{}:{}", frame_->file, frame_->statement->line)},
                         {"source", shortened(python::oneLine(frame_->statement->source), 400)}};
    }
    builder_.addNode(std::move(node));
}

ValueId ScriptWriter::valueOf(const Item& item) {
    if (item.is(Argument::Kind::Input)) return referent(upToDate(item).plain);
    Node node{.op = item.kind == Item::Kind::List ? "prim::ListConstruct" : "prim::Constant"};
    addArgument(node, "value", item.asArgument());
    const ValueId value = newResult(node);
    add(std::move(node));
    return value;
}

void ScriptWriter::nameTheRest() {
    for (Node& node : model_.nodes) {
        const std::string op = node.op.substr(node.op.rfind(':') + 1);
        for (const ValueId output : node.outputs) {
            if (model_.values[output].name.empty()) model_.values[output].name = names_.make(op);
        }
        node.name = node.outputs.size() == 1 ? model_.values[node.outputs[0]].name : names_.make(op);
    }
}

Item ScriptWriter::invoke(const Definition& function, std::vector<Item> arguments, const Keywords& keywords) {
    Frame frame{{}, function.file, frame_ ? frame_->scope : ScopeId(), function.statement};
    if (!arguments.empty() && arguments[0].kind == Item::Kind::Module)
        frame.scope = builder_.scope(dottedSteps(arguments[0].name));
    const std::vector<python::Parameter>& parameters = function.statement->parameters;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        const auto named = std::ranges::find(keywords, parameters[i].name, &Keywords::value_type::first);
        frame.variables[parameters[i].name] = i < arguments.size()      ? std::move(arguments[i])
                                              : named != keywords.end() ? named->second
                                              : frame_                  ? evaluate(parameters[i].fallback)
                                                                        : Item();
    }
    Frame* outer = std::exchange(frame_, &frame);
    run(function.statement->body);
    frame_ = outer;
    finalSelf_ = parameters.empty() ? Item() : frame.variables[parameters[0].name];
    return frame.result.value_or(Item::of({}));
}

void ScriptWriter::run(const std::vector<Statement>& block) {
    constexpr int kMostNotices = 20;
    constexpr int kDeepest = 120;
    if (++depth_ > kDeepest) throw Error("its calls and blocks are nested more than 120 deep");
    for (const Statement& statement : block) {
        if (frame_->result) break;
        frame_->statement = &statement;
        const GraphId graph = graph_;
        try {
            run(statement);
        } catch (const NotSupported& problem) {
            graph_ = graph;
            if (++problems_ <= kMostNotices)
                builder_.notice(Severity::Warning, RuleId::UnknownSyntax,
                                fmt::format("{}:{}: the statement is left out, because {}.", frame_->file,
                                            statement.line, problem.cause));
            const Expression first{Expression::Kind::Name, statement.name};
            const Expression& target = statement.targets.empty() ? first : statement.targets[0];
            if (statement.kind == Statement::Kind::Return) frame_->result = callOperator("prim::Unreadable", {});
            if (target.kind == Expression::Kind::Name && !target.text.empty())
                assign(target, callOperator("prim::Unreadable", {}));
        }
    }
    --depth_;
}

void ScriptWriter::run(const Statement& statement) {
    using enum Statement::Kind;
    spend(1);
    if (statement.kind == If) return branch(statement);
    if (statement.kind == For || statement.kind == While) return loop(statement);
    if (statement.kind == With) return run(statement.body);
    if (statement.kind == Nothing) return;
    if (statement.kind != Assign && statement.kind != Evaluate && statement.kind != Return)
        throw NotSupported{
            std::string(statement.kind == Unreadable ? statement.problem : "TorchScript has no such statement")};
    const std::size_t nodesBefore = model_.nodes.size();
    Item value = evaluate(statement.value);
    if (statement.kind == Return) frame_->result = value;
    if (statement.targets.empty()) return;
    // `a, b = torch.sort(x)` is one node with two results. With a comma before the `=`, one list is being unpacked.
    const Expression& target = statement.targets[0];
    const bool isOperator =
        statement.value.kind == Expression::Kind::Call && python::rootName(statement.value.items[0]) == "torch";
    if (isOperator && statement.source.find(", =") == std::string_view::npos && target.isSequence() &&
        target.items.size() > 1 && model_.nodes.size() > nodesBefore && value.is(Argument::Kind::Input)) {
        const NodeId producer = model_.values[referent(value.plain)].producer;
        value = Item::listOf({value});
        while (producer && value.items.size() < target.items.size()) {
            const ValueId more = newResult(model_.nodes[producer]);
            model_.values[more].producer = producer;
            value.items.push_back(Item::of(reference(more)));
        }
    }
    for (const Expression& each : statement.targets) assign(each, value);
}

void ScriptWriter::assign(const Expression& target, Item value) {
    static constexpr std::array<std::string_view, 3> kCuts{"aten::unbind", "aten::split", "aten::chunk"};
    if (target.isSequence()) {
        // A traced loop over a tensor becomes an unpacking, which fixes the number of its parts.
        const ValueId list = value.kind == Item::Kind::Plain ? referent(value.plain) : ValueId();
        const NodeId source = list ? model_.values[list].producer : NodeId();
        const bool isCut = source && std::ranges::count(kCuts, model_.nodes[source].op) > 0;
        const Item count = Item::of(Argument::ofInteger(std::ssize(target.items)));
        for (std::size_t i = 0; i < target.items.size(); ++i) {
            const Item index = Item::of(Argument::ofInteger(static_cast<Int>(i)));
            assign(target.items[i], isCut && i == 0 ? callOperator("aten::__getitem__", {value, index}, {{"of", count}})
                                                    : subscript(value, index));
        }
        return;
    }
    if (target.kind == Expression::Kind::Attribute) {
        // What a module stores is for its next call. An object that the script made is being filled in.
        const auto owner = frame_->variables.find(target.items[0].text);
        if (owner != frame_->variables.end() && owner->second.kind == Item::Kind::List)
            owner->second.set(Argument::ofText(std::string(target.text)), std::move(value));
        if (owner != frame_->variables.end() && owner->second.kind == Item::Kind::Module)
            throw NotSupported{"it changes an attribute of a module"};
        return;
    }
    if (target.kind != Expression::Kind::Name) throw NotSupported{"it assigns to an item"};
    const ValueId id = value.kind == Item::Kind::Plain ? referent(value.plain) : ValueId();
    if (id && model_.values[id].name.empty() && !target.text.starts_with('_'))
        model_.values[id].name = names_.make(std::string(target.text));
    frame_->variables[target.text] = std::move(value);
}

Item ScriptWriter::merge(const Item& then, const Item& otherwise, const std::array<GraphId, 2>& bodies, Node& node) {
    if (then == otherwise) return then;
    const Item& shape = then.kind == Item::Kind::Unset ? otherwise : then;
    const bool oneIsUnset = then.kind == Item::Kind::Unset || otherwise.kind == Item::Kind::Unset;
    if (shape.kind == Item::Kind::List &&
        (oneIsUnset || (otherwise.kind == Item::Kind::List && then.items.size() == otherwise.items.size()))) {
        Item merged = shape;
        const auto itemOf = [](const Item& list, std::size_t i) {
            return i < list.items.size() ? list.items[i] : Item();
        };
        for (std::size_t i = 0; i < merged.items.size(); ++i)
            merged.items[i] = merge(itemOf(then, i), itemOf(otherwise, i), bodies, node);
        return merged;
    }
    if (oneIsUnset && shape.isConstant()) return shape;
    const GraphId outer = graph_;
    bool mayBeNone = false;
    for (std::size_t side = 0; side < bodies.size(); ++side) {
        const Item& item = side == 0 ? then : otherwise;
        graph_ = bodies.at(side);
        const ValueId value = valueOf(item);
        mayBeNone = mayBeNone || item.is(Argument::Kind::None) || maybeNone_.contains(value);
        builder_.addOutput(graph_, value);
    }
    graph_ = outer;
    const ValueId result = newResult(node);
    if (mayBeNone) maybeNone_.insert(result);
    return Item::of(reference(result));
}

void ScriptWriter::branch(const Statement& statement) {
    const Item condition = evaluate(statement.value);
    if (const auto holds = condition.truth()) return run(*holds ? statement.body : statement.otherwise);
    // A check of the input is one node, and what passes it goes straight on.
    if (const Statement* raise = raiseIn(statement.body) ? raiseIn(statement.body) : raiseIn(statement.otherwise)) {
        const bool raisesIfTrue = raiseIn(statement.body) != nullptr;
        const Expression& text =
            raise->value.items.back().kind == Expression::Kind::String ? raise->value.items.back() : raise->value;
        callOperator("prim::RaiseException", {Item::of(Argument::ofText(python::stringValue(text)))},
                     {{raisesIfTrue ? "when" : "unless", condition}});
        return run(raisesIfTrue ? statement.otherwise : statement.body);
    }
    const GraphId outer = graph_;
    const std::array bodies{builder_.addGraph("then", GraphKind::Body, outer),
                            builder_.addGraph("else", GraphKind::Body, outer)};
    spend(2 * frame_->variables.size());
    Variables before = frame_->variables;
    graph_ = bodies[0];
    run(statement.body);
    const Variables then = std::exchange(frame_->variables, std::move(before));
    const auto thenResult = std::exchange(frame_->result, {});
    graph_ = bodies[1];
    run(statement.otherwise);
    graph_ = outer;
    frame_->statement = &statement;

    Node node{.op = "prim::If"};
    addArgument(node, "pred", condition.asArgument());
    node.attributes.push_back({"then_branch", bodies[0]});
    node.attributes.push_back({"else_branch", bodies[1]});
    const Variables otherwise = std::exchange(frame_->variables, {});
    std::set<std::string_view> names;
    for (const auto& entry : then) names.insert(entry.first);
    for (const std::string_view name : names) {
        if (otherwise.contains(name))
            assign({Expression::Kind::Name, name}, merge(then.at(name), otherwise.at(name), bodies, node));
    }
    if (thenResult || frame_->result)
        frame_->result = merge(thenResult.value_or(Item()), frame_->result.value_or(Item()), bodies, node);
    add(std::move(node));
}

/// The item as the body sees it, with an input of the body for each value in it.
Item ScriptWriter::carry(const Item& before, GraphId body, std::vector<Argument>& initial) {
    if (before.kind == Item::Kind::Module || before.kind == Item::Kind::Global) return before;
    Item inside = before;
    for (Item& item : inside.items) item = carry(item, body, initial);
    if (before.kind == Item::Kind::List) return inside;
    initial.push_back(before.plain);
    const ValueId input = builder_.newValue(body, names_.make("carried"));
    builder_.addInput(input);
    if (before.is(Argument::Kind::None) || maybeNone_.contains(referent(before.plain))) maybeNone_.insert(input);
    return Item::of(reference(input));
}

void ScriptWriter::yield(const Item& pattern, const Item& after) {
    if (pattern.kind == Item::Kind::Plain) builder_.addOutput(graph_, valueOf(after));
    for (std::size_t i = 0; i < pattern.items.size(); ++i)
        yield(pattern.items[i], subscript(after, Item::of(Argument::ofInteger(static_cast<Int>(i)))));
}

Item ScriptWriter::resultsLike(const Item& pattern, Node& node) {
    Item results = pattern;
    for (Item& item : results.items) item = resultsLike(item, node);
    if (pattern.kind != Item::Kind::Plain) return results;
    const ValueId result = newResult(node);
    if (maybeNone_.contains(referent(pattern.plain))) maybeNone_.insert(result);
    return Item::of(reference(result));
}

void ScriptWriter::loop(const Statement& statement) {
    constexpr Int kMostUnrolled = 1024;
    const bool counts = statement.kind == Statement::Kind::For;
    if (counts && (!isCallOf(statement.value, "range") || statement.value.items.size() != 2))
        throw NotSupported{"it loops over something other than a range"};
    const Item trips = counts ? evaluate(statement.value.items[1]) : Item();
    Effects effects;
    effects.add(statement.body);
    // The items of a list differ from each other, so no one body could stand for a loop over them.
    if (trips.is(Argument::Kind::Integer) && trips.plain.integer <= kMostUnrolled &&
        (effects.picksItems || !effects.appended.empty())) {
        for (Int trip = 0; trip < trips.plain.integer; ++trip) {
            assign(statement.targets[0], Item::of(Argument::ofInteger(trip)));
            run(statement.body);
        }
        return;
    }
    const GraphId outer = graph_;
    const GraphId body = builder_.addGraph("loop", GraphKind::Body, outer);
    const ValueId counter =
        builder_.newValue(body, names_.make(counts ? std::string(statement.targets[0].text) : "iteration"));
    builder_.addInput(counter);
    spend(frame_->variables.size());
    Variables before = frame_->variables;
    std::vector<std::pair<std::string_view, Item>> carried;
    std::vector<Argument> initial;
    effects.assigned.insert(effects.appended.begin(), effects.appended.end());
    for (const std::string_view name : effects.assigned) {
        if (!before.contains(name)) continue;
        Item start = upToDate(before[name]);
        if (effects.appended.contains(name) && start.kind == Item::Kind::List)
            start = start.name == "Tensor" ? callOperator("prim::TensorListConstruct", {start})
                                           : Item::of(reference(valueOf(start)));
        frame_->variables[name] = carried.emplace_back(name, carry(start, body, initial)).second;
    }
    if (counts) frame_->variables[statement.targets[0].text] = Item::of(reference(counter));
    graph_ = body;
    run(statement.body);
    frame_->statement = &statement;
    frame_->result.reset();
    for (const auto& [name, pattern] : carried) yield(pattern, frame_->variables[name]);
    graph_ = outer;
    frame_->variables = std::move(before);

    Node node{.op = "prim::Loop"};
    addArgument(node, "trip_count", trips.asArgument());
    addArgument(node, "carried", Argument::ofList(std::move(initial)));
    node.attributes.push_back({"body", body});
    for (const auto& [name, pattern] : carried) assign({Expression::Kind::Name, name}, resultsLike(pattern, node));
    add(std::move(node));
}

} // namespace shapescope::pytorch
