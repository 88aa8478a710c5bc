#include "core/infer/dialect.h"

#include <array>

#include "core/infer/rule_context.h"

namespace shapescope::toy {
namespace {

void echo(RuleContext& node) {
    node.setShape(0, {node.shape(0, 1, 1)[0] * node.integer("times")});
}

constexpr auto kOperators = std::to_array<Operator>({
    {
        .name = "Echo",
        .inputs = "sound",
        .outputs = "echoes",
        .defaults = "times=2",
        .family = Family::Layout,
        .rule = echo,
        .summary = "Repeats a vector.",
    },
});

std::span<const Operator> operators() {
    return kOperators;
}

std::string manualPage(const Node& node) {
    return "https://toy.example/" + node.op;
}

} // namespace

std::vector<Dialect> dialects() {
    const Dialect dialect{
        .name = "toy",
        .tables = {{"", operators}},
        .referenceUrl = manualPage,
    };
    return {dialect};
}

} // namespace shapescope::toy
