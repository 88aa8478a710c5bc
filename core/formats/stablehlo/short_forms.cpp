#include "core/formats/stablehlo/short_forms.h"

#include <algorithm>

#include "core/base/text.h"

namespace shapescope::stablehlo {
namespace {

struct Spelling {
    std::string_view operators;
    std::string_view brief;
    std::string_view full;
};

constexpr auto kSpellings = std::to_array<Spelling>({
    {"broadcast_in_dim dynamic_broadcast_in_dim", "dims", "broadcast_dimensions"},
    {"broadcast", "sizes", "broadcast_sizes"},
    {"transpose", "dims", "permutation"},
    {"reverse", "dims", "dimensions"},
    {"concatenate get_dimension_size set_dimension_size", "dim", "dimension"},
    {"iota dynamic_iota", "dim", "iota_dimension"},
    {"dynamic_slice", "sizes", "slice_sizes"},
    {"pad", "low", "edge_padding_low"},
    {"pad", "high", "edge_padding_high"},
    {"pad", "interior", "interior_padding"},
    {"convolution dynamic_conv", "dim_numbers", "dimension_numbers"},
    {"convolution dynamic_conv", "stride", "window_strides"},
    {"convolution dynamic_conv", "pad", "padding"},
    {"convolution dynamic_conv", "lhs_dilate", "lhs_dilation"},
    {"convolution dynamic_conv", "rhs_dilate", "rhs_dilation"},
    {"dot dot_general", "precision", "precision_config"},
    {"fft", "type", "fft_type"},
    {"fft", "length", "fft_length"},
    {"constant", "", "value"},
    {"get_tuple_element", "", "index"},
});

void addText(Operation& operation, std::string_view key, std::string_view text) {
    operation.settings.push_back({key, Argument::ofText(std::string(text))});
}

/// Removes the setting, and returns its items.
std::vector<Argument> takeItems(Operation& operation, std::string_view key) {
    std::vector<Argument> items = operation.setting(key).items;
    std::erase_if(operation.settings, [&](const Setting& each) { return each.key == key; });
    return items;
}

void splitPair(Operation& operation, std::string_view key, std::string_view left, std::string_view right) {
    const std::vector<Argument> sides = takeItems(operation, key);
    if (sides.size() == 2) operation.settings.insert(operation.settings.end(), {{left, sides[0]}, {right, sides[1]}});
}

void splitRanges(Operation& operation) {
    if (std::ranges::count(operation.settings, "", &Setting::key) == 0) return;
    std::array<Argument, 3> parts{Argument::ofList({}), Argument::ofList({}), Argument::ofList({})};
    for (const Argument& range : takeItems(operation, "")) {
        for (std::size_t i = 0; i < parts.size(); ++i)
            parts.at(i).items.push_back(i < range.items.size() ? range.items[i] : Argument::ofInteger(1));
    }
    operation.settings.insert(operation.settings.end(),
                              {{"start_indices", parts[0]}, {"limit_indices", parts[1]}, {"strides", parts[2]}});
}

/// As "b01f_01io->b01f", and with the pads in one list.
void spellConvolution(Operation& operation) {
    constexpr std::array kAfter{"_", "->", ""};
    const std::vector<Argument> layouts = takeItems(operation, "dimension_numbers");
    std::string text;
    for (std::size_t i = 0; i < layouts.size() && layouts.size() == kAfter.size(); ++i) {
        for (const Argument& axis : layouts[i].items)
            text += axis.isNumber() ? std::to_string(axis.integer) : axis.text;
        text += kAfter.at(i);
    }
    if (!text.empty()) addText(operation, "dimension_numbers", text);
    for (Setting& setting : operation.settings) {
        if (setting.key != "padding") continue;
        std::vector<Argument> flat;
        for (const Argument& pair : setting.value.items) flat.insert(flat.end(), pair.items.begin(), pair.items.end());
        setting.value = Argument::ofList(std::move(flat));
    }
}

/// `(%a init: %x), (%b init: %y)`, and likewise its reducer's parameters, are grouped by operand.
template <typename Item>
void ungroupPairs(std::vector<Item>& items) {
    std::vector<Item> ordered;
    for (std::size_t side = 0; side < 2; ++side) {
        for (std::size_t i = side; i < items.size(); i += 2) ordered.push_back(items[i]);
    }
    items = std::move(ordered);
}

void spellReduction(Operation& operation) {
    if (std::ranges::count(operation.words, "init") == 0) return;
    ungroupPairs(operation.operands);
    for (Region& region : operation.regions) ungroupPairs(region.parameters);
    const auto applies = std::ranges::find(operation.words, "applies");
    if (operation.words.end() - applies > 1) addText(operation, "applies", applies[1]);
}

void collapseRegion(Operation& operation) {
    if (operation.regions.size() != 1 || operation.regions[0].operations.size() != 2) return;
    const Region& region = operation.regions[0];
    const Operation& only = region.operations[0];
    const bool takesParameters = std::ranges::equal(only.operands, region.parameters, {}, {}, &Parameter::name);
    if (!takesParameters || !only.settings.empty() || !std::ranges::equal(region.operations[1].operands, only.results))
        return;
    addText(operation, "applies", only.name);
    operation.regions.clear();
}

} // namespace

void normalise(Operation& operation) {
    if (operation.name == "call") operation.name = "func.call";
    const std::string_view dialect = operation.name.substr(0, operation.name.find('.'));
    const std::string_view name = operation.name.substr(operation.name.find('.') + 1);
    if (!operation.symbol.empty())
        addText(operation, name == "custom_call" ? "call_target_name" : "callee", unescaped(operation.symbol));
    if (!hasWord("stablehlo mhlo arith", dialect)) return;
    for (const Spelling& spelling : kSpellings) {
        for (Setting& setting : operation.settings) {
            if (setting.key == spelling.brief && hasWord(spelling.operators, name)) setting.key = spelling.full;
        }
    }
    if (name == "compare" && !operation.words.empty()) addText(operation, "comparison_direction", operation.words[0]);
    if (name == "compare" && operation.words.size() > 1) addText(operation, "compare_type", operation.words[1]);
    if (name == "slice") splitRanges(operation);
    if (name == "convolution" || name == "dynamic_conv") spellConvolution(operation);
    if (name == "reduce") spellReduction(operation);
    if (hasWord("reduce reduce_window scatter all_reduce", name)) collapseRegion(operation);
    if (name != "dot_general") return;
    splitPair(operation, "batching_dims", "lhs_batching_dimensions", "rhs_batching_dimensions");
    splitPair(operation, "contracting_dims", "lhs_contracting_dimensions", "rhs_contracting_dimensions");
}

} // namespace shapescope::stablehlo
