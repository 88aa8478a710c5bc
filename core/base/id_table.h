#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace shapescope {

/// A hash table that holds only ids; the caller knows the key of each. With a few hundred thousand names, the pointers
/// of std::unordered_map cost more in cache misses than all the rest of reading a file.
template <typename Key>
class IdTable {
public:
    /// The id for which `matches` holds, or an empty one.
    template <typename Matches>
    Key find(std::size_t hash, Matches matches) const {
        return slots_[probe(hash, matches)].id;
    }

    /// The same, as a place to put a new id in. It is valid until the next call.
    template <typename Matches>
    Key& place(std::size_t hash, Matches matches) {
        reserve(used_ + 1);
        Slot& slot = slots_[probe(hash, matches)];
        used_ += slot.id ? 0 : 1;
        slot.hash = static_cast<std::uint32_t>(hash);
        return slot.id;
    }

    void reserve(std::size_t count) {
        if (2 * count <= slots_.size()) return;
        for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(std::bit_ceil(2 * count)))) {
            if (slot.id) slots_[probe(slot.hash, [](Key) { return false; })] = slot;
        }
    }

private:
    struct Slot {
        std::uint32_t hash = 0;
        Key id = {};
    };

    template <typename Matches>
    std::size_t probe(std::size_t hash, Matches matches) const {
        const auto low = static_cast<std::uint32_t>(hash);
        std::size_t at = low & (slots_.size() - 1);
        while (slots_[at].id && (slots_[at].hash != low || !matches(slots_[at].id)))
            at = (at + 1) & (slots_.size() - 1);
        return at;
    }

    std::vector<Slot> slots_ = std::vector<Slot>(8);
    std::size_t used_ = 0;
};

} // namespace shapescope
