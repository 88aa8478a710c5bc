#include "core/formats/pytorch/script_archive.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/formats/pytorch/script_packed.h"
#include "core/model/call_draft.h"
#include "core/model/remarks.h"

namespace shapescope::pytorch {
namespace {

constexpr int kDeepestModule = 100;
constexpr std::size_t kMostItemsInAttribute = 100000;

bool isModule(const Pickled& record) {
    return record.kind == Pickled::Kind::Call && record.text.starts_with("__torch__");
}

void markAsParameter(Value& weight) {
    if (weight.metadata->empty()) markRole(weight, WeightRole::Parameter);
}

/// The names that a class assigns to `__parameters__` or to `__buffers__`.
std::unordered_set<std::string> namesListedIn(const Definition& type, std::string_view list) {
    std::unordered_set<std::string> names;
    if (!type.statement) return names;
    for (const python::Statement& member : type.statement->body) {
        if (member.targets.empty() || !member.targets[0].isName(list)) continue;
        for (const python::Expression& name : member.value.items) names.insert(python::stringValue(name));
    }
    return names;
}

/// Those that an operator in place may write to, itself or through a view or a body.
std::unordered_set<ValueId> changedValues(const Model& model) {
    std::unordered_set<ValueId> changed;
    const auto markWithSources = [&](ValueId id) {
        while (id && changed.insert(id).second) {
            const NodeId producer = model.values[id].producer;
            id = producer && !model.nodes[producer].inputs.empty() ? model.nodes[producer].inputs[0] : ValueId();
        }
    };
    for (const Node& node : model.nodes) {
        const bool inPlace = node.op.ends_with('_') && !node.op.ends_with("__");
        if (inPlace && !node.inputs.empty()) markWithSources(node.inputs[0]);
        if (node.op == "prim::Loop" || node.attribute("out")) std::ranges::for_each(node.inputs, markWithSources);
    }
    for (const Graph& graph : model.graphs) {
        if (graph.kind == GraphKind::Body) changed.insert(graph.outputs.begin(), graph.outputs.end());
    }
    return changed;
}

} // namespace

bool editsContainer(std::string_view name) {
    return hasWord("append _set_item extend insert pop clear remove reverse update setdefault popitem Delete", name);
}

Definition Definition::method(std::string_view name) const {
    if (!statement) return {};
    const auto found = std::ranges::find_if(statement->body, [&](const python::Statement& member) {
        return member.kind == python::Statement::Kind::Function && member.name == name;
    });
    return {found == statement->body.end() ? nullptr : &*found, file};
}

ScriptArchive::ScriptArchive(const Archive& archive, ModelBuilder& builder, UniqueNames& names)
    : archive_(archive),
      builder_(builder),
      names_(names),
      folder_(folderOf(archive.find("data.pkl").value_or(""))),
      data_(archive.read(folder_ + "data.pkl")),
      weights_(archive, folder_ + "data/"),
      constantTensors_(archive, folder_ + "constants/"),
      examples_(archive, folder_ + "traced_inputs/") {
    if (!isModule(data_.root())) throw Error("data.pkl holds no TorchScript module");
    addWeights(data_.root(), "", 0);
}

Definition ScriptArchive::find(std::string_view qualifiedName) {
    const std::size_t dot = qualifiedName.rfind('.');
    std::string name = "code/" + std::string(qualifiedName.substr(0, dot));
    std::ranges::replace(name, '.', '/');
    const auto [entry, isNew] = files_.try_emplace(name + ".py");
    File& file = entry->second;
    if (isNew && archive_.size(folder_ + entry->first)) {
        file.text = archive_.read(folder_ + entry->first);
        file.statements = python::parse(file.text);
        for (const python::Statement& statement : file.statements) file.definitions.emplace(statement.name, &statement);
        std::unordered_map<std::string_view, std::string_view> attributeIn;
        noteWrites(file.statements, attributeIn);
    }
    const auto found = file.definitions.find(qualifiedName.substr(dot + 1));
    return {found == file.definitions.end() ? nullptr : found->second, entry->first};
}

/// `attributeIn` has, for each variable so far, the attribute that it was read from.
void ScriptArchive::noteWrites(const std::vector<python::Statement>& block,
                               std::unordered_map<std::string_view, std::string_view>& attributeIn) {
    using Kind = python::Expression::Kind;
    for (const python::Statement& statement : block) {
        const bool isFunction = statement.kind == python::Statement::Kind::Function;
        if (isFunction && (statement.name == "__setstate__" || statement.name == "__init__")) continue;
        if (isFunction) attributeIn.clear();
        const python::Expression& value = statement.value;
        for (const python::Expression& target : statement.targets) {
            if (target.kind == Kind::Attribute) assigned_.insert(target.text);
            if (target.kind == Kind::Name && value.kind == Kind::Attribute) attributeIn[target.text] = value.text;
        }
        if (value.kind == Kind::Call && value.items.size() > 1 && editsContainer(value.items[0].text)) {
            const python::Expression& list = value.items[1];
            if (list.kind == Kind::Attribute) edited_.insert(list.text);
            if (attributeIn.contains(list.text)) edited_.insert(attributeIn.at(list.text));
        }
        noteWrites(statement.body, attributeIn);
        noteWrites(statement.otherwise, attributeIn);
    }
}

bool ScriptArchive::holdsTensorList(const Item& module, std::string_view name) {
    const python::Statement* type = find(module.object->text).statement;
    return type && std::ranges::any_of(type->body, [&](const python::Statement& member) {
               return !member.targets.empty() && member.targets[0].isName(name) &&
                      member.source.find("List[Tensor]") != std::string_view::npos;
           });
}

/// Some quantised modules keep the scale and the zero point of their result as numbers, and some as buffers. They are
/// settings either way, and no weights.
std::optional<Item> ScriptArchive::scaleOf(const Pickled& module, std::string_view name, const Pickled& record) {
    const bool isQuantised =
        module.text.starts_with("__torch__.torch.") && module.text.find(".quantized.") != std::string::npos;
    if (!isQuantised || (name != "scale" && name != "zero_point")) return std::nullopt;
    const auto tensor = weights_.constantOf(record);
    if (!tensor || tensor->elementCount() != 1) return std::nullopt;
    if (const auto* reals = std::get_if<std::vector<double>>(&tensor->elements))
        return Item::of(Argument::ofReal(reals->front()));
    if (const auto* integers = std::get_if<std::vector<Int>>(&tensor->elements))
        return Item::of(Argument::ofInteger(integers->front()));
    return std::nullopt;
}

void ScriptArchive::addWeights(const Pickled& module, const std::string& path, int depth) {
    if (depth > kDeepestModule) throw Error("its modules are nested more than 100 deep");
    if (!module.state || !visited_.insert(&module).second) return;
    if (isNativeObject(module)) {
        itemsLeft_ = kMostItemsInAttribute;
        nativeItem(module, path, weights_, depth);
        return;
    }
    const Definition type = find(module.text);
    if (type.method("__setstate__").statement) {
        const Pickled& state = untagged(*module.state);
        for (std::size_t i = 0; i < state.items.size(); ++i) {
            if (isModule(state.item(i))) addWeights(state.item(i), memberPath(path, std::to_string(i)), depth + 1);
        }
        toRestore_.push_back({.kind = Item::Kind::Module, .name = path, .object = &module});
        return;
    }
    const auto parameters = namesListedIn(type, "__parameters__");
    const auto buffers = namesListedIn(type, "__buffers__");
    for (const auto& [key, value] : untagged(*module.state).entries) {
        const std::string& name = key->text;
        if (isModule(*value)) addWeights(*value, memberPath(path, name), depth + 1);
        if (!parameters.contains(name) && !buffers.contains(name)) continue;
        if (auto number = scaleOf(module, name, *value)) {
            restored_[{&module, name}] = std::move(*number);
        } else if (auto tensor = weights_.tensorOf(*value)) {
            const ValueId id = builder_.newValue(Model::kMainGraph, names_.make(memberPath(path, name)));
            markRole(builder_.model().values[id],
                     parameters.contains(name) ? WeightRole::Parameter : WeightRole::Buffer);
            weights_.addWeight(builder_, id, std::move(*tensor));
        }
    }
}

Item ScriptArchive::nativeItem(const Pickled& record, std::string_view path, TensorSource& source, int depth) {
    // Its tensors are named after the layer, not after the holders between.
    path = path.substr(0, path.find("_packed_params"));
    if (path.ends_with('.')) path.remove_suffix(1);
    const auto item = [&](const Pickled& part, const std::string& name) {
        Item found = itemOf(part, memberPath(path, name), source, depth + 1);
        if (found.is(Argument::Kind::Input)) markAsParameter(builder_.model().values[referent(found.plain)]);
        return found;
    };
    const auto integers = [&](const Pickled& part) {
        const StoredTensor tensor = source.constantOf(part).value_or(StoredTensor());
        const auto* numbers = std::get_if<std::vector<Int>>(&tensor.elements);
        return numbers ? *numbers : std::vector<Int>();
    };
    return readNativeObject(record, {item, integers});
}

Item ScriptArchive::stateOf(const Item& module) {
    const Model& model = builder_.model();
    const std::size_t first = model.values.size();
    itemsLeft_ = kMostItemsInAttribute;
    Item state = itemOf(*module.object->state, memberPath(module.name, "state"), weights_, 0);
    for (std::size_t index = first; index < model.values.size(); ++index) unnamed_.insert(ValueId(index));
    return state;
}

void ScriptArchive::restore(const Item& module, const std::string& name, Item value) {
    const auto nameAfter = [&](const Item& item, const std::string& attribute, bool isParameter) {
        if (!item.is(Argument::Kind::Input) || unnamed_.erase(referent(item.plain)) == 0) return;
        Value& weight = builder_.model().values[referent(item.plain)];
        weight.name = names_.make(memberPath(module.name, attribute));
        if (isParameter) markAsParameter(weight);
    };
    nameAfter(value, name, namesListedIn(find(module.object->text), "__parameters__").contains(name));
    for (std::size_t i = 0; isPacked(value) && i < value.items.size(); ++i)
        nameAfter(value.items[i], value.keys[i].text, true);
    restored_[{module.object, name}] = std::move(value);
}

void ScriptArchive::readSmallBuffers() {
    Model& model = builder_.model();
    const std::unordered_set<ValueId> changed = changedValues(model);
    std::unordered_set<ValueId> seen;
    for (const Node& node : model.nodes) {
        for (const ValueId id : node.inputs) {
            Value& value = model.values[id];
            if (!value.constant || changed.contains(id) || !seen.insert(id).second) continue;
            const bool mayBeSizes = isInteger(value.constant->dtype) || value.constant->dims.empty();
            const bool isUnread = std::holds_alternative<std::monostate>(value.constant->elements);
            if (!mayBeSizes || !isUnread || value.isLearned().value_or(false)) continue;
            StoredTensor tensor = *value.constant;
            readElements(tensor, archive_);
            value.constant = std::make_shared<StoredTensor>(std::move(tensor));
        }
    }
}

Item ScriptArchive::itemOf(const Pickled& record, const std::string& path, TensorSource& source, int depth) {
    using Kind = Pickled::Kind;
    if (depth > kDeepestModule || itemsLeft_ == 0) return {};
    --itemsLeft_;
    if (isNativeObject(record)) return nativeItem(record, path, source, depth);
    if (isModule(record)) return {.kind = Item::Kind::Module, .name = path, .object = &record};
    if (auto tensor = &source == &weights_ ? source.tensorOf(record) : source.constantOf(record)) {
        ValueId id = source.findWeight(*tensor);
        if (!id)
            id =
                source.addWeight(builder_, builder_.newValue(Model::kMainGraph, names_.make(path)), std::move(*tensor));
        return Item::of(reference(id));
    }
    const Pickled& plain = untagged(record);
    if (plain.kind == Kind::Bool || plain.kind == Kind::Integer)
        return Item::of({plain.kind == Kind::Bool ? Argument::Kind::Bool : Argument::Kind::Integer, plain.integer});
    if (plain.kind == Kind::Real) return Item::of(Argument::ofReal(plain.real));
    if (plain.kind == Kind::None) return Item::of({});
    if (plain.kind != Kind::List && plain.kind != Kind::Tuple && plain.kind != Kind::Dict)
        return Item::of(Argument::ofText(shortened(plain.text, 1000)));
    Item list = Item::listOf({});
    for (std::size_t i = 0; i < plain.items.size() && itemsLeft_ > 0; ++i)
        list.items.push_back(itemOf(*plain.items[i], memberPath(path, std::to_string(i)), source, depth + 1));
    for (const auto& [key, value] : plain.entries) {
        if (itemsLeft_ == 0) break;
        list.keys.push_back(itemOf(*key, path, source, depth + 1).plain);
        list.items.push_back(itemOf(*value, memberPath(path, key->text), source, depth + 1));
    }
    return itemsLeft_ > 0 ? list : Item();
}

Item ScriptArchive::attribute(const Item& module, std::string_view name) {
    if (const auto found = restored_.find({module.object, std::string(name)}); found != restored_.end())
        return found->second;
    itemsLeft_ = kMostItemsInAttribute;
    const Pickled* value = module.object->state ? untagged(*module.object->state).entry(name) : nullptr;
    return value ? itemOf(*value, memberPath(module.name, name), weights_, 0) : Item();
}

Item ScriptArchive::constant(std::string_view name) {
    itemsLeft_ = kMostItemsInAttribute;
    if (!constants_) constants_ = std::make_unique<Pickle>(archive_.read(folder_ + "constants.pkl"));
    const auto index = static_cast<std::size_t>(parseInt(name.substr(1)).value_or(-1));
    const Pickled& all = constants_->root();
    return index < all.items.size() ? itemOf(all.item(index), memberPath("CONSTANTS", name), constantTensors_, 0)
                                    : Item();
}

const Pickled* ScriptArchive::tracedInputs(std::string_view method) {
    if (!archive_.size(folder_ + "traced_inputs.pkl")) return nullptr;
    traced_ = std::make_unique<Pickle>(archive_.read(folder_ + "traced_inputs.pkl"));
    return untagged(traced_->root()).entry(method);
}

} // namespace shapescope::pytorch
