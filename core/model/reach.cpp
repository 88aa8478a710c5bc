#include "core/model/reach.h"

namespace shapescope {
namespace {

constexpr std::string_view kReachKey = "a run reaches it";

} // namespace

void markReach(Metadata& metadata, Reach reach) {
    if (reach != Reach::Always) metadata.emplace_back(kReachKey, reach == Reach::Never ? "never" : "sometimes");
}

Reach reachIn(const Metadata& metadata) {
    const std::string_view text = lookUp(metadata, kReachKey);
    if (text.empty()) return Reach::Always;
    return text == "never" ? Reach::Never : Reach::Sometimes;
}

} // namespace shapescope
