#include "core/formats/pytorch/script_reader.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/formats/pytorch/script_packed.h"
#include "core/formats/pytorch/script_writer.h"
#include "core/model/call_draft.h"
#include "core/model/python_literal.h"

namespace shapescope::pytorch {
namespace {

using python::Expression;

class InputMaker {
public:
    InputMaker(ScriptArchive& archive, ModelBuilder& builder, UniqueNames& names)
        : archive_(archive), builder_(builder), names_(names) {}

    /// A tuple, and a list that the example shows the length of, give an input for each item.
    Item make(const std::string& name, const Expression& type, const Pickled& example) {
        const bool isGeneric = type.kind == Expression::Kind::Subscript;
        const std::string_view outer = isGeneric ? type.items[0].text : type.text;
        if (outer == "Optional" && isGeneric) return make(name, type.items[1], example);
        const Pickled& items = example.text.starts_with("torch.jit._pickle.") ? example.item(0) : example;
        if (isGeneric && (outer == "Tuple" || !items.items.empty() || !items.entries.empty())) {
            const Expression& inner = type.items[1];
            const std::size_t count = outer != "Tuple"     ? items.items.size()
                                      : inner.isSequence() ? inner.items.size()
                                                           : 1;
            Item list = Item::listOf({});
            for (std::size_t i = 0; i < count; ++i)
                list.items.push_back(make(fmt::format("{}_{}", name, i),
                                          inner.isSequence() && i < inner.items.size() ? inner.items[i] : inner,
                                          items.item(i)));
            for (const auto& [key, value] : items.entries)
                list.set(Argument::ofText(key->text), make(name + "_" + key->text, {}, *value));
            return list;
        }
        if (builder_.model().mainGraph().inputs.size() > kMostInputs)
            throw Error("forward has more than 100,000 inputs");
        const ValueId id = builder_.newValue(Model::kMainGraph, names_.make(name));
        builder_.addInput(id);
        DeclaredType& declared = builder_.model().values[id].declared.edit();
        if (outer == "int" || outer == "float" || outer == "bool")
            declared = {outer == "int"     ? DType::Int64
                        : outer == "float" ? DType::Float64
                                           : DType::Bool,
                        std::vector<DeclaredDim>(),
                        {},
                        DeclaredDim()};
        if (isGeneric) declared.containers = {{Container::Kind::Sequence}};
        if (const auto tensor = archive_.exampleTensor(example))
            declared = {tensor->dtype, std::vector<DeclaredDim>(tensor->dims.begin(), tensor->dims.end())};
        return Item::of(reference(id));
    }

private:
    static constexpr std::size_t kMostInputs = 100000;

    ScriptArchive& archive_;
    ModelBuilder& builder_;
    UniqueNames& names_;
};

void addOutputs(const Item& result, ScriptWriter& writer, ModelBuilder& builder) {
    for (const Item& item : result.items) addOutputs(item, writer, builder);
    if (result.kind == Item::Kind::Plain && !result.is(Argument::Kind::None))
        builder.addOutput(Model::kMainGraph, writer.valueOf(result));
}

/// `forward`, or else the first public method. Its statement is null for a module that only holds tensors.
Definition entryMethodOf(ScriptArchive& script) {
    const std::string& name = script.root().object->text;
    const Definition type = script.find(name);
    if (const Definition forward = type.method("forward"); forward.statement) return forward;
    using Kind = python::Statement::Kind;
    if (!type.statement || std::ranges::count(type.statement->body, Kind::Unreadable, &python::Statement::kind) > 0)
        throw Error(fmt::format("its module, {}, has no forward method that can be read", name));
    for (const python::Statement& member : type.statement->body) {
        if (member.kind == Kind::Function && !member.name.starts_with('_')) return {&member, type.file};
    }
    return {};
}

std::vector<Item> argumentsFor(const python::Statement& method, const Pickled& example, ScriptArchive& script,
                               ModelBuilder& builder, UniqueNames& names) {
    InputMaker inputs(script, builder, names);
    std::vector<Item> arguments{script.root()};
    std::vector<std::string> defaults;
    for (const python::Parameter& parameter : method.parameters | std::views::drop(1)) {
        const auto fallback =
            parameter.fallback.kind == Expression::Kind::Missing ? std::nullopt : literalOf(parameter.fallback);
        if (fallback) defaults.emplace_back(parameter.name);
        arguments.push_back(fallback ? Item::of(*fallback)
                                     : inputs.make(std::string(parameter.name), parameter.annotation,
                                                   example.item(arguments.size() - 1)));
    }
    if (!defaults.empty())
        builder.notice(Severity::Note, RuleId::DefaultArguments,
                       fmt::format("The graph is that of {} with the defaults of {}.", method.name, listed(defaults)));
    return arguments;
}

} // namespace

Model readScript(const Archive& archive, const Progress& progress) {
    ModelBuilder builder("torchscript");
    builder.addGraph("forward", GraphKind::Main);
    UniqueNames names;
    ScriptArchive script(archive, builder, names);
    const std::string& type = script.root().object->text;
    const Definition entry = entryMethodOf(script);
    const std::string_view method = entry.statement ? entry.statement->name : "weights";
    builder.model().graphs[Model::kMainGraph].name = method;

    const Pickled* traced = script.tracedInputs(method);
    builder.model().metadata = {{"module", type.substr(type.rfind('.') + 1)},
                                {"example inputs", traced ? "stored" : "none"}};
    ScriptWriter writer(script, builder, names, progress);
    writer.restoreModules();
    if (entry.statement) {
        const Pickled nothing;
        auto arguments = argumentsFor(*entry.statement, traced ? untagged(*traced) : nothing, script, builder, names);
        addOutputs(writer.invoke(entry, std::move(arguments)), writer, builder);
        writer.storeAttributes();
    } else if (builder.model().values.empty()) {
        throw Error(fmt::format("its module, {}, has neither methods nor tensors", type));
    }
    writer.nameTheRest();
    script.readSmallBuffers();
    script.addNotices();
    tieViews(builder.model());
    return builder.finish();
}

} // namespace shapescope::pytorch
