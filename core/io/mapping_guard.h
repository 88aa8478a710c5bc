#pragma once

#include <string_view>

namespace shapescope {

/// Touching the mapping of a file that somebody has cut short would end the process. While this lives, such bytes read
/// as zeros instead.
class MappingGuard {
public:
    /// Throws Error if too many files are mapped at once.
    explicit MappingGuard(std::string_view mapped);
    MappingGuard(const MappingGuard&) = delete;
    MappingGuard& operator=(const MappingGuard&) = delete;
    ~MappingGuard();

    bool wasCut() const;

private:
    std::size_t slot_ = 0;
};

} // namespace shapescope
