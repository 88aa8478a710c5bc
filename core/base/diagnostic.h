#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/ids.h"
#include "core/base/rule_id.h"

namespace shapescope {

enum class Severity : std::uint8_t { Note, Warning, Error };

/// Something the user should know about a model that still opens.
struct Diagnostic {
    Severity severity = Severity::Warning;
    RuleName rule;
    std::string message;
    NodeId node = {};
};

constexpr std::string_view severityName(Severity severity) {
    return severity == Severity::Error ? "error" : severity == Severity::Warning ? "warning" : "note";
}

} // namespace shapescope
