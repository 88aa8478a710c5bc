#include "core/model/shard_index.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/io/folder_memo.h"
#include "core/io/json_file.h"

namespace shapescope {
namespace {

/// For each file that an index in the folder names, those indices.
struct ShardIndices {
    explicit ShardIndices(const std::vector<std::filesystem::path>& entries) {
        constexpr Int kIndexHeadBytes = 4096;
        for (const std::filesystem::path& path : entries) {
            if (path.extension() != ".json") continue;
            if (readPart(path, 0, kIndexHeadBytes).find("\"weight_map\"") != std::string::npos) add(path);
        }
    }

    void add(const std::filesystem::path& index) {
        try {
            const Json root = parseJson(InputFile(index).bytes());
            std::set<std::string_view> names;
            for (const auto& [tensor, shard] : objectField(root, "weight_map"))
                names.insert(asText(shard, "a shard's name"));
            for (const std::string_view name : names)
                byShard[std::filesystem::path(name).lexically_normal()].push_back(index.filename());
        } catch (const Error&) {
            return; // its shards then open alone, and say so
        }
    }

    std::map<std::filesystem::path, std::vector<std::filesystem::path>> byShard;
};

std::string_view digitsAtStart(std::string_view text) {
    return text.substr(0, text.find_first_not_of("0123456789"));
}

} // namespace

std::filesystem::path indexBeside(const std::filesystem::path& shard) {
    static FolderMemo<ShardIndices> memo;
    const std::shared_ptr<const ShardIndices> indices = memo.around(shard);
    const auto found = indices->byShard.find(shard.filename());
    if (found == indices->byShard.end()) return {};
    // Of several, the one with the plainest name is the likeliest not to be a copy.
    const auto length = [](const std::filesystem::path& name) { return name.native().size(); };
    return shard.parent_path() / std::ranges::min(found->second, {}, length);
}

Int shardCountInName(const std::filesystem::path& file) {
    constexpr std::string_view kOf = "-of-";
    const std::string name = file.filename().string();
    const std::size_t of = name.rfind(kOf);
    if (of == std::string::npos || of == 0 || digitsAtStart(std::string_view(name).substr(of - 1)).empty()) return 1;
    return parseInt(digitsAtStart(std::string_view(name).substr(of + kOf.size()))).value_or(1);
}

void readShards(const InputFile& index, ModelBuilder& builder, const Progress& progress,
                const std::function<void(const std::filesystem::path& path, const std::string& name)>& readShard) {
    const Json root = parseJson(index.bytes());
    for (const auto& [key, value] : objectField(root, "metadata"))
        builder.model().metadata.emplace_back(key, displayText(value));
    std::map<std::string, std::vector<std::string>> byShard;
    for (const auto& [tensor, shard] : objectField(root, "weight_map"))
        byShard[std::string(asText(shard, "a shard's name"))].push_back(tensor);
    for (std::size_t done = 0; const auto& [name, tensors] : byShard) {
        progress.report("Reading", done++, byShard.size());
        const auto path = pathBeside(index.path(), name);
        std::error_code absent;
        std::string problem = !path ? "is outside the model's folder, so it is not read"
                              : std::filesystem::is_regular_file(*path, absent) ? ""
                                                                                : "is missing";
        try {
            if (path && problem.empty()) readShard(builder.model().companions.emplace_back(*path), name);
        } catch (const Error& error) {
            problem = std::string("cannot be read: ") + error.what();
        }
        Int lost = 0;
        for (const std::string& tensor : tensors) {
            Value& value = builder.model().values[builder.value(Model::kMainGraph, tensor)];
            lost += std::exchange(value.kind, ValueKind::Weight) == ValueKind::Weight ? 0 : 1;
        }
        if (lost == 0) continue;
        builder.notice(
            Severity::Warning, RuleId::MissingWeights,
            fmt::format("The shard {} {} ({}).", name, problem.empty() ? "lacks what the index says it holds" : problem,
                        counted(lost, "tensor")));
    }
}

} // namespace shapescope
