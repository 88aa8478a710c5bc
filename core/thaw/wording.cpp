#include "core/thaw/wording.h"

#include <fmt/format.h>

#include "core/base/text.h"

namespace shapescope::thaw {

std::string textOf(const Repairs& repairs, const Sizes& sizes) {
    std::vector<std::string> texts;
    for (const Expr size : sizes) texts.push_back(size == kMaxInt ? "end" : print(size, repairs.names));
    return "[" + joined(texts, ", ") + "]";
}

std::string describe(const Repairs& repairs, const NewSizes& change) {
    return fmt::format("its {} {} becomes {}", change.argument, textOf(repairs, change.before),
                       textOf(repairs, change.after));
}

std::string describe(const Model& model, const Repairs& repairs, const NewOperand& change) {
    const std::string_view name = model.values[model.nodes[change.node].inputs[change.input]].label();
    const char* action = "is made anew, to the same rule, as";
    if (std::holds_alternative<Repetition>(change.how)) action = "is repeated for each sample, to";
    if (std::holds_alternative<Offsets>(change.how)) action = "gets an offset for each sample, and becomes";
    return fmt::format("its operand {} {} {} {}", name, textOf(repairs, change.before), action,
                       textOf(repairs, change.after));
}

std::string describe(const Model& model, const std::vector<std::string>& symbols, const Refusal& refusal) {
    const std::string place = refusal.node ? " at " + model.nodes[refusal.node].name : "";
    return fmt::format("{} cannot be freed{}: {}", joined(symbols, " and "), place, refusal.reason);
}

} // namespace shapescope::thaw
