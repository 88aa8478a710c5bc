#include <fmt/format.h>
#include <algorithm>

#include "core/formats/graphnet/forward.h"
#include "core/model/call_draft.h"
#include "core/model/python_literal.h"

// Above each statement is a comment with its operator and types: "# pd_op.relu: (-1x8xf32) <- (-1x8xf32)".

namespace shapescope::graphnet {
namespace {

using python::Expression;
using python::Statement;
using Form = Expression::Kind;

DeclaredType typeInComment(std::string_view text) {
    if (text.starts_with('[')) return {.containers = {{Container::Kind::Sequence}}};
    std::vector<std::string_view> parts = split(text, 'x');
    if (parts.size() < 2 || parts.size() > ModelBuilder::kMaxRank) return {};
    const std::string_view name = parts.back();
    DeclaredType type{findDType(name == "b" ? "bool" : name == "ui8" ? "u8" : name), std::vector<DeclaredDim>()};
    parts.pop_back();
    for (const std::string_view size : parts) {
        if (!size.empty())
            type.shape->push_back(parseInt(size) >= 0 ? DeclaredDim(parseInt(size).value_or(0)) : DeclaredDim());
    }
    return type;
}

/// The items between a pair of parentheses; commas inside a vector's brackets do not count.
std::vector<std::string_view> itemsInComment(std::string_view text) {
    text = text.substr(std::min(text.size(), text.find('(') + 1));
    text = text.substr(0, text.find(')'));
    std::vector<std::string_view> items;
    while (!(text = trimmed(text)).empty()) {
        const std::size_t end = std::min(text.size(), text.find(',', text.starts_with('[') ? text.find(']') : 0));
        items.push_back(trimmed(text.substr(0, end)));
        text.remove_prefix(std::min(text.size(), end + 1));
    }
    return items;
}

struct TypeComment {
    std::string_view op;
    std::vector<std::string_view> results;
    std::vector<std::string_view> operands;
};

TypeComment lastComment(std::string_view text) {
    for (std::size_t hash = text.rfind('#'); hash != std::string_view::npos; hash = text.rfind('#')) {
        const std::string_view line = text.substr(hash + 1, text.find('\n', hash) - hash - 1);
        const std::size_t colon = line.find(':');
        const std::size_t arrow = line.find("<-");
        if (colon < arrow && arrow != std::string_view::npos)
            return {trimmed(line.substr(0, colon)), itemsInComment(line.substr(colon, arrow - colon)),
                    itemsInComment(line.substr(arrow))};
        text = text.substr(0, hash);
    }
    return {};
}

class PaddleForward {
public:
    PaddleForward(Sample& sample, ModelBuilder& builder, GraphId graph)
        : sample_(sample), builder_(builder), model_(builder.model()), graph_(graph) {}

    void read(const Progress& progress) {
        const Statement& forward = sample_.forward();
        for (const python::Parameter& parameter : forward.parameters | std::views::drop(1))
            addParameter(parameter.name);
        const char* previousEnd = forward.source.data() + forward.source.size();
        for (std::size_t done = 0; const Statement& statement : forward.body) {
            if (++done % 4096 == 0) progress.report("Reading", done, forward.body.size());
            if (statement.kind == Statement::Kind::Assign) {
                addOp(statement, lastComment({previousEnd, statement.source.data()}));
            } else if (statement.kind == Statement::Kind::Return) {
                for (const Expression& item :
                     statement.value.isSequence() ? statement.value.items : std::vector{statement.value}) {
                    if (item.kind == Form::Name && !item.isName("None"))
                        builder_.addOutput(graph_, valueNamed(item.text));
                }
            } else if (statement.kind != Statement::Kind::Nothing) {
                sample_.reportUnreadable(
                    "model.py", statement.line,
                    statement.problem.empty() ? "a sample has no such statement" : statement.problem);
            }
            if (!statement.source.empty()) previousEnd = statement.source.data() + statement.source.size();
        }
        if (forward.body.empty() || forward.body.back().kind != Statement::Kind::Return) sample_.reportMissingReturn();
        for (const ValueId input : model_.graphs[graph_].inputs) addSymbols(input);
    }

private:
    ValueId valueNamed(std::string_view name) {
        ValueId& id = variables_[name];
        if (!id) id = builder_.newValue(graph_, names_.make(std::string(name)));
        return id;
    }

    void addParameter(std::string_view name) {
        const Recorded& record = sample_.recorded(name);
        const ValueId id = valueNamed(name);
        Value& value = model_.values[id];
        value.declared = record.type;
        value.metadata = record.metadata;
        if (!name.starts_with("parameter_")) {
            std::erase_if(value.metadata.edit(),
                          [](const auto& entry) { return entry.first == "name"; }); // "var_361" says less
            return builder_.addInput(id);
        }
        value.kind = ValueKind::Weight;
        if (record.dims) builder_.addWeight(id, {record.type.dtype, *record.dims, record.elements});
    }

    /// Where the comments have -1, the meta file has the size of the example.
    void addSymbols(ValueId input) {
        Value& value = model_.values[input];
        const Recorded& record = sample_.recorded(value.name);
        for (std::size_t axis = 0; value.declared->shape && axis < value.declared->shape->size(); ++axis) {
            DeclaredDim& dim = (*value.declared.edit().shape)[axis];
            if (dim != DeclaredDim()) continue;
            const bool hasExample = record.dims && record.dims->size() == value.declared->shape->size();
            dim =
                model_.symbols
                    .emplace_back(DeclaredSymbol{.name = sample_.symbolName(fmt::format("{}_dim{}", value.name, axis)),
                                                 .example = hasExample ? MaybeInt((*record.dims)[axis]) : std::nullopt})
                    .name;
        }
    }

    Argument argumentOf(const Expression& expression) {
        if (auto literal = literalOf(expression)) return std::move(*literal);
        if (expression.kind == Form::Name) return reference(valueNamed(expression.text));
        if (expression.kind == Form::Attribute) return Argument::ofText(std::string(expression.text)); // a dtype
        if (expression.kind == Form::Binary) return argumentOf(expression.items[0]); // one_hot wraps its indices round
        Argument list{expression.isSequence() ? Argument::Kind::List : Argument::Kind::None};
        for (std::size_t i = 0; expression.isSequence() && i < expression.items.size(); ++i)
            list.items.push_back(argumentOf(expression.items[i]));
        return list;
    }

    /// The call itself, without the lambdas that only pad its results.
    static const Expression& unwrapped(const Expression& value) {
        if (value.kind == Form::Binary) return unwrapped(value.items[0]);
        return value.kind == Form::Call && value.items[0].kind == Form::Lambda && value.items.size() > 1
                   ? unwrapped(value.items[1])
                   : value;
    }

    void addArguments(const Expression& value, Node& node) {
        if (value.kind != Form::Call) return addArgument(node, "", argumentOf(value));
        const Expression& function = value.items[0];
        if (function.kind == Form::Attribute && python::rootName(function) != "paddle")
            addArgument(node, "", argumentOf(function.items[0]));
        for (const Expression& argument : value.items | std::views::drop(1)) {
            if (argument.kind == Form::Keyword) {
                addArgument(node, argument.text, argumentOf(argument.items[0]));
            } else {
                addArgument(node, "", argumentOf(argument));
            }
        }
    }

    void addOp(const Statement& statement, TypeComment comment) {
        const Expression& value = unwrapped(statement.value);
        Node node{.op = std::string(comment.op), .graph = graph_};
        if (node.op.empty())
            node.op = value.kind == Form::Call            ? "pd_op." + std::string(value.items[0].text)
                      : statement.targets[0].isSequence() ? "builtin.split"
                      : value.isSequence()                ? "builtin.combine"
                                                          : "pd_op.assign";
        addArguments(value, node);
        std::erase(comment.operands, "None");
        for (std::size_t i = 0; comment.operands.size() == node.inputs.size() && i < node.inputs.size(); ++i) {
            Value& input = model_.values[node.inputs[i]];
            if (DeclaredType type = typeInComment(comment.operands[i]); input.kind == ValueKind::Input && type.shape)
                input.declared = std::move(type);
        }
        const Expression& target = statement.targets[0];
        for (const Expression& name : target.isSequence() ? target.items : std::vector{target}) {
            variables_.erase(name.text);
            const std::size_t position = node.outputs.size();
            const std::string_view type = position < comment.results.size() ? comment.results[position] : "";
            node.outputs.push_back(valueNamed(name.text));
            model_.values[node.outputs.back()].declared =
                type == "None" ? DeclaredType{.containers = {{Container::Kind::Opaque}}} : typeInComment(type);
        }
        if (!node.outputs.empty()) node.name = model_.values[node.outputs[0]].name;
        node.metadata =
            Metadata{{"location", sample_.location(statement.line)}, {"source", python::oneLine(statement.source)}};
        builder_.addNode(std::move(node));
    }

    Sample& sample_;
    ModelBuilder& builder_;
    Model& model_;
    GraphId graph_;
    std::unordered_map<std::string_view, ValueId> variables_;
    UniqueNames names_;
};

} // namespace

void readPaddleForward(Sample& sample, ModelBuilder& builder, GraphId graph, const Progress& progress) {
    PaddleForward(sample, builder, graph).read(progress);
}

} // namespace shapescope::graphnet
