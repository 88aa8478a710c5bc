#include "core/formats/pytorch/checkpoint.h"

#include <unordered_set>

#include "core/formats/pytorch/dtypes.h"
#include "core/formats/pytorch/tensors.h"
#include "core/io/bytes.h"

namespace shapescope::pytorch {
namespace {

using PickledKind = Pickled::Kind;

std::string plainText(const Pickled& record) {
    if (record.kind == PickledKind::Bool) return record.integer != 0 ? "True" : "False";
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
        if (!visit_(record, path) || !entered_.insert(&record).second) return;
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

void addTensors(ModelBuilder& builder, const Pickled& root, TensorSource source) {
    constexpr std::size_t kMostPlainValues = 200;
    Metadata& metadata = builder.model().metadata;
    Walk([&](const Pickled& record, const std::string& path) {
        auto tensor = source.tensorOf(record);
        if (tensor) {
            std::string name = path.empty() ? "tensor" : path;
            if (builder.findOwnValue(Model::kMainGraph, name))
                name += fmt::format("_{}", builder.model().values.size());
            source.addWeight(builder, builder.value(Model::kMainGraph, name), std::move(*tensor));
        } else if (metadata.size() < kMostPlainValues && !plainText(record).empty()) {
            metadata.emplace_back(path, plainText(record));
        }
        return !tensor;
    }).from(root);
    source.addNotices(builder);
}

/// Five pickles, the fourth the object and the fifth the order of its storages, each a count and then its bytes.
void addLegacyCheckpoint(ModelBuilder& builder, const InputFile& file) {
    ByteReader bytes(file.bytes(), "the file");
    for (int header = 0; header < 3; ++header) bytes.take(Pickle(bytes.rest()).length());
    const Pickle object(bytes.rest());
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
    addTensors(builder, object.root(), TensorSource(std::move(storages)));
}

} // namespace

bool hasLegacyMark(std::string_view head) {
    constexpr std::size_t kWithin = 32;
    return head.substr(0, kWithin).find("\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19") != std::string_view::npos;
}

void addCheckpoint(ModelBuilder& builder, const InputFile& file) {
    if (!isZip(file.bytes())) {
        if (!hasLegacyMark(file.bytes())) throw Error("it is a pickle, but not one that torch.save wrote");
        return addLegacyCheckpoint(builder, file);
    }
    const Archive archive(file.path());
    const auto entry = archive.find("data.pkl");
    if (!entry) throw Error("it is a zip archive, but holds no model that Shapescope reads");
    addTensors(builder, Pickle(archive.read(*entry)).root(), TensorSource(archive, folderOf(*entry) + "data/"));
}

} // namespace shapescope::pytorch
