#include "core/formats/pytorch/script_archive.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/model/call_draft.h"

namespace shapescope::pytorch {
namespace {

constexpr int kDeepestModule = 100;
constexpr std::size_t kMostItemsInAttribute = 100000;

bool isModule(const Pickled& record) {
    return record.kind == Pickled::Kind::Call && record.text.starts_with("__torch__");
}

std::string dotted(const std::string& path, std::string_view name) {
    return shortened(path.empty() ? std::string(name) : path + "." + std::string(name), 1000);
}

/// Typed lists and dicts are wrapped in a call that restores their type.
const Pickled& untagged(const Pickled& record) {
    return record.kind == Pickled::Kind::Call && record.text.starts_with("torch.jit._pickle.") ? record.item(0)
                                                                                               : record;
}

} // namespace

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
    }
    const auto found = file.definitions.find(qualifiedName.substr(dot + 1));
    return {found == file.definitions.end() ? nullptr : found->second, entry->first};
}

void ScriptArchive::addWeights(const Pickled& module, const std::string& path, int depth) {
    if (depth > kDeepestModule) throw Error("its modules are nested more than 100 deep");
    if (!module.state || !visited_.insert(&module).second) return;
    std::unordered_set<std::string> listed;
    if (const python::Statement* type = find(module.text).statement) {
        for (const python::Statement& member : type->body) {
            if (member.targets.empty() ||
                !(member.targets[0].isName("__parameters__") || member.targets[0].isName("__buffers__")))
                continue;
            for (const python::Expression& name : member.value.items) listed.insert(python::stringValue(name));
        }
    }
    for (const auto& [key, value] : untagged(*module.state).entries) {
        if (isModule(*value)) addWeights(*value, dotted(path, key->text), depth + 1);
        if (auto tensor = listed.contains(key->text) ? weights_.tensorOf(*value) : std::nullopt)
            weights_.addWeight(builder_, builder_.newValue(Model::kMainGraph, names_.make(dotted(path, key->text))),
                               std::move(*tensor));
    }
}

Item ScriptArchive::itemOf(const Pickled& record, const std::string& path, TensorSource& source, int depth) {
    using Kind = Pickled::Kind;
    if (depth > kDeepestModule || itemsLeft_ == 0) return {};
    --itemsLeft_;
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
        list.items.push_back(itemOf(*plain.items[i], dotted(path, std::to_string(i)), source, depth + 1));
    for (const auto& [key, value] : plain.entries) {
        if (itemsLeft_ == 0) break;
        list.keys.push_back(itemOf(*key, path, source, depth + 1).plain);
        list.items.push_back(itemOf(*value, dotted(path, key->text), source, depth + 1));
    }
    return itemsLeft_ > 0 ? list : Item();
}

Item ScriptArchive::attribute(const Item& module, std::string_view name) {
    itemsLeft_ = kMostItemsInAttribute;
    const Pickled* value = module.object->state ? untagged(*module.object->state).entry(name) : nullptr;
    return value ? itemOf(*value, dotted(module.name, name), weights_, 0) : Item();
}

Item ScriptArchive::constant(std::string_view name) {
    itemsLeft_ = kMostItemsInAttribute;
    if (!constants_) constants_ = std::make_unique<Pickle>(archive_.read(folder_ + "constants.pkl"));
    const auto index = static_cast<std::size_t>(parseInt(name.substr(1)).value_or(-1));
    const Pickled& all = constants_->root();
    return index < all.items.size() ? itemOf(all.item(index), dotted("CONSTANTS", name), constantTensors_, 0) : Item();
}

const Pickled* ScriptArchive::tracedInputs() {
    if (!archive_.size(folder_ + "traced_inputs.pkl")) return nullptr;
    traced_ = std::make_unique<Pickle>(archive_.read(folder_ + "traced_inputs.pkl"));
    return untagged(traced_->root()).entry("forward");
}

} // namespace shapescope::pytorch
