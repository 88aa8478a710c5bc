#include "core/infer/shapes/arguments.h"

#include <fmt/format.h>
#include <algorithm>

namespace shapescope::arguments {

void requireItems(std::size_t count, std::size_t least, std::string_view name) {
    if (count >= least) return;
    if (count == 0) throw Undetermined{fmt::format("its argument {} is empty", name)};
    throw Undetermined{fmt::format("its argument {} needs {} items, but has {}", name, least, count)};
}

bool anyFromData(RuleContext& node, std::size_t first) {
    for (std::size_t i = first; i < node.inputCount(); ++i) {
        if (node.has(i) && node.input(i).fromData) return true;
    }
    return false;
}

Shape sizesOrZero(RuleContext& node, std::size_t position, std::string_view name) {
    Shape sizes = node.dims(position);
    if (node.input(position).fromData && !std::ranges::all_of(sizes, &Dim::known)) return node.sizes(position, name);
    for (Dim& size : sizes) size = maxOf(size, 0);
    return sizes;
}

Shape orRunTime(RuleContext& node, Shape sizes, std::string_view name, const Dim& limit) {
    for (Dim& size : sizes) {
        if (!size.known()) size = node.runTimeSize(1, name, limit);
    }
    return sizes;
}

} // namespace shapescope::arguments
