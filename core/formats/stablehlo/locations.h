#pragma once

#include "core/formats/stablehlo/syntax.h"

namespace shapescope::stablehlo {

/// What a `loc(…)` says.
struct Origin {
    struct Frame {
        std::string_view file;
        std::string_view line;
        std::string_view function = {};
    };

    std::string_view name = {};     ///< such as "jit(model)/encoder/dot_general"
    std::vector<Frame> frames = {}; ///< the innermost first

    /// The modules in `name`.
    std::vector<std::string_view> path() const;
    /// As Python prints one.
    std::string stackTrace() const;
};

/// Follows the aliases of a source, which must outlive it.
class Origins {
public:
    explicit Origins(const Source& source) : source_(source) {}
    const Origin& of(std::string_view location, int depth = 0);

private:
    const Source& source_;
    std::map<std::string_view, Origin> known_;
};

} // namespace shapescope::stablehlo
