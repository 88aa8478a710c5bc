#include "core/model/remarks.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"

namespace shapescope {
namespace {

constexpr std::string_view kTiedKey = "tied to";
constexpr std::string_view kAliasKey = "in the signature";
constexpr std::string_view kRoleKey = "role";
constexpr std::string_view kStateRole = "state";
constexpr std::string_view kSharedElementsKey = "elements counted elsewhere";
constexpr auto kWeightRoleNames =
    std::to_array<std::string_view>({"parameter", "buffer", "constant", "optimiser state"});

Remarks& editRemarks(Value& value) {
    return value.remarks ? *value.remarks : value.remarks.emplace();
}

} // namespace

void markTied(Value& value, std::string to) {
    value.metadata.edit().emplace_back(kTiedKey, to);
    editRemarks(value).tiedTo = std::move(to);
}

void markState(Value& value) {
    value.metadata.edit().emplace_back(kRoleKey, kStateRole);
    editRemarks(value).isState = true;
}

void markRole(Value& value, WeightRole role) {
    value.metadata.edit().emplace_back(kRoleKey, kWeightRoleNames.at(static_cast<std::size_t>(role)));
    editRemarks(value).isLearned = role == WeightRole::Parameter;
}

void markSharedElements(Value& value, Int count) {
    value.metadata.edit().emplace_back(kSharedElementsKey, std::to_string(count));
    editRemarks(value);
}

Int sharedElementsOf(const Value& value) {
    // Only a reader gives a value remarks, so without them the row is the file's own.
    if (!value.remarks) return 0;
    return std::max<Int>(parseInt(lookUp(value.metadata, kSharedElementsKey)).value_or(0), 0);
}

bool isLoneView(const Value& value) {
    const bool isResult = value.kind == ValueKind::Intermediate || value.kind == ValueKind::Output;
    return isResult && !value.producer && !value.tiedTo().empty();
}

void addAlias(Value& value, std::string alias) {
    value.metadata.edit().emplace_back(kAliasKey, alias);
    if (value.alias().empty()) editRemarks(value).alias = std::move(alias);
}

void restoreRemarks(Value& value) {
    if (const std::string_view to = lookUp(value.metadata, kTiedKey); !to.empty()) editRemarks(value).tiedTo = to;
    if (const std::string_view name = lookUp(value.metadata, kAliasKey); !name.empty()) editRemarks(value).alias = name;
    if (!lookUp(value.metadata, kSharedElementsKey).empty()) editRemarks(value);
    const std::string_view role = lookUp(value.metadata, kRoleKey);
    if (role == kStateRole) editRemarks(value).isState = true;
    if (std::ranges::count(kWeightRoleNames, role) > 0) editRemarks(value).isLearned = role == kWeightRoleNames.front();
}

} // namespace shapescope
