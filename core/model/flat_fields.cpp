#include "core/model/flat_fields.h"

#include "core/io/flat_buffer.h"
#include "core/model/decode.h"

namespace shapescope::flat {
namespace {

template <typename Number>
std::optional<Argument> numbersOf(const flatbuffers::Table& table, flatbuffers::voffset_t field, bool repeats,
                                  Int fallback) {
    const auto one = [](Number number) {
        if constexpr (std::is_floating_point_v<Number>) {
            return Argument::ofReal(shortestDouble(number));
        } else {
            return Argument::ofInteger(number);
        }
    };
    if (!repeats) return one(table.GetField<Number>(field, static_cast<Number>(fallback)));
    Argument list{Argument::Kind::List};
    for (const Number number : items(table.GetPointer<const flatbuffers::Vector<Number>*>(field)))
        list.items.push_back(one(number));
    return list;
}

std::optional<Argument> valueOf(const flatbuffers::Table& table, flatbuffers::voffset_t field,
                                flatbuffers::TypeCode code, Int fallback) {
    const bool repeats = code.is_repeating != 0;
    switch (code.base_type) {
        case flatbuffers::ET_BOOL:
            return repeats ? std::nullopt
                           : std::optional(Argument::ofBool(
                                 table.GetField<std::uint8_t>(field, static_cast<std::uint8_t>(fallback)) != 0));
        case flatbuffers::ET_CHAR:
            return numbersOf<std::int8_t>(table, field, repeats, fallback);
        case flatbuffers::ET_INT:
            return numbersOf<std::int32_t>(table, field, repeats, fallback);
        case flatbuffers::ET_UINT:
            return numbersOf<std::uint32_t>(table, field, repeats, fallback);
        case flatbuffers::ET_LONG:
            return numbersOf<std::int64_t>(table, field, repeats, fallback);
        case flatbuffers::ET_FLOAT:
            return numbersOf<float>(table, field, repeats, fallback);
        case flatbuffers::ET_STRING:
            return repeats ? std::nullopt
                           : std::optional(Argument::ofText(text(table.GetPointer<const flatbuffers::String*>(field))));
        default:
            return std::nullopt;
    }
}

} // namespace

std::vector<Attribute> fieldsOfMember(const flatbuffers::TypeTable& choices, std::size_t choice, const void* table,
                                      const std::function<Int(std::string_view field)>& defaultOf) {
    std::vector<Attribute> fields;
    if (!table || !typeOfMember(choices, choice)) return fields;
    const flatbuffers::TypeTable& type = *typeOfMember(choices, choice);
    for (std::size_t i = 0; i < type.num_elems; ++i) {
        const flatbuffers::TypeCode code = type.type_codes[i];
        auto value = valueOf(*static_cast<const flatbuffers::Table*>(table),
                             flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(i)), code,
                             defaultOf ? defaultOf(type.names[i]) : 0);
        if (!value) continue;
        const flatbuffers::TypeTable* names =
            code.sequence_ref >= 0 && code.is_repeating == 0 ? type.type_refs[code.sequence_ref]() : nullptr;
        if (names && value->position() < names->num_elems) value = Argument::ofText(names->names[value->position()]);
        fields.push_back({type.names[i], asAttribute(std::move(*value))});
    }
    return fields;
}

} // namespace shapescope::flat
