#include "core/formats/pytorch/script_item.h"

#include <algorithm>

namespace shapescope::pytorch {
namespace {

Item truthItem(bool holds) {
    return Item::of(Argument::ofBool(holds));
}

std::optional<Item> foldIntegers(std::string_view name, Int a, Int b) {
    const MaybeInt result = name == "add"                    ? checkedAdd(a, b)
                            : name == "sub"                  ? checkedAdd(a, -b)
                            : name == "mul"                  ? checkedMultiply(a, b)
                            : name == "floordiv" && b != 0   ? MaybeInt(floorDivide(a, b))
                            : name == "remainder" && b != 0  ? checkedAdd(a, checkedMultiply(floorDivide(a, b), -b))
                            : name == "min" || name == "max" ? MaybeInt((name == "min") == (a < b) ? a : b)
                                                             : std::nullopt;
    return result ? std::optional(Item::of(Argument::ofInteger(*result))) : std::nullopt;
}

std::optional<Item> foldPair(std::string_view name, const Item& a, const Item& b) {
    if (a.kind == Item::Kind::List && b.kind == Item::Kind::List && name == "add") {
        Item both = a;
        both.items.insert(both.items.end(), b.items.begin(), b.items.end());
        return both;
    }
    if (name == "__contains__" && a.kind == Item::Kind::List && b.isConstant() && (!a.keys.empty() || a.isConstant()))
        return truthItem(a.keys.empty() ? std::ranges::count(a.items, b) > 0 : a.at(b.plain) != nullptr);
    if (!a.isConstant() || !b.isConstant()) return std::nullopt;
    if (!a.truth() || !b.truth())
        return name == "eq" || name == "ne" ? std::optional(truthItem((a == b) == (name == "eq"))) : std::nullopt;
    const double x = a.plain.asReal();
    const double y = b.plain.asReal();
    if (name == "eq" || name == "ne") return truthItem((x == y) == (name == "eq"));
    if (name == "lt" || name == "ge") return truthItem((x < y) == (name == "lt"));
    if (name == "gt" || name == "le") return truthItem((x > y) == (name == "gt"));
    if (a.is(Argument::Kind::Bool) && (name == "__and__" || name == "__or__"))
        return (name == "__and__") == (x != 0) ? b : a;
    return a.is(Argument::Kind::Integer) && b.is(Argument::Kind::Integer)
               ? foldIntegers(name, a.plain.integer, b.plain.integer)
               : std::nullopt;
}

std::optional<Item> foldSlice(std::span<const Item> arguments) {
    const std::vector<Item>& items = arguments[0].items;
    std::array<Int, 3> bounds{0, std::ssize(items), 1};
    for (std::size_t i = 1; i < std::min(arguments.size(), bounds.size() + 1); ++i) {
        if (arguments[i].is(Argument::Kind::None)) continue;
        if (!arguments[i].is(Argument::Kind::Integer)) return std::nullopt;
        const Int bound = arguments[i].plain.integer;
        bounds.at(i - 1) =
            i == 3 ? bound : std::clamp<Int>(bound < 0 ? bound + std::ssize(items) : bound, 0, std::ssize(items));
    }
    if (bounds[2] != 1) return std::nullopt;
    return Item::listOf({items.begin() + bounds[0], items.begin() + std::max(bounds[0], bounds[1])});
}

} // namespace

bool Item::isConstant() const {
    return kind == Kind::List ? std::ranges::all_of(items, &Item::isConstant)
                              : kind == Kind::Plain && plain.kind != Argument::Kind::Input;
}

std::optional<bool> Item::truth() const {
    return kind == Kind::Plain && plain.isNumber() ? std::optional(plain.asReal() != 0) : std::nullopt;
}

std::size_t Item::weight() const {
    std::size_t total = 1;
    for (const Item& item : items) total += item.weight();
    return total;
}

const Item* Item::at(const Argument& key) const {
    const auto found = std::ranges::find(keys, key);
    if (found != keys.end()) return &items[static_cast<std::size_t>(found - keys.begin())];
    if (key.kind != Argument::Kind::Integer || (!keys.empty() && name.empty())) return nullptr;
    const Int index = key.integer < 0 ? key.integer + std::ssize(items) : key.integer;
    return index >= 0 && index < std::ssize(items) ? &items[static_cast<std::size_t>(index)] : nullptr;
}

void Item::set(const Argument& key, Item value) {
    if (const Item* existing = at(key)) {
        items[static_cast<std::size_t>(existing - items.data())] = std::move(value);
    } else if (keys.size() == items.size()) {
        keys.push_back(key);
        items.push_back(std::move(value));
    }
}

Argument Item::asArgument() const {
    if (kind != Kind::List) return kind == Kind::Plain || kind == Kind::Unset ? plain : Argument::ofText(name);
    Argument list{Argument::Kind::List};
    for (const Item& item : items) list.items.push_back(item.asArgument());
    return list;
}

std::optional<Item> foldOperator(std::string_view name, std::span<const Item> arguments) {
    if (arguments.empty()) return name == "dict" ? std::optional(Item::listOf({})) : std::nullopt;
    const Item& first = arguments[0];
    if (name == "format" || name == "str") return Item::of(Argument::ofText(first.plain.text));
    if (name == "device" && first.is(Argument::Kind::Text)) return first;
    if (first.kind == Item::Kind::List) {
        if (name == "len") return Item::of(Argument::ofInteger(std::ssize(first.items)));
        if (name == "list" || name == "copy" || name == "values") return Item::listOf(first.items);
        if (name == "slice") return foldSlice(arguments);
        if (name == "dict" && first.items.empty()) return first;
    }
    if (const auto holds = first.truth(); holds && arguments.size() == 1) {
        if (name == "__not__" || name == "Bool") return truthItem(*holds == (name == "Bool"));
        if (name == "Float") return Item::of(Argument::ofReal(first.plain.asReal()));
        if (name == "neg" && first.is(Argument::Kind::Integer))
            return Item::of(Argument::ofInteger(-first.plain.integer));
    }
    return arguments.size() == 2 ? foldPair(name, first, arguments[1]) : std::nullopt;
}

} // namespace shapescope::pytorch
