#pragma once

#include "core/base/boxed.h"

namespace shapescope {

/// A field that is `Item()` in nearly all of a million records, and there takes only the room of a pointer. It is
/// copied and compared as a value. Reading never allocates; writing goes through `edit`.
template <typename Item>
class Rare {
public:
    Rare() = default;
    Rare(Item item) { // NOLINT(google-explicit-constructor): it stands in for the item
        if (item != blank()) held_ = std::move(item);
    }

    const Item& operator*() const { return held_ ? *held_ : blank(); }
    const Item* operator->() const { return &**this; }
    operator const Item&() const { return **this; } // NOLINT(google-explicit-constructor)
    bool operator==(const Rare& other) const { return **this == *other; }

    Item& edit() { return held_ ? *held_ : held_.emplace(); }

private:
    static const Item& blank() {
        static const Item kBlank{};
        return kBlank;
    }

    Boxed<Item> held_;
};

} // namespace shapescope
