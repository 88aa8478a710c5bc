#include "core/formats/openvino/layer_text.h"

#include <QByteArray>
#include <cmath>

#include "core/formats/flexible_axis.h"
#include "core/model/builder.h"
#include "core/model/module_path.h"

namespace shapescope::openvino {
namespace {

std::optional<double> realIn(std::string_view text) {
    bool isNumber = false;
    const double number = QByteArray(text.data(), std::ssize(text)).toDouble(&isNumber);
    return isNumber && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

/// The file does not say what kind an attribute is of.
Attribute::Data attributeFrom(std::string_view text) {
    if (hasWord("true false", asciiLower(text))) return Int{asciiLower(text) == "true" ? 1 : 0};
    std::vector<Int> integers;
    std::vector<double> reals;
    if (trimmed(text).empty()) return integers;
    for (const std::string_view item : split(text, ',')) {
        const std::optional<double> real = realIn(trimmed(item));
        if (!real) return std::string(text);
        reals.push_back(*real);
        if (const MaybeInt whole = parseInt(trimmed(item))) integers.push_back(*whole);
    }
    if (integers.size() == reals.size()) return integers.size() == 1 ? Attribute::Data(integers[0]) : integers;
    return reals.size() == 1 ? Attribute::Data(reals[0]) : reals;
}

} // namespace

DType dtypeOf(std::string_view name) {
    static const std::map<std::string, DType> kSpecial{{"boolean", DType::Bool}, {"bin", DType::UInt1},
                                                       {"fp16", DType::Float16}, {"fp32", DType::Float32},
                                                       {"fp64", DType::Float64}, {"f8e4m3", DType::Float8E4M3FN}};
    const auto special = kSpecial.find(asciiLower(name));
    return special == kSpecial.end() ? findDType(asciiLower(name)) : special->second;
}

DeclaredType typeOfPort(pugi::xml_node port) {
    DeclaredType type{dtypeOf(port.attribute("precision").value())};
    for (const pugi::xml_node dim : port.children("dim")) {
        if (!type.shape) type.shape.emplace();
        const Int size = parseInt(trimmed(dim.child_value())).value_or(-1);
        type.shape->push_back(size < 0 ? DeclaredDim() : DeclaredDim(size));
        ModelBuilder::checkRank(type.shape->size());
    }
    return type;
}

std::optional<std::vector<DeclaredDim>> shapeFrom(std::string_view text, std::string_view input, Model* model) {
    if (trimmed(text) == "...") return std::nullopt;
    std::vector<DeclaredDim> shape;
    if (trimmed(text).empty()) return shape;
    for (const std::string_view item : split(text, ',')) {
        const std::string_view size = trimmed(item);
        const std::size_t dots = size.find("..");
        if (parseInt(size) >= 0) {
            shape.emplace_back(parseInt(size).value_or(0));
        } else if (dots != std::string_view::npos && model) {
            DeclaredSymbol range{
                .name = {}, .min = parseInt(size.substr(0, dots)), .max = parseInt(size.substr(dots + 2))};
            if (range.min < 0) range.min.reset();
            if (range.max < 0) range.max.reset();
            shape.emplace_back(declareAxis(*model, input, shape.size(), std::move(range)));
        } else {
            shape.emplace_back();
        }
        ModelBuilder::checkRank(shape.size());
    }
    return shape;
}

void addAttributes(pugi::xml_node layer, Node& node) {
    constexpr std::string_view kSet = "opset";
    const std::string_view version = layer.attribute("version").value();
    if (version.starts_with(kSet))
        node.attributes.push_back({"opset", parseInt(version.substr(kSet.size())).value_or(0)});
    if (node.op == "Const" || node.op == "Parameter") return;
    for (const pugi::xml_attribute each : layer.child("data").attributes()) {
        const std::string_view name = each.name();
        const bool isDType =
            hasWord("destination_type output_type index_element_type count_element_type variable_type", name);
        if (isDType) {
            node.attributes.push_back({each.name(), std::string(infoOf(dtypeOf(each.value())).name)});
        } else if (hasWord("variable_id variable_shape", name)) {
            node.attributes.push_back({each.name(), std::string(each.value())});
        } else {
            node.attributes.push_back({each.name(), attributeFrom(each.value())});
        }
    }
}

std::vector<std::string_view> modulesOf(std::string_view name) {
    constexpr std::string_view kOfTorch = "__module.";
    if (name.starts_with(kOfTorch)) return dottedSteps(name.substr(0, name.find('/')).substr(kOfTorch.size()));
    std::vector<std::string_view> steps = enclosingSteps(name);
    std::erase_if(steps,
                  [](std::string_view step) { return step.empty() || step.find("::") != std::string_view::npos; });
    return steps;
}

} // namespace shapescope::openvino
