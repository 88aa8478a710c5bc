#pragma once

#include <memory>
#include <utility>

namespace shapescope {

/// A `std::optional` that takes only the room of a pointer while it is empty.
template <typename Item>
class Boxed {
public:
    Boxed() = default;
    Boxed(Item item) : held_(std::make_unique<Item>(std::move(item))) {} // NOLINT(google-explicit-constructor)
    Boxed(const Boxed& other) : held_(other ? std::make_unique<Item>(*other) : nullptr) {}
    Boxed(Boxed&&) noexcept = default;
    ~Boxed() = default;

    Boxed& operator=(Boxed other) noexcept {
        held_ = std::move(other.held_);
        return *this;
    }

    explicit operator bool() const { return held_ != nullptr; }
    Item& operator*() { return *held_; }
    const Item& operator*() const { return *held_; }
    Item* operator->() { return held_.get(); }
    const Item* operator->() const { return held_.get(); }
    Item valueOr(Item otherwise) const { return held_ ? *held_ : std::move(otherwise); }

    template <typename... Arguments>
    Item& emplace(Arguments&&... arguments) {
        held_ = std::make_unique<Item>(std::forward<Arguments>(arguments)...);
        return *held_;
    }
    void reset() { held_.reset(); }

private:
    std::unique_ptr<Item> held_;
};

} // namespace shapescope
