#include "core/formats/pytorch/tensors.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/base/error.h"
#include "core/formats/pytorch/dtypes.h"
#include "core/io/bytes.h"
#include "core/io/input_file.h"
#include "core/model/decode.h"
#include "core/model/remarks.h"

namespace shapescope::pytorch {
namespace {

std::string identityOf(const StoredTensor& tensor) {
    if (!tensor.place || tensor.elementCount() == 0) return {};
    const DataPlace& place = *tensor.place;
    return fmt::format("{} {} {} {} {}", fmt::join(place.entries, "/"), place.offset, infoOf(tensor.dtype).name,
                       fmt::join(tensor.dims, ","), fmt::join(place.strides, ","));
}

/// How many elements lie from its first to its last.
MaybeInt reachOf(const StoredTensor& tensor, const std::vector<Int>& strides) {
    MaybeInt reach = strides.empty() ? tensor.elementCount() : 1;
    for (std::size_t axis = 0; axis < strides.size(); ++axis)
        reach = checkedAdd(reach, checkedMultiply(strides[axis], tensor.dims[axis] - 1));
    return reach;
}

/// The stretch of a file or an entry that a weight's elements lie in.
struct StoredSpan {
    const DataPlace* place = nullptr;
    Int end = 0;
    bool isDense = false; ///< the weight has every byte of it
    ValueId weight = {};

    bool sharesStorage(const StoredSpan& other) const {
        return place->entries == other.place->entries && place->file == other.place->file;
    }
    /// Whatever holds others comes before them.
    bool comesBefore(const StoredSpan& other) const {
        return std::tie(place->entries, place->file, place->offset, other.end, other.isDense) <
               std::tie(other.place->entries, other.place->file, other.place->offset, end, isDense);
    }
};

/// Flags each element of a view, from `start` on. Returns how many were flagged already.
Int flagElements(const StoredTensor& tensor, std::size_t axis, Int start, std::vector<bool>& flags) {
    const std::vector<Int>& strides = tensor.place->strides;
    Int shared = 0;
    if (axis < strides.size()) {
        for (Int i = 0; i < tensor.dims[axis]; ++i)
            shared += flagElements(tensor, axis + 1, start + i * strides[axis], flags);
        return shared;
    }
    const Int length = strides.empty() ? tensor.elementCount().value_or(0) : 1;
    for (Int at = start; at < start + length; ++at) {
        shared += flags.at(static_cast<std::size_t>(at)) ? 1 : 0;
        flags[static_cast<std::size_t>(at)] = true;
    }
    return shared;
}

/// For views of which each starts before the earlier ones end. Those with gaps are compared element by element, as far
/// as `budget` allows.
void markOverlaps(Model& model, std::span<const StoredSpan> views, Int end, Int& budget) {
    const auto tensorAt = [&](const StoredSpan& view) -> const StoredTensor& {
        return *model.values[view.weight].constant;
    };
    const Int bits = infoOf(tensorAt(views.front()).dtype).bits;
    const auto differs = [&](const StoredSpan& view) { return infoOf(tensorAt(view).dtype).bits != bits; };
    if (views.size() < 2 || bits < 8 || std::ranges::any_of(views, differs)) return;
    const auto runsBackwards = [](const StoredSpan& view) {
        return view.place->offset < 0 ||
               std::ranges::any_of(view.place->strides, [](Int stride) { return stride < 0; });
    };
    if (std::ranges::any_of(views, runsBackwards)) return;
    const Int width = bits / 8;
    const Int start = views.front().place->offset;
    const Int length = (end - start) / width + 1;
    MaybeInt work = length;
    for (const StoredSpan& view : views) work = checkedAdd(work, tensorAt(view).elementCount());
    std::vector<bool> flags;
    if (!std::ranges::all_of(views, &StoredSpan::isDense) && work && *work <= budget) {
        budget -= *work;
        flags.resize(static_cast<std::size_t>(length));
    }
    Int covered = start;
    for (const StoredSpan& view : views) {
        Int shared = 0;
        if (!flags.empty()) {
            shared = flagElements(tensorAt(view), 0, (view.place->offset - start) / width, flags);
        } else if (view.isDense) {
            shared = (covered - view.place->offset) / width;
            covered = view.end;
        }
        if (shared > 0) markSharedElements(model.values[view.weight], shared);
    }
}

/// `spans` are in order, and none lies within a dense one.
void markAllOverlaps(Model& model, std::span<const StoredSpan> spans) {
    Int budget = Int{1} << 25;
    while (!spans.empty()) {
        std::size_t count = 1;
        Int end = spans.front().end;
        while (count < spans.size() && spans[count].sharesStorage(spans.front()) && spans[count].place->offset < end)
            end = std::max(end, spans[count++].end);
        markOverlaps(model, spans.first(count), end, budget);
        spans = spans.subspan(count);
    }
}

} // namespace

std::vector<Int> sizesOf(const Pickled& record) {
    const Pickled& tuple = record.text == "torch.Size" ? record.item(0) : record;
    std::vector<Int> sizes;
    for (const Pickled* item : tuple.items) {
        if (item->kind != Pickled::Kind::Integer || item->integer < 0 || sizes.size() == ModelBuilder::kMaxRank)
            throw Error("the sizes of a tensor in the pickle are not at most 64 numbers of 0 or more");
        sizes.push_back(item->integer);
    }
    return sizes;
}

void tieViews(Model& model) {
    std::vector<StoredSpan> spans;
    for (const ValueId id : model.values.ids()) {
        const TensorPtr& tensor = model.values[id].constant;
        if (!tensor || !tensor->place || tensor->elementCount() <= 0 || !model.values[id].tiedTo().empty()) continue;
        const MaybeInt reach = reachOf(*tensor, tensor->place->strides);
        const MaybeInt end = checkedAdd(tensor->place->offset, bytesOf(tensor->dtype, reach));
        if (end) spans.push_back({tensor->place.get(), *end, reach == tensor->elementCount(), id});
    }
    std::ranges::stable_sort(spans, &StoredSpan::comesBefore);
    const StoredSpan* holder = nullptr;
    for (const StoredSpan& span : spans) {
        if (holder && holder->sharesStorage(span) && span.end <= holder->end) {
            markTied(model.values[span.weight], model.values[holder->weight].name);
        } else if (span.isDense) {
            holder = &span;
        }
    }
    std::erase_if(spans, [&](const StoredSpan& span) { return !model.values[span.weight].tiedTo().empty(); });
    markAllOverlaps(model, spans);
}

std::vector<Int> unusualStrides(const std::vector<Int>& dims, std::vector<Int> strides) {
    if (strides.size() != dims.size()) return {};
    MaybeInt usual = 1;
    for (std::size_t axis = dims.size(); axis-- > 0; usual = checkedMultiply(usual, dims[axis])) {
        if (dims[axis] > 1 && strides[axis] != usual) return strides;
    }
    return {};
}

std::string folderOf(const std::string& entry) {
    return entry.substr(0, entry.rfind('/') + 1);
}

void readElements(StoredTensor& tensor, const Archive& archive) {
    if (!tensor.place || !tensor.place->strides.empty() || !tensor.wantsElements() ||
        !archive.size(tensor.place->entries.back()))
        return;
    setElements(tensor, archive.read(tensor.place->entries.back(), tensor.place->offset,
                                     bytesOf(tensor.dtype, tensor.elementCount()).value_or(0)));
}

std::shared_ptr<const DataPlace> TensorSource::placeOf(const Pickled& storage, const StoredTensor& tensor,
                                                       Int firstElement, std::vector<Int> strides) {
    const Pickled& name = storage.item(2);
    const std::string key = (name.kind == Pickled::Kind::Integer ? std::to_string(name.integer) : name.text) + suffix_;
    DataPlace place;
    if (archive_) {
        place = {archive_->file(), archive_->within(), 0, archive_->size(folder_ + key)};
        place.entries.push_back(folder_ + key);
    } else if (const auto found = storages_.find(key); found != storages_.end()) {
        place = found->second;
    }
    place.strides = unusualStrides(tensor.dims, std::move(strides));
    const MaybeInt reach = reachOf(tensor, place.strides);
    const MaybeInt needed = tensor.elementCount() == 0 ? 0 : bytesOf(tensor.dtype, checkedAdd(reach, firstElement));
    if (infoOf(tensor.dtype).bits == 0) return nullptr;
    if (firstElement < 0 || !needed || needed > place.length) {
        ++withoutData_;
        return nullptr;
    }
    place.offset = checkedAdd(place.offset, bytesOf(tensor.dtype, firstElement)).value_or(0);
    place.length.reset();
    return std::make_shared<DataPlace>(std::move(place));
}

std::optional<StoredTensor> TensorSource::tensorOf(const Pickled& record) {
    constexpr int kMostWrappers = 8;
    const Pickled* call = &record;
    std::string_view function = record.text;
    for (int wrappers = 0; record.kind == Pickled::Kind::Call && wrappers < kMostWrappers; ++wrappers) {
        if (function == "torch._tensor._rebuild_from_type_v2") { // a subclass, or a tensor with attributes
            function = call->item(0).text;
            call = &call->item(2);
        } else if (function.starts_with("torch._utils._rebuild_parameter") ||
                   function == "torch._utils._rebuild_device_tensor_from_cpu_tensor") {
            call = &call->item(0);
            function = call->text;
        }
    }
    if (record.kind != Pickled::Kind::Call) return std::nullopt;
    if (function == "torch._utils._rebuild_meta_tensor_no_storage")
        return StoredTensor{dtypeFromTorchName(call->item(0).text), sizesOf(call->item(1))};
    if (function == "torch._utils._rebuild_sparse_tensor") {
        const Pickled& parts = call->item(1);
        const std::size_t values =
            parts.item(2).text.starts_with("torch._utils") ? 2 : 1; // after one tensor of indices, or two
        const Pickled& stored = parts.item(values);
        return StoredTensor{dtypeFromTorchName(stored.item(0).item(0).item(1).text),
                            sizesOf(parts.item(values + 1)),
                            {},
                            {},
                            productOf(sizesOf(stored.item(2))).value_or(0)};
    }
    if (!function.starts_with("torch._utils._rebuild_tensor") && function != "torch._utils._rebuild_qtensor")
        return std::nullopt;
    const Pickled& storage = call->item(0).item(0);
    StoredTensor tensor{dtypeFromTorchName((function.ends_with("_v3") ? call->item(6) : storage.item(1)).text),
                        sizesOf(call->item(2))};
    tensor.place = placeOf(storage, tensor, call->item(1).integer, sizesOf(call->item(3)));
    if (function.ends_with("qtensor")) tensor.quantisation = quantisationIn(call->item(4));
    return tensor;
}

std::vector<double> TensorSource::numbersIn(const Pickled& record) {
    constexpr Int kMostChannels = Int{1} << 20;
    if (record.kind == Pickled::Kind::Real) return {record.real};
    if (record.kind == Pickled::Kind::Integer) return {static_cast<double>(record.integer)};
    const std::optional<StoredTensor> tensor =
        record.text.ends_with("_rebuild_tensor_v2") ? tensorOf(record) : std::nullopt;
    const Int count = tensor ? tensor->elementCount().value_or(0) : 0;
    const int width = tensor ? infoOf(tensor->dtype).bits / 8 : 0;
    if (count == 0 || count > kMostChannels || width < 4 || width > 8 || !tensor->place ||
        !tensor->place->strides.empty())
        return {};
    const DataPlace& place = *tensor->place;
    const std::string bytes = archive_ ? archive_->read(place.entries.back(), place.offset, count * width)
                                       : readPart(place.file, place.offset, count * width);
    std::vector<double> numbers;
    for (ByteReader reader(bytes, "the scales"); std::ssize(reader.rest()) >= width;) {
        const Int bits = width == 4 ? reader.read<std::int32_t>() : reader.read<Int>();
        numbers.push_back(
            decodeFloat(tensor->dtype, static_cast<std::uint64_t>(bits)).value_or(static_cast<double>(bits)));
    }
    return numbers;
}

std::shared_ptr<const Quantisation> TensorSource::quantisationIn(const Pickled& parameters) {
    constexpr double kLargestZeroPoint = 0x1p31;
    Quantisation found{numbersIn(parameters.item(1)), {}, parameters.item(3).integer};
    for (const double zeroPoint : numbersIn(parameters.item(2))) {
        // A table of embeddings has real offsets, which are no zero points.
        if (!(std::abs(zeroPoint) < kLargestZeroPoint) || zeroPoint != std::round(zeroPoint)) return nullptr;
        found.zeroPoints.push_back(static_cast<Int>(zeroPoint));
    }
    const auto isFinite = [](double scale) { return std::isfinite(scale); };
    if (found.scales.empty() || !std::ranges::all_of(found.scales, isFinite)) return nullptr;
    return std::make_shared<const Quantisation>(std::move(found));
}

std::optional<StoredTensor> TensorSource::constantOf(const Pickled& record) {
    auto tensor = tensorOf(record);
    if (tensor && archive_) readElements(*tensor, *archive_);
    return tensor;
}

ValueId TensorSource::findWeight(const StoredTensor& tensor) const {
    const auto found = weights_.find(identityOf(tensor));
    return found == weights_.end() ? ValueId() : found->second;
}

ValueId TensorSource::addWeight(ModelBuilder& builder, ValueId id, StoredTensor tensor) {
    const std::string identity = identityOf(tensor);
    const ValueId first = identity.empty() ? id : weights_.try_emplace(identity, id).first->second;
    if (first != id) markTied(builder.model().values[id], builder.model().values[first].name);
    builder.addWeight(id, std::move(tensor));
    return first;
}

void TensorSource::addNotices(ModelBuilder& builder) const {
    if (withoutData_ > 0)
        builder.notice(Severity::Warning, RuleId::MissingWeights,
                       fmt::format("The data of {} is missing or cut short.", counted(withoutData_, "tensor")));
}

} // namespace shapescope::pytorch
