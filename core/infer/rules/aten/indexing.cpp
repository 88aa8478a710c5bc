#include "core/infer/rules/aten/common.h"
#include "core/infer/rules/aten/dialect.h"
#include "core/infer/shapes/selection.h"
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
    if (item.kind == ArgumentKind::Slice) return sliceOf(call, boundOf(item, 0), boundOf(item, 1), boundOf(item, 2));
    TensorType type = listAsTensor(call, item);
    if (!tensors::shapeOf(type).empty() || type.dtype == DType::Bool || type.dtype == DType::UInt8)
        return {Subscript::Kind::Tensor, std::move(type)};
    if (type.dtype == DType::Unknown) throw Undetermined{"the dtype of an index is unknown"};
    return {Subscript::Kind::Position, {}, contents::largest(type)};
}

Subscript listedSubscript(Call& call, const Argument& item) {
    if (item.kind == ArgumentKind::None) return sliceOf(call, {}, {}, {});
    return {Subscript::Kind::Tensor, call.value(item)};
}

/// In `x[…]`, None adds an axis. In ATen's lists of indices it passes one over.
TensorType indexed(Call& call, bool asPython) {
    const Argument& given = call.argument("indices|index");
    std::vector<Subscript> items;
    if (asPython || given.kind == ArgumentKind::List) {
        for (const Argument& item : given.kind == ArgumentKind::List ? given.items : std::vector{given}) {
            items.push_back(asPython ? pythonSubscript(call, item) : listedSubscript(call, item));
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
    const Dim length = arguments::itemOf(call.sizes("length"), 0, "length");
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

void gather(Call& call) {
    call.give(call.shape("index"));
    const std::size_t axis = axisOf(call, 0);
    shapes::requireWithin(call.ledger(), call.shape(), call.shape("index"), axis);
    if (!call.shape().empty()) tensors::requireIndices(call.ledger(), call.tensor("index"), call.shape()[axis]);
}

void scatter(Call& call) {
    likeSelf(call);
    const std::size_t axis = axisOf(call, 0);
    shapes::requireWithin(call.ledger(), call.shape(), call.shape("index"), axis);
    if (!call.shape().empty()) tensors::requireIndices(call.ledger(), call.tensor("index"), call.shape()[axis]);
    if (call.has("src") && call.tensor("src").shape)
        shapes::requireWithin(call.ledger(), call.shape("src"), call.shape("index"), {});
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
    const Shape& indices = call.shape();
    Dim classes = call.number("num_classes", -1);
    if (classes.is(-1)) classes = call.ledger().dataSize("classes", 1, {});
    call.give(shapes::oneHot(indices, -1, classes));
}

void nonZero(Call& call) {
    const Shape& shape = call.shape();
    const Dim count = shapes::nonZeroCount(call.ledger(), shape);
    if (!call.flag("as_tuple") && call.name() != "nonzero_numpy") return call.give({count, std::ssize(shape)});
    call.giveList(std::vector(std::max<std::size_t>(shape.size(), 1), TensorType{DType::Int64, Shape{count}}));
}

void nonZeroStatic(Call& call) {
    call.give({call.number("size"), std::ssize(call.shape())});
}

void maskedSelect(Call& call) {
    call.give(Shape{shapes::maskedCount(call.ledger(), call.shape(), call.shape("mask"))});
}

/// ATen always returns the inverse and the counts, empty unless they are asked for; Python's function leaves them out.
void unique(Call& call) {
    const bool flat = !call.has(kDim);
    const Shape shape = flat ? Shape{product(call.shape())} : call.shape(1);
    const std::size_t axis = flat ? 0 : axisOf(call, 0);
    const Dim count = shapes::distinctCount(call.ledger(), shape[axis]);
    call.give(with(shape, axis, count));
    const bool isPython = isFromPython(call) && call.name().starts_with("unique");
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
    const Dim k = arguments::itemOf(call.sizes("k"), 0, "k");
    const Shape result = shapes::topK(call.ledger(), call.shape(), axis, k);
    call.give(0, result);
    call.give(1, result);
}

void multinomial(Call& call) {
    call.give(with(call.shape(1, 2), call.shape().size() - 1, call.number("num_samples")));
}

void suppress(Call& call) {
    call.give(Shape{call.ledger().dataSize("kept", 0, call.shape(2, 2)[0])});
}

constexpr auto kIndexing = std::to_array<Operator>({
    {
        .name = "getitem",
        .inputs = "self index of",
        .outputs = "out",
        .family = Indexing,
        .rule = getItem,
        .summary = "x[…]: a part of a tensor, or an item of a tuple.",
    },
    {
        .name = "setitem",
        .inputs = "self index value",
        .outputs = "out",
        .family = Indexing,
        .traits = {Trait::Mutates},
        .rule = assign<true>,
        .summary = "x[…] = value: overwrites a part of a tensor.",
    },
    {
        .name = "index _unsafe_index",
        .inputs = "self indices",
        .outputs = "out",
        .family = Indexing,
        .rule = index,
        .summary = "Picks elements by tensors of indices, or by masks.",
    },
    {
        .name = "index_put _index_put_impl _unsafe_index_put",
        .inputs = "self indices values accumulate",
        .outputs = "out",
        .family = Indexing,
        .rule = assign<false>,
        .summary = "Overwrites the elements that tensors of indices pick.",
    },
    {
        .name = "slice",
        .inputs = "self dim start end step",
        .outputs = "out",
        .family = Indexing,
        .rule = slice,
        .summary = "Takes a range of one axis.",
    },
    {
        .name = "narrow",
        .inputs = "self dim start length",
        .outputs = "out",
        .family = Indexing,
        .rule = narrow,
        .summary = "Takes so many elements of one axis.",
    },
    {
        .name = "select",
        .inputs = "self dim index",
        .outputs = "out",
        .family = Indexing,
        .rule = select,
        .summary = "Takes one position of an axis, which goes.",
    },
    {
        .name = "index_select",
        .inputs = "self dim index",
        .outputs = "out",
        .family = Indexing,
        .rule = indexSelect,
        .summary = "Picks slices along an axis by index.",
    },
    {
        .name = "gather",
        .inputs = "self dim index sparse_grad",
        .outputs = "out",
        .family = Indexing,
        .rule = gather,
        .summary = "Picks one element for each index, along an axis.",
    },
    {
        .name = "take",
        .inputs = "self index",
        .outputs = "out",
        .family = Indexing,
        .rule = take,
        .summary = "Picks elements as if the tensor were flat.",
    },
    {
        .name = "take_along_dim",
        .inputs = "self indices dim",
        .outputs = "out",
        .family = Indexing,
        .rule = takeAlong,
        .summary = "Picks one element for each index, with broadcasting.",
    },
    {
        .name = "scatter scatter_add scatter_reduce",
        .inputs = "self dim index src reduce include_self",
        .outputs = "out",
        .family = Indexing,
        .rule = scatter,
        .summary = "Writes or accumulates single elements by index.",
    },
    {
        .name = "index_add index_copy index_reduce",
        .inputs = "self dim index source",
        .outputs = "out",
        .family = Indexing,
        .rule = likeSelf,
        .summary = "Writes or accumulates slices by index.",
    },
    {
        .name = "index_fill",
        .inputs = "self dim index value",
        .outputs = "out",
        .family = Indexing,
        .rule = likeSelf,
        .summary = "Sets slices to one value.",
    },
    {
        .name = "et_copy_index",
        .inputs = "self source index",
        .outputs = "out",
        .family = Indexing,
        .rule = likeSelf,
        .summary = "Writes one result of a map into its row.",
    },
    {
        .name = "slice_scatter",
        .inputs = "self src dim start end step",
        .outputs = "out",
        .family = Indexing,
        .rule = likeSelf,
        .summary = "A copy with a range replaced.",
    },
    {
        .name = "select_scatter",
        .inputs = "self src dim index",
        .outputs = "out",
        .family = Indexing,
        .rule = likeSelf,
        .summary = "A copy with one slice replaced.",
    },
    {
        .name = "diagonal_scatter as_strided_scatter put",
        .inputs = "self src",
        .outputs = "out",
        .family = Indexing,
        .rule = likeSelf,
        .summary = "A copy with some elements replaced.",
    },
    {
        .name = "embedding",
        .inputs = "weight indices padding_idx scale_grad_by_freq sparse",
        .outputs = "out:?",
        .family = Indexing,
        .rule = embedding,
        .summary = "Looks up a row of a table for each index.",
    },
    {
        .name = "F.embedding",
        .inputs = "input weight padding_idx max_norm norm_type scale_grad_by_freq sparse",
        .outputs = "out:?",
        .family = Indexing,
        .rule = embedding,
        .summary = "Looks up a row of a table for each index.",
    },
    {
        .name = "F.embedding_bag",
        .inputs = "input weight offsets max_norm norm_type scale_grad_by_freq mode sparse per_sample_weights "
                  "include_last_offset padding_idx",
        .outputs = "out:?",
        .family = Indexing,
        .rule = embeddingBag,
        .summary = "Looks up rows and pools each bag of them.",
    },
    {
        .name = "embedding_bag _embedding_bag _embedding_bag_forward_only",
        .inputs =
            "weight indices offsets scale_grad_by_freq mode sparse per_sample_weights include_last_offset padding_idx",
        .outputs = "out offset2bag:? bag_size:? max_indices:?",
        .family = Indexing,
        .rule = embeddingBagWithIndices,
        .summary = "Looks up rows and pools each bag of them.",
    },
    {
        .name = "one_hot",
        .inputs = "self num_classes",
        .outputs = "out:int64",
        .family = Indexing,
        .rule = oneHot,
        .summary = "Turns each index into a vector with one marked place.",
    },
    {
        .name = "nonzero nonzero_numpy argwhere",
        .inputs = "self as_tuple",
        .outputs = "out*:int64",
        .family = Indexing,
        .rule = nonZero,
        .summary = "The coordinates of the elements that are not zero.",
    },
    {
        .name = "nonzero_static",
        .inputs = "self size fill_value",
        .outputs = "out:int64",
        .family = Indexing,
        .rule = nonZeroStatic,
        .summary = "So many coordinates of elements that are not zero.",
    },
    {
        .name = "masked_select",
        .inputs = "self mask",
        .outputs = "out",
        .family = Indexing,
        .rule = maskedSelect,
        .summary = "The masked elements, as a vector.",
    },
    {
        .name = "unique _unique _unique2",
        .inputs = "self sorted return_inverse return_counts dim",
        .outputs = "values inverse:int64 counts:int64",
        .family = Indexing,
        .rule = unique,
        .summary = "Each distinct element, once.",
    },
    {
        .name = "unique_dim",
        .inputs = "self dim sorted return_inverse return_counts",
        .outputs = "values inverse:int64 counts:int64",
        .family = Indexing,
        .rule = unique,
        .summary = "Each distinct slice, once.",
    },
    {
        .name = "unique_consecutive",
        .inputs = "self return_inverse return_counts dim",
        .outputs = "values inverse:int64 counts:int64",
        .family = Indexing,
        .rule = unique,
        .summary = "Drops elements that repeat the one before.",
    },
    {
        .name = "bincount",
        .inputs = "self weights minlength",
        .outputs = "out:int64",
        .family = Reduction,
        .rule = binCount,
        .summary = "How often each number occurs.",
    },
    {
        .name = "histc",
        .inputs = "self bins min max",
        .outputs = "out",
        .family = Reduction,
        .rule = histogram,
        .summary = "How many elements fall into each bin.",
    },
    {
        .name = "bucketize",
        .inputs = "self boundaries",
        .outputs = "out:int64",
        .family = Indexing,
        .rule = search,
        .summary = "The bucket that each element falls into.",
    },
    {
        .name = "searchsorted",
        .inputs = "sorted_sequence self",
        .outputs = "out:int64",
        .family = Indexing,
        .rule = search,
        .summary = "Where each element would go in a sorted sequence.",
    },
    {
        .name = "sort",
        .inputs = "self dim descending",
        .outputs = "values indices:int64",
        .family = Indexing,
        .rule = sort,
        .summary = "Sorts along an axis.",
    },
    {
        .name = "cummax cummin",
        .inputs = "self dim",
        .outputs = "values indices:int64",
        .family = Reduction,
        .rule = sort,
        .summary = "The running extreme along an axis.",
    },
    {
        .name = "argsort",
        .inputs = "self dim descending",
        .outputs = "out:int64",
        .family = Indexing,
        .rule = likeSelf,
        .summary = "The order that would sort an axis.",
    },
    {
        .name = "topk",
        .inputs = "self k dim largest sorted",
        .outputs = "values indices:int64",
        .family = Indexing,
        .rule = topK,
        .summary = "The k largest or smallest along an axis.",
    },
    {
        .name = "multinomial",
        .inputs = "self num_samples replacement",
        .outputs = "out:int64",
        .family = Source,
        .rule = multinomial,
        .summary = "Draws indices by their probabilities.",
    },
    {
        .name = "torchvision.nms",
        .inputs = "dets scores iou_threshold",
        .outputs = "out:int64",
        .family = Indexing,
        .rule = suppress,
        .summary = "Drops boxes that overlap a better one.",
    },
});

} // namespace

std::span<const Operator> indexingOperators() {
    return kIndexing;
}

} // namespace shapescope::aten
