#include "core/formats/gguf/gguf_reader.h"

#include <algorithm>
#include <set>

#include "core/formats/gguf/dtypes.h"
#include "core/formats/gguf/keys.h"
#include "core/formats/gguf/language.h"
#include "core/model/block_types.h"
#include "core/model/builder.h"

namespace shapescope::gguf {
namespace {

constexpr std::size_t kMostHeaderBytes = std::size_t{512} << 20U;
constexpr std::uint64_t kMostEntries = 1'000'000;
constexpr Int kMostShards = 99'999;

/// The name of shard `number`, if this one's ends as "-00002-of-00003.gguf" does.
std::filesystem::path shardBeside(const std::filesystem::path& path, Int number) {
    constexpr std::size_t kDigits = 5;
    std::string name = path.filename().string();
    const std::size_t of = name.rfind("-of-");
    if (of == std::string::npos || of <= kDigits || !parseInt(name.substr(of - kDigits, kDigits))) return {};
    return path.parent_path() / name.replace(of - kDigits, kDigits, fmt::format("{:05}", number));
}

class ShardSet {
public:
    explicit ShardSet(const Progress& progress) : progress_(progress) { builder_.addGraph("weights", GraphKind::Main); }

    Model run(const InputFile& first) {
        add(first, "");
        const Metadata& keys = builder_.model().metadata;
        const Int count = std::min(parseInt(lookUp(keys, "split.count")).value_or(1), kMostShards);
        const Int own = std::clamp<Int>(parseInt(lookUp(keys, "split.no")).value_or(0), 0, kMostShards) + 1;
        std::vector<std::string> missing;
        for (Int number = 1; number <= count; ++number) {
            progress_.report("Reading shards", static_cast<std::size_t>(number), static_cast<std::size_t>(count));
            if (number == own) continue;
            const std::filesystem::path path = shardBeside(first.path(), number);
            try {
                if (path.empty() || path == first.path()) throw Error("its name cannot be worked out from this file's");
                add(InputFile(builder_.model().companions.emplace_back(path)), path.filename().string());
            } catch (const Error& error) {
                missing.push_back(
                    fmt::format("{} ({})", path.empty() ? "shard " + std::to_string(number) : path.filename().string(),
                                error.what()));
            }
        }
        if (!missing.empty())
            builder_.notice(Severity::Warning, RuleId::MissingWeights,
                            fmt::format("The tensors of {} of {} are missing: {}.", missing.size(),
                                        counted(count, "shard"), listed(missing, 3)));
        if (auto language = languageOf(builder_.model())) builder_.model().describeLanguage(std::move(*language));
        return builder_.finish();
    }

private:
    struct Row {
        std::string_view name;
        StoredTensor tensor;
        std::uint64_t offset = 0;
    };

    static std::uint64_t readCount(ByteReader& reader, std::string_view what) {
        const auto count = reader.read<std::uint64_t>();
        if (count > kMostEntries)
            throw Error(fmt::format("it claims {} {} before byte {}, more than the million that are read", count, what,
                                    reader.position()));
        return count;
    }

    Row readRow(ByteReader& reader) {
        Row row{readText(reader), {}};
        const auto rank = reader.read<std::uint32_t>();
        if (row.name.empty())
            throw Error(
                fmt::format("the table of tensors is damaged before byte {}: a tensor has no name", reader.position()));
        ModelBuilder::checkRank(rank);
        while (row.tensor.dims.size() < rank)
            row.tensor.dims.insert(row.tensor.dims.begin(), reader.read<Int>()); // the file has the fastest axis first
        row.tensor.dtype = dtypeOfCode(reader.read<std::uint32_t>(), builder_.dtypes());
        row.offset = reader.read<std::uint64_t>();
        return row;
    }

    /// Returns the alignment of the data.
    Int addKeys(ByteReader& reader, std::uint64_t count) {
        Int alignment = 32;
        for (; count > 0; --count) {
            progress_.throwIfCancelled();
            Key key = readKey(reader);
            if (key.name.empty())
                throw Error(fmt::format("the keys are damaged before byte {}: one has no name", reader.position()));
            if (key.name == "general.alignment") alignment = parseInt(key.text).value_or(0);
            if (!seenKeys_.insert(key.name).second) continue;
            if (key.list) builder_.model().lists.push_back(std::move(*key.list));
            builder_.model().metadata.emplace_back(std::move(key.name), std::move(key.text));
        }
        if (alignment <= 0 || alignment > UINT32_MAX) throw Error(fmt::format("its alignment is {}", alignment));
        return alignment;
    }

    void add(const InputFile& file, const std::string& location) {
        if (!recognise(file.bytes(), file.path())) throw Error("it is not a GGUF file");
        ByteReader reader(file.bytes().substr(0, kMostHeaderBytes), file.bytes().size() > kMostHeaderBytes
                                                                        ? "the header, of which 512 MiB are read,"
                                                                        : "the file");
        reader.take(4);
        const auto version = reader.read<std::uint32_t>();
        if (version > 0 && version % (1U << 16U) == 0)
            throw Error("it is a big-endian GGUF file, which is not supported");
        if (version != 2 && version != 3)
            throw Error(fmt::format("it is GGUF version {}; versions 2 and 3 are supported", version));
        const std::uint64_t tensorCount = readCount(reader, "tensors");
        const Int alignment = addKeys(reader, readCount(reader, "keys"));
        std::vector<Row> rows;
        while (rows.size() < tensorCount) rows.push_back(readRow(reader));

        const Int dataStart = ceilDivide(static_cast<Int>(reader.position()), alignment) * alignment;
        Int missing = 0;
        for (auto& [name, tensor, offset] : rows) {
            const Int start =
                checkedAdd(dataStart, static_cast<Int>(std::min<std::uint64_t>(offset, kMaxInt))).value_or(kMaxInt);
            const MaybeInt length = bytesOf(tensor.dtype, tensor.elementCount());
            const bool isSized = infoOf(tensor.dtype).bits > 0 || blockTypeOf(tensor.dtype);
            missing += checkedAdd(start, isSized ? length : 0).value_or(kMaxInt) > std::ssize(file.bytes()) ? 1 : 0;
            tensor.place = std::make_shared<DataPlace>(DataPlace{file.path(), {}, start, length});
            if (!location.empty()) tensor.external = {location, start, length};
            builder_.addWeight(builder_.value(Model::kMainGraph, name), std::move(tensor));
        }
        if (missing == 0) return;
        builder_.notice(
            Severity::Warning, RuleId::TruncatedFile,
            fmt::format("{} is cut short at byte {}: the data of {} is missing.", file.path().filename().string(),
                        withThousands(std::ssize(file.bytes())), counted(missing, "tensor")));
    }

    const Progress& progress_;
    ModelBuilder builder_{"gguf"};
    std::set<std::string> seenKeys_;
};

} // namespace

bool recognise(std::string_view head, const std::filesystem::path& /*path*/) {
    return head.starts_with("GGUF");
}

std::filesystem::path firstShardOf(std::string_view head, const std::filesystem::path& path) {
    const std::filesystem::path first = recognise(head, path) ? shardBeside(path, 1) : std::filesystem::path();
    std::error_code missing;
    return std::filesystem::exists(first, missing) ? first : std::filesystem::path();
}

Model read(const InputFile& file, const Progress& progress) {
    return ShardSet(progress).run(file);
}

} // namespace shapescope::gguf
