#pragma once

#include <functional>

#include "core/formats/pytorch/script_item.h"
#include "core/model/types.h"

// Packed parameters: the objects in which quantised and mobile operators keep their weight, bias and settings. Here
// such an object is an Item with a field for each, and a call gets those fields as arguments of its own.

namespace shapescope::pytorch {

/// How the parts of a pickled object are read.
struct PartReader {
    std::function<Item(const Pickled& record, const std::string& name)> item;
    /// The elements of a small tensor of integers, which does not become a weight. Empty for anything else.
    std::function<std::vector<Int>(const Pickled& record)> integers;
};

/// Typed lists and dicts are wrapped in a call that restores their type.
const Pickled& untagged(const Pickled& record);
/// "encoder.weight", or "weight" in the root.
std::string memberPath(std::string_view path, std::string_view name);

/// Whether it is an object of a class that PyTorch or an extension defines in C++.
bool isNativeObject(const Pickled& record);
/// For a class that is not known, its state as it is.
Item readNativeObject(const Pickled& record, const PartReader& parts);
/// The result of an operator that only packs its arguments; nothing for any other.
std::optional<Item> foldPacking(std::string_view op, std::span<const Item> arguments);

bool isPacked(const Item& item);
/// A list of the packed cells of a recurrent layer as one list of their tensors. Any other item stays as it is.
Item withCellsUnpacked(const Item& item);

} // namespace shapescope::pytorch
