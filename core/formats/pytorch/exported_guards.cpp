#include "core/formats/pytorch/exported_guards.h"

#include <fmt/format.h>
#include <algorithm>
#include <cctype>
#include <set>

#include "core/base/error.h"
#include "core/formats/hints.h"
#include "core/formats/pytorch/exported_graph.h"
#include "core/formats/pytorch/sympy.h"
#include "core/symbolic/parse.h"

namespace shapescope::pytorch {
namespace {

using python::Expression;
/// The keys, positions and attributes that lead from a call's arguments to one input.
using InputPath = std::vector<std::string>;

/// Of `L['batch'].images[0]`; nothing for any other kind of expression.
std::optional<InputPath> inputPathOf(const Expression& part) {
    if (part.isName("L")) return InputPath();
    if (part.kind != Expression::Kind::Subscript && part.kind != Expression::Kind::Attribute) return std::nullopt;
    auto path = inputPathOf(part.items[0]);
    if (!path) return std::nullopt;
    const Expression& step = part.kind == Expression::Kind::Attribute ? part : part.items[1];
    path->push_back(step.kind == Expression::Kind::String ? python::stringValue(step) : std::string(step.text));
    return path;
}

/// Finds the graph's input for a path. The file has the arguments as a tree, whose leaves are the inputs in order.
class InputFinder {
public:
    InputFinder(const Json& module, GraphId graph, const ModelBuilder& builder) : builder_(builder), graph_(graph) {
        for (const Json& spec : listField(field(module, "signature"), "input_specs")) {
            const auto [kind, details] = choiceOf(spec);
            if (kind == "constant_input") leaves_.emplace_back();
            if (kind != "user_input") continue;
            const Json& argument = *choiceOf(field(*details, "arg")).second;
            const char* key = argument.contains("name") ? "name" : "as_name";
            leaves_.push_back(argument.is_object() ? builder.findOwnValue(graph, textField(argument, key)) : ValueId());
        }
        try {
            readTree(listField(module, "module_call_graph"));
        } catch (const Error&) {
            byPath_.clear(); // the inputs' names are still a guide
        }
    }

    ValueId find(const InputPath& path) const {
        if (const ValueId exact = at(path)) return exact;
        if (path.size() < 2) return byName(path);
        const auto position = static_cast<std::size_t>(parseInt(path[1]).value_or(-1));
        if (path[0] == "flat_args" && position < leaves_.size()) return leaves_[position];
        // The items of *args are args_0 and so on in the tree, and those of **kwargs have their own keys.
        InputPath rest(path.begin() + 1, path.end());
        if (parseInt(path[1])) rest[0] = path[0] + "_" + path[1];
        if (const ValueId spread = names_.contains(path[0]) ? ValueId() : at(rest)) return spread;
        return byName(path);
    }

private:
    void readTree(const Json::array_t& calls) {
        if (calls.empty()) return;
        const Json& signature = field(calls[0], "signature");
        const Json spec = parseJson(textField(signature, "in_spec"));
        if (!spec.is_array() || spec.size() != 2) return;
        const Json::array_t& parts = listField(spec[1], "children_spec");
        if (parts.size() != 2) return;
        const Json::array_t& names = listField(signature, "forward_arg_names");
        const Json::array_t& positional = listField(parts[0], "children_spec");
        if (names.size() < positional.size()) return;
        for (std::size_t i = 0; i < positional.size(); ++i) addLeaves(positional[i], {displayText(names[i])});
        addLeaves(parts[1], {});
        if (nextLeaf_ != leaves_.size()) byPath_.clear();
    }

    /// A dict lists its keys, and a dataclass its fields and then those that are None. Anything else goes by position.
    static std::vector<std::string> keysOf(const Json& tree) {
        const Json& context = field(tree, "context");
        if (!context.is_string() || !textField(tree, "context").starts_with('[')) return {};
        const Json list = parseJson(textField(tree, "context"));
        std::vector<std::string> keys;
        for (const Json& key : !list.empty() && list[0].is_array() ? list[0] : list) keys.push_back(displayText(key));
        return keys;
    }

    void addLeaves(const Json& tree, const InputPath& path) {
        if (!path.empty()) names_.insert(path[0]);
        if (field(tree, "type").is_null()) {
            if (nextLeaf_ < leaves_.size()) byPath_[path] = leaves_[nextLeaf_];
            ++nextLeaf_;
            return;
        }
        const Json::array_t& children = listField(tree, "children_spec");
        const std::vector<std::string> keys = keysOf(tree);
        for (std::size_t i = 0; i < children.size(); ++i) {
            InputPath below = path;
            below.push_back(shortened(i < keys.size() ? keys[i] : std::to_string(i), 200));
            addLeaves(children[i], below);
        }
    }

    ValueId at(const InputPath& path) const {
        const auto found = byPath_.find(path);
        return found == byPath_.end() ? ValueId() : found->second;
    }

    /// The exporter names an input after its path.
    ValueId byName(const InputPath& path) const {
        std::string name = asciiLower(joined(path, "_"));
        std::ranges::replace_if(
            name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
        const ValueId id = builder_.findOwnValue(graph_, name);
        return std::ranges::count(leaves_, id) > 0 ? id : ValueId();
    }

    const ModelBuilder& builder_;
    GraphId graph_;
    std::vector<ValueId> leaves_;
    std::size_t nextLeaf_ = 0;
    std::map<InputPath, ValueId> byPath_;
    std::set<std::string> names_;
};

class GuardReader {
public:
    GuardReader(const Json& program, GraphId graph, ModelBuilder& builder)
        : builder_(builder), model_(builder.model()), inputs_(field(program, "graph_module"), graph, builder) {
        for (const DeclaredSymbol& symbol : model_.symbols) labels_.insert(symbol.label);
    }

    void read(std::string_view guard) {
        const std::vector<python::Statement> statements = python::parse(guard);
        const bool isOne = statements.size() == 1 && statements[0].kind == python::Statement::Kind::Evaluate;
        if (!isOne || !addCondition(statements[0].value)) unread_.push_back(shortened(guard, 200));
    }

    void addNotices() {
        if (!unread_.empty())
            builder_.notice(Severity::Note, RuleId::UnknownSyntax,
                            fmt::format("{} of the exporter cannot be read, and so cannot be checked: {}.",
                                        counted(std::ssize(unread_), "guard"), listed(unread_, 2)));
        std::vector<std::string> fixed;
        for (const auto& [input, axes] : fixedAxes_) {
            Value& value = model_.values[input];
            std::vector<std::string> numbers;
            for (const auto& [axis, size] : axes) {
                numbers.push_back(std::to_string(axis));
                fixed.push_back(fmt::format("axis {} of {} at {}", axis, value.name, size));
            }
            value.metadata.edit().emplace_back(kFixedAxesKey, joined(numbers, " "));
        }
        if (fixed.empty()) return;
        builder_.notice(Severity::Warning, RuleId::FrozenDim,
                        fmt::format("Export fixed {}, although it was asked to keep {} dynamic.", listed(fixed, 4),
                                    fixed.size() == 1 ? "it" : "them"));
    }

private:
    static std::string textOf(const DeclaredDim& dim) {
        if (const auto* size = std::get_if<Int>(&dim)) return std::to_string(*size);
        const auto* text = std::get_if<std::string>(&dim);
        if (!text) return {};
        return isSymbolName(*text) ? *text : "(" + *text + ")";
    }

    ValueId inputAt(const Expression& part) const {
        const auto path = inputPathOf(part);
        return path && !path->empty() ? inputs_.find(*path) : ValueId();
    }

    /// What `L['n']` or `L['x'].size()[2]` is declared as; empty for anything else.
    std::string declaredSizeOf(const Expression& part) {
        if (const ValueId number = inputAt(part))
            return textOf(model_.values[number].declared->number.value_or(DeclaredDim()));
        if (part.kind != Expression::Kind::Subscript || part.items[0].kind != Expression::Kind::Call) return {};
        const Expression& method = part.items[0].items[0];
        if (method.kind != Expression::Kind::Attribute || method.text != "size") return {};
        const ValueId input = inputAt(method.items[0]);
        if (!input) return {};
        const auto axis = static_cast<std::size_t>(python::integerValue(part.items[1]).value_or(-1));
        const auto& shape = model_.values[input].declared->shape;
        if (!shape || axis >= shape->size()) return {};
        // An axis that was static from the start is a number in every guard.
        if (const auto* size = std::get_if<Int>(&(*shape)[axis])) fixedAxes_[input][axis] = *size;
        return textOf((*shape)[axis]);
    }

    /// Empty unless it is integer arithmetic on the program's symbols.
    std::string arithmeticOf(const Expression& side) {
        std::string text = fromSympy(side, [&](const Expression& part) { return declaredSizeOf(part); });
        bool isKnown = true;
        const auto check = [&](std::string_view name) {
            isKnown = isKnown && labels_.contains(std::string(name));
            return Expr();
        };
        if (!parseExpr(text, check) || !isKnown) return {};
        return text;
    }

    /// Comparisons with " or " between them; empty for anything else.
    std::string alternativesOf(const Expression& condition, bool isNegated) {
        static constexpr auto kOpposites = std::to_array<std::pair<std::string_view, std::string_view>>(
            {{"==", "!="}, {"!=", "=="}, {"<", ">="}, {">=", "<"}, {">", "<="}, {"<=", ">"}});
        if (condition.kind == Expression::Kind::Unary && condition.text == "not")
            return alternativesOf(condition.items[0], !isNegated);
        if (condition.kind != Expression::Kind::Binary) return {};
        std::string_view sign = "or";
        std::array<std::string, 2> sides;
        if (condition.text == (isNegated ? "and" : "or")) {
            sides = {alternativesOf(condition.items[0], isNegated), alternativesOf(condition.items[1], isNegated)};
        }
        for (const auto& [plain, opposite] : kOpposites) {
            if (condition.text != plain) continue;
            sign = isNegated ? opposite : plain;
            sides = {arithmeticOf(condition.items[0]), arithmeticOf(condition.items[1])};
        }
        return sides[0].empty() || sides[1].empty() ? "" : fmt::format("{} {} {}", sides[0], sign, sides[1]);
    }

    /// Returns whether all of it could be read.
    bool addCondition(const Expression& condition) {
        if (condition.kind == Expression::Kind::Binary && condition.text == "and") {
            const bool hasFirst = addCondition(condition.items[0]);
            return addCondition(condition.items[1]) && hasFirst;
        }
        std::string text = alternativesOf(condition, false);
        if (text.empty()) return false;
        model_.guards.push_back(std::move(text));
        return true;
    }

    ModelBuilder& builder_;
    Model& model_;
    InputFinder inputs_;
    std::set<std::string> labels_;
    std::vector<std::string> unread_;
    std::map<ValueId, std::map<std::size_t, Int>> fixedAxes_;
};

} // namespace

void readGuards(const Json& program, GraphId graph, ModelBuilder& builder) {
    const Json::array_t& guards = listField(program, "guards_code");
    if (guards.empty()) return;
    GuardReader reader(program, graph, builder);
    for (const Json& guard : guards) reader.read(asText(guard, "a guard"));
    reader.addNotices();
}

} // namespace shapescope::pytorch
