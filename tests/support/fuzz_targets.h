#pragma once

#include <filesystem>

#include "tests/support/archives.h"

namespace shapescope::test {

/// Feeds one reader, or the writer. An input's first byte picks a file of one of its fixtures, and the rest takes that
/// file's place, so that the other files of a folder, and the checksums of a zip, stay as they should be.
class FuzzTarget {
public:
    static std::vector<std::string> names();
    /// Throws std::out_of_range for any other name.
    explicit FuzzTarget(const std::string& name);

    /// The inputs that leave each fixture as it is.
    std::vector<std::string> seeds() const;
    /// Through reading, inference, findings, JSON, layout and weights. Returns the Error's message, or nothing if it
    /// opened; any other exception escapes.
    std::string run(std::string_view input) const;

private:
    struct Fixture {
        enum class Kind : std::uint8_t { File, Folder, Zip };

        Kind kind;
        NamedFiles files;
    };

    void add(Fixture fixture);

    std::string name_;
    std::vector<Fixture> fixtures_;
    std::vector<std::pair<std::size_t, std::size_t>> slots_; ///< a fixture, and a file of it
};

} // namespace shapescope::test
