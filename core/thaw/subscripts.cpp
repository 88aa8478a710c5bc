#include "core/thaw/subscripts.h"

#include <algorithm>

namespace shapescope::thaw {

std::vector<BoundedSlice> boundedSlicesOf(const Argument& subscript) {
    using enum Argument::Kind;
    const std::vector<Argument>& items = subscript.items;
    const auto takesAxis = [](const Argument& item) { return item.kind != None && item.kind != Ellipsis; };
    std::vector<BoundedSlice> slices;
    Int axis = 0;
    for (auto item = items.begin(); item != items.end(); ++item) {
        if (item->kind == Ellipsis) axis = -std::count_if(item, items.end(), takesAxis);
        const bool isSlice = item->kind == Slice && item->items.size() >= 2;
        if (isSlice && (item->items[0].kind != None || item->items[1].kind != None))
            slices.push_back({static_cast<std::size_t>(item - items.begin()), axis});
        if (takesAxis(*item)) axis += 1;
    }
    return slices;
}

} // namespace shapescope::thaw
