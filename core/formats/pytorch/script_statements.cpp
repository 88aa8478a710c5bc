#include <fmt/format.h>
#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/formats/hints.h"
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

    void add(const Statement& statement) {
        for (const Expression& target : statement.targets) add(target, true);
        add(statement.value, false);
        add(statement.body);
        add(statement.otherwise);
    }

    void add(const std::vector<Statement>& block) {
        for (const Statement& statement : block) add(statement);
    }
};

/// Whether a loop that starts with one item can carry the other item by item.
bool keepsItsLayout(const Item& before, const Item& after) {
    if (before.kind == Item::Kind::Module) return before.object == after.object;
    if (before.kind != Item::Kind::List || after.kind != Item::Kind::List) return true;
    return before.keys == after.keys && std::ranges::equal(before.items, after.items, keepsItsLayout);
}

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
        node.metadata = Metadata{{"location", fmt::format("{}:{}", frame_->file, frame_->statement->line)},
                                 {"source", shortened(python::oneLine(frame_->statement->source), 400)}};
    }
    if (autocasts_) node.metadata.edit().emplace_back(kAutocastKey, "on");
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

ScopeId ScriptWriter::scopeOf(const Item& module) {
    constexpr std::size_t kMostListed = 2000;
    const ScopeId scope = builder_.scope(dottedSteps(module.name));
    if (scope && listedModules_.size() < kMostListed && listedModules_.insert(scope).second) {
        const std::string& type = module.object->text;
        model_.metadata.emplace_back("module " + module.name, type.substr(type.rfind('.') + 1));
    }
    return scope;
}

Item ScriptWriter::invoke(const Definition& function, std::vector<Item> arguments, const Keywords& keywords) {
    Frame frame{{}, function.file, frame_ ? frame_->scope : ScopeId(), function.statement};
    if (!arguments.empty() && arguments[0].kind == Item::Kind::Module) frame.scope = scopeOf(arguments[0]);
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
    editedArguments_.clear();
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        if (frame.edited.contains(parameters[i].name)) editedArguments_[i] = frame.variables[parameters[i].name];
    }
    return frame.result.value_or(Item::of({}));
}

void ScriptWriter::run(const std::vector<Statement>& block) {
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
            frame_->statement = &statement;
            leaveOut(statement, problem.cause);
        }
    }
    --depth_;
}

void ScriptWriter::run(const Statement& statement) {
    using enum Statement::Kind;
    spend(1);
    if (statement.kind == If) return branch(statement);
    if (statement.kind == For || statement.kind == While) return loop(statement);
    if (statement.kind == With) return runInContext(statement);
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
    noteAlias(statement);
}

/// Whatever the statement may have set is unknown from here on.
void ScriptWriter::leaveOut(const Statement& statement, const std::string& cause) {
    constexpr int kMostNotices = 20;
    if (++problems_ <= kMostNotices)
        builder_.notice(
            Severity::Warning, RuleId::UnknownSyntax,
            fmt::format("{}:{}: the statement is left out, because {}.", frame_->file, statement.line, cause));
    if (statement.kind == Statement::Kind::Return) frame_->result = unreadable();
    Effects effects;
    effects.add(statement);
    effects.assigned.insert(effects.appended.begin(), effects.appended.end());
    if (statement.targets.empty()) effects.assigned.insert(statement.name);
    for (const std::string_view name : effects.assigned) {
        if (!name.empty()) assign({Expression::Kind::Name, name}, unreadable());
    }
    forgetAttributes();
}

void ScriptWriter::runInContext(const Statement& statement) {
    const bool before = autocasts_;
    const auto context = frame_->variables.find(statement.value.text);
    if (context != frame_->variables.end() && context->second.name.ends_with(".autocast")) {
        const Item* enabled = context->second.at(Argument::ofText("_enabled"));
        autocasts_ = !enabled || enabled->truth() != false;
    }
    run(statement.body);
    autocasts_ = before;
}

/// After `items = self.items`, a change to the variable's list is one to the attribute.
void ScriptWriter::noteAlias(const Statement& statement) {
    const Expression& target = statement.targets[0];
    const Expression& source = statement.value;
    if (target.kind != Expression::Kind::Name) return;
    frame_->aliases.erase(target.text);
    if (source.kind != Expression::Kind::Attribute || source.items[0].kind != Expression::Kind::Name) return;
    const bool isList = frame_->variables[target.text].kind == Item::Kind::List;
    if (!isList && !archive_.isEdited(source.text)) return;
    const auto owner = frame_->variables.find(source.items[0].text);
    if (owner != frame_->variables.end() && owner->second.kind == Item::Kind::Module)
        frame_->aliases.emplace(target.text, slotOf(owner->second, source.text));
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
        const Item owner = evaluate(target.items[0]);
        if (owner.kind == Item::Kind::Module) {
            written_.insert_or_assign(slotOf(owner, target.text), std::move(value));
            return;
        }
        // An object that the script made is being filled in.
        if (owner.kind != Item::Kind::List || target.items[0].kind != Expression::Kind::Name)
            throw NotSupported{"it sets an attribute of an object that has no variable"};
        frame_->variables[target.items[0].text].set(Argument::ofText(std::string(target.text)), std::move(value));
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
    spend(2 * written_.size());
    Variables before = frame_->variables;
    Written writtenBefore = written_;
    graph_ = bodies[0];
    run(statement.body);
    Written thenWritten = std::exchange(written_, std::move(writtenBefore));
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
    mergeAttributes(std::move(thenWritten), bodies, node);
    if (thenResult || frame_->result)
        frame_->result = merge(thenResult.value_or(Item()), frame_->result.value_or(Item()), bodies, node);
    add(std::move(node));
}

/// As one value, since its length changes from one iteration to the next.
Item ScriptWriter::asGrowingList(const Item& list) {
    if (list.name == "Tensor") return callOperator("prim::TensorListConstruct", {list});
    return Item::of(reference(valueOf(list)));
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
    for (std::size_t i = 0; i < pattern.items.size(); ++i) {
        const Argument key = i < pattern.keys.size() ? pattern.keys[i] : Argument::ofInteger(static_cast<Int>(i));
        yield(pattern.items[i], subscript(after, Item::of(key)));
    }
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
    OpenLoop open{outer, body};
    effects.assigned.insert(effects.appended.begin(), effects.appended.end());
    for (const std::string_view name : effects.assigned) {
        if (!before.contains(name)) continue;
        Item start = upToDate(before[name]);
        if (effects.appended.contains(name) && start.kind == Item::Kind::List) start = asGrowingList(start);
        frame_->variables[name] = carried.emplace_back(name, carry(start, body, open.initial)).second;
    }
    if (counts) frame_->variables[statement.targets[0].text] = Item::of(reference(counter));
    graph_ = body;
    const int lossesBefore = losses_;
    open.writtenBefore = std::exchange(written_, {});
    loops_.push_back(&open);
    run(statement.body);
    frame_->statement = &statement;
    frame_->result.reset();
    for (const auto& [name, pattern] : carried) yield(pattern, frame_->variables[name]);
    // What the body changes in a way that the loop cannot carry is unknown after it.
    std::set<Slot> lost;
    for (const Slot& slot : std::views::keys(written_)) {
        attributeAtStart(slot, loops_.size());
        lost.insert(slot);
    }
    std::vector<std::string_view> lostLists;
    for (const std::string_view name : frame_->edited) {
        const bool isUncarried = before.contains(name) && !effects.assigned.contains(name);
        if (isUncarried && before.at(name) != frame_->variables[name]) lostLists.push_back(name);
    }
    for (const auto& [slot, pattern] : open.attributes) {
        const Item after = readAttribute(slot);
        if (keepsItsLayout(pattern, after)) lost.erase(slot);
        yield(pattern, after);
    }
    loops_.pop_back();
    written_ = std::move(open.writtenBefore);
    if (losses_ != lossesBefore) written_.clear();
    graph_ = outer;
    frame_->variables = std::move(before);

    Node node{.op = "prim::Loop"};
    addArgument(node, "trip_count", trips.asArgument());
    addArgument(node, "carried", Argument::ofList(std::move(open.initial)));
    node.attributes.push_back({"body", body});
    for (const auto& [name, pattern] : carried) assign({Expression::Kind::Name, name}, resultsLike(pattern, node));
    for (const auto& [slot, pattern] : open.attributes) written_.insert_or_assign(slot, resultsLike(pattern, node));
    add(std::move(node));
    for (const Slot& slot : lost) written_.insert_or_assign(slot, unreadable());
    for (const std::string_view name : lostLists) frame_->variables[name] = unreadable();
}

} // namespace shapescope::pytorch
