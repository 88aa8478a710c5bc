#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <ranges>
#include <vector>

namespace shapescope {

/// A 32-bit index that cannot be mixed up with an index of another kind. The default refers to nothing.
template <typename Tag>
class Id {
public:
    constexpr Id() = default;
    constexpr explicit Id(std::size_t index) : index_(static_cast<std::uint32_t>(index)) {}

    constexpr std::size_t index() const { return index_; }
    constexpr explicit operator bool() const { return index_ != kNone; }
    constexpr auto operator<=>(const Id&) const = default;

private:
    static constexpr std::uint32_t kNone = UINT32_MAX;
    std::uint32_t index_ = kNone;
};

/// A vector that is indexed by one kind of id.
template <typename Key, typename Item>
class IdVector {
public:
    IdVector() = default;
    explicit IdVector(std::size_t count, const Item& item = {}) : items_(count, item) {}

    decltype(auto) operator[](Key id) { return items_[id.index()]; }
    decltype(auto) operator[](Key id) const { return items_[id.index()]; }

    Key add(Item item) {
        items_.push_back(std::move(item));
        return Key(items_.size() - 1);
    }
    void reserve(std::size_t count) { items_.reserve(count); }
    std::size_t size() const { return items_.size(); }
    bool empty() const { return items_.empty(); }
    auto begin() { return items_.begin(); }
    auto end() { return items_.end(); }
    auto begin() const { return items_.begin(); }
    auto end() const { return items_.end(); }

    /// The ids that exist now; items added during the loop are not visited.
    auto ids() const {
        return std::views::iota(std::size_t{0}, size()) | std::views::transform([](std::size_t i) { return Key(i); });
    }

private:
    std::vector<Item> items_;
};

using GraphId = Id<struct GraphTag>;
using NodeId = Id<struct NodeTag>;
using ValueId = Id<struct ValueTag>;
using ScopeId = Id<struct ScopeTag>;
using SymbolId = Id<struct SymbolTag>;

} // namespace shapescope

template <typename Tag>
struct std::hash<shapescope::Id<Tag>> {
    std::size_t operator()(shapescope::Id<Tag> id) const noexcept { return id.index(); }
};
