#include "core/formats/keras/settings.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/model/builder.h"
#include "core/model/call_draft.h"

namespace shapescope::keras {
namespace {

/// Null unless it is an object with that key. A custom layer may keep anything anywhere, so nothing here throws.
const Json& within(const Json& value, std::string_view key) {
    static const Json kAbsent;
    return value.is_object() ? field(value, key) : kAbsent;
}

std::string_view classOf(const Json& value) {
    const Json& name = within(value, "class_name");
    return name.is_string() ? std::string_view(name.get_ref<const std::string&>()) : "";
}

Argument listFrom(const Json& items, const Resolver& resolve) {
    Argument list = Argument::ofList({});
    for (const Json& item : items) list.items.push_back(argumentFrom(item, resolve));
    return list;
}

Argument objectArgument(const Json& value, const Resolver& resolve) {
    const std::string_view kind = classOf(value);
    const Json& settings = kind.empty() ? value : within(value, "config");
    if (kind == "__ellipsis__") return {Argument::Kind::Ellipsis};
    if (kind == "__slice__" ||
        (kind.empty() && value.size() == 3 && value.contains("start") && value.contains("stop"))) {
        Argument slice{Argument::Kind::Slice};
        for (const char* key : {"start", "stop", "step"})
            slice.items.push_back(argumentFrom(within(settings, key), resolve));
        return slice;
    }
    if (value.contains("items")) return argumentFrom(within(value, "items"), resolve);
    if (hasWord("__tuple__ __numpy__ __tensor__", kind)) return argumentFrom(within(settings, "value"), resolve);
    if (kind.empty()) return listFrom(value, resolve);
    return Argument::ofText(settings.is_string() ? settings.get<std::string>() : std::string(kind));
}

bool isLeftOut(std::string_view key) {
    return key.ends_with("_initializer") || key.ends_with("_regularizer") || key.ends_with("_constraint") ||
           hasWord("name dtype trainable batch_input_shape layers input_layers output_layers seed", key);
}

void addIfNew(Node& node, std::string_view key, Argument value) {
    constexpr std::size_t kMostSettings = 1000;
    const bool isNew = !key.empty() && !parseInt(key) && node.attributes.size() < kMostSettings && !node.attribute(key);
    if (isNew && value.kind != Argument::Kind::None) addArgument(node, key, std::move(value));
}

/// The class and the units of each cell, as two lists.
void addCells(const Json& cell, Node& node) {
    const Json& stacked = within(within(cell, "config"), "cells");
    Argument classes = Argument::ofList({});
    Argument units = Argument::ofList({});
    for (const Json& each : stacked.is_array() ? stacked : Json::array({cell})) {
        classes.items.push_back(Argument::ofText(std::string(classOf(each))));
        units.items.push_back(argumentFrom(within(within(each, "config"), "units")));
    }
    addIfNew(node, "cell", std::move(classes));
    addIfNew(node, "units", std::move(units));
}

Argument argumentOf(const Node& node, std::string_view keys) {
    for (const std::string_view key : words(keys)) {
        if (const Attribute* found = node.attribute(key)) return asArgument(found->data);
    }
    return {};
}

/// An .h5 names no modules. There, Keras 3 gives every layer a `trainable`, and no operation.
bool isBareOperation(const Json& layer) {
    const Json& calls = within(layer, "inbound_nodes");
    const bool isOfKeras3 = calls.is_array() && !calls.empty() && calls.front().contains("args");
    return isOfKeras3 && !hasWord("Functional Sequential", classOf(layer)) &&
           !within(layer, "config").contains("trainable");
}

Int statesOf(const Node& node) {
    const Argument wrapped = argumentOf(node, "layer");
    const std::string& kind = wrapped.text.empty() ? node.op : wrapped.text;
    const auto statesIn = [](const std::string& name) { return name.find("LSTM") == std::string::npos ? 1 : 2; };
    Int count = kind == "RNN" ? 0 : statesIn(kind);
    for (const Argument& cell : argumentOf(node, "cell").items) count += statesIn(cell.text);
    return node.op == "Bidirectional" ? 2 * count : count;
}

} // namespace

std::optional<Reference> referenceIn(const Json& value) {
    const bool isWrapped = classOf(value) == "__keras_tensor__";
    const Json& history = isWrapped ? within(within(value, "config"), "keras_history") : value;
    if (!history.is_array() || history.size() < 3 || history.size() > 4) return std::nullopt;
    if (!history[0].is_string() || !fitsInt(history[1]) || !fitsInt(history[2])) return std::nullopt;
    return Reference{history[0].get_ref<const std::string&>(), history[1].get<Int>(), history[2].get<Int>(),
                     isWrapped ? &within(value, "config") : nullptr};
}

Argument argumentFrom(const Json& value, const Resolver& resolve) {
    if (value.is_array() && value.size() >= 3 && value[0] == "_CONSTANT_VALUE") return argumentFrom(value[2], resolve);
    if (const std::optional<Reference> named = resolve ? referenceIn(value) : std::nullopt) {
        if (const ValueId id = resolve(*named)) return reference(id);
    }
    if (value.is_boolean()) return Argument::ofBool(value.get<bool>());
    if (fitsInt(value)) return Argument::ofInteger(value.get<Int>());
    if (value.is_number()) return Argument::ofReal(value.get<double>());
    if (value.is_string()) return Argument::ofText(shortened(value.get_ref<const std::string&>(), 400));
    if (value.is_array()) return listFrom(value, resolve);
    return value.is_object() ? objectArgument(value, resolve) : Argument();
}

std::string computingDType(const Json& settings) {
    const Json& policy = within(settings, "dtype");
    const Json& named = within(policy, "config");
    const Json& name = within(named, within(named, "source_name").is_string() ? "source_name" : "name");
    const std::string text = policy.is_string() ? policy.get<std::string>() : displayText(name.is_string() ? name : "");
    // As in "mixed_float16" and "int8_from_mixed_bfloat16".
    return text.starts_with("mixed_") || text.find("_from_") != std::string::npos ? text.substr(text.rfind('_') + 1)
                                                                                  : text;
}

DeclaredType typeFrom(const Json& shape, std::string_view dtype) {
    DeclaredType type{findDType(dtype)};
    const Argument sizes = argumentFrom(shape);
    if (sizes.kind != Argument::Kind::List) return type;
    ModelBuilder::checkRank(sizes.items.size());
    type.shape.emplace();
    for (const Argument& size : sizes.items) {
        const bool isFixed = size.kind == Argument::Kind::Integer && size.integer >= 0;
        type.shape->push_back(isFixed ? DeclaredDim(size.integer) : DeclaredDim());
    }
    return type;
}

void addSettings(const Json& layer, Node& node) {
    const Json& settings = within(layer, "config");
    if (classOf(layer) == "Bidirectional") {
        addIfNew(node, "layer", argumentFrom(within(settings, "layer")));
        addSettings(within(settings, "layer"), node);
        const Json& units = within(within(within(settings, "backward_layer"), "config"), "units");
        if (argumentFrom(units) != argumentOf(node, "units")) addIfNew(node, "backward_units", argumentFrom(units));
        if (settings.contains("merge_mode") && settings["merge_mode"].is_null())
            addIfNew(node, "merge_mode", Argument::ofText("none"));
    }
    if (within(settings, "cell").is_object()) addCells(within(settings, "cell"), node);
    const bool wrapsFunction = *node.domain == "ops" && settings.contains("trainable"); // its policy has no effect
    const std::string dtype = computingDType(settings);
    if (!dtype.empty() && !wrapsFunction) addIfNew(node, "dtype", Argument::ofText(dtype));
    if (!settings.is_object()) return;
    for (const auto& [key, value] : settings.items()) {
        const bool isCode = node.op == "Lambda" && key == "function";
        if (!isLeftOut(key) && !isCode) addIfNew(node, key, argumentFrom(value));
    }
}

Int resultCountOf(const Node& node) {
    const Argument function = argumentOf(node, "function");
    const std::string name = function.text.empty() ? node.op : function.text.substr(function.text.rfind('.') + 1);
    const Int directions = argumentOf(node, "merge_mode").text == "none" ? 2 : 1;
    if (node.domain->empty()) {
        if (argumentOf(node, "return_state").integer != 0) return directions + statesOf(node);
        return argumentOf(node, "return_attention_scores").integer != 0 ? 2 : directions;
    }
    if (*node.domain != "ops") return 1;
    if (hasWord("TopK top_k Moments moments FFT FFT2 IFFT2 RFFT STFT", name)) return 2;
    const Argument parts = argumentOf(node, "indices_or_sections num_or_size_splits num");
    if (!hasWord("Split split Unstack unstack", name)) return 1;
    return parts.kind == Argument::Kind::List ? std::ssize(parts.items) + (name == "Split" ? 1 : 0) : parts.integer;
}

std::string domainOf(const Json& layer) {
    const std::string_view kind = classOf(layer);
    const std::string module = within(layer, "module").is_string() ? displayText(within(layer, "module")) : "";
    if (hasWord("TFOpLambda SlicingOpLambda InstanceMethod InstanceProperty", kind)) return "ops";
    if (module.empty() && isBareOperation(layer)) return "ops";
    if (module.empty()) return kind.find('>') == std::string_view::npos ? "" : "custom";
    if (!module.starts_with("keras.") && !module.starts_with("tf_keras.") && module != "keras") return "custom";
    return module.find(".ops") == std::string::npos ? "" : "ops";
}

} // namespace shapescope::keras
