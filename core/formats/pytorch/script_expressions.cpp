#include <algorithm>

#include "core/formats/pytorch/script_packed.h"
#include "core/formats/pytorch/script_writer.h"
#include "core/model/call_draft.h"
#include "core/model/python_literal.h"

namespace shapescope::pytorch {
namespace {

using Syntax = python::Expression::Kind;

/// "aten::add" for "torch.add", "prim::dtype" for "ops.prim.dtype"; empty for any other name.
std::string operatorNamed(std::string_view name) {
    const std::vector<std::string_view> steps = split(name, '.');
    if (steps.size() == 2 && steps[0] == "torch") return "aten::" + std::string(steps[1]);
    return steps.size() == 3 && steps[0] == "ops" ? std::string(steps[1]) + "::" + std::string(steps[2]) : "";
}

/// Whether an item may be of a type that is written like this.
bool isInstance(const Item& item, const python::Expression& type) {
    if (type.isSequence())
        return std::ranges::any_of(type.items, [&](const python::Expression& each) { return isInstance(item, each); });
    const std::string_view name = type.kind == Syntax::Subscript ? type.items[0].text : type.text;
    if (item.kind != Item::Kind::Plain)
        return item.kind == Item::Kind::List && name != "Tensor" && name != "int" && name != "float";
    static constexpr auto kNames =
        std::to_array<std::string_view>({"NoneType", "bool", "int", "float", "str", "List", "", "Tensor", ""});
    return name == kNames.at(static_cast<std::size_t>(item.plain.kind));
}

} // namespace

Item ScriptWriter::upToDate(Item item) {
    for (Item& each : item.items) each = upToDate(std::move(each));
    while (item.is(Argument::Kind::Input) && overwritten_.contains(referent(item.plain))) {
        item.plain = reference(overwritten_.at(referent(item.plain)));
        spend(1);
    }
    return item;
}

Item ScriptWriter::evaluate(const Expression& expression) {
    constexpr std::size_t kLargestItem = 20000;
    if (auto literal = literalOf(expression)) return Item::of(std::move(*literal));
    Item result;
    if (expression.kind == Syntax::Name) {
        const auto found = frame_->variables.find(expression.text);
        result = found == frame_->variables.end()
                     ? Item{.kind = Item::Kind::Global, .name = std::string(expression.text)}
                     : upToDate(found->second);
    } else if (expression.kind == Syntax::Attribute) {
        result = attributeOf(evaluate(expression.items[0]), expression.text);
    } else if (expression.kind == Syntax::Subscript) {
        const Item container = evaluate(expression.items[0]);
        result = subscript(container, evaluate(expression.items[1]));
    } else if (expression.kind == Syntax::Call) {
        result = call(expression);
    } else if (expression.isSequence() || expression.kind == Syntax::Dict) {
        result = Item::listOf({});
        for (const Expression& item : expression.items) {
            const bool isKey = expression.kind == Syntax::Dict && result.keys.size() == result.items.size();
            if (isKey) {
                result.keys.push_back(evaluate(item).plain);
            } else {
                result.items.push_back(evaluate(item));
            }
        }
    } else {
        throw NotSupported{"TorchScript has no such expression"};
    }
    // Items are copied and freed by recursion, and a script could double one at each step.
    const std::size_t weight = result.weight();
    const Item* innermost = &result;
    for (int depth = 0; weight <= kLargestItem && depth < ModelBuilder::kMaxGraphNesting && innermost; ++depth) {
        const auto heaviest =
            std::ranges::max_element(innermost->items, {}, [](const Item& item) { return item.items.size(); });
        innermost = heaviest == innermost->items.end() ? nullptr : &*heaviest;
    }
    if (innermost) throw NotSupported{"it makes a list of more than 20,000 items, or nested more than 64 deep"};
    spend(weight);
    return result;
}

Item ScriptWriter::attributeOf(const Item& object, std::string_view name) {
    if (object.kind == Item::Kind::Global)
        return object.name == "CONSTANTS"
                   ? archive_.constant(name)
                   : Item{.kind = Item::Kind::Global, .name = object.name + "." + std::string(name)};
    if (const Item* field = object.at(Argument::ofText(std::string(name)))) return *field;
    Item found = object.kind == Item::Kind::Module ? readAttribute(slotOf(object, name)) : Item();
    if (found.kind == Item::Kind::Unset)
        throw NotSupported{"the attribute " + std::string(name) + " is not in the file"};
    return upToDate(std::move(found));
}

Item ScriptWriter::subscript(const Item& container, const Item& index) {
    if (container.kind == Item::Kind::Unset || container.kind == Item::Kind::Global)
        return container; // a type, as in List[int]
    if (const Item* item = index.isConstant() ? container.at(index.plain) : nullptr) return *item;
    return callOperator("aten::__getitem__", {container, index});
}

Item ScriptWriter::callOperator(const std::string& op, const std::vector<Item>& arguments, const Keywords& keywords) {
    const std::string_view name = std::string_view(op).substr(op.rfind(':') + 1);
    if ((name == "__is__" || name == "__isnot__") && arguments.size() == 2 &&
        !maybeNone_.contains(referent(arguments[0].plain)))
        return Item::of(Argument::ofBool((arguments[0] == arguments[1]) == (name == "__is__")));
    if (auto folded = foldOperator(name, arguments)) return std::move(*folded);
    if (auto pack = foldPacking(op, arguments)) return std::move(*pack);
    Node node{.op = op};
    const auto pack = std::ranges::find_if(arguments, isPacked);
    for (auto argument = arguments.begin(); argument != arguments.end(); ++argument) {
        if (argument != pack) addArgument(node, "", withCellsUnpacked(*argument).asArgument());
    }
    for (std::size_t i = 0; pack != arguments.end() && i < pack->items.size(); ++i)
        addArgument(node, pack->keys[i].text, pack->items[i].asArgument());
    for (const auto& [keyword, argument] : keywords) addArgument(node, keyword, argument.asArgument());
    const ValueId result = newResult(node);
    const bool inPlace =
        name.ends_with('_') && !name.ends_with("__") && !arguments.empty() && arguments[0].is(Argument::Kind::Input);
    if (inPlace && model_.values[node.inputs[0]].graph == graph_) overwritten_[node.inputs[0]] = result;
    add(std::move(node));
    return Item::of(reference(result));
}

/// Lists are copied here, so changing one gives its variable a new list.
std::optional<Item> ScriptWriter::editList(std::string_view op, const Expression& list,
                                           const std::vector<Item>& arguments) {
    if (!op.starts_with("aten::") || !editsContainer(op.substr(op.rfind(':') + 1))) return std::nullopt;
    if (list.kind != Syntax::Name && list.kind != Syntax::Attribute)
        throw NotSupported{"it changes a list that has no variable"};
    Item edited = arguments[0];
    Item result = Item::of({});
    const bool isSpelledOut = edited.kind == Item::Kind::List;
    if (isSpelledOut && op == "aten::append" && arguments.size() == 2) {
        edited.items.push_back(arguments[1]);
    } else if (isSpelledOut && op == "aten::_set_item" && arguments.size() == 3 && arguments[1].isConstant()) {
        edited.set(arguments[1].plain, arguments[2]);
    } else if (isSpelledOut && op == "aten::extend" && arguments.size() == 2 && arguments[1].kind == Item::Kind::List) {
        edited.items.insert(edited.items.end(), arguments[1].items.begin(), arguments[1].items.end());
    } else if (isSpelledOut && op == "aten::insert" && arguments.size() == 3 &&
               arguments[1] == Item::of(Argument::ofInteger(0)) && edited.keys.empty()) {
        edited.items.insert(edited.items.begin(), arguments[2]);
    } else if (isSpelledOut && op == "aten::clear") {
        edited.items.clear();
        edited.keys.clear();
    } else {
        result = edited = callOperator(std::string(op), arguments);
    }
    if (!edited.keys.empty() && edited.keys.size() != edited.items.size())
        throw NotSupported{"it adds to a dict as to a list"};
    replaceList(list, std::move(edited));
    return result;
}

void ScriptWriter::replaceList(const Expression& list, Item edited) {
    if (list.kind == Syntax::Name) {
        frame_->edited.insert(list.text);
        const auto alias = frame_->aliases.find(list.text);
        if (alias != frame_->aliases.end()) written_.insert_or_assign(alias->second, edited);
    }
    assign(list, std::move(edited));
}

/// The caller sees what a call has done to its lists. `first` is the position of `given[0]` among the parameters.
void ScriptWriter::takeEditedArguments(std::span<const Expression> given, std::size_t first) {
    for (auto& [position, list] : std::exchange(editedArguments_, {})) {
        if (position < first || position - first >= given.size()) continue;
        const Expression& argument = given[position - first];
        if (argument.kind == Syntax::Name || argument.kind == Syntax::Attribute) replaceList(argument, std::move(list));
    }
}

Item ScriptWriter::construct(const Definition& type, const std::string& name, std::vector<Item> arguments) {
    Item object{.kind = Item::Kind::List, .name = name};
    for (const Statement& member : type.statement->body) {
        if (member.kind == Statement::Kind::Assign && object.items.size() < arguments.size())
            object.set(Argument::ofText(std::string(member.targets[0].text)), arguments[object.items.size()]);
    }
    return object;
}

Item ScriptWriter::callBuiltin(std::string_view name, const std::vector<Item>& arguments) {
    if (name == "uninitialized" || arguments.empty()) return {};
    if (name == "getattr" && arguments.size() >= 2) return attributeOf(arguments[0], arguments[1].plain.text);
    if (name == "int" || name == "float" || name == "bool") {
        if (name == "int" && arguments[0].is(Argument::Kind::Integer)) return arguments[0];
        return callOperator(name == "int" ? "aten::Int" : name == "float" ? "aten::Float" : "aten::Bool", arguments);
    }
    if (name == "print" || name == "str" || name == "len") return callOperator("aten::" + std::string(name), arguments);
    throw NotSupported{std::string(name) + " is not in the file"};
}

Item ScriptWriter::call(const Expression& expression) {
    const Expression& callee = expression.items[0];
    const std::span<const Expression> given = std::span(expression.items).subspan(1);
    if ((callee.isName("annotate") || callee.isName("unchecked_cast")) && given.size() == 2) {
        Item value = evaluate(given[1]);
        if (value.kind == Item::Kind::List && value.keys.empty() && given[0].kind == Syntax::Subscript)
            value.name = given[0].items[1].text;
        // This is how the code spells a tensor that is taken for a number.
        const bool converts = callee.isName("annotate") && (given[0].isName("int") || given[0].isName("float"));
        return converts ? callBuiltin(given[0].text, {value}) : value;
    }
    if (callee.isName("isinstance") && given.size() == 2)
        return Item::of(Argument::ofBool(isInstance(evaluate(given[0]), given[1])));
    if (callee.isName("uninitialized")) return {};

    const Item object = callee.kind == Syntax::Attribute ? evaluate(callee.items[0]) : Item();
    std::vector<Item> arguments;
    Keywords keywords;
    for (const Expression& argument : given) {
        if (argument.kind == Syntax::Keyword) {
            keywords.emplace_back(argument.text, evaluate(argument.items[0]));
        } else {
            arguments.push_back(evaluate(argument));
        }
    }

    if (object.kind == Item::Kind::Module || object.kind == Item::Kind::List) {
        const Definition method = archive_.find(object.object ? object.object->text : object.name).method(callee.text);
        if (!method.statement) throw NotSupported{"the method " + std::string(callee.text) + " is not in the file"};
        arguments.insert(arguments.begin(), object);
        Item result = invoke(method, std::move(arguments), keywords);
        if (object.kind == Item::Kind::List && callee.items[0].kind == Syntax::Name)
            assign(callee.items[0], finalSelf_);
        takeEditedArguments(given, 1);
        return result;
    }
    const Item function = object.kind == Item::Kind::Global ? attributeOf(object, callee.text)
                          : callee.kind == Syntax::Name     ? evaluate(callee)
                                                            : Item();
    if (function.kind != Item::Kind::Global) throw NotSupported{"it calls something that is not a function"};
    if (const std::string op = operatorNamed(function.name); !op.empty()) {
        if (auto result = arguments.empty() ? std::nullopt : editList(op, given[0], arguments))
            return std::move(*result);
        return callOperator(op, arguments, keywords);
    }
    if (callee.text == "__new__") return {.kind = Item::Kind::List, .name = object.name};
    const Definition definition = function.name.starts_with("__torch__") ? archive_.find(function.name) : Definition();
    if (!definition.statement) return callBuiltin(function.name, arguments);
    if (definition.statement->kind == Statement::Kind::Class)
        return construct(definition, function.name, std::move(arguments));
    Item result = invoke(definition, std::move(arguments), keywords);
    takeEditedArguments(given, 0);
    return result;
}

} // namespace shapescope::pytorch
