#pragma once

#include <fmt/format.h>
#include <bit>
#include <cstring>
#include <string_view>

#include "core/base/checked.h"
#include "core/base/error.h"

namespace shapescope {

static_assert(std::endian::native == std::endian::little, "numbers in files are copied as they are");

/// Reads little-endian numbers and runs of bytes in order. Throws Error, with the offset, where the bytes end.
class ByteReader {
public:
    /// `what` names the bytes in an error: "the pickle".
    ByteReader(std::string_view bytes, std::string_view what) : bytes_(bytes), what_(what) {}

    std::size_t position() const { return position_; }
    std::string_view rest() const { return bytes_.substr(position_); }

    std::string_view take(std::uint64_t count) {
        if (count > rest().size()) {
            throw Error(fmt::format("{} is cut short or damaged: at byte {} it needs {} more, but has {}", what_,
                                    position_, count, rest().size()));
        }
        position_ += count;
        return bytes_.substr(position_ - count, count);
    }

    template <typename Number>
    Number read() {
        Number number{};
        std::memcpy(&number, take(sizeof(Number)).data(), sizeof(Number));
        return number;
    }

private:
    std::string_view bytes_;
    std::string_view what_;
    std::size_t position_ = 0;
};

} // namespace shapescope
