#include "core/formats/gguf/keys.h"

#include "core/base/text.h"

namespace shapescope::gguf {
namespace {

constexpr std::uint32_t kTextType = 8;
constexpr std::uint32_t kArrayType = 9;
constexpr std::uint64_t kItemsInText = 16;
constexpr int kDeepestArray = 8;

/// 0 for a text or an array.
std::uint64_t widthOf(std::uint32_t type) {
    static constexpr auto kWidths = std::to_array<std::uint64_t>({1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8});
    if (type >= kWidths.size()) throw Error(fmt::format("a key has the value type {}, which GGUF does not have", type));
    return kWidths.at(type);
}

void skipItems(ByteReader& reader, std::uint32_t type, std::uint64_t count, int depth) {
    if (depth > kDeepestArray) throw Error("arrays are nested more than 8 deep");
    if (const std::uint64_t width = widthOf(type); width > 0) {
        reader.take(std::min<std::uint64_t>(count, UINT64_MAX / width) * width);
        return;
    }
    for (; count > 0; --count) {
        const std::uint32_t inner =
            type == kArrayType ? reader.read<std::uint32_t>() : 0; // a text is an array of bytes
        skipItems(reader, inner, reader.read<std::uint64_t>(), depth + (type == kArrayType ? 1 : 0));
    }
}

std::string valueText(ByteReader& reader, std::uint32_t type, int depth);

std::string arrayText(ByteReader& reader, int depth) {
    if (depth > kDeepestArray) throw Error("arrays are nested more than 8 deep");
    const auto type = reader.read<std::uint32_t>();
    const auto count = reader.read<std::uint64_t>();
    std::vector<std::string> parts;
    while (parts.size() < std::min(count, kItemsInText))
        parts.push_back(type == kTextType ? '"' + valueText(reader, type, depth) + '"'
                                          : valueText(reader, type, depth + 1));
    skipItems(reader, type, count - parts.size(), depth);
    if (count > kItemsInText) parts.push_back(fmt::format("… {} in all", withThousands(static_cast<Int>(count))));
    return "[" + joined(parts, ", ") + "]";
}

std::string valueText(ByteReader& reader, std::uint32_t type, int depth) {
    widthOf(type);
    // clang-format off
    switch (type) {
        case 0: return fmt::to_string(reader.read<std::uint8_t>());
        case 1: return fmt::to_string(reader.read<std::int8_t>());
        case 2: return fmt::to_string(reader.read<std::uint16_t>());
        case 3: return fmt::to_string(reader.read<std::int16_t>());
        case 4: return fmt::to_string(reader.read<std::uint32_t>());
        case 5: return fmt::to_string(reader.read<std::int32_t>());
        case 6: return fmt::to_string(reader.read<float>());
        case 7: return fmt::to_string(reader.read<std::uint8_t>() != 0);
        case kTextType: return std::string(readText(reader));
        case kArrayType: return arrayText(reader, depth);
        case 10: return fmt::to_string(reader.read<std::uint64_t>());
        case 11: return fmt::to_string(reader.read<std::int64_t>());
        default: return fmt::to_string(reader.read<double>());
    }
    // clang-format on
}

/// Keeps the array's bytes as they are, and where each item starts if their sizes differ.
MetadataList listOf(std::string name, std::string_view array) {
    ByteReader reader(array, "an array");
    const auto type = reader.read<std::uint32_t>();
    const auto count = reader.read<std::uint64_t>();
    const std::size_t first = reader.position();
    auto starts = std::make_shared<std::vector<std::size_t>>();
    while (widthOf(type) == 0 && starts->size() < count) {
        starts->push_back(reader.position());
        skipItems(reader, type, 1, 0);
    }
    return {std::move(name), count, [=, bytes = std::make_shared<const std::string>(array)](std::size_t index) {
                ByteReader item(std::string_view(*bytes).substr(starts->empty() ? first + index * widthOf(type)
                                                                                : starts->at(index)),
                                "an array");
                return valueText(item, type, 1);
            }};
}

} // namespace

std::string_view readText(ByteReader& reader) {
    return reader.take(reader.read<std::uint64_t>());
}

Key readKey(ByteReader& reader) {
    Key key{std::string(readText(reader)), {}};
    const auto type = reader.read<std::uint32_t>();
    const std::string_view from = reader.rest();
    key.text = valueText(reader, type, 0);
    const std::string_view value = from.substr(0, from.size() - reader.rest().size());
    if (type == kArrayType &&
        ByteReader(value.substr(sizeof(std::uint32_t)), "an array").read<std::uint64_t>() > kItemsInText)
        key.list = listOf(key.name, value);
    return key;
}

} // namespace shapescope::gguf
