#include "core/library/cache.h"

#include <fmt/format.h>
#include <QDateTime>
#include <QFileInfo>
#include <QStandardPaths>
#include <fstream>

#include "core/base/error.h"
#include "core/io/input_file.h"
#include "core/io/json_file.h"

namespace shapescope {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sketch, lowest, features)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LibraryEntry, format, nodes, mainNodes, parameters, tensors, unknownTensors, errors,
                                   warnings, dtypes, symbols, frozenSymbols, operators, storedHash, fingerprint, sketch)

namespace {

std::string stampOf(const std::filesystem::path& path) {
    std::error_code missing;
    const auto written = std::filesystem::last_write_time(path, missing).time_since_epoch().count();
    const QFileInfo info(path);
    // The time of a change to its status also moves for a copy that keeps the time of writing.
    return missing ? "missing"
                   : fmt::format("{} {} {}", info.size(), written, info.metadataChangeTime().toMSecsSinceEpoch());
}

} // namespace

EntryCache::EntryCache(std::filesystem::path folder, std::string build)
    : folder_(std::move(folder)), build_(std::move(build)) {
    std::error_code unwritable;
    if (!folder_.empty()) std::filesystem::create_directories(folder_, unwritable);
}

std::filesystem::path EntryCache::usualFolder() {
    const std::filesystem::path base =
        QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation).toStdString();
    return base.empty() ? base : base / "shapescope" / "scan";
}

std::filesystem::path EntryCache::fileFor(const std::filesystem::path& model) const {
    std::error_code missing;
    return folder_ / fmt::format("{:016x}.json", digestOf(std::filesystem::weakly_canonical(model, missing).string()));
}

std::optional<LibraryEntry> EntryCache::find(const std::filesystem::path& model) const {
    if (folder_.empty()) return std::nullopt;
    try {
        const Json stored = parseJson(InputFile(fileFor(model)).bytes());
        const Json::object_t& sources = objectField(stored, "sources");
        const auto isUnchanged = [](const auto& source) { return source.second == stampOf(source.first); };
        if (textField(stored, "build") != build_ || sources.empty() || !std::ranges::all_of(sources, isUnchanged))
            return std::nullopt;
        return field(stored, "entry").get<LibraryEntry>();
    } catch (const Error&) {
        return std::nullopt;
    } catch (const Json::exception&) {
        return std::nullopt;
    }
}

void EntryCache::store(const std::filesystem::path& model, const LibraryEntry& entry,
                       const std::vector<std::filesystem::path>& sources,
                       std::filesystem::file_time_type started) const {
    if (folder_.empty()) return;
    Json stored{{"build", build_}, {"entry", entry}};
    for (const std::filesystem::path& source : sources) {
        std::error_code missing;
        if (std::filesystem::last_write_time(source, missing) >= started) return;
        stored["sources"][std::filesystem::absolute(source, missing).string()] = stampOf(source);
    }
    // Not atomically: half a file fails to parse, and waiting for the disk would take longer than reading the model.
    std::ofstream(fileFor(model), std::ios::binary) << stored.dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace shapescope
