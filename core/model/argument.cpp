#include "core/model/argument.h"

#include <algorithm>

#include "core/model/model.h"

namespace shapescope {

bool Argument::onlyNamesInputs() const {
    return kind == Kind::Input ||
           (kind == Kind::List && !items.empty() && std::ranges::all_of(items, &Argument::onlyNamesInputs));
}

Attribute::Data asAttribute(Argument argument) {
    using Kind = Argument::Kind;
    if (argument.kind == Kind::Integer) return argument.integer;
    if (argument.kind == Kind::Real) return argument.real;
    if (argument.kind == Kind::Text) return std::move(argument.text);
    const auto allAre = [&](Kind one, Kind other) {
        return argument.kind == Kind::List && std::ranges::all_of(argument.items, [&](const Argument& item) {
                   return item.kind == one || item.kind == other;
               });
    };
    const auto plain = [&](auto member) {
        std::vector<std::remove_cvref_t<std::invoke_result_t<decltype(member), const Argument&>>> items;
        for (const Argument& item : argument.items) items.push_back(std::invoke(member, item));
        return items;
    };
    if (allAre(Kind::Integer, Kind::Integer)) return plain(&Argument::integer);
    if (allAre(Kind::Integer, Kind::Real)) return plain(&Argument::asReal);
    if (allAre(Kind::Text, Kind::Text)) return plain(&Argument::text);
    return std::make_shared<const Argument>(std::move(argument));
}

Argument asArgument(const Attribute::Data& data) {
    const auto listOf = [](const auto& items, auto convert) {
        Argument list{Argument::Kind::List};
        list.items.reserve(items.size());
        for (const auto& item : items) list.items.push_back(convert(item));
        return list;
    };
    const auto integer = [](Int number) { return Argument::ofInteger(std::max(number, -kMaxInt)); };
    if (const auto* argument = std::get_if<ArgumentPtr>(&data)) return **argument;
    if (const auto* number = std::get_if<Int>(&data)) return integer(*number);
    if (const auto* real = std::get_if<double>(&data)) return Argument::ofReal(*real);
    if (const auto* text = std::get_if<std::string>(&data)) return Argument::ofText(*text);
    if (const auto* numbers = std::get_if<std::vector<Int>>(&data)) return listOf(*numbers, integer);
    if (const auto* reals = std::get_if<std::vector<double>>(&data)) return listOf(*reals, Argument::ofReal);
    if (const auto* texts = std::get_if<std::vector<std::string>>(&data)) return listOf(*texts, Argument::ofText);
    return {};
}

} // namespace shapescope
