#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/checked.h"

namespace shapescope {

/// A zip file, of which only the directory and the entries that are asked for are ever read.
class Archive {
public:
    /// The most that is unpacked into memory at once.
    static constexpr Int kMaxEntryBytes = Int{512} << 20;

    /// `within` leads to a zip inside a zip, an entry's name for each step. Throws Error if there is none.
    explicit Archive(const std::filesystem::path& file, std::vector<std::string> within = {});
    Archive(const Archive&) = delete;
    Archive& operator=(const Archive&) = delete;
    ~Archive();

    const std::filesystem::path& file() const { return file_; }
    const std::vector<std::string>& within() const { return within_; }
    const std::vector<std::string>& names() const { return names_; }
    /// The shortest entry that is `name`, or `name` inside any folder.
    std::optional<std::string> find(std::string_view name) const;
    /// Nothing if there is no such entry.
    MaybeInt size(const std::string& name) const;
    /// These throw Error if the entry is missing, damaged or too large. A part may end early, where the entry does.
    std::string read(const std::string& name) const;
    std::string read(const std::string& name, Int offset, Int length) const;

private:
    struct Handles;
    std::filesystem::path file_;
    std::vector<std::string> within_;
    std::vector<std::string> names_;
    std::unique_ptr<Handles> handles_;
};

bool isZip(std::string_view head);

} // namespace shapescope
