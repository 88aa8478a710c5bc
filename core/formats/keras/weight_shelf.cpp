#include "core/formats/keras/weight_shelf.h"

#include <fmt/format.h>
#include <QRegularExpression>
#include <algorithm>

#include "core/base/text.h"

namespace shapescope::keras {
namespace {

constexpr std::string_view kLegacyRoot = "model_weights/";

/// As Keras does it, so that PReLU is p_re_lu.
std::string snakeCase(std::string_view name) {
    static const QRegularExpression kWord("(.)([A-Z][a-z]+)");
    static const QRegularExpression kCapital("([a-z])([A-Z])");
    const std::string_view plain = name.substr(name.rfind('>') + 1);
    return QString::fromUtf8(plain.data(), std::ssize(plain))
        .replace(kWord, R"(\1_\2)")
        .replace(kCapital, R"(\1_\2)")
        .toLower()
        .toStdString();
}

/// A .keras only numbers a layer's variables: the trainable ones first, in the order in which the layer makes them.
std::vector<std::string_view> rolesIn(const Json& layer, std::string_view part) {
    const std::string_view kind = textField(layer, "class_name");
    const Json& settings = field(layer, "config");
    if (part.ends_with("cell") || part.find("cells/") != std::string_view::npos)
        return words("kernel recurrent_kernel bias");
    if (part.ends_with("dense")) return words("kernel bias");
    if (!part.empty()) return {};
    if (kind.starts_with("Separable")) return words("depthwise_kernel pointwise_kernel bias");
    if (kind.ends_with("Dense") || kind.find("Conv") != std::string_view::npos) return words("kernel bias");
    if (kind.ends_with("Embedding")) return {"embeddings"};
    if (kind == "PReLU") return {"alpha"};
    if (kind == "Normalization") return words("mean variance count");
    if (!kind.ends_with("Normalization")) return {};
    std::vector<std::string_view> roles = words("gamma beta moving_mean moving_variance");
    if (field(settings, "center") == false) std::erase(roles, "beta");
    if (field(settings, "scale") == false) std::erase(roles, "gamma");
    return roles;
}

std::string dotted(std::string_view path) {
    std::string text(path);
    std::ranges::replace(text, '/', '.');
    return text;
}

} // namespace

bool isOfTraining(std::string_view path) {
    const std::string_view first = path.substr(0, path.find_first_of("/\\"));
    return first.starts_with("optimizer") || first.find("metric") != std::string_view::npos ||
           path.find("seed_generator") != std::string_view::npos;
}

WeightShelf::WeightShelf(const Listing& listing) : goesByName_(!listing.configuration.empty()) {
    for (const auto& [path, tensor] : listing.datasets) {
        if (isOfTraining(path)) continue;
        // Keras 2.13 has another name for the layers, and on Windows it writes backslashes.
        const QString usual =
            QString::fromStdString(path).replace('\\', '/').replace("_layer_checkpoint_dependencies", "layers");
        const std::string& key = paths_.emplace(usual.toStdString(), &path).first->first;
        for (const std::string_view step : goesByName_ ? split(key, '/') : std::vector<std::string_view>())
            bySteps_.emplace(step, key);
    }
}

std::string WeightShelf::groupOf(const Json& layer, std::string_view name, Place& model) const {
    if (goesByName_) return model.group.empty() ? fmt::format("{}{}/", kLegacyRoot, name) : model.group;
    const std::string stem = snakeCase(textField(layer, "class_name"));
    const int earlier = model.classes[stem]++;
    return fmt::format("{}layers/{}{}/", model.group, stem, earlier == 0 ? "" : fmt::format("_{}", earlier));
}

std::string WeightShelf::groupOfWrapped(const std::string& wrapper) const {
    return goesByName_ ? wrapper : wrapper + "layer/";
}

/// The group is that of the outermost layer. Below it, a path has the names of the layers and then the variable's.
std::vector<WeightShelf::Weight> WeightShelf::takeByName(std::string_view name, const std::string& group) {
    std::vector<Weight> weights;
    const std::string step = fmt::format("/{}/", name);
    for (auto [each, end] = bySteps_.equal_range(name.substr(name.rfind('/') + 1)); each != end; ++each) {
        const std::string_view path = each->second;
        const std::size_t at = path.rfind(step);
        if (!path.starts_with(group) || at == std::string_view::npos || !taken_.insert(path).second) continue;
        const std::string_view role = path.substr(at + step.size());
        weights.push_back({*paths_.at(std::string(path)), dotted(role.substr(0, role.find(':')))});
    }
    std::ranges::stable_sort(weights, {}, [](const Weight& weight) { return weight.role.ends_with("bias"); });
    return weights;
}

std::vector<WeightShelf::Weight> WeightShelf::take(const Json& layer, std::string_view name, const std::string& group) {
    if (goesByName_) return takeByName(name, group);
    std::vector<Weight> weights;
    for (auto each = paths_.lower_bound(group); each != paths_.end() && each->first.starts_with(group); ++each) {
        const std::string_view rest = std::string_view(each->first).substr(group.size());
        const std::size_t variables = rest.rfind("vars/");
        if (variables == std::string_view::npos || !taken_.insert(each->first).second) continue;
        const std::string_view part = rest.substr(0, std::max<std::size_t>(variables, 1) - 1);
        const std::string_view number = rest.substr(variables + std::size("vars/") - 1);
        const std::vector<std::string_view> roles = rolesIn(layer, part);
        const auto index = static_cast<std::size_t>(parseInt(number).value_or(-1));
        const std::string role = index < roles.size() ? std::string(roles[index]) : fmt::format("variable_{}", number);
        weights.push_back({*each->second, part.empty() ? role : dotted(part) + "." + role});
    }
    return weights;
}

std::vector<std::string> WeightShelf::rest() const {
    std::vector<std::string> paths;
    for (const auto& [usual, path] : paths_) {
        if (!taken_.contains(usual)) paths.push_back(*path);
    }
    return paths;
}

} // namespace shapescope::keras
