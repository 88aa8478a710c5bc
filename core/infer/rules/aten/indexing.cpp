#include "core/infer/engine.h"
#include "core/infer/rules/aten/common.h"
#include "core/infer/shapes/subscript.h"

namespace shapescope::aten {
namespace {

using ArgumentKind = Argument::Kind;
using tensors::Subscript;

Subscript sliceOf(Call& call, const Argument& start, const Argument& stop, const Argument& step) {
    Subscript slice{Subscript::Kind::Slice};
    const auto bound = [&](const Argument& given, const Dim& fallback) {
        if (given.kind == ArgumentKind::None) return fallback;
        const Contents numbers = call.elements(given);
        slice.tensor.fromData = slice.tensor.fromData || call.value(given).fromData;
        return numbers.size() == 1 ? elements::toInteger(numbers[0]) : Dim();
    };
    slice.start = bound(start, 0);
    slice.stop = bound(stop, kMaxInt);
    slice.step = bound(step, 1);
    return slice;
}

/// `[[0, 1], [2, 3]]` as the tensor that it stands for.
TensorType listAsTensor(Call& call, const Argument& list) {
    if (list.kind != ArgumentKind::List) return call.value(list);
    std::vector<TensorType> rows;
    for (const Argument& item : list.items) rows.push_back(listAsTensor(call, item));
    if (rows.empty()) return {DType::Int64, Shape{0}};
    const DType dtype = rows[0].dtype;
    return tensors::stacked(call.ledger(), std::move(rows), 0, dtype);
}

Subscript pythonSubscript(Call& call, const Argument& item) {
    if (item.kind == ArgumentKind::None) return {Subscript::Kind::NewAxis};
    if (item.kind == ArgumentKind::Ellipsis) return {Subscript::Kind::Rest};
    if (item.kind == ArgumentKind::Slice) return sliceOf(call, item.items.at(0), item.items.at(1), item.items.at(2));
    TensorType type = listAsTensor(call, item);
    if (!tensors::shapeOf(type).empty() || type.dtype == DType::Bool || type.dtype == DType::UInt8)
        return {Subscript::Kind::Tensor, std::move(type)};
    if (type.dtype == DType::Unknown) throw Undetermined{"the dtype of an index is unknown"};
    return {Subscript::Kind::Position, {}, contents::largest(type)};
}

/// In `x[…]`, None adds an axis. In ATen's lists of indices it passes one over.
TensorType indexed(Call& call, bool asPython) {
    const Argument& given = call.argument("indices|index");
    std::vector<Subscript> items;
    if (asPython || given.kind == ArgumentKind::List) {
        for (const Argument& item : given.kind == ArgumentKind::List ? given.items : std::vector{given}) {
            items.push_back(asPython                          ? pythonSubscript(call, item)
                            : item.kind == ArgumentKind::None ? sliceOf(call, {}, {}, {})
                                                              : Subscript{Subscript::Kind::Tensor, call.value(item)});
        }
    } else {
        for (TensorType& type : call.tensors("indices")) items.push_back({Subscript::Kind::Tensor, std::move(type)});
    }
    return tensors::subscripted(call.ledger(), call.self(), items);
}

void getItem(Call& call) {
    const TensorType& container = call.self();
    if (container.isTensor() && !container.isNumber) return call.give(indexed(call, true));
    const Argument& given = call.argument("index");
    call.result().dtype = DType::Unknown;
    itemOfList(call, container, given.kind == ArgumentKind::List && given.items.size() == 1 ? given.items[0] : given);
}

void index(Call& call) {
    call.give(indexed(call, false));
}

template <bool AsPython>
void assign(Call& call) {
    likeSelf(call);
    const Shape place = tensors::shapeOf(indexed(call, AsPython));
    const TensorType& values = call.tensor("value|values");
    if (!values.shape || !values.isTensor()) return;
    // The values may have more axes than their place, if those have size 1.
    const std::size_t extra = std::max(values.shape->size(), place.size()) - place.size();
    shapes::stretch(call.ledger(), *values.shape, chain(Shape(extra, 1), place));
}

void slice(Call& call) {
    const TensorType& input = call.self();
    if (input.isNumber ||
        !input.isTensor()) { // TorchScript slices a list with the same operator, which then has no dim
        return itemOfList(call, input,
                          {.kind = ArgumentKind::Slice,
                           .items = {call.argument("dim"), call.argument("start"), call.argument("end")}});
    }
    const Subscript range = sliceOf(call, call.argument("start"), call.argument("end"), call.argument("step"));
    call.shape(1);
    call.give(tensors::sliced(call.ledger(), input, axisOf(call, 0), range.start, range.stop, range.step,
                              range.tensor.fromData));
}

void narrow(Call& call) {
    const std::size_t axis = axisOf(call, 0);
    const Dim& size = call.shape(1)[axis];
    const Dim start = call.number("start");
    const Dim first = provablyAtLeast(-1, start.size) ? start + size : start;
    const Dim length = call.sizes("length").at(0);
    call.ledger().requireAtLeast(size, first + length, "the axis and what is taken from it");
    call.give(tensors::narrowed(call.self(), axis, first, length));
}

void select(Call& call) {
    call.shape(1);
    call.give(tensors::selected(call.ledger(), call.self(), axisOf(call, 0), call.number("index")));
}

void indexSelect(Call& call) {
    if (call.shape().empty()) return likeSelf(call);
    const TensorType indices = tensors::reshaped(call.tensor("index"), {product(call.shape("index"))});
    call.give(tensors::gathered(call.ledger(), call.self(), indices, axisOf(call, 0)));
}

/// Beside its own axis, an index tensor must not reach past the tensor that it goes with.
void requireWithin(Call& call, const Shape& outer, std::optional<std::size_t> except) {
    const Shape& indices = call.shape("index");
    for (std::size_t axis = 0; indices.size() == outer.size() && axis < outer.size() && !product(indices).is(0);
         ++axis) {
        if (axis != except)
            call.ledger().requireAtLeast(outer[axis], indices[axis], "a tensor and the indices beside their axis");
    }
}

void gather(Call& call) {
    call.give(call.shape("index"));
    const std::size_t axis = axisOf(call, 0);
    requireWithin(call, call.shape(), axis);
    if (!call.shape().empty()) tensors::requireIndices(call.ledger(), call.tensor("index"), call.shape()[axis]);
}

void scatter(Call& call) {
    likeSelf(call);
    const std::size_t axis = axisOf(call, 0);
    requireWithin(call, call.shape(), axis);
    if (!call.shape().empty()) tensors::requireIndices(call.ledger(), call.tensor("index"), call.shape()[axis]);
    if (call.has("src") && call.tensor("src").shape) requireWithin(call, call.shape("src"), {});
}

void take(Call& call) {
    call.give(call.shape("index"));
}

void takeAlong(Call& call) {
    if (!call.has(kDim)) return call.give(Shape{product(call.shape("indices"))});
    const std::size_t axis = axisOf(call, 0);
    call.give(shapes::broadcast(call.ledger(), with(call.shape(), axis, 1), call.shape("indices")));
}

void embedding(Call& call) {
    call.result().dtype = call.tensor("weight").dtype;
    call.shape("weight", 1);
    call.give(tensors::gathered(call.ledger(), call.tensor("weight"), call.tensor("indices|input"), 0));
}

void embeddingBag(Call& call) {
    if (isInteger(call.tensor("weight").dtype)) throw Undetermined{"its arguments are in an old order"};
    call.result().dtype = call.tensor("weight").dtype;
    const Shape& indices = call.shape("indices|input", 1, 2);
    const Dim bags =
        indices.size() == 2 ? indices[0] : call.shape("offsets", 1, 1)[0] - call.integer("include_last_offset", 0);
    call.give({bags, call.shape("weight", 2, 2)[1]});
}

void embeddingBagWithIndices(Call& call) {
    embeddingBag(call);
    call.result(3); // the sizes of the other three differ by device and mode
}

void oneHot(Call& call) {
    const Dim classes = call.number("num_classes", -1);
    call.give(chain(call.shape(), {classes.is(-1) ? call.ledger().dataSize("classes", 1, {}) : classes}));
}

void nonZero(Call& call) {
    const Shape& shape = call.shape();
    const Dim count = call.ledger().dataSize("nonzero", 0, product(shape));
    if (!call.flag("as_tuple") && call.name() != "nonzero_numpy") return call.give({count, std::ssize(shape)});
    call.giveList(std::vector(std::max<std::size_t>(shape.size(), 1), TensorType{DType::Int64, Shape{count}}));
}

void nonZeroStatic(Call& call) {
    call.give({call.number("size"), std::ssize(call.shape())});
}

void maskedSelect(Call& call) {
    call.give(Shape{call.ledger().dataSize(
        "selected", 0, product(shapes::broadcast(call.ledger(), call.shape(), call.shape("mask"))))});
}

/// ATen always returns the inverse and the counts, empty unless they are asked for; Python's function leaves them out.
void unique(Call& call) {
    const bool flat = !call.has(kDim);
    const Shape shape = flat ? Shape{product(call.shape())} : call.shape(1);
    const std::size_t axis = flat ? 0 : axisOf(call, 0);
    const Dim count = call.ledger().dataSize("unique", provablyAtLeast(shape[axis].size, 1) ? 1 : 0, shape[axis]);
    call.give(with(shape, axis, count));
    const bool isPython =
        call.node().engine().model().format.starts_with("graphnet") && call.name().starts_with("unique");
    std::size_t next = 1;
    const auto extra = [&](bool wanted, const Shape& sizes) {
        if (wanted) call.give(next, sizes);
        if (wanted || !isPython) call.result(next++);
    };
    extra(call.flag("return_inverse"), flat ? call.shape() : Shape{shape[axis]});
    if (call.name() != "_unique") extra(call.flag("return_counts"), {count});
}

void binCount(Call& call) {
    if (call.has("weights"))
        call.result().dtype = call.tensor("weights").dtype == DType::Float32 ? DType::Float32 : DType::Float64;
    call.give(Shape{call.ledger().dataSize("bins", call.number("minlength", 0).constant().value_or(0), {})});
}

void histogram(Call& call) {
    call.give(Shape{call.number("bins", 100)});
}

void search(Call& call) {
    if (call.flag("out_int32")) call.result().dtype = DType::Int32;
    call.give(call.shape("self|input"));
}

void sort(Call& call) {
    call.give(0, call.shape());
    call.give(1, call.shape());
}

void topK(Call& call) {
    if (call.shape().empty()) return sort(call);
    const std::size_t axis = axisOf(call, -1);
    const Dim k = call.sizes("k").at(0);
    call.ledger().requireAtLeast(call.shape()[axis], k, "the axis and k");
    call.give(0, with(call.shape(), axis, k));
    call.give(1, with(call.shape(), axis, k));
}

void multinomial(Call& call) {
    call.give(with(call.shape(1, 2), call.shape().size() - 1, call.number("num_samples")));
}

void suppress(Call& call) {
    call.give(Shape{call.ledger().dataSize("kept", 0, call.shape(2, 2)[0])});
}

// clang-format off
constexpr auto kIndexing = std::to_array<Operator>({
    {"getitem", "self index of", "out", Indexing, getItem, "x[…]: a part of a tensor, or an item of a tuple."},
    {"setitem", "self index value", "out", Indexing, assign<true>, "x[…] = value: overwrites a part of a tensor."},
    {"index _unsafe_index", "self indices", "out", Indexing, index, "Picks elements by tensors of indices, or by masks."},
    {"index_put _index_put_impl _unsafe_index_put", "self indices values accumulate", "out", Indexing, assign<false>, "Overwrites the elements that tensors of indices pick."},
    {"slice", "self dim start end step", "out", Indexing, slice, "Takes a range of one axis."},
    {"narrow", "self dim start length", "out", Indexing, narrow, "Takes so many elements of one axis."},
    {"select", "self dim index", "out", Indexing, select, "Takes one position of an axis, which goes."},
    {"index_select", "self dim index", "out", Indexing, indexSelect, "Picks slices along an axis by index."},
    {"gather", "self dim index sparse_grad", "out", Indexing, gather, "Picks one element for each index, along an axis."},
    {"take", "self index", "out", Indexing, take, "Picks elements as if the tensor were flat."},
    {"take_along_dim", "self indices dim", "out", Indexing, takeAlong, "Picks one element for each index, with broadcasting."},
    {"scatter scatter_add scatter_reduce", "self dim index src reduce include_self", "out", Indexing, scatter, "Writes or accumulates single elements by index."},
    {"index_add index_copy index_reduce", "self dim index source", "out", Indexing, likeSelf, "Writes or accumulates slices by index."},
    {"index_fill", "self dim index value", "out", Indexing, likeSelf, "Sets slices to one value."},
    {"et_copy_index", "self source index", "out", Indexing, likeSelf, "Writes one result of a map into its row."},
    {"slice_scatter", "self src dim start end step", "out", Indexing, likeSelf, "A copy with a range replaced."},
    {"select_scatter", "self src dim index", "out", Indexing, likeSelf, "A copy with one slice replaced."},
    {"diagonal_scatter as_strided_scatter put", "self src", "out", Indexing, likeSelf, "A copy with some elements replaced."},
    {"embedding", "weight indices padding_idx scale_grad_by_freq sparse", "out:?", Indexing, embedding, "Looks up a row of a table for each index."},
    {"F.embedding", "input weight padding_idx max_norm norm_type scale_grad_by_freq sparse", "out:?", Indexing, embedding, "Looks up a row of a table for each index."},
    {"F.embedding_bag", "input weight offsets max_norm norm_type scale_grad_by_freq mode sparse per_sample_weights include_last_offset padding_idx", "out:?", Indexing, embeddingBag, "Looks up rows and pools each bag of them."},
    {"embedding_bag _embedding_bag _embedding_bag_forward_only", "weight indices offsets scale_grad_by_freq mode sparse per_sample_weights include_last_offset padding_idx", "out offset2bag:? bag_size:? max_indices:?", Indexing, embeddingBagWithIndices, "Looks up rows and pools each bag of them."},
    {"one_hot", "self num_classes", "out:int64", Indexing, oneHot, "Turns each index into a vector with one marked place."},
    {"nonzero nonzero_numpy argwhere", "self as_tuple", "out*:int64", Indexing, nonZero, "The coordinates of the elements that are not zero."},
    {"nonzero_static", "self size fill_value", "out:int64", Indexing, nonZeroStatic, "So many coordinates of elements that are not zero."},
    {"masked_select", "self mask", "out", Indexing, maskedSelect, "The masked elements, as a vector."},
    {"unique _unique _unique2", "self sorted return_inverse return_counts dim", "values inverse:int64 counts:int64", Indexing, unique, "Each distinct element, once."},
    {"unique_dim", "self dim sorted return_inverse return_counts", "values inverse:int64 counts:int64", Indexing, unique, "Each distinct slice, once."},
    {"unique_consecutive", "self return_inverse return_counts dim", "values inverse:int64 counts:int64", Indexing, unique, "Drops elements that repeat the one before."},
    {"bincount", "self weights minlength", "out:int64", Reduction, binCount, "How often each number occurs."},
    {"histc", "self bins min max", "out", Reduction, histogram, "How many elements fall into each bin."},
    {"bucketize", "self boundaries", "out:int64", Indexing, search, "The bucket that each element falls into."},
    {"searchsorted", "sorted_sequence self", "out:int64", Indexing, search, "Where each element would go in a sorted sequence."},
    {"sort", "self dim descending", "values indices:int64", Indexing, sort, "Sorts along an axis."},
    {"cummax cummin", "self dim", "values indices:int64", Reduction, sort, "The running extreme along an axis."},
    {"argsort", "self dim descending", "out:int64", Indexing, likeSelf, "The order that would sort an axis."},
    {"topk", "self k dim largest sorted", "values indices:int64", Indexing, topK, "The k largest or smallest along an axis."},
    {"multinomial", "self num_samples replacement", "out:int64", Source, multinomial, "Draws indices by their probabilities."},
    {"torchvision.nms", "dets scores iou_threshold", "out:int64", Indexing, suppress, "Drops boxes that overlap a better one."},
});
// clang-format on

} // namespace

std::span<const Operator> indexingOperators() {
    return kIndexing;
}

} // namespace shapescope::aten
