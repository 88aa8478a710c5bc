#include "core/formats/stablehlo/jax_symbols.h"

#include <algorithm>

#include "core/base/text.h"

namespace shapescope::stablehlo {
namespace {

using Specification = std::vector<std::string_view>;

/// From "args[0].shape = (b, 2*h),args[1].shape = (b,). Obtained …". It lists only arguments with a dynamic axis.
std::vector<Specification> specificationsIn(std::string_view message) {
    constexpr std::string_view kStart = ".shape = (";
    const std::size_t first = message.find("polymorphic shapes specifications:");
    if (first == std::string_view::npos) return {};
    message = message.substr(first, message.find(" Obtained dimension", first) - first);
    std::vector<Specification> all;
    for (std::size_t at = 0; (at = message.find(kStart, at)) != std::string_view::npos;) {
        Specification& sizes = all.emplace_back();
        std::size_t start = at += kStart.size();
        for (int depth = 1; depth > 0 && at < message.size(); ++at) {
            if (message[at] == '(') ++depth;
            if (message[at] == ')') --depth;
            if (depth > 1 || (depth == 1 && message[at] != ',')) continue;
            if (const std::string_view size = trimmed(message.substr(start, at - start)); !size.empty())
                sizes.push_back(size);
            start = at + 1;
        }
    }
    return all;
}

bool describes(const Specification& sizes, const Value* input) {
    return std::ranges::equal(sizes, *input->declared->shape, [](std::string_view text, const DeclaredDim& size) {
        return parseInt(text) ? size == DeclaredDim(*parseInt(text)) : size == DeclaredDim();
    });
}

} // namespace

void nameJaxDimensions(Model& model) {
    std::vector<Value*> dynamic;
    for (const ValueId id : model.mainGraph().inputs) {
        const auto& shape = model.values[id].declared->shape;
        if (shape && std::ranges::count(*shape, DeclaredDim()) > 0) dynamic.push_back(&model.values[id]);
    }
    for (const NodeId id : model.mainGraph().nodes) {
        const Attribute* message = model.nodes[id].attribute("error_message");
        const auto* text = message ? std::get_if<std::string>(&message->data) : nullptr;
        const std::vector<Specification> all = specificationsIn(text ? *text : std::string_view());
        if (all.empty() || !std::ranges::equal(all, dynamic, describes)) continue;
        for (std::size_t i = 0; i < all.size(); ++i) {
            for (std::size_t axis = 0; axis < all[i].size(); ++axis) {
                if (!parseInt(all[i][axis])) (*dynamic[i]->declared.edit().shape)[axis] = std::string(all[i][axis]);
            }
        }
        return;
    }
}

} // namespace shapescope::stablehlo
