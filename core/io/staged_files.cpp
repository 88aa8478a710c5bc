#include "core/io/staged_files.h"

#include <fmt/format.h>
#include <cerrno>

#include "core/base/error.h"
#include "core/platform/platform.h"

namespace shapescope {
namespace {

[[noreturn]] void refuseToReplace(const std::filesystem::path& place, std::string_view cause) {
    throw Error(fmt::format("cannot write {}: {}", place.string(), cause));
}

std::filesystem::path replaceable(std::filesystem::path place) {
    std::error_code absent;
    const std::filesystem::file_status status = std::filesystem::status(place, absent);
    if (!place.has_filename()) refuseToReplace(place, "that is no name of a file");
    if (!std::filesystem::exists(status)) return place;
    if (!std::filesystem::is_regular_file(status))
        refuseToReplace(place, "it is there already, and is not a regular file");
    if (!platform::isWritable(place)) refuseToReplace(place, std::generic_category().message(errno));
    return place;
}

/// The new file gets the permissions of the one that it replaces.
std::error_code moveInto(const std::filesystem::path& staged, const std::filesystem::path& place) {
    std::error_code problem;
    const std::filesystem::file_status old = std::filesystem::status(place, problem);
    if (std::filesystem::exists(old)) std::filesystem::permissions(staged, old.permissions(), problem);
    std::filesystem::rename(staged, place, problem);
    return problem;
}

} // namespace

StagedFiles::StagedFiles(std::filesystem::path main)
    : places_{replaceable(std::move(main))},
      folder_(places_.front().parent_path(), ".shapescope-", "cannot write " + places_.front().string()) {}

std::filesystem::path StagedFiles::stagedMain() const {
    return folder_.path() / places_.front().filename();
}

std::filesystem::path StagedFiles::add(const std::filesystem::path& place) {
    places_.push_back(replaceable(place));
    return folder_.path() / place.filename();
}

std::vector<std::filesystem::path> StagedFiles::commit() {
    const auto keptOf = [&](std::size_t i) { return folder_.path() / fmt::format(".replaced-{}", i); };
    std::vector<bool> existed(places_.size());
    std::error_code ignored;
    for (std::size_t i = places_.size(); i-- > 0;) {
        existed[i] = std::filesystem::exists(places_[i], ignored);
        if (i > 0) std::filesystem::create_hard_link(places_[i], keptOf(i), ignored);
        const std::error_code problem = moveInto(folder_.path() / places_[i].filename(), places_[i]);
        if (!problem) continue;
        for (std::size_t moved = i + 1; moved < places_.size(); ++moved) {
            if (existed[moved]) {
                std::filesystem::rename(keptOf(moved), places_[moved], ignored);
            } else {
                std::filesystem::remove(places_[moved], ignored);
            }
        }
        refuseToReplace(places_[i], problem.message());
    }
    return places_;
}

} // namespace shapescope
