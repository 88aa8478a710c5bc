#include <algorithm>

#include "core/formats/pytorch/dtypes.h"
#include "core/infer/rules/aten/common.h"
#include "core/infer/shapes/join.h"

// Plain Python numbers, lists and tuples, which graphs compute sizes with.

namespace shapescope::aten {
namespace {

void giveInteger(Call& call, const Dim& number) {
    call.give(numberType(DType::Int64, {number}));
}

/// Starts a rule whose result is a plain number, whatever else turns out to be unknown.
void measure(Call& call, DType dtype = DType::Int64) {
    call.node().ignoreData();
    call.give(numberType(dtype, {}));
}

void size(Call& call) {
    measure(call);
    if (call.has(kDim)) return giveInteger(call, call.shape(1)[axisOf(call, 0)]);
    call.result().shape = Shape(1);
    call.give(numberListType(call.shape()));
}

void shapeAsTensor(Call& call) {
    call.node().ignoreData();
    call.give(Shape(1));
    call.give(numberListType(call.shape()));
    call.result().isNumber = false;
}

void rank(Call& call) {
    measure(call);
    giveInteger(call, std::ssize(call.shape()));
}

void elementCount(Call& call) {
    measure(call);
    giveInteger(call, call.self().isNumber ? product(call.numbers("self")) : product(call.shape()));
}

void length(Call& call) {
    measure(call);
    giveInteger(call, call.self().sequence ? call.self().sequence->length : call.shape(1)[0]);
}

void dtypeCode(Call& call) {
    measure(call);
    const auto found = std::ranges::find(kScalarTypes, infoOf(call.self().dtype).name);
    if (found != kScalarTypes.end()) giveInteger(call, found - kScalarTypes.begin());
}

void isFloatingPoint(Call& call) {
    measure(call, DType::Bool);
    const DType dtype = call.self().dtype;
    const DTypeClass wanted = call.name() == "is_complex" ? DTypeClass::Complex : DTypeClass::Float;
    if (dtype != DType::Unknown) call.give(numberType(DType::Bool, {infoOf(dtype).kind == wanted ? 1 : 0}));
}

template <DType Type>
void unknownNumber(Call& call) {
    call.give(numberType(Type, {}));
}

void strides(Call& call) {
    if (call.has("dim")) return unknownNumber<DType::Int64>(call);
    call.give(numberListType(Shape(call.shape().size())));
}

void isNone(Call& call) {
    measure(call, DType::Bool);
    const TensorType& type = call.self();
    if (call.has("other") || !(type.isOpaque() || type.shape || type.sequence)) return;
    const bool negates = call.name().find("not") != std::string_view::npos;
    call.give(numberType(DType::Bool, {type.isOpaque() != negates ? 1 : 0}));
}

void opaque(Call& call) {
    call.give(opaqueType());
}

/// An integer that only data decides gets a symbol, because it is nearly always about to become a size.
void giveAsNumber(Call& call, DType dtype) {
    const TensorType& input = call.self();
    Element element = elements::cast(contents::only(input), input.dtype, dtype);
    if (!element.known() && dtype == DType::Int64 && input.fromData)
        element = {call.ledger().dataSize("item", -kInfinity, {})};
    call.give(numberType(dtype, element));
}

void item(Call& call) {
    const DType dtype = call.self().dtype;
    giveAsNumber(call, isFloat(dtype) ? DType::Float64 : isInteger(dtype) ? DType::Int64 : dtype);
}

template <DType Type>
void toNumber(Call& call) {
    giveAsNumber(call, Type);
}

void toList(Call& call) {
    call.shape(0, 1);
    call.give(tensors::converted(call.self(), isFloat(call.self().dtype) ? DType::Float64 : DType::Int64));
    call.result().isNumber = true;
}

void sumOfNumbers(Call& call) {
    Dim total = 0;
    for (const Dim& number : call.numbers("args")) total = total + number;
    giveInteger(call, total);
}

void same(Call& call) {
    call.give(call.value(call.argument("value")));
}

void choose(Call& call) {
    const auto one = [&](std::string_view name) {
        return arguments::itemOf(call.elements(call.argument(name)), 0, name);
    };
    call.give(numberType(call.tensor("t").dtype, elements::choose(one("b"), one("t"), one("f"))));
}

void isNested(Call& call) {
    measure(call, DType::Bool);
    if (call.self().shape) call.give(numberType(DType::Bool, {0})); // a nested tensor has no shape
}

void rangeLength(Call& call) {
    giveInteger(call, maxOf(ceilDiv(call.number("hi") - call.number("lo"), call.number("step")), 0));
}

void rangeItem(Call& call) {
    giveInteger(call, call.number("start") + call.number("index") * call.number("step"));
}

void contains(Call& call) {
    call.give(numberType(DType::Bool, {}));
    if (!call.self().isNumber) return;
    Dim found = 0;
    for (const Dim& number : call.numbers("self")) found = maxOf(found, isEqual(number.size, call.number("item").size));
    call.give(numberType(DType::Bool, {found}));
}

void append(Call& call) {
    const TensorType& list = call.self();
    const TensorType& added = call.tensor("item");
    if (list.isNumber && added.isNumber) {
        call.give(tensors::joined(call.ledger(), {list, tensors::unsqueezed(added, 0)}, 0,
                                  promoted(list.dtype, added.dtype)));
        call.result().isNumber = true;
        return;
    }
    const bool isEmpty = list.isNumber ? list.smallCount() == 0 : list.sequence && list.sequence->length.is(0);
    if (!isEmpty && !list.sequence) throw Undetermined{"nothing is known of the list"};
    const auto unknown = [](const Dim&, const Dim&) { return Dim(); };
    call.give(isEmpty ? shapes::sequenceOf(added, 1)
                      : shapes::sequenceOf(shapes::either(shapes::unwrapped(list), added, unknown),
                                           list.sequence->length + 1));
}

void emptyListOfTensors(Call& call) {
    call.give(shapes::sequenceOf(call.tensors("items"), DType::Unknown));
}

constexpr auto kNumbers = std::to_array<Operator>({
    {
        .name = "size sym_size shape",
        .inputs = "self dim",
        .outputs = "out:int64",
        .family = Layout,
        .rule = size,
        .summary = "The size of an axis, or of all.",
    },
    {
        .name = "_shape_as_tensor",
        .inputs = "self",
        .outputs = "out:int64",
        .family = Layout,
        .rule = shapeAsTensor,
        .summary = "The sizes of all axes, as a tensor.",
    },
    {
        .name = "dim ndim ndimension",
        .inputs = "self",
        .outputs = "out:int64",
        .family = Layout,
        .rule = rank,
        .summary = "The number of axes.",
    },
    {
        .name = "numel sym_numel nelement",
        .inputs = "self",
        .outputs = "out:int64",
        .family = Layout,
        .rule = elementCount,
        .summary = "The number of elements.",
    },
    {
        .name = "len",
        .inputs = "self",
        .outputs = "out:int64",
        .family = Layout,
        .rule = length,
        .summary = "The length of a list, or of a first axis.",
    },
    {
        .name = "dtype",
        .inputs = "self",
        .outputs = "out:int64",
        .family = Layout,
        .rule = dtypeCode,
        .summary = "The dtype, by PyTorch's number for it.",
    },
    {
        .name = "is_floating_point is_complex",
        .inputs = "self",
        .outputs = "out:bool",
        .family = Layout,
        .rule = isFloatingPoint,
        .summary = "What kind of dtype a tensor has.",
    },
    {
        .name = "stride sym_stride",
        .inputs = "self dim",
        .outputs = "out:int64",
        .family = Layout,
        .rule = strides,
        .summary = "How far apart in memory the neighbours along an axis are, or along each.",
    },
    {
        .name = "sym_storage_offset storage_offset element_size get_device prim.layout",
        .inputs = "self",
        .outputs = "out:int64",
        .family = Layout,
        .rule = unknownNumber<DType::Int64>,
        .summary = "A number about a tensor's place in memory.",
    },
    {
        .name = "is_contiguous is_cuda is_cpu is_sparse is_grad_enabled is_autocast_enabled is_autocast_cpu_enabled "
                "prim.requires_grad equal allclose isinstance",
        .inputs = "self other",
        .outputs = "out:bool",
        .family = Other,
        .rule = unknownNumber<DType::Bool>,
        .summary = "A question that only a run can answer.",
    },
    {
        .name = "is isnot",
        .inputs = "self other",
        .outputs = "out:bool",
        .family = Other,
        .rule = isNone,
        .summary = "Whether an optional value is there.",
    },
    {
        .name = "device prim.type format str",
        .inputs = "self*",
        .outputs = "out:?",
        .family = Other,
        .rule = opaque,
        .summary = "A device or a text.",
    },
    {
        .name = "item _local_scalar_dense ScalarImplicit",
        .inputs = "self",
        .outputs = "out:?",
        .family = Conversion,
        .rule = item,
        .summary = "The one element of a tensor, as a plain number.",
    },
    {
        .name = "Int IntImplicit sym_int math.trunc executorch_prim.trunc",
        .inputs = "self",
        .outputs = "out:int64",
        .family = Conversion,
        .rule = toNumber<DType::Int64>,
        .summary = "As a plain integer.",
    },
    {
        .name = "Float FloatImplicit sym_float",
        .inputs = "self",
        .outputs = "out:float64",
        .family = Conversion,
        .rule = toNumber<DType::Float64>,
        .summary = "As a plain real number.",
    },
    {
        .name = "Bool is_nonzero",
        .inputs = "self",
        .outputs = "out:bool",
        .family = Conversion,
        .rule = toNumber<DType::Bool>,
        .summary = "As a plain truth value.",
    },
    {
        .name = "tolist",
        .inputs = "self",
        .outputs = "out:?",
        .family = Conversion,
        .rule = toList,
        .summary = "The elements as plain numbers.",
    },
    {
        .name = "sym_sum",
        .inputs = "args",
        .outputs = "out:int64",
        .family = Arithmetic,
        .rule = sumOfNumbers,
        .summary = "Adds up sizes.",
    },
    {
        .name = "sym_ite",
        .inputs = "b t f",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = choose,
        .summary = "One size or the other, by a condition.",
    },
    {
        .name = "Size list prim.Constant prim.ListConstruct prim.TupleConstruct",
        .inputs = "value",
        .outputs = "out:?",
        .family = Source,
        .rule = same,
        .summary = "A number, or a list of what it is given.",
    },
    {
        .name = "prim.TensorListConstruct",
        .inputs = "items",
        .outputs = "out:?",
        .family = Source,
        .rule = emptyListOfTensors,
        .summary = "A list of tensors that a loop adds to.",
    },
    {
        .name = "is_nested",
        .inputs = "self",
        .outputs = "out:bool",
        .family = Layout,
        .rule = isNested,
        .summary = "Whether it is a batch of tensors of different sizes.",
    },
    {
        .name = "__range_length",
        .inputs = "lo hi step",
        .outputs = "out:int64",
        .family = Arithmetic,
        .rule = rangeLength,
        .summary = "How many numbers a range has.",
    },
    {
        .name = "__derive_index",
        .inputs = "index start step",
        .outputs = "out:int64",
        .family = Arithmetic,
        .rule = rangeItem,
        .summary = "One number of a range.",
    },
    {
        .name = "contains",
        .inputs = "self item",
        .outputs = "out:bool",
        .family = Arithmetic,
        .rule = contains,
        .summary = "Whether a list holds a number.",
    },
    {
        .name = "append",
        .inputs = "self item",
        .outputs = "out:?",
        .family = Layout,
        .rule = append,
        .summary = "A list with one more item.",
    },
});

} // namespace

void itemOfList(Call& call, const TensorType& list, const Argument& index) {
    const auto number = [&](const Argument& given, const Dim& fallback) {
        if (given.kind == Argument::Kind::None) return fallback;
        return elements::toInteger(arguments::itemOf(call.elements(given), 0, "index"));
    };
    const bool slices = index.kind == Argument::Kind::Slice;
    if (list.isNumber) {
        if (tensors::shapeOf(list).size() != 1) throw CannotRun{"a number has no items"};
        call.give(slices ? tensors::sliced(call.ledger(), list, 0, number(boundOf(index, 0), 0),
                                           number(boundOf(index, 1), kMaxInt), number(boundOf(index, 2), 1), false)
                         : tensors::selected(call.ledger(), list, 0, number(index, {})));
        call.result().isNumber = true;
        return;
    }
    if (!list.sequence || slices) throw Undetermined{"the items of its tuple are unknown"};
    const SequenceFacts& facts = *list.sequence;
    if (call.has("of"))
        call.ledger().requireEqual(facts.length, call.number("of"), "the parts and those that are unpacked");
    Dim position = number(index, {});
    if (provablyAtLeast(-1, position.size)) position = position + facts.length;
    if (facts.itemAt) return call.give(facts.itemAt(call.ledger(), position));
    call.ledger().requireAtLeast(facts.length, position + 1, "the items of the tuple and the one that is taken");
    const Int at = position.constant().value_or(-1);
    if (!facts.items || at < 0) return call.give(shapes::unwrapped(list));
    call.give(arguments::itemOf(*facts.items, static_cast<std::size_t>(at), "self"));
}

bool combinesLists(Call& call, Binary operation, const TensorType& a, const TensorType& b) {
    const auto isList = [](const TensorType& type) { return type.isNumber && type.shape && !type.shape->empty(); };
    if (!isList(a) && !isList(b) && a.isTensor() && b.isTensor()) return false;
    if (operation == Binary::Equal) call.give(numberType(DType::Bool, {}));
    if (!isList(a) || !b.isNumber) return true;
    if (operation == Binary::Add) call.give(tensors::joined(call.ledger(), {a, b}, 0, promoted(a.dtype, b.dtype)));
    if (operation == Binary::Multiply) call.give(tensors::tiled(a, {contents::largest(b)}));
    call.result().isNumber = true;
    if (operation != Binary::Equal || !a.contents || !b.contents) return true;
    Dim equal = a.contents->size() == b.contents->size() ? 1 : 0;
    for (std::size_t i = 0; i < a.contents->size() && !equal.is(0); ++i)
        equal = equal * Dim(isEqual((*a.contents)[i].value.size, (*b.contents)[i].value.size));
    call.give(numberType(DType::Bool, {equal}));
    return true;
}

std::span<const Operator> numberOperators() {
    return kNumbers;
}

} // namespace shapescope::aten
