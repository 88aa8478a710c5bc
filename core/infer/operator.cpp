#include "core/infer/operator.h"

#include <fmt/format.h>
#include <array>

#include "core/base/text.h"
#include "core/infer/signature.h"

namespace shapescope {
namespace {

struct Formal {
    std::string_view name;
    std::string_view dtype;
    std::optional<std::size_t> repeat;
};

Formal argumentAt(std::string_view list, std::size_t position) {
    while (!list.empty()) {
        const std::string_view word = list.substr(0, list.find(' '));
        const std::string_view name = word.substr(0, word.find(':'));
        const std::string_view dtype = word.substr(std::min(word.size(), name.size() + 1));
        if (name.ends_with('*')) return {name.substr(0, name.size() - 1), dtype, position};
        if (position-- == 0) return {name, dtype, {}};
        list.remove_prefix(std::min(list.size(), word.size() + 1));
    }
    return {{}, "?", {}};
}

std::string argumentName(std::string_view list, std::size_t position) {
    const Formal argument = argumentAt(list, position);
    if (argument.name.empty()) return std::to_string(position);
    return argument.repeat ? fmt::format("{}[{}]", argument.name, *argument.repeat) : std::string(argument.name);
}

} // namespace

std::string_view familyName(Family family) {
    static constexpr std::array<std::string_view, 15> kNames{
        "other",     "matrix",     "convolution", "attention", "recurrent",  "activation", "normalisation", "pooling",
        "reduction", "arithmetic", "layout",      "indexing",  "conversion", "control",    "source"};
    return kNames.at(static_cast<std::size_t>(family));
}

std::string inputName(const Operator* op, const Node& node, std::size_t position) {
    if (op && op->rule.onNode) return argumentName(op->inputs, position);
    const std::string name = argumentOfInput(node, position);
    return name.empty() ? std::to_string(position) : name;
}

std::size_t resultPosition(const Operator& op, const Node& node, std::size_t output) {
    const Attribute* stated = node.attribute(kOutputSlots);
    const auto* slots = stated ? std::get_if<std::vector<std::string>>(&stated->data) : nullptr;
    if (!slots || output >= slots->size()) return output;
    const auto earlier =
        static_cast<std::size_t>(std::ranges::count(*slots | std::views::take(output), (*slots)[output]));
    for (std::size_t position = 0; const std::string_view word : split(op.outputs, ' ')) {
        if (word.substr(0, word.find_first_of("*:")) == (*slots)[output]) return position + earlier;
        ++position;
    }
    return output == 0 ? 0 : SIZE_MAX;
}

std::string outputName(const Operator* op, const Node& node, std::size_t output) {
    const std::size_t position = op ? resultPosition(*op, node, output) : output;
    return position == SIZE_MAX ? std::to_string(output) : argumentName(op ? op->outputs : "", position);
}

std::string_view outputDTypeRule(const Operator& op, std::size_t position) {
    return argumentAt(op.outputs, position).dtype;
}

} // namespace shapescope
