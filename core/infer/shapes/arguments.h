#pragma once

#include "core/infer/rule_context.h"

// What the rules of every dialect need to decode a node's arguments, which a malformed file may have cut short.

namespace shapescope::arguments {

/// Throws Undetermined unless the list that is called `name` has at least `least` items.
void requireItems(std::size_t count, std::size_t least, std::string_view name);

/// One item of the list that is called `name`.
template <typename Item>
Item itemOf(const std::vector<Item>& list, std::size_t index, std::string_view name) {
    requireItems(list.size(), index + 1, name);
    return list[index];
}

/// Whether any input from `first` on depends on data.
bool anyFromData(RuleContext& node, std::size_t first);

/// The sizes in an input, for an operator to which a negative one is as good as 0.
Shape sizesOrZero(RuleContext& node, std::size_t position, std::string_view name);

/// Gives each unknown size a symbol of this name, if an input after the first depends on data.
Shape orRunTime(RuleContext& node, Shape sizes, std::string_view name, const Dim& limit = {});

} // namespace shapescope::arguments
