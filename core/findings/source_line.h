#pragma once

#include "core/model/model.h"

namespace shapescope {

/// The user's line of Python that made a node, as the file tells it.
struct SourceLine {
    std::string location; ///< "model.py:12"
    std::string code;

    std::string_view file() const;
    /// Empty unless the location ends in one.
    MaybeInt number() const;
};

std::optional<SourceLine> findSourceLine(const Model& model, NodeId id);

} // namespace shapescope
