#include "core/formats/pytorch/checkpoint.h"

#include <unordered_set>

#include "core/formats/pytorch/dtypes.h"
#include "core/formats/pytorch/numpy_arrays.h"
#include "core/formats/pytorch/script_packed.h"
#include "core/formats/pytorch/tensors.h"
#include "core/io/bytes.h"
#include "core/model/remarks.h"

namespace shapescope::pytorch {
namespace {

using PickledKind = Pickled::Kind;

constexpr std::string_view kPackageMark = ".data/extern_modules";

std::string plainText(const Pickled& record) {
    if (record.kind == PickledKind::Bool) return record.integer != 0 ? "True" : "False";
    if (record.kind == PickledKind::Call) return numpyScalarText(record);
    if (record.kind == PickledKind::Real) return fmt::to_string(record.real);
    return record.kind == PickledKind::Integer ? std::to_string(record.integer)
           : record.kind == PickledKind::Text  ? shortened(record.text, 2000)
                                               : "";
}

/// Visits every record with the keys that lead to it. A pickle may share its parts, so each container is entered once.
class Walk {
public:
    /// `visit` returns whether to look inside.
    using Visit = std::function<bool(const Pickled&, const std::string& path)>;

    explicit Walk(Visit visit) : visit_(std::move(visit)) {}

    void from(const Pickled& record, const std::string& path = "", int depth = 0) {
        constexpr int kMaxDepth = 200;
        if (depth > kMaxDepth) throw Error("the pickle's objects are nested more than 200 deep");
        const bool isLeaf = record.entries.empty() && record.items.empty() && !record.state;
        if (!visit_(record, path) || isLeaf || !entered_.insert(&record).second) return;
        const auto below = [&](const std::string& key) {
            // A whole pickled module keeps its parts in these, and its state dict leaves them out of the names.
            if (key == "_modules" || key == "_parameters" || key == "_buffers") return path;
            return shortened(path.empty() ? key : path + "." + key, 1000);
        };
        for (const auto& [key, value] : record.entries) {
            if (key->text != "_metadata") from(*value, below(plainText(*key)), depth + 1);
        }
        for (std::size_t i = 0; i < record.items.size(); ++i) {
            const Pickled& item = *record.items[i];
            if (record.text != "collections.OrderedDict") from(item, below(std::to_string(i)), depth + 1);
            for (std::size_t k = 0; record.text == "collections.OrderedDict" && k < item.items.size();
                 ++k) // as Python 2 wrote it
                from(item.item(k).item(1), below(plainText(item.item(k).item(0))), depth + 1);
        }
        if (record.state) from(*record.state, path, depth + 1);
    }

private:
    Visit visit_;
    std::unordered_set<const Pickled*> entered_;
};

/// What whole pickled modules say beyond their tensors.
class PickledModules {
public:
    /// Lists the record's class, if it is a module.
    void note(const Pickled& record, const std::string& path, Metadata& metadata) {
        constexpr std::size_t kMostListed = 2000;
        if (record.kind != PickledKind::Call || !record.state) return;
        if (!seen_.insert(record.state).second || !record.state->entry("_modules")) return;
        const std::string type = record.text.substr(record.text.rfind('.') + 1);
        if (listed_++ < kMostListed) metadata.emplace_back(path.empty() ? "module" : "module " + path, type);
        for (const auto& [key, role] :
             {std::pair{"_parameters", WeightRole::Parameter}, {"_buffers", WeightRole::Buffer}}) {
            const Pickled* tensors = record.state->entry(key);
            if (!tensors || !seen_.insert(tensors).second) continue;
            for (const auto& entry : tensors->entries) members_[entry.second] = {type, role};
        }
    }

    void describe(const Pickled& tensor, Value& value) const {
        const auto found = members_.find(&tensor);
        if (found == members_.end()) return;
        value.metadata.edit().emplace_back("module", found->second.first);
        markRole(value, found->second.second);
    }

private:
    std::unordered_set<const Pickled*> seen_;
    std::unordered_map<const Pickled*, std::pair<std::string, WeightRole>> members_;
    std::size_t listed_ = 0;
};

/// `start` is where the pickle is, for the arrays that it holds itself.
void addTensors(ModelBuilder& builder, const Pickled& root, TensorSource source, const DataPlace& start,
                const std::string& prefix = "") {
    constexpr std::size_t kMostPlainValues = 200;
    Model& model = builder.model();
    PickledModules modules;
    Metadata plainValues;
    std::optional<std::string> optimiserState; // how the paths in the latest optimiser's state start
    Walk([&](const Pickled& record, const std::string& path) {
        auto tensor = source.tensorOf(record);
        if (!tensor) tensor = numpyArrayOf(record, start);
        if (tensor) {
            std::string name = path.empty() ? "tensor" : path;
            if (builder.findOwnValue(Model::kMainGraph, name)) name += fmt::format("_{}", model.values.size());
            const ValueId id = builder.value(Model::kMainGraph, name);
            Value& value = model.values[id];
            modules.describe(record, value);
            if (!value.isLearned().has_value() && optimiserState && path.starts_with(*optimiserState))
                markRole(value, WeightRole::OptimiserState);
            source.addWeight(builder, id, std::move(*tensor));
            return false;
        }
        modules.note(record, path, model.metadata);
        if (record.entry("param_groups") && record.entry("state")) optimiserState = memberPath(path, "state.");
        const std::string text = plainText(record);
        if (text.empty()) return true;
        if (model.metadata.size() + plainValues.size() < kMostPlainValues) plainValues.emplace_back(path, text);
        return false;
    }).from(root, prefix);
    model.metadata.insert(model.metadata.end(), plainValues.begin(), plainValues.end());
    source.addNotices(builder);
}

/// Five pickles, the fourth the object and the fifth the order of its storages, each a count and then its bytes.
void addLegacyCheckpoint(ModelBuilder& builder, const InputFile& file) {
    ByteReader bytes(file.bytes(), "the file");
    for (int header = 0; header < 3; ++header) bytes.take(Pickle(bytes.rest()).length());
    const Pickle object(bytes.rest());
    const DataPlace start{file.path(), {}, static_cast<Int>(bytes.position())};
    bytes.take(object.length());
    const Pickle keys(bytes.rest());
    bytes.take(keys.length());

    std::map<std::string, DType> dtypes;
    Walk([&](const Pickled& record, const std::string&) {
        if (record.kind == PickledKind::Persistent)
            dtypes[record.item(0).item(2).text] = dtypeFromTorchName(record.item(0).item(1).text);
        return true;
    }).from(object.root());
    std::map<std::string, DataPlace> storages;
    for (const Pickled* key : keys.root().items) {
        if (bytes.rest().size() < sizeof(Int)) break;
        const Int length =
            bytesOf(dtypes[key->text] == DType::Unknown ? DType::UInt8 : dtypes[key->text], bytes.read<Int>())
                .value_or(-1);
        if (length < 0 || length > std::ssize(bytes.rest())) break;
        storages[key->text] = {file.path(), {}, static_cast<Int>(bytes.position()), length};
        bytes.take(static_cast<std::uint64_t>(length));
    }
    if (storages.size() < keys.root().items.size())
        builder.notice(Severity::Warning, RuleId::TruncatedFile,
                       fmt::format("{} is cut short or damaged from byte {} on.", file.path().filename().string(),
                                   withThousands(static_cast<Int>(bytes.position()))));
    addTensors(builder, object.root(), TensorSource(std::move(storages)), start);
}

/// torch.package keeps any number of pickles, under names of the user's choice, beside the source that they need.
void addPackage(ModelBuilder& builder, const Archive& archive, const std::string& dataFolder) {
    std::vector<std::string> pickles;
    for (const std::string& entry : archive.names()) {
        if (entry.starts_with(dataFolder) || entry.ends_with(".py")) continue;
        if (isBinaryPickle(archive.read(entry, 0, 3))) pickles.push_back(entry);
    }
    const TensorSource source(archive, dataFolder, ".storage");
    for (const std::string& entry : pickles) {
        const std::string prefix = pickles.size() == 1 ? "" : entry.substr(entry.find('/') + 1);
        addTensors(builder, Pickle(archive.read(entry)).root(), source, {archive.file(), {entry}}, prefix);
    }
}

} // namespace

bool hasLegacyMark(std::string_view head) {
    constexpr std::size_t kWithin = 32;
    return head.substr(0, kWithin).find("\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19") != std::string_view::npos;
}

bool isBinaryPickle(std::string_view head) {
    return head.size() > 2 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5;
}

bool isPackage(const Archive& archive) {
    return archive.find(kPackageMark).has_value();
}

void addCheckpoint(ModelBuilder& builder, const InputFile& file) {
    if (!isZip(file.bytes())) {
        if (hasLegacyMark(file.bytes())) return addLegacyCheckpoint(builder, file);
        return addTensors(builder, Pickle(file.bytes()).root(), TensorSource({}), {file.path()});
    }
    const Archive archive(file.path());
    if (const auto mark = archive.find(kPackageMark)) return addPackage(builder, archive, folderOf(*mark));
    const auto entry = archive.find("data.pkl");
    if (!entry) throw Error("it is a zip archive, but holds no model that Shapescope reads");
    addTensors(builder, Pickle(archive.read(*entry)).root(), TensorSource(archive, folderOf(*entry) + "data/"),
               {file.path(), {*entry}});
}

} // namespace shapescope::pytorch
