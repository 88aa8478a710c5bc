#include "core/infer/rules/aten/common.h"

namespace shapescope::aten {
namespace {

/// The dtype of a tensor that is made from this value.
DType dtypeForValue(const TensorType& value) {
    return value.isNumber && isFloat(value.dtype) ? DType::Float32 : value.dtype;
}

/// What `zeros`, `ones` and `full` fill with; nothing known for the rest.
TensorType fillOf(Call& call) {
    if (call.has("fill_value")) return call.tensor("fill_value");
    const bool zeros = call.name().find("zeros") != std::string_view::npos;
    return numberType(DType::Int64,
                      zeros || call.name().find("ones") != std::string_view::npos ? Element{zeros ? 0 : 1} : Element());
}

void fillShape(Call& call, DType usual) {
    const DType dtype = call.result().dtype = dtypeArgument(call, usual);
    call.give(tensors::filled(dtype, call.sizes("size"), fillOf(call)));
}

void fresh(Call& call) {
    fillShape(call, call.has("fill_value") ? dtypeForValue(call.tensor("fill_value")) : DType::Float32);
}

void randomIntegers(Call& call) {
    fillShape(call, DType::Int64);
}

void newOfSelf(Call& call) {
    fillShape(call, call.self().dtype);
}

void likeTensor(Call& call) {
    const DType dtype = call.result().dtype = dtypeArgument(call, call.self().dtype);
    call.give(tensors::filled(dtype, call.shape(), fillOf(call)));
    call.node().ignoreData();
}

void normal(Call& call) {
    if (call.has("size")) return fresh(call);
    if (call.name().ends_with('_')) return call.give({call.self().dtype, call.shape()});
    call.result().dtype = resultType({&call.tensor("mean"), &call.tensor("std")});
    call.give(shapes::broadcast(call.ledger(), call.shape("mean"), call.shape("std")));
}

void arange(Call& call) {
    const TensorType zero = numberType(DType::Int64, {0});
    const TensorType one = numberType(DType::Int64, {1});
    const TensorType& start = call.has("start") && call.has("end") ? call.tensor("start") : zero;
    const TensorType& end = call.tensor("end|start");
    const TensorType& step = call.has("step") ? call.tensor("step") : one;
    const bool real = isFloat(start.dtype) || isFloat(end.dtype) || isFloat(step.dtype);
    const bool typed = start.dtype != DType::Unknown && end.dtype != DType::Unknown && step.dtype != DType::Unknown;
    const DType dtype = call.result().dtype = dtypeArgument(call, real    ? DType::Float32
                                                                  : typed ? DType::Int64
                                                                          : DType::Unknown);
    // For int64, the bounds are cut to whole numbers before the elements are counted, but not in every version.
    for (const TensorType* bound : {&start, &end, &step}) {
        const double number =
            bound->contents && !bound->contents->empty() ? bound->contents->front().real.value_or(0) : 0;
        if (isInteger(dtype) && number != std::trunc(number))
            throw Undetermined{"versions differ on fractional bounds of integers"};
    }
    call.give(tensors::range(call.ledger(), dtype, start, end, step));
}

void vectorOfLength(Call& call) {
    call.result().dtype = dtypeArgument(call, call.name() == "randperm" ? DType::Int64 : DType::Float32);
    call.give(call.sizes("steps|window_length|n"));
}

void eye(Call& call) {
    call.result().dtype = dtypeArgument(call, DType::Float32);
    call.give({call.number("n"), call.number("m", call.number("n"))});
}

void triangleIndices(Call& call) {
    constexpr Int kMostRows = 1 << 20;
    call.result().dtype = dtypeArgument(call, DType::Int64);
    call.give({2, {}});
    const Int rows = call.integer("row");
    const Int columns = call.integer("col");
    const Int offset = call.integer("offset", 0);
    if (rows > kMostRows || columns > kMostRows || columns < 0 || std::abs(offset) > kMostRows) return;
    const bool lower = call.name() == "tril_indices";
    Int count = 0;
    for (Int row = 0; row < rows; ++row)
        count += std::clamp<Int>(lower ? row + offset + 1 : columns - row - offset, 0, columns);
    call.give({2, count});
}

TensorType fromData(Call& call, const Argument& data) {
    if (data.kind != Argument::Kind::List) return call.value(data);
    std::vector<TensorType> rows;
    DType dtype = data.items.empty() ? DType::Float64 : DType::Bool;
    for (const Argument& item : data.items) dtype = promoted(dtype, rows.emplace_back(fromData(call, item)).dtype);
    const bool numbers = std::ranges::all_of(rows, [](const TensorType& row) { return row.isNumber; });
    TensorType result =
        rows.empty() ? TensorType{dtype, Shape{0}} : tensors::stacked(call.ledger(), std::move(rows), 0, dtype);
    result.isNumber = numbers;
    return result;
}

void tensor(Call& call) {
    const TensorType data = fromData(call, call.argument("data|s|obj"));
    tensors::shapeOf(data);
    const DType usual = call.name() == "new_tensor"      ? call.self().dtype
                        : call.name() == "scalar_tensor" ? DType::Float32
                                                         : dtypeForValue(data);
    call.give(tensors::converted(data, dtypeArgument(call, usual)));
}

constexpr auto kSource = std::to_array<Operator>({
    {
        .name = "zeros ones empty",
        .inputs = "size*",
        .outputs = "out:?",
        .family = Source,
        .rule = fresh,
        .summary = "A new tensor of zeros, of ones, or left as it is.",
    },
    {
        .name = "empty_strided empty_permuted _empty_dim_order",
        .inputs = "size stride",
        .outputs = "out:?",
        .family = Source,
        .rule = fresh,
        .summary = "A new tensor with a given order in memory.",
    },
    {
        .name = "full",
        .inputs = "size fill_value",
        .outputs = "out:?",
        .family = Source,
        .rule = fresh,
        .summary = "A new tensor of one value.",
    },
    {
        .name = "rand randn",
        .inputs = "size*",
        .outputs = "out:?",
        .family = Source,
        .rule = fresh,
        .summary = "A new tensor of random numbers.",
    },
    {
        .name = "randint",
        .inputs = "high size:lv|low high size",
        .outputs = "out:?",
        .family = Source,
        .rule = randomIntegers,
        .summary = "A new tensor of random integers.",
    },
    {
        .name = "normal",
        .inputs = "mean std size:l",
        .outputs = "out:?",
        .family = Source,
        .rule = normal,
        .summary = "Random numbers from a normal distribution.",
    },
    {
        .name = "new_zeros new_ones new_empty",
        .inputs = "self size*",
        .outputs = "out:?",
        .family = Source,
        .rule = newOfSelf,
        .summary = "A new tensor with the dtype of another.",
    },
    {
        .name = "new_full new_empty_strided",
        .inputs = "self size fill_value",
        .outputs = "out:?",
        .family = Source,
        .rule = newOfSelf,
        .summary = "A new tensor of one value, with the dtype of another.",
    },
    {
        .name = "zeros_like ones_like empty_like rand_like randn_like randint_like",
        .inputs = "self",
        .outputs = "out:?",
        .family = Source,
        .rule = likeTensor,
        .summary = "A new tensor in the shape of another.",
    },
    {
        .name = "full_like",
        .inputs = "self fill_value",
        .outputs = "out:?",
        .family = Source,
        .rule = likeTensor,
        .summary = "A new tensor of one value, in the shape of another.",
    },
    {
        .name = "arange",
        .inputs = "end|start end step",
        .outputs = "out:?",
        .family = Source,
        .rule = arange,
        .summary = "Evenly spaced numbers, up to but not including the end.",
    },
    {
        .name = "linspace logspace",
        .inputs = "start end steps base",
        .outputs = "out:?",
        .family = Source,
        .rule = vectorOfLength,
        .summary = "So many evenly spaced numbers.",
    },
    {
        .name = "hann_window hamming_window blackman_window bartlett_window kaiser_window",
        .inputs = "window_length periodic",
        .outputs = "out:?",
        .family = Source,
        .rule = vectorOfLength,
        .summary = "A window that tapers a frame.",
    },
    {
        .name = "randperm",
        .inputs = "n",
        .outputs = "out:?",
        .family = Source,
        .rule = vectorOfLength,
        .summary = "The first n numbers in a random order.",
    },
    {
        .name = "eye",
        .inputs = "n m",
        .outputs = "out:?",
        .family = Source,
        .rule = eye,
        .summary = "An identity matrix.",
    },
    {
        .name = "tril_indices triu_indices",
        .inputs = "row col offset",
        .outputs = "out:?",
        .family = Source,
        .rule = triangleIndices,
        .summary = "The coordinates of one triangle of a matrix.",
    },
    {
        .name = "tensor as_tensor asarray",
        .inputs = "data dtype",
        .outputs = "out:?",
        .family = Source,
        .rule = tensor,
        .summary = "A tensor of the given numbers.",
    },
    {
        .name = "scalar_tensor prim.NumToTensor",
        .inputs = "s",
        .outputs = "out:?",
        .family = Source,
        .rule = tensor,
        .summary = "A tensor of one number.",
    },
    {
        .name = "new_tensor",
        .inputs = "self data",
        .outputs = "out:?",
        .family = Source,
        .rule = tensor,
        .summary = "A tensor of the given numbers, with the dtype of another.",
    },
});

} // namespace

std::span<const Operator> sourceOperators() {
    return kSource;
}

} // namespace shapescope::aten
