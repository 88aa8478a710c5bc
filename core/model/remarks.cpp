#include "core/model/remarks.h"

namespace shapescope {
namespace {

constexpr std::string_view kTiedKey = "tied to";
constexpr std::string_view kAliasKey = "in the signature";
constexpr std::string_view kRoleKey = "role";
constexpr std::string_view kStateRole = "state";

Remarks& editRemarks(Value& value) {
    const auto copy = std::make_shared<Remarks>(value.remarks ? *value.remarks : Remarks());
    value.remarks = copy;
    return *copy;
}

} // namespace

void markTied(Value& value, std::string to) {
    value.metadata.emplace_back(kTiedKey, to);
    editRemarks(value).tiedTo = std::move(to);
}

void markState(Value& value) {
    value.metadata.emplace_back(kRoleKey, kStateRole);
    editRemarks(value).isState = true;
}

void addAlias(Value& value, std::string alias) {
    value.metadata.emplace_back(kAliasKey, alias);
    if (value.alias().empty()) editRemarks(value).alias = std::move(alias);
}

void restoreRemarks(Value& value) {
    if (const std::string_view to = lookUp(value.metadata, kTiedKey); !to.empty()) editRemarks(value).tiedTo = to;
    if (const std::string_view name = lookUp(value.metadata, kAliasKey); !name.empty()) editRemarks(value).alias = name;
    if (lookUp(value.metadata, kRoleKey) == kStateRole) editRemarks(value).isState = true;
}

} // namespace shapescope
