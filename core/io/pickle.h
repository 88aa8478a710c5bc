#pragma once

#include <deque>
#include <string>
#include <vector>

#include "core/base/checked.h"

namespace shapescope {

/// What a pickle would build, as a record of the instructions. Nothing is imported, called or constructed.
struct Pickled {
    enum class Kind : std::uint8_t {
        // clang-format off
        None, Bool, Integer, Real, Text, Bytes, Tuple, List, Dict,
        // clang-format on
        Global,     ///< `text` is "module.name"
        Call,       ///< of the global in `text`, with the arguments in `items`; a new object is one too
        Persistent, ///< a reference to something outside the pickle, described by `items[0]`
    };

    Kind kind = Kind::None;
    Int integer = 0;
    double real = 0;
    std::string text = {};
    std::vector<const Pickled*> items = {};
    std::vector<std::pair<const Pickled*, const Pickled*>> entries = {}; ///< of a dict, or set on a call's result
    const Pickled* state = nullptr;
    /// Where a string's bytes are in the pickle. `text` is empty for Bytes that are too many to be worth a copy.
    Int offset = 0;
    Int length = 0;

    /// The item, or a None past the end.
    const Pickled& item(std::size_t index) const;
    /// The entry with this text for its key; null if there is none.
    const Pickled* entry(std::string_view key) const;
};

/// The records of one pickle. They may refer to each other in cycles, so a walk needs a limit.
class Pickle {
public:
    static constexpr std::size_t kMaxRecords = 8'000'000;

    /// Reads up to the first STOP. Throws Error with the offset if it is damaged.
    explicit Pickle(std::string_view bytes);
    Pickle(const Pickle&) = delete;
    Pickle& operator=(const Pickle&) = delete;
    ~Pickle() = default;

    const Pickled& root() const { return *root_; }
    /// How many bytes it took.
    std::size_t length() const { return length_; }

private:
    std::deque<Pickled> records_;
    const Pickled* root_ = nullptr;
    std::size_t length_ = 0;
};

} // namespace shapescope
