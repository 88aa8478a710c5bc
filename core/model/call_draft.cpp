#include "core/model/call_draft.h"

namespace shapescope {
namespace {

void takeInputs(Node& node, Argument& argument) {
    for (Argument& item : argument.items) takeInputs(node, item);
    if (argument.kind != Argument::Kind::Input) return;
    node.inputs.push_back(referent(argument));
    argument.integer = std::ssize(node.inputs) - 1;
}

} // namespace

void addArgument(Node& node, std::string_view name, Argument argument) {
    takeInputs(node, argument);
    node.attributes.push_back(
        {name.empty() ? std::to_string(node.attributes.size()) : std::string(name), asAttribute(std::move(argument))});
}

} // namespace shapescope
