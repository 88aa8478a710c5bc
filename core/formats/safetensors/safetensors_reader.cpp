#include "core/formats/safetensors/safetensors_reader.h"

#include <set>

#include "core/io/bytes.h"
#include "core/io/json_file.h"
#include "core/model/shard_index.h"

namespace shapescope::safetensors {
namespace {

constexpr Int kLengthBytes = 8;
constexpr std::uint64_t kMaxHeaderBytes = 100'000'000; // the format's own limit

bool startsLikeTensors(std::string_view head) {
    const std::size_t start = head.find_first_not_of(" \t\r\n", kLengthBytes);
    return start != std::string_view::npos && start + 1 < head.size() && head[start] == '{' &&
           head.substr(5, 3) == std::string_view("\0\0\0", 3);
}

DType dtypeOf(std::string_view name, DTypeNames& dtypes) {
    using enum DType;
    static constexpr auto kOthers =
        std::to_array<std::pair<std::string_view, DType>>({{"F8_E5M2", Float8E5M2},
                                                           {"F8_E4M3", Float8E4M3FN},
                                                           {"F8_E8M0", Float8E8M0},
                                                           {"F4", Float4E2M1},
                                                           {"F8_E4M3FNUZ", Float8E4M3FNUZ},
                                                           {"F8_E5M2FNUZ", Float8E5M2FNUZ}});
    for (const auto& [spelling, dtype] : kOthers) {
        if (spelling == name) return dtype;
    }
    return dtypes.named(name.starts_with("F6_") ? "float" + asciiLower(name.substr(1)) : asciiLower(name));
}

class ShardReader {
public:
    ShardReader() { builder_.addGraph("weights", GraphKind::Main); }

    ModelBuilder& builder() { return builder_; }

    /// `location` is what an index calls the file.
    void add(const std::filesystem::path& path, const std::string& location) {
        const std::string start = readPart(path, 0, kLengthBytes);
        const auto length = ByteReader(start, "the file").read<std::uint64_t>();
        if (length > kMaxHeaderBytes) throw Error("its header claims more than the 100 MB that the format allows");
        const std::string text = readPart(path, kLengthBytes, static_cast<Int>(length));
        if (text.size() < length)
            throw Error(fmt::format("the file is cut short at byte {}, inside its header", text.size() + kLengthBytes));
        const Json header = parseJson(text);
        for (const auto& [key, value] : objectField(header, "__metadata__")) {
            if (seenKeys_.insert(key).second) builder_.model().metadata.emplace_back(key, displayText(value));
        }
        const Int dataStart = kLengthBytes + std::ssize(text);
        const auto size = static_cast<Int>(std::filesystem::file_size(path));
        Int missing = 0;
        for (const auto& [name, record] : header.get_ref<const Json::object_t&>()) {
            if (name == "__metadata__") continue;
            const StoredTensor tensor = tensorOf(name, record, path, dataStart, location);
            missing += checkedAdd(tensor.place->offset, tensor.place->length).value_or(kMaxInt) > size ? 1 : 0;
            builder_.addWeight(builder_.value(Model::kMainGraph, name), tensor);
        }
        if (missing == 0) return;
        builder_.notice(Severity::Warning, RuleId::TruncatedFile,
                        fmt::format("{} is cut short at byte {}: the data of {} is missing.", path.filename().string(),
                                    withThousands(size), counted(missing, "tensor")));
    }

private:
    StoredTensor tensorOf(const std::string& name, const Json& record, const std::filesystem::path& path, Int dataStart,
                          const std::string& location) {
        StoredTensor tensor{dtypeOf(textField(record, "dtype"), builder_.dtypes())};
        for (const Json& dim : listField(record, "shape")) tensor.dims.push_back(asInt(dim, "a size").value_or(-1));
        const Json::array_t& offsets = listField(record, "data_offsets");
        const auto offset = [&](std::size_t i) {
            return offsets.size() == 2 ? asInt(offsets[i], "an offset").value_or(-1) : -1;
        };
        if (offset(0) < 0 || offset(1) < offset(0))
            throw Error(fmt::format("the offsets of \"{}\" are not a valid range", name));
        const Int length = offset(1) - offset(0);
        if (bytesOf(tensor.dtype, 1) && bytesOf(tensor.dtype, tensor.elementCount()) != length)
            throw Error(fmt::format("\"{}\" has {}, which does not fit its shape", name, counted(length, "byte")));
        const Int start = checkedAdd(dataStart, offset(0)).value_or(kMaxInt);
        tensor.place = std::make_shared<DataPlace>(DataPlace{path, {}, start, length});
        if (!location.empty()) tensor.external = {location, start, length};
        return tensor;
    }

    ModelBuilder builder_{"safetensors"};
    std::set<std::string> seenKeys_;
};

} // namespace

bool recognise(std::string_view head, const std::filesystem::path& /*path*/) {
    if (startsLikeTensors(head)) return true;
    return startsLikeJson(head) && head.find("\"weight_map\"") != std::string_view::npos &&
           head.find(".safetensors\"") != std::string_view::npos;
}

std::filesystem::path indexOf(std::string_view head, const std::filesystem::path& path) {
    return startsLikeTensors(head) ? indexBeside(path) : std::filesystem::path();
}

Model read(const InputFile& file, const Progress& progress) {
    ShardReader reader;
    if (startsLikeTensors(file.bytes())) {
        reader.add(file.path(), "");
    } else {
        readShards(file, reader.builder(), progress,
                   [&](const std::filesystem::path& path, const std::string& name) { reader.add(path, name); });
    }
    return reader.builder().finish();
}

} // namespace shapescope::safetensors
