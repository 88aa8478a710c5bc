#include "core/io/flat_buffer.h"

#include <algorithm>
#include <span>

namespace shapescope::flat {
namespace {

bool isAmidZeros(std::string_view bytes, const char* place) {
    constexpr std::size_t kReach = 32;
    const auto at = static_cast<std::size_t>(place - bytes.data());
    return bytes.substr(at - std::min(at, kReach), 2 * kReach).find_first_not_of('\0') == std::string_view::npos;
}

} // namespace

const flatbuffers::TypeTable* typeOfMember(const flatbuffers::TypeTable& choices, std::size_t choice) {
    // A union with gaps lists its members' numbers.
    if (const std::span numbers(choices.values, choices.values ? choices.num_elems : 0); !numbers.empty())
        choice = static_cast<std::size_t>(std::ranges::find(numbers, static_cast<Int>(choice)) - numbers.begin());
    return choice == 0 || choice >= choices.num_elems ? nullptr
                                                      : choices.type_refs[choices.type_codes[choice].sequence_ref]();
}

const void* firstZeroed(std::string_view bytes, const flatbuffers::Table* table, const flatbuffers::TypeTable* type) {
    if (!table || !type || type->st != flatbuffers::ST_TABLE) return nullptr;
    if (flatbuffers::ReadScalar<flatbuffers::voffset_t>(table->GetVTable()) < 2 * sizeof(flatbuffers::voffset_t))
        return table->GetVTable();
    const void* found = nullptr;
    for (flatbuffers::voffset_t i = 0; i < type->num_elems && !found; ++i) {
        const flatbuffers::TypeCode code = type->type_codes[i];
        const flatbuffers::voffset_t field = flatbuffers::FieldIndexToOffset(i);
        if (code.base_type == flatbuffers::ET_STRING && code.is_repeating == 0) {
            const auto* string = table->GetPointer<const flatbuffers::String*>(field);
            if (string && string->size() == 0 && isAmidZeros(bytes, string->c_str())) return string;
        }
        if (code.base_type != flatbuffers::ET_SEQUENCE) continue;
        const flatbuffers::TypeTable* inner = type->type_refs[code.sequence_ref]();
        if (inner->st == flatbuffers::ST_UNION)
            inner = typeOfMember(*inner, table->GetField<std::uint8_t>(flatbuffers::FieldIndexToOffset(i - 1), 0));
        if (!inner || inner->st != flatbuffers::ST_TABLE) continue;
        if (code.is_repeating == 0) {
            found = firstZeroed(bytes, table->GetPointer<const flatbuffers::Table*>(field), inner);
            continue;
        }
        for (const flatbuffers::Table* item :
             items(table->GetPointer<const flatbuffers::Vector<flatbuffers::Offset<flatbuffers::Table>>*>(field)))
            found = found ? found : firstZeroed(bytes, item, inner);
    }
    return found;
}

} // namespace shapescope::flat
