#include "core/formats/pytorch/script_packed.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/text.h"

namespace shapescope::pytorch {
namespace {

constexpr std::string_view kNativePrefix = "__torch__.torch.classes.";
constexpr std::string_view kPackedClass = "packed parameters";
constexpr std::string_view kCellClass = "packed cell";

/// In the order of both a pickled state and the arguments of the packing operator.
constexpr std::string_view kLinearFields = "weight bias output_min output_max";
constexpr std::string_view kConvolutionFields = "weight bias stride padding dilation groups output_min output_max";
constexpr std::string_view kTransposedFields =
    "weight bias stride padding output_padding dilation groups output_min output_max";

Item emptyPack() {
    return {.kind = Item::Kind::List, .name = std::string(kPackedClass)};
}

void setField(Item& pack, std::string_view name, Item value) {
    pack.set(Argument::ofText(std::string(name)), std::move(value));
}

std::string_view fieldsFor(std::string_view name) {
    const std::string lower = asciiLower(name);
    if (lower.find("transpose") != std::string::npos) return kTransposedFields;
    return lower.find("conv") == std::string::npos ? kLinearFields : kConvolutionFields;
}

Item readFields(const Pickled& state, std::string_view fields, const PartReader& parts, std::string_view suffix = "") {
    Item pack = emptyPack();
    const std::vector<std::string_view> names = words(fields);
    for (std::size_t i = 0; i < std::min(names.size(), state.items.size()); ++i)
        setField(pack, names[i], parts.item(state.item(i), fmt::format("{}{}", names[i], suffix)));
    return pack;
}

/// `numbers` are the count of spatial axes, four settings for each axis, the groups, and flags.
void setConvolutionSettings(Item& pack, const std::vector<Int>& numbers) {
    const std::vector<std::string_view> settings = words("stride padding dilation output_padding");
    const Int rank = numbers.empty() ? 0 : numbers[0];
    if (rank < 1 || rank > 3 || std::ssize(numbers) != 4 * rank + 3) {
        setField(pack, "stride", Item::of(Argument::ofText("unreadable")));
        return;
    }
    std::size_t next = 1;
    for (const std::string_view name : settings) {
        Item list = Item::listOf({});
        while (std::ssize(list.items) < rank) list.items.push_back(Item::of(Argument::ofInteger(numbers[next++])));
        setField(pack, name, std::move(list));
    }
    setField(pack, "groups", Item::of(Argument::ofInteger(numbers[next])));
}

/// The state has had three layouts, which its first item tells apart.
Item readQuantisedConvolution(const Pickled& state, const PartReader& parts) {
    Item pack = emptyPack();
    std::vector<Int> numbers;
    const Pickled& second = untagged(state.item(1));
    const Pickled& third = untagged(state.item(2));
    if (state.item(0).kind == Pickled::Kind::Text) {
        setField(pack, "weight", parts.item(second.item(1), "weight"));
        setField(pack, "bias", parts.item(third.item(0), "bias"));
        numbers = parts.integers(second.item(0));
    } else if (state.item(0).kind == Pickled::Kind::Integer) {
        setField(pack, "weight", parts.item(third.item(1), "weight"));
        setField(pack, "bias", parts.item(third.item(2), "bias"));
        for (const Pickled* number : second.items) numbers.push_back(number->integer);
    } else {
        pack = readFields(state, "weight bias", parts);
    }
    setConvolutionSettings(pack, numbers);
    return pack;
}

/// The last item of its state has the packed products of the input and of the hidden state.
Item readCell(const Pickled& state, const PartReader& parts) {
    constexpr std::size_t kProducts = 4;
    Item cell{.kind = Item::Kind::List, .name = std::string(kCellClass)};
    const Pickled& products = untagged(state.item(kProducts));
    for (std::size_t i = 0; i < 2; ++i) {
        const Pickled* product = products.item(i).state;
        if (!product) return parts.item(state, "state");
        for (Item& tensor : readFields(*product, "weight bias", parts, i == 0 ? "_ih" : "_hh").items) {
            if (tensor.is(Argument::Kind::Input)) cell.items.push_back(std::move(tensor));
        }
    }
    return cell;
}

} // namespace

const Pickled& untagged(const Pickled& record) {
    const bool isTagged = record.kind == Pickled::Kind::Call && record.text.starts_with("torch.jit._pickle.");
    return isTagged ? record.item(0) : record;
}

std::string memberPath(std::string_view path, std::string_view name) {
    return shortened(fmt::format("{}{}{}", path, path.empty() ? "" : ".", name), 1000);
}

bool isNativeObject(const Pickled& record) {
    return record.kind == Pickled::Kind::Call && record.text.starts_with(kNativePrefix);
}

Item readNativeObject(const Pickled& record, const PartReader& parts) {
    if (!record.state) return Item::of(Argument::ofText(record.text));
    const Pickled& state = *record.state;
    const std::string_view type = std::string_view(record.text).substr(kNativePrefix.size());
    if (type.starts_with("xnnpack.") || type == "quantized.LinearPackedParamsBase")
        return readFields(state, fieldsFor(type), parts);
    if (type.starts_with("quantized.Conv")) return readQuantisedConvolution(state, parts);
    if (type == "quantized.EmbeddingPackedParamsBase") return readFields(untagged(state.item(1)), "weight", parts);
    if (type == "rnn.CellParamsBase") return readCell(state, parts);
    return parts.item(state, "state");
}

std::optional<Item> foldPacking(std::string_view op, std::span<const Item> arguments) {
    const bool isOwn = op.starts_with("quantized::") || op.starts_with("prepacked::");
    const bool packs = op.ends_with("_prepack") || op.ends_with("_prepack_fp16");
    const bool givesTensor = op.find("::embedding_bag_") != std::string_view::npos && !op.ends_with("bag_prepack");
    if (!isOwn || !packs || givesTensor) return std::nullopt;
    Item pack = emptyPack();
    const std::vector<std::string_view> names = words(fieldsFor(op));
    for (std::size_t i = 0; i < std::min(names.size(), arguments.size()); ++i) setField(pack, names[i], arguments[i]);
    return pack;
}

bool isPacked(const Item& item) {
    return item.kind == Item::Kind::List && item.name == kPackedClass && item.keys.size() == item.items.size();
}

Item withCellsUnpacked(const Item& item) {
    if (item.items.empty() || item.items[0].name != kCellClass) return item;
    Item tensors = Item::listOf({});
    for (const Item& cell : item.items) tensors.items.insert(tensors.items.end(), cell.items.begin(), cell.items.end());
    return tensors;
}

} // namespace shapescope::pytorch
