#include <algorithm>

#include "core/formats/graphnet/forward.h"
#include "core/formats/hints.h"
#include "core/model/call_draft.h"
#include "core/model/python_literal.h"

namespace shapescope::graphnet {
namespace {

using python::Expression;
using python::Statement;
using Syntax = Expression::Kind;

struct NotUnderstood {
    std::string_view cause;
};

bool hasSymbol(const DeclaredType& type) {
    return type.shape && std::ranges::any_of(*type.shape, [](const DeclaredDim& dim) {
               return std::holds_alternative<std::string>(dim);
           });
}

/// The size that an `sN` before this tensor stands for. What the sample records for it is made up, so it is taken to
/// be the tensor's only size that is not 1 or an image's three channels.
DeclaredDim soleDynamicSize(const Recorded& tensor) {
    DeclaredDim found;
    for (std::size_t axis = 0; tensor.dims && tensor.type.shape && axis < tensor.dims->size(); ++axis) {
        const Int size = (*tensor.dims)[axis];
        if (size == 1 || (size == 3 && axis == 1 && tensor.dims->size() >= 4)) continue;
        if (found != DeclaredDim() && found != (*tensor.type.shape)[axis]) return {};
        found = (*tensor.type.shape)[axis];
    }
    return found;
}

class TorchForward {
public:
    TorchForward(Sample& sample, ModelBuilder& builder, GraphId graph)
        : sample_(sample), builder_(builder), model_(builder.model()), graph_(graph) {}

    void read(const Progress& progress) {
        const Statement& forward = sample_.forward();
        variables_.reserve(2 * forward.parameters.size() + forward.body.size() / 2);
        addParameters(forward.parameters);
        for (std::size_t done = 0; const Statement& statement : forward.body) {
            if (++done % 4096 == 0) progress.report("Reading", done, forward.body.size());
            statement_ = &statement;
            try {
                run(statement);
            } catch (const NotUnderstood& problem) {
                sample_.reportUnreadable("model.py", statement.line, problem.cause);
                standInFor(statement);
            }
        }
        if (!returned_) sample_.reportMissingReturn();
        for (const ValueId id : model_.graphs[graph_].values) {
            if (!model_.values[id].name.empty()) continue;
            Node& node = model_.nodes[model_.values[id].producer];
            model_.values[id].name = names_.make(node.op.substr(node.op.rfind('.') + 1));
        }
        for (const NodeId id : model_.graphs[graph_].nodes)
            model_.nodes[id].name = model_.values[model_.nodes[id].outputs[0]].name;
        recoverModules(builder_, graph_);
    }

private:
    void addParameters(const std::vector<python::Parameter>& parameters) {
        std::vector<ValueId> sizes;
        for (const python::Parameter& parameter : parameters | std::views::drop(1)) {
            const Recorded& record = sample_.recorded(parameter.name);
            const ValueId id = builder_.newValue(graph_, names_.make(std::string(parameter.name)));
            variables_[parameter.name] = reference(id);
            Value& value = model_.values[id];
            if (parameter.annotation.text == "SymInt") {
                value.declared = {DType::Int64, std::vector<DeclaredDim>(), {}, DeclaredDim()};
                if (parameter.name.starts_with('s') && parseInt(parameter.name.substr(1))) sizes.push_back(id);
                builder_.addInput(id);
                continue;
            }
            for (const ValueId size : std::exchange(sizes, {})) guessSize(size, parameter.name, record);
            value.declared = record.type;
            value.metadata = record.metadata;
            const bool isState = parameter.name.starts_with("L_self_") || parameter.name.starts_with("L_instance_") ||
                                 parameter.annotation.text == "Parameter";
            if (!isState || hasSymbol(record.type)) {
                builder_.addInput(id);
                continue;
            }
            value.kind = ValueKind::Weight;
            if (record.dims)
                value.constant =
                    std::make_shared<StoredTensor>(StoredTensor{record.type.dtype, *record.dims, record.elements});
        }
    }

    void guessSize(ValueId id, std::string_view tensor, const Recorded& record) {
        const DeclaredDim size = soleDynamicSize(record);
        model_.values[id].declared.number = size;
        if (size == DeclaredDim()) return;
        model_.values[id].metadata.emplace_back(
            "guess",
            "The sample does not record this number. It is guessed from the sizes of " + std::string(tensor) + ".");
    }

    /// Follows the calls that a `with torch.autocast(…)` has become.
    void noteAutocast(const Node& node) {
        if (node.op.ends_with("._exit_autocast") && !autocasts_.empty()) autocasts_.pop_back();
        if (!node.op.ends_with("._enter_autocast")) return;
        const Attribute* enabled = node.attribute("enabled") ? node.attribute("enabled") : node.attribute("2");
        autocasts_.push_back(!enabled || asArgument(enabled->data) != Argument::ofBool(false));
    }

    void run(const Statement& statement) {
        using enum Statement::Kind;
        if (statement.kind == Assign) {
            if (statement.value.isName("None")) return; // the end of some values' lives
            const Argument value = evaluate(statement.value);
            for (const Expression& target : statement.targets) assign(target, value);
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
    void standInFor(const Statement& statement) {
        const std::string_view name = statement.targets.empty() ? statement.name : statement.targets[0].text;
        if (statement.kind != Statement::Kind::Unreadable && statement.kind != Statement::Kind::Assign) return;
        if (!name.empty() && !variables_.contains(name)) assign({Syntax::Name, name}, emit("unreadable", {}));
    }

    void addOutputs(const Argument& returned) {
        if (const ValueId value = referent(returned)) builder_.addOutput(graph_, value);
        for (const Argument& item : returned.items) addOutputs(item);
    }

    void assign(const Expression& target, const Argument& value) {
        if (target.kind == Syntax::Subscript) {
            const Argument tensor = evaluate(target.items[0]);
            return overwrite(tensor, emit("operator.setitem", {tensor, subscriptOf(target.items[1]), value}));
        }
        for (std::size_t i = 0; target.isSequence() && i < target.items.size(); ++i) {
            assign(target.items[i], i < value.items.size()
                                        ? value.items[i]
                                        : emit("operator.getitem",
                                               {value, Argument::ofList({Argument::ofInteger(static_cast<Int>(i))})}));
        }
        if (target.isSequence()) return;
        if (target.kind != Syntax::Name) throw NotUnderstood{"it assigns to an attribute"};
        // The result of `a += b` has no name until the next statement gives it one.
        if (const ValueId id = referent(value); id && model_.values[id].name.empty())
            model_.values[id].name = names_.make(std::string(target.text));
        variables_[target.text] = value;
    }

    /// After an operator that works in place, every name of the old value means the new one.
    void overwrite(const Argument& before, const Argument& after) {
        if (referent(before)) successors_[referent(before)] = referent(after);
    }

    void bringUpToDate(Argument& argument) {
        for (Argument& item : argument.items) bringUpToDate(item);
        if (!referent(argument)) return;
        for (auto next = successors_.find(referent(argument)); next != successors_.end();
             next = successors_.find(next->second))
            argument = reference(next->second);
    }

    Argument finish(Node node) {
        if (node.op.empty()) throw NotUnderstood{"its operator is not supported"};
        node.graph = graph_;
        node.outputs = {builder_.newValue(graph_, "")};
        node.metadata = {{"location", sample_.location(statement_->line)},
                         {"source", python::oneLine(statement_->source)}};
        noteAutocast(node);
        if (!autocasts_.empty() && autocasts_.back()) node.metadata.emplace_back(kAutocastKey, "on");
        return reference(model_.nodes[builder_.addNode(std::move(node))].outputs[0]);
    }

    Argument emit(std::string op, std::vector<Argument> arguments) {
        Node node{.op = std::move(op)};
        for (Argument& argument : arguments) addArgument(node, "", std::move(argument));
        return finish(std::move(node));
    }

    Argument listOf(std::span<const Expression> items) {
        Argument list{Argument::Kind::List};
        list.items.reserve(items.size());
        for (const Expression& item : items) list.items.push_back(evaluate(item));
        return list;
    }

    /// Always a list, with an item for each axis.
    Argument subscriptOf(const Expression& index) {
        Argument items = evaluate(index);
        const auto isNoNumber = [](const Argument& item) {
            return !item.isNumber() && item.kind != Argument::Kind::Input;
        };
        // A list that cannot be one of numbers is an old way to write a tuple.
        const bool isTuple =
            index.kind == Syntax::Tuple || (index.kind == Syntax::List && std::ranges::any_of(items.items, isNoNumber));
        return isTuple ? items : Argument::ofList({std::move(items)});
    }

    bool isModule(const Expression& expression) const {
        const std::string_view root = python::rootName(expression);
        return !root.empty() && !variables_.contains(root);
    }

    Argument variable(std::string_view name) {
        auto [entry, isNew] = variables_.try_emplace(name);
        if (isNew) entry->second = reference(builder_.newValue(graph_, names_.make(std::string(name))));
        bringUpToDate(entry->second);
        // Lists of lists could double at each statement.
        if (std::ranges::any_of(entry->second.items, [](const Argument& item) { return !item.items.empty(); }))
            throw NotUnderstood{"it uses a variable that holds nested lists"};
        return entry->second;
    }

    Argument evaluate(const Expression& expression) {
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
                return emit("operator.getitem", {evaluate(items[0]), subscriptOf(items[1])});
            case Syntax::Unary:
            case Syntax::Binary:
                return emit(operatorFunction(expression.text, items.size() == 1), listOf(items).items);
            case Syntax::Call:
                return call(items[0], std::span(items).subspan(1));
            default:
                throw NotUnderstood{"a sample has no such expression"};
        }
    }

    static Argument constantNamed(std::string name) {
        const std::string_view last = std::string_view(name).substr(name.rfind('.') + 1);
        const auto number = python::realValue({Syntax::Name, last});
        return number ? Argument::ofReal(*number) : Argument::ofText(std::move(name));
    }

    /// The calls that only spell a constant.
    std::optional<Argument> constantCall(const std::string& function, std::span<const Expression> arguments) {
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

    Argument call(const Expression& function, std::span<const Expression> arguments) {
        if (function.text == "__getitem__" && arguments.size() == 1 && !function.items.empty())
            return emit("operator.getitem", {evaluate(function.items[0]), subscriptOf(arguments[0])});
        if (function.text == "getitem" && arguments.size() == 2)
            return emit("operator.getitem", {evaluate(arguments[0]), subscriptOf(arguments[1])});
        Node node;
        if (isModule(function)) {
            node.op = python::dottedName(function);
            if (auto constant = constantCall(node.op, arguments)) return std::move(*constant);
            if (function.kind == Syntax::Name) node.op = "operator." + node.op; // abs, min, round
        } else if (function.kind == Syntax::Attribute) {
            node.op = "Tensor." + std::string(function.text);
            addArgument(node, "", evaluate(function.items[0]));
        }
        bool inPlace = node.op.ends_with('_') && !node.op.ends_with("__");
        for (const Expression& argument : arguments) {
            const bool named = argument.kind == Syntax::Keyword;
            inPlace = inPlace || (named && argument.text == "inplace" && argument.items[0].isName("True"));
            addArgument(node, named ? argument.text : "", evaluate(named ? argument.items[0] : argument));
        }
        const Argument first = inPlace && !node.inputs.empty() ? reference(node.inputs[0]) : Argument();
        Argument result = finish(std::move(node));
        overwrite(first, result);
        return result;
    }

    Sample& sample_;
    ModelBuilder& builder_;
    Model& model_;
    GraphId graph_;
    const Statement* statement_ = nullptr;
    std::unordered_map<std::string_view, Argument> variables_;
    std::unordered_map<ValueId, ValueId> successors_;
    UniqueNames names_;
    std::vector<bool> autocasts_; ///< for each region that has been entered, whether it is on
    bool returned_ = false;
};

} // namespace

void readTorchForward(Sample& sample, ModelBuilder& builder, GraphId graph, const Progress& progress) {
    TorchForward(sample, builder, graph).read(progress);
}

} // namespace shapescope::graphnet
