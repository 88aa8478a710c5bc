#include "core/formats/pytorch/fx_code.h"

#include <algorithm>

#include "core/formats/hints.h"
#include "core/model/call_draft.h"
#include "core/model/python_literal.h"

namespace shapescope::pytorch {
namespace {

using Syntax = python::Expression::Kind;

Argument constantNamed(std::string name) {
    const std::string_view last = std::string_view(name).substr(name.rfind('.') + 1);
    const auto number = python::realValue({Syntax::Name, last});
    return number ? Argument::ofReal(*number) : Argument::ofText(std::move(name));
}

} // namespace

bool FxCode::readBody(std::span<const Statement> body, const Progress& progress) {
    variables_.reserve(2 * variables_.size() + body.size() / 2);
    for (std::size_t done = 0; const Statement& statement : body) {
        if (++done % 4096 == 0) progress.report("Reading", done, body.size());
        statement_ = &statement;
        try {
            if (!takesOver(statement)) run(statement);
        } catch (const NotUnderstood& problem) {
            reportUnreadable(statement.line, problem.cause);
            standInFor(statement);
        }
    }
    for (const ValueId id : model_.graphs[graph_].values) {
        if (!model_.values[id].name.empty()) continue;
        Node& node = model_.nodes[model_.values[id].producer];
        model_.values[id].name = names_.make(node.op.substr(node.op.rfind('.') + 1));
    }
    for (const NodeId id : model_.graphs[graph_].nodes)
        model_.nodes[id].name = model_.values[model_.nodes[id].outputs[0]].name;
    return returned_;
}

ValueId FxCode::define(std::string_view name) {
    const ValueId id = builder_.newValue(graph_, names_.make(std::string(name)));
    variables_[name] = reference(id);
    return id;
}

/// Follows the calls that a `with torch.autocast(…)` has become.
void FxCode::noteAutocast(const Node& node) {
    if (node.op.ends_with("._exit_autocast") && !autocasts_.empty()) autocasts_.pop_back();
    if (!node.op.ends_with("._enter_autocast")) return;
    const Attribute* enabled = node.attribute("enabled") ? node.attribute("enabled") : node.attribute("2");
    autocasts_.push_back(!enabled || asArgument(enabled->data) != Argument::ofBool(false));
}

void FxCode::run(const Statement& statement) {
    using enum Statement::Kind;
    if (statement.kind == Assign) {
        if (statement.value.isName("None")) return; // the end of some values' lives
        const Argument value = evaluate(statement.value);
        for (const Expression& target : statement.targets) assign(target, value);
        if (referent(value)) noteAssigned(statement, referent(value));
    } else if (statement.kind == Update) {
        const Argument before = evaluate(statement.targets[0]);
        const Argument after = emit(operatorFunction(statement.name, false), {before, evaluate(statement.value)});
        overwrite(before, after);
        if (statement.targets[0].kind == Syntax::Subscript) assign(statement.targets[0], after);
        if (statement.targets[0].kind == Syntax::Name) variables_[statement.targets[0].text] = after;
    } else if (statement.kind == Return) {
        addOutputs(evaluate(statement.value));
        returned_ = true;
    } else if (statement.kind == Evaluate) {
        evaluate(statement.value);
    } else if (statement.kind != Nothing) {
        throw NotUnderstood{statement.kind == Unreadable ? statement.problem : "a sample has no such control flow"};
    }
}

/// So that what follows still has a value to use.
void FxCode::standInFor(const Statement& statement) {
    const std::string_view name = statement.targets.empty() ? statement.name : statement.targets[0].text;
    if (statement.kind != Statement::Kind::Unreadable && statement.kind != Statement::Kind::Assign) return;
    if (!name.empty() && !variables_.contains(name)) assign({Syntax::Name, name}, emit("unreadable", {}));
}

void FxCode::addOutputs(const Argument& returned) {
    if (const ValueId value = referent(returned)) builder_.addOutput(graph_, value);
    for (const Argument& item : returned.items) addOutputs(item);
}

void FxCode::assign(const Expression& target, const Argument& value) {
    if (target.kind == Syntax::Subscript) {
        const Argument tensor = evaluate(target.items[0]);
        return overwrite(tensor, emit("operator.setitem", {tensor, subscriptOf(target.items[1]), value}));
    }
    for (std::size_t i = 0; target.isSequence() && i < target.items.size(); ++i) {
        assign(target.items[i],
               i < value.items.size()
                   ? value.items[i]
                   : emit("operator.getitem", {value, Argument::ofList({Argument::ofInteger(static_cast<Int>(i))})}));
    }
    if (target.isSequence()) return;
    if (target.kind != Syntax::Name) throw NotUnderstood{"it assigns to an attribute"};
    // The result of `a += b` has no name until the next statement gives it one.
    if (const ValueId id = referent(value); id && model_.values[id].name.empty())
        model_.values[id].name = names_.make(std::string(target.text));
    variables_[target.text] = value;
}

/// After an operator that works in place, every name of the old value means the new one.
void FxCode::overwrite(const Argument& before, const Argument& after) {
    if (referent(before)) successors_[referent(before)] = referent(after);
}

void FxCode::bringUpToDate(Argument& argument) {
    for (Argument& item : argument.items) bringUpToDate(item);
    if (!referent(argument)) return;
    for (auto next = successors_.find(referent(argument)); next != successors_.end();
         next = successors_.find(next->second))
        argument = reference(next->second);
}

/// A call of a body has a result for each of the body's.
Argument FxCode::finish(Node node, GraphId body) {
    if (node.op.empty()) throw NotUnderstood{"its operator is not supported"};
    node.graph = graph_;
    Argument results{Argument::Kind::List};
    const std::size_t count = body ? std::max<std::size_t>(model_.graphs[body].outputs.size(), 1) : 1;
    while (node.outputs.size() < count)
        results.items.push_back(reference(node.outputs.emplace_back(builder_.newValue(graph_, ""))));
    node.metadata = sourceOf(*statement_);
    noteAutocast(node);
    if (!autocasts_.empty() && autocasts_.back()) node.metadata.edit().emplace_back(kAutocastKey, "on");
    builder_.addNode(std::move(node));
    return body ? results : results.items.front();
}

Argument FxCode::emit(std::string op, std::vector<Argument> arguments) {
    Node node{.op = std::move(op)};
    for (Argument& argument : arguments) addArgument(node, "", std::move(argument));
    return finish(std::move(node));
}

Argument FxCode::listOf(std::span<const Expression> items) {
    Argument list{Argument::Kind::List};
    list.items.reserve(items.size());
    for (const Expression& item : items) list.items.push_back(evaluate(item));
    return list;
}

/// Always a list, with an item for each axis.
Argument FxCode::subscriptOf(const Expression& index) {
    Argument items = evaluate(index);
    const auto isNoNumber = [](const Argument& item) { return !item.isNumber() && item.kind != Argument::Kind::Input; };
    // A list that cannot be one of numbers is an old way to write a tuple.
    const bool isTuple =
        index.kind == Syntax::Tuple || (index.kind == Syntax::List && std::ranges::any_of(items.items, isNoNumber));
    return isTuple ? items : Argument::ofList({std::move(items)});
}

Argument FxCode::itemOf(const Expression& whole, const Expression& index) {
    Argument holder = evaluate(whole);
    const auto position = static_cast<std::size_t>(python::integerValue(index).value_or(-1));
    const ValueId item = position < holder.items.size() ? referent(holder.items[position]) : ValueId();
    const NodeId maker = item ? model_.values[item].producer : NodeId();
    if (maker && !model_.nodes[maker].bodies().empty()) return reference(item);
    return emit("operator.getitem", {std::move(holder), subscriptOf(index)});
}

bool FxCode::isModule(const Expression& expression) const {
    const std::string_view root = python::rootName(expression);
    return !root.empty() && !variables_.contains(root);
}

Argument FxCode::variable(std::string_view name) {
    auto [entry, isNew] = variables_.try_emplace(name);
    if (isNew) entry->second = reference(builder_.newValue(graph_, names_.make(std::string(name))));
    bringUpToDate(entry->second);
    // Lists of lists could double at each statement.
    if (std::ranges::any_of(entry->second.items, [](const Argument& item) { return !item.items.empty(); }))
        throw NotUnderstood{"it uses a variable that holds nested lists"};
    return entry->second;
}

Argument FxCode::evaluate(const Expression& expression) {
    if (auto literal = literalOf(expression)) return std::move(*literal);
    const std::vector<Expression>& items = expression.items;
    switch (expression.kind) {
        case Syntax::Name:
            return variable(expression.text);
        case Syntax::Tuple:
        case Syntax::List:
            return listOf(items);
        case Syntax::Slice:
            return {.kind = Argument::Kind::Slice, .items = listOf(items).items};
        case Syntax::Attribute:
            if (isModule(expression)) return constantNamed(python::dottedName(expression));
            return emit("Tensor." + std::string(expression.text), {evaluate(items[0])});
        case Syntax::Subscript:
            return itemOf(items[0], items[1]);
        case Syntax::Unary:
        case Syntax::Binary:
            return emit(operatorFunction(expression.text, items.size() == 1), listOf(items).items);
        case Syntax::Call:
            return call(items[0], std::span(items).subspan(1));
        default:
            throw NotUnderstood{"a sample has no such expression"};
    }
}

/// The calls that only spell a constant.
std::optional<Argument> FxCode::constantCall(const std::string& function, std::span<const Expression> arguments) {
    if (function == "slice" && !arguments.empty() && arguments.size() <= 3) {
        Argument slice{.kind = Argument::Kind::Slice, .items = listOf(arguments).items};
        if (arguments.size() == 1) slice.items.insert(slice.items.begin(), Argument());
        slice.items.resize(3);
        return slice;
    }
    if (function != "device" && function != "torch.device") return std::nullopt;
    std::vector<std::string> parts;
    for (const Expression& argument : arguments) {
        const Argument part = evaluate(argument.kind == Syntax::Keyword ? argument.items[0] : argument);
        parts.push_back(part.isNumber() ? std::to_string(part.integer) : part.text);
    }
    return Argument::ofText(joined(parts, ":"));
}

Argument FxCode::call(const Expression& function, std::span<const Expression> arguments) {
    if (function.text == "__getitem__" && arguments.size() == 1 && !function.items.empty())
        return emit("operator.getitem", {evaluate(function.items[0]), subscriptOf(arguments[0])});
    if (function.text == "getitem" && arguments.size() == 2)
        return emit("operator.getitem", {evaluate(arguments[0]), subscriptOf(arguments[1])});
    Node node;
    if (isModule(function)) {
        node.op = python::dottedName(function);
        if (node.op.ends_with("pytree.tree_unflatten") && !arguments.empty()) return evaluate(arguments[0]);
        if (auto constant = constantCall(node.op, arguments)) return std::move(*constant);
        if (function.kind == Syntax::Name) node.op = "operator." + node.op; // abs, min, round
    } else if (function.kind == Syntax::Attribute) {
        node.op = "Tensor." + std::string(function.text);
        addArgument(node, "", evaluate(function.items[0]));
    }
    GraphId body;
    bool inPlace = node.op.ends_with('_') && !node.op.ends_with("__");
    for (const Expression& argument : arguments) {
        const bool named = argument.kind == Syntax::Keyword;
        inPlace = inPlace || (named && argument.text == "inplace" && argument.items[0].isName("True"));
        Argument given = evaluate(named ? argument.items[0] : argument);
        const GraphId called = given.kind == Argument::Kind::Text ? bodyCalled(given.text) : GraphId();
        addArgument(node, named ? argument.text : "", std::move(given));
        if (called) node.attributes.back().data = body = called;
    }
    const Argument first = inPlace && !node.inputs.empty() ? reference(node.inputs[0]) : Argument();
    Argument result = finish(std::move(node), body);
    overwrite(first, result);
    return result;
}

} // namespace shapescope::pytorch
