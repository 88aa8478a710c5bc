#pragma once

#include <flatbuffers/flatbuffers.h>
#include <fmt/format.h>
#include <ranges>
#include <string_view>
#include <vector>

#include "core/base/checked.h"
#include "core/base/error.h"

namespace shapescope::flat {

/// Null for none, and for a member that the schema does not have.
const flatbuffers::TypeTable* typeOfMember(const flatbuffers::TypeTable& choices, std::size_t choice);

/// Zeros pass the verifier as a table without fields, although no writer makes one like that, or as an empty
/// string amid more zeros. Null if there is neither.
const void* firstZeroed(std::string_view bytes, const flatbuffers::Table* table, const flatbuffers::TypeTable* type);

/// The root of a FlatBuffer, after its verifier has passed every offset. `what` names it in the Error otherwise.
template <typename Root>
const Root& verified(std::string_view bytes, std::string_view what) {
    constexpr flatbuffers::uoffset_t kMaxDepth = 64;
    const auto size =
        static_cast<flatbuffers::uoffset_t>(std::min<std::size_t>(bytes.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1));
    // A table takes at least four bytes, so more visits than that mean offsets that share their targets on purpose.
    flatbuffers::Verifier verifier(static_cast<const std::uint8_t*>(static_cast<const void*>(bytes.data())), size,
                                   kMaxDepth, size / 4 + 16);
    if (std::bit_cast<std::uintptr_t>(bytes.data()) % alignof(std::uint64_t) != 0 ||
        !verifier.VerifyBuffer<Root>(nullptr))
        throw Error(fmt::format("{} fails FlatBuffers verification: it is damaged, or cut short at byte {}", what,
                                bytes.size()));
    if (const void* zeroed =
            firstZeroed(bytes, flatbuffers::GetRoot<flatbuffers::Table>(bytes.data()), Root::MiniReflectTypeTable()))
        throw Error(fmt::format("{} is damaged: at byte {} it has zeros in place of its contents", what,
                                static_cast<const char*>(zeroed) - bytes.data()));
    return *flatbuffers::GetRoot<Root>(bytes.data());
}

template <typename Item>
std::size_t count(const flatbuffers::Vector<Item>* vector) {
    return vector ? vector->size() : 0;
}

/// An absent vector has none.
template <typename Item>
auto items(const flatbuffers::Vector<Item>* vector) {
    return std::views::iota(std::size_t{0}, count(vector)) | std::views::transform([vector](std::size_t i) {
               return vector->Get(static_cast<flatbuffers::uoffset_t>(i));
           });
}

/// Null, or 0, past the end.
template <typename Item>
auto at(const flatbuffers::Vector<Item>* vector, Int index) -> decltype(vector->Get(0)) {
    if (index < 0 || static_cast<std::size_t>(index) >= count(vector)) return {};
    return vector->Get(static_cast<flatbuffers::uoffset_t>(index));
}

template <typename Item>
std::vector<Int> integers(const flatbuffers::Vector<Item>* vector) {
    std::vector<Int> numbers;
    for (const auto number : items(vector)) numbers.push_back(static_cast<Int>(number));
    return numbers;
}

inline std::string text(const flatbuffers::String* string) {
    return string ? string->str() : std::string();
}

inline std::string_view bytes(const flatbuffers::Vector<std::uint8_t>* vector) {
    return vector ? std::string_view(static_cast<const char*>(static_cast<const void*>(vector->data())), vector->size())
                  : std::string_view();
}

} // namespace shapescope::flat
