#include "core/formats/tflite/options.h"

#include <flatbuffers/flexbuffers.h>
#include <set>

#include "core/base/text.h"
#include "core/formats/tensorflow/attributes.h"
#include "core/formats/tensorflow/records.h"
#include "core/io/flat_buffer.h"
#include "core/io/protobuf.h"
#include "core/model/decode.h"
#include "core/model/flat_fields.h"

namespace shapescope::tflite {
namespace {

constexpr std::size_t kMostFlexItems = 4096;

/// The bytes of a blob, or of a string that holds no text, as compilers store their code; else 0.
Int binaryBytesIn(const flexbuffers::Reference& value) {
    if (value.IsBlob()) return static_cast<Int>(value.AsBlob().size());
    if (!value.IsString()) return 0;
    const std::string_view text(value.AsString().c_str(), value.AsString().size());
    return text.find('\0') == std::string_view::npos ? 0 : std::ssize(text);
}

/// Offsets in a FlexBuffer may share their targets, so `budget` bounds what it unfolds into.
Argument flexArgument(const flexbuffers::Reference& value, std::size_t& budget) {
    const auto listOf = [&](const auto& vector) {
        Argument list{Argument::Kind::List};
        for (std::size_t i = 0; i < vector.size() && budget > 0; ++i)
            list.items.push_back(flexArgument(vector[i], --budget));
        return list;
    };
    if (value.IsBool()) return Argument::ofBool(value.AsBool());
    if (value.IsIntOrUint()) return Argument::ofInteger(value.AsInt64());
    if (value.IsFloat())
        return Argument::ofReal(value.AsFloat() == value.AsDouble() ? shortestDouble(value.AsFloat())
                                                                    : value.AsDouble());
    if (const Int bytes = binaryBytesIn(value); bytes > 0 || value.IsBlob())
        return Argument::ofText(counted(bytes, "byte"));
    if (value.IsString()) return Argument::ofText(shortened({value.AsString().c_str(), value.AsString().size()}, 400));
    if (value.IsTypedVector()) return listOf(value.AsTypedVector());
    if (value.IsFixedTypedVector()) return listOf(value.AsFixedTypedVector());
    return value.IsVector() ? listOf(value.AsVector()) : Argument();
}

void addNodeDef(std::string_view bytes, std::vector<Attribute>& options) {
    try {
        const tensorflow::NodeRecord node = tensorflow::parseNode(bytes);
        for (const auto& [name, value] : node.attributes) {
            if (!name.empty()) options.push_back({std::string(name), tensorflow::attributeFrom(value)});
        }
    } catch (const protozero::exception&) {
        options.push_back({"custom_options", std::string("a damaged TensorFlow node")});
    }
}

/// The Edge TPU's compiler puts its code, with the weights in it, among a few small settings.
Int compiledBytesIn(const flexbuffers::Reference& root, Int whole) {
    const flexbuffers::Vector values = root.AsMap().Values();
    Int bytes = 0;
    for (std::size_t i = 0; i < std::min(values.size(), kMostFlexItems); ++i) bytes += binaryBytesIn(values[i]);
    // Where most of the bytes lie somewhere else, all of them count.
    return bytes > whole / 2 && bytes <= whole ? bytes : whole;
}

/// A custom operator may keep anything here; most keep a FlexBuffer.
void addCustom(std::string_view bytes, std::string_view op, std::vector<Attribute>& options) {
    if (bytes.empty()) return;
    const std::vector<std::uint8_t> aligned(bytes.begin(), bytes.end());
    std::vector<std::uint8_t> visited;
    const bool isValid = aligned.size() < FLATBUFFERS_MAX_BUFFER_SIZE &&
                         flexbuffers::VerifyBuffer(aligned.data(), aligned.size(), &visited);
    const flexbuffers::Reference root = isValid ? flexbuffers::GetRoot(aligned) : flexbuffers::Reference();
    if (op == "edgetpu-custom-op") options.push_back({"blob_bytes", compiledBytesIn(root, std::ssize(bytes))});
    if (op.starts_with("Flex") && root.IsVector() && root.AsVector().size() == 2 && root.AsVector()[1].IsString())
        return addNodeDef(root.AsVector()[1].AsString().str(), options);
    if (!root.IsMap()) return options.push_back({"custom_options", counted(std::ssize(bytes), "byte")});
    std::size_t budget = kMostFlexItems;
    const flexbuffers::Map map = root.AsMap();
    for (std::size_t i = 0; i < std::min({map.Keys().size(), map.Values().size(), kMostFlexItems}); ++i)
        options.push_back({shortened(map.Keys()[i].AsKey(), 200), asAttribute(flexArgument(map.Values()[i], budget))});
}

} // namespace

std::string_view bytesAt(std::string_view file, std::uint64_t offset, std::uint64_t size) {
    return offset <= file.size() && size <= file.size() - offset ? file.substr(offset, size) : std::string_view();
}

std::vector<Attribute> optionsOf(const wire::Operation& operation, std::string_view op, std::string_view file) {
    const auto defaultOf = [&](std::string_view field) -> Int {
        if (field == "idx_out_type") return static_cast<Int>(wire::Element::INT32);
        return field.starts_with("dilation_") || field == "pot_scale_int16" ||
                       (field == "time_major" && op == "BIDIRECTIONAL_SEQUENCE_LSTM")
                   ? 1
                   : 0;
    };
    std::vector<Attribute> options = flat::fieldsOfMember(
        *wire::OptionsTypeTable(), static_cast<std::size_t>(operation.options_type()), operation.options(), defaultOf);
    std::ranges::move(
        flat::fieldsOfMember(*wire::MoreOptionsTypeTable(), static_cast<std::size_t>(operation.more_options_type()),
                             operation.more_options()),
        std::back_inserter(options));
    // At these values they mean that the option is not set.
    std::erase_if(options, [](const Attribute& option) {
        const Argument value = asArgument(option.data);
        return (option.name == "quantized_bias_type" && value.text == "FLOAT32") ||
               ((option.name == "new_height" || option.name == "new_width") && value.integer == 0) ||
               option.name == "composite_attributes_format";
    });
    if (const auto* composite = operation.more_options_as_Composite())
        addCustom(flat::bytes(composite->composite_attributes()), op, options);
    addCustom(operation.custom_offset() > 1 ? bytesAt(file, operation.custom_offset(), operation.custom_size())
                                            : flat::bytes(operation.custom()),
              op, options);
    std::set<std::string> names;
    std::erase_if(options, [&](const Attribute& option) { return !names.insert(option.name).second; });
    return options;
}

} // namespace shapescope::tflite
