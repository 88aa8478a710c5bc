#pragma once

#include <optional>
#include <span>

#include "core/io/pickle.h"
#include "core/model/argument.h"

namespace shapescope::pytorch {

/// What a variable of a script holds while its graph is being written out.
struct Item {
    enum class Kind : std::uint8_t {
        Unset,
        Plain,  ///< `plain` is a constant, or refers to a value of the graph
        List,   ///< also a tuple; with `keys`, a dict or an object that the script made
        Module, ///< `object`, at the path in `name`
        Global, ///< a function, a class or a namespace, by its dotted `name`
    };

    Kind kind = Kind::Unset;
    Argument plain = {};
    std::vector<Item> items = {};
    std::vector<Argument> keys = {};
    std::string name = {}; ///< of an object that the script made, its class
    const Pickled* object = nullptr;

    static Item of(Argument value) { return {Kind::Plain, std::move(value)}; }
    static Item listOf(std::vector<Item> all) { return {Kind::List, {}, std::move(all)}; }

    bool operator==(const Item&) const = default;
    bool is(Argument::Kind wanted) const { return kind == Kind::Plain && plain.kind == wanted; }
    bool isConstant() const;
    /// Of a constant number or truth value.
    std::optional<bool> truth() const;
    /// How many items it holds, at any depth.
    std::size_t weight() const;
    const Item* at(const Argument& key) const;
    void set(const Argument& key, Item value);
    Argument asArgument() const;
};

/// The result of an operator that needs no node, because all that it looks at is known: `len` of a list that the
/// script spelled out, arithmetic on constants, and the like.
std::optional<Item> foldOperator(std::string_view name, std::span<const Item> arguments);

} // namespace shapescope::pytorch
