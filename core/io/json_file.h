#pragma once

#include <nlohmann/json.hpp>

#include "core/base/checked.h"

// Reading JSON that nobody vouches for. All of these throw Error, naming the field, if it is of another kind.

namespace shapescope {

using Json = nlohmann::json;

/// A parsed value takes about a hundred bytes, however short its text is.
inline constexpr Int kMostJsonValues = 16'000'000;

/// Takes comments and a byte order mark, and refuses nesting past 100 levels.
Json parseJson(std::string_view text, Int mostValues = kMostJsonValues);
/// The same for what Python writes, whose NaN and Infinity become null.
Json parsePythonJson(std::string_view text);

/// Whether a file that starts like this may be a JSON object.
bool startsLikeJson(std::string_view head);

/// The field, or null if it is absent.
const Json& field(const Json& object, std::string_view key);
/// Each is empty for null, or for a field that is absent.
std::string_view asText(const Json& value, std::string_view what);
MaybeInt asInt(const Json& value, std::string_view what);
std::string_view textField(const Json& object, std::string_view key);
const Json::array_t& listField(const Json& object, std::string_view key);
const Json::object_t& objectField(const Json& object, std::string_view key);

bool fitsInt(const Json& value);
/// A string as it is, and anything else as JSON.
std::string displayText(const Json& value);

} // namespace shapescope
