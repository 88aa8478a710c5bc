#pragma once

#include <memory>
#include <utility>

namespace shapescope {

/// A field that is `Item()` in nearly all of a million records, and there takes only the room of a pointer. It is
/// copied and compared as a value. Reading never allocates; writing goes through `edit`.
template <typename Item>
class Rare {
public:
    Rare() = default;
    // NOLINTNEXTLINE(google-explicit-constructor): it stands in for the item
    Rare(Item item) : held_(item == blank() ? nullptr : std::make_unique<Item>(std::move(item))) {}
    Rare(const Rare& other) : held_(other.held_ ? std::make_unique<Item>(*other.held_) : nullptr) {}
    Rare(Rare&&) noexcept = default;
    ~Rare() = default;

    Rare& operator=(Rare other) noexcept {
        held_ = std::move(other.held_);
        return *this;
    }

    const Item& operator*() const { return held_ ? *held_ : blank(); }
    const Item* operator->() const { return &**this; }
    operator const Item&() const { return **this; } // NOLINT(google-explicit-constructor)
    bool operator==(const Rare& other) const { return **this == *other; }

    Item& edit() {
        if (!held_) held_ = std::make_unique<Item>();
        return *held_;
    }

private:
    static const Item& blank() {
        static const Item kBlank{};
        return kBlank;
    }

    std::unique_ptr<Item> held_;
};

} // namespace shapescope
