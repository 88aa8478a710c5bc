#include "core/io/json_file.h"

#include <fmt/format.h>
#include <QRegularExpression>
#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"

namespace shapescope {
namespace {

constexpr int kMaxDepth = 100;

/// Copying and printing JSON recurse, so deep nesting is refused before either can happen.
void checkDepth(const Json& value, int depth) {
    if (!value.is_structured()) return;
    if (depth > kMaxDepth) throw Error(fmt::format("the JSON is nested more than {} deep", kMaxDepth));
    for (const Json& item : value) checkDepth(item, depth + 1);
}

} // namespace

Json parseJson(std::string_view text, Int mostValues) {
    if (std::ssize(text) > mostValues &&
        std::ranges::count_if(text, [](char c) { return c == ',' || c == '[' || c == '{'; }) > mostValues)
        throw Error(fmt::format("the JSON has more than {} values", withThousands(mostValues)));
    Json root;
    try {
        root = Json::parse(text, nullptr, true, true);
    } catch (const Json::exception& error) {
        const std::string_view message = error.what();
        throw Error(fmt::format("invalid JSON: {}", shortened(message.substr(message.find("] ") + 2), 200)));
    }
    checkDepth(root, 0);
    return root;
}

Json parsePythonJson(std::string_view text) {
    static const QRegularExpression kNotFinite(R"((?<=[\s:,\[])(-?Infinity|NaN)(?=\s*[,\]}]))");
    return parseJson(QString::fromUtf8(text.data(), std::ssize(text)).replace(kNotFinite, "null").toStdString());
}

bool startsLikeJson(std::string_view head) {
    head = trimmed(withoutByteOrderMark(head));
    return head.starts_with('{') || head.starts_with("//") || head.starts_with("/*");
}

const Json& field(const Json& object, std::string_view key) {
    static const Json kNull;
    if (!object.is_object()) throw Error(fmt::format("expected an object, not {}", object.type_name()));
    const auto found = object.find(key);
    return found == object.end() ? kNull : *found;
}

std::string_view asText(const Json& value, std::string_view what) {
    if (value.is_null()) return {};
    if (!value.is_string()) throw Error(fmt::format("{} must be a string, not {}", what, value.type_name()));
    return value.get_ref<const std::string&>();
}

std::string_view textField(const Json& object, std::string_view key) {
    return asText(field(object, key), fmt::format("\"{}\"", key));
}

bool fitsInt(const Json& value) {
    return value.is_number_integer() && (!value.is_number_unsigned() || value.get<std::uint64_t>() <= kMaxInt);
}

MaybeInt asInt(const Json& value, std::string_view what) {
    constexpr double kExactBelow = 0x1p53;
    if (value.is_null()) return std::nullopt;
    const bool wholeFloat = value.is_number_float() && std::abs(value.get<double>()) < kExactBelow &&
                            std::trunc(value.get<double>()) == value.get<double>();
    if (!wholeFloat && (!fitsInt(value) || value.get<Int>() < -kMaxInt)) {
        throw Error(fmt::format("{} must be a 64-bit integer, not {}", what, shortened(value.dump(), 40)));
    }
    return value.get<Int>();
}

const Json::array_t& listField(const Json& object, std::string_view key) {
    static const Json::array_t kEmpty;
    const Json& value = field(object, key);
    if (value.is_null()) return kEmpty;
    if (!value.is_array()) throw Error(fmt::format("\"{}\" must be a list, not {}", key, value.type_name()));
    return value.get_ref<const Json::array_t&>();
}

const Json::object_t& objectField(const Json& object, std::string_view key) {
    static const Json::object_t kEmpty;
    const Json& value = field(object, key);
    if (value.is_null()) return kEmpty;
    if (!value.is_object()) throw Error(fmt::format("\"{}\" must be an object, not {}", key, value.type_name()));
    return value.get_ref<const Json::object_t&>();
}

std::string displayText(const Json& value) {
    return value.is_string() ? value.get<std::string>() : value.dump();
}

} // namespace shapescope
