#include "core/infer/rules/aten/names.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>

namespace shapescope::aten {
namespace {

/// A PyTorch operator's name, taken apart.
struct TorchName {
    std::string_view space; ///< "F", "Tensor", "operator", "prim", "fft", a library's own, or empty for ATen
    std::string_view name;
    bool isForeign = false; ///< its namespace is not PyTorch's, so an ATen operator of that name is another one
};

TorchName splitTorchName(std::string_view op) {
    const bool isRegistered = op.starts_with("torch.ops.");
    if (isRegistered) op.remove_prefix(std::string_view("torch.ops.").size());
    if (const std::size_t end = op.find(isRegistered ? "." : "::"); end != std::string_view::npos) {
        static constexpr auto kOwn = std::to_array<std::string_view>(
            {"aten", "prim", "prims", "higher_order", "executorch_prim", "dim_order_ops"});
        const std::string_view space = op.substr(0, end);
        op.remove_prefix(end + (isRegistered ? 1 : 2));
        return {space == "aten" ? "" : space, op.substr(0, op.find('.')), std::ranges::count(kOwn, space) == 0};
    }
    const std::size_t dot = op.rfind('.');
    const std::string_view path = op.substr(0, dot == std::string_view::npos ? 0 : dot);
    const std::string_view name = op.substr(dot + 1);
    if (path == "torch.nn.functional") return {"F", name};
    if (path == "torch.Tensor" || path == "_operator") return {path == "_operator" ? "operator" : "Tensor", name};
    if (path == "torch.fft" || path == "torch.linalg" || path == "torch.special")
        return {path.substr(path.find('.') + 1), name, true};
    static constexpr auto kHomes =
        std::to_array<std::string_view>({"torch._C", "torch._VF", "torch._functorch", "torch.amp", "torch.autograd",
                                         "torch.functional", "torch.nn.utils.rnn"});
    if (path == "torch" || std::ranges::any_of(kHomes, [&](std::string_view home) { return path.starts_with(home); }))
        return {"", name};
    return {path, name, path != "Tensor" && path != "operator" && path != "math"};
}

std::string_view withoutUnderscores(std::string_view name) {
    return name.size() > 4 && name.starts_with("__") && name.ends_with("__") ? name.substr(2, name.size() - 4) : name;
}

bool isUpdate(std::string_view name) {
    static constexpr auto kUpdates =
        std::to_array<std::string_view>({"iadd", "isub", "imul", "itruediv", "ifloordiv", "imod", "ipow", "iand", "ior",
                                         "ixor", "ilshift", "irshift", "imatmul"});
    return std::ranges::count(kUpdates, withoutUnderscores(name)) > 0;
}

} // namespace

std::string_view bareName(const Node& node) {
    return splitTorchName(node.op).name;
}

std::vector<std::string> namesInTables(const Node& node) {
    if (!node.domain->empty()) return {node.op};
    const auto [space, spelled, isForeign] = splitTorchName(node.op);
    if (space == "fft" || space == "linalg" || space == "special") return {fmt::format("{}_{}", space, spelled)};
    std::string_view name = withoutUnderscores(spelled);
    if (isUpdate(name)) name.remove_prefix(1);
    if (name.ends_with('_')) name.remove_suffix(1);
    std::vector<std::string> names;
    if (!space.empty()) names.push_back(fmt::format("{}.{}", space, name));
    if (isForeign) return names;
    names.emplace_back(name);
    if (name.ends_with("_copy")) names.emplace_back(name.substr(0, name.size() - std::string_view("_copy").size()));
    return names;
}

bool updatesInPlace(const Node& node) {
    const TorchName parts = splitTorchName(node.op);
    return isUpdate(parts.name) ||
           (parts.name.ends_with('_') && !parts.name.ends_with("__") && parts.space != "operator");
}

} // namespace shapescope::aten
