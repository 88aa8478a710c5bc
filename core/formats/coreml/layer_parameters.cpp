#include <fmt/format.h>
#include <cmath>

#include "core/base/error.h"
#include "core/formats/coreml/layer_schema.h"
#include "core/formats/coreml/records.h"
#include "core/model/decode.h"

// The kinds of field in a schema, with what follows them between slashes:
//   real, text, list, reals   plain values
//   item                      one more number of a list
//   enum/A/B                  the names of its values
//   borders                   top, bottom, left and right
//   message/Fields/word       the fields of that message join the layer's, and the setting becomes the word, if any
//   weights/a/b               a tensor whose sizes are those settings
//   network                   a nested NeuralNetwork

namespace shapescope::coreml {
namespace {

struct Field {
    std::string name;
    std::string_view kind = {};
    std::vector<std::string_view> details = {};
};

std::map<Int, Field> fieldsFrom(std::string_view schema) {
    std::map<Int, Field> fields;
    for (const std::string_view word : words(schema)) {
        const std::vector<std::string_view> parts = split(word, ':');
        Field& field = fields[parseInt(parts[0]).value_or(0)] = {std::string(parts[1])};
        if (parts.size() < 3) continue;
        field.details = split(parts[2], '/');
        field.kind = field.details.front();
        field.details.erase(field.details.begin());
    }
    return fields;
}

Argument realFrom(double number) {
    return std::isfinite(number) ? Argument::ofReal(shortestDouble(static_cast<float>(number)))
                                 : Argument::ofText(fmt::format("{}", number));
}

class ParameterReader {
public:
    ParameterReader(std::string kind, Workshop& shop) : shop_(shop), found_{std::move(kind)} {}

    LayerParameters read(std::string_view bytes, std::string_view schema) {
        readMessage(bytes, schema);
        if (found_.kind == "convolution" && setting("kernelSize").items.empty()) append("kernelSize", {3, 3});
        UniqueNames names;
        for (const auto& [field, record] : weights_) {
            if (std::optional<StoredTensor> tensor = tensorFrom(record, sizesOf(field)))
                found_.weights.emplace_back(names.make(field.name), std::move(*tensor));
        }
        std::erase_if(found_.settings, [](const auto& each) { return each.second == Argument(); });
        return std::move(found_);
    }

private:
    Argument& setting(std::string_view name) {
        auto& all = found_.settings;
        const auto known = std::ranges::find(all, name, &std::pair<std::string, Argument>::first);
        return known == all.end() ? all.emplace_back(name, Argument()).second : known->second;
    }

    void append(std::string_view name, const std::vector<Int>& numbers) {
        Argument& list = setting(name);
        list.kind = Argument::Kind::List;
        for (const Int number : numbers) list.items.push_back(Argument::ofInteger(number));
    }

    void readMessage(std::string_view bytes, std::string_view schema) {
        const std::map<Int, Field> fields = fieldsFrom(schema);
        for (const auto& [number, field] : fields) {
            if (field.kind == "enum") setting(field.name) = Argument::ofText(std::string(field.details.front()));
        }
        for (Message message(bytes); message.next();) {
            if (const auto field = fields.find(message.field()); field != fields.end())
                readField(field->second, message);
        }
    }

    void readField(const Field& field, Message& message) {
        constexpr std::size_t kMostWeights = 1000;
        if (field.kind.empty()) setting(field.name) = Argument::ofInteger(message.integer());
        if (field.kind == "real") setting(field.name) = realFrom(message.real());
        if (field.kind == "text") setting(field.name) = Argument::ofText(shortened(message.bytes(), 400));
        if (field.kind == "network") found_.networks[field.name] = message.bytes();
        if (field.kind == "weights") weights_.emplace_back(field, message.bytes());
        if (weights_.size() > kMostWeights) throw Error("a layer has more than 1,000 weights");
        if (field.kind == "list" || field.kind == "item") {
            std::vector<Int> numbers;
            message.appendIntegers(numbers);
            append(field.name, numbers);
        } else if (field.kind == "reals") {
            std::vector<double> numbers;
            message.appendFloats(numbers);
            append(field.name, {});
            for (const double number : numbers) setting(field.name).items.push_back(realFrom(number));
        } else if (field.kind == "enum") {
            const auto position = static_cast<std::size_t>(message.integer());
            setting(field.name) =
                Argument::ofText(std::string(position < field.details.size() ? field.details[position] : "unknown"));
        } else if (field.kind == "borders") {
            for (const std::string_view edges : recordsAt(message.bytes(), 10))
                append(field.name, {integerAt(edges, 1), integerAt(edges, 2)});
        } else if (field.kind == "message") {
            if (field.details.size() > 1) setting(field.name) = Argument::ofText(std::string(field.details[1]));
            readMessage(message.bytes(), fieldsOfMessage(field.details[0]));
        }
    }

    std::vector<Int> sizesOf(const Field& weight) {
        std::vector<Int> sizes;
        for (const std::string_view name : weight.details) {
            const Argument given = setting(name);
            for (const Argument& size : given.isNumber() ? std::vector{given} : given.items)
                sizes.push_back(size.integer);
        }
        if (!found_.kind.starts_with("convolution") || sizes.size() < 2) return sizes;
        const Int groups = std::max<Int>(setting("nGroups").integer, 1);
        const bool isTransposed = setting("isDeconvolution").integer != 0;
        if (isTransposed) std::swap(sizes[0], sizes[1]);
        if (isTransposed || found_.kind == "convolution3d") sizes[1] /= groups;
        return sizes;
    }

    /// Nothing if it is empty. It is a vector unless it has as many elements as `sizes` say.
    std::optional<StoredTensor> tensorFrom(std::string_view record, std::vector<Int> sizes) const {
        const Int bits = integerAt(recordAt(record, 40), 1);
        const DType packed = findDType(fmt::format("uint{}", bits));
        const std::map<std::uint32_t, DType> fields{{1, DType::Float32},
                                                    {2, DType::Float16},
                                                    {30, packed == DType::Unknown ? DType::UInt8 : packed},
                                                    {31, DType::Int8}};
        for (const auto& [number, dtype] : fields) {
            const std::string_view bytes = recordAt(record, number);
            if (bytes.empty()) continue;
            const bool fits = !sizes.empty() && bytesOf(dtype, productOf(sizes)) == std::ssize(bytes);
            StoredTensor tensor{dtype,
                                fits ? std::move(sizes) : std::vector{std::ssize(bytes) * 8 / infoOf(dtype).bits}};
            // Narrower elements are packed from the top of each byte, unlike those of any other format.
            if (infoOf(dtype).bits >= 8) shop_.placeInFile(tensor, bytes);
            return tensor;
        }
        return std::nullopt;
    }

    Workshop& shop_;
    LayerParameters found_;
    std::vector<std::pair<Field, std::string_view>> weights_;
};

} // namespace

LayerParameters parametersFrom(std::uint32_t number, std::string_view bytes, Workshop& shop) {
    const auto [name, schema] = schemaOfLayer(number);
    return ParameterReader(name.empty() ? fmt::format("layer{}", number) : std::string(name), shop).read(bytes, schema);
}

} // namespace shapescope::coreml
