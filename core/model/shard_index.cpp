#include "core/model/shard_index.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/io/json_file.h"

namespace shapescope {

std::filesystem::path indexBeside(const std::filesystem::path& shard) {
    const std::string name = shard.filename().string();
    const std::size_t of = name.rfind("-of-");
    const std::size_t number = of == std::string::npos || of == 0 ? std::string::npos : name.rfind('-', of - 1);
    if (number == std::string::npos) return {};
    std::filesystem::path index =
        shard.parent_path() / (name.substr(0, number) + shard.extension().string() + ".index.json");
    std::error_code absent;
    return std::filesystem::is_regular_file(index, absent) ? index : std::filesystem::path();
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
