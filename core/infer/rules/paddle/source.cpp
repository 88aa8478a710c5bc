#include "core/infer/engine.h"
#include "core/infer/rules/paddle/common.h"

namespace shapescope::paddle {
namespace {

constexpr std::string_view kNewShape = "ShapeTensor|ShapeTensorList|shape";

/// An input or a weight, which the file describes itself.
void stated(Call& call) {
    const Model& model = call.node().engine().model();
    if (call.node().outputCount() == 0) throw Undetermined{"it has no output"};
    const ValueId output = model.nodes[call.node().id()].outputs[0];
    call.give(output && model.values[output].constant ? typeOf(*model.values[output].constant)
                                                      : call.node().declared(0));
}

void full(Call& call) {
    const DType dtype = call.result().dtype = dtypeIn(call, DType::Float32);
    // An older program keeps a number that a float cannot hold as text.
    const MaybeInt exact = parseInt(call.argument("str_value").text);
    const TensorType value = call.has("ValueTensor") || !exact ? call.value(call.argument("ValueTensor|value"))
                                                               : numberType(DType::Int64, {*exact});
    call.give(tensors::filled(dtype, call.sizes(kNewShape), value));
}

void fullLike(Call& call) {
    call.node().ignoreData();
    const DType dtype = call.result().dtype = dtypeIn(call, call.self().dtype);
    call.give(tensors::filled(dtype, call.shape(), call.value(call.argument("value"))));
}

void fullForBatch(Call& call) {
    call.node().ignoreData();
    call.result().dtype = dtypeIn(call, DType::Float32);
    const Shape shape = call.numbers("shape");
    const Dim batch = call.shape()[axisIndex(call.integer("input_dim_idx", 0), call.shape().size())];
    call.give(with(shape, axisIndex(call.integer("output_dim_idx", 0), shape.size()), batch));
}

void integerList(Call& call) {
    call.give(tensors::converted(numberListType(call.numbers("value")), dtypeIn(call, DType::Int64)));
}

void givenValues(Call& call) {
    const DType dtype = call.result().dtype = dtypeIn(call, DType::Float32);
    call.give(call.sizes("shape"));
    for (const std::string_view name : {"values", "int32_values", "int64_values", "fp32_values"}) {
        if (call.result().smallCount() != call.argument(name).items.size() || !call.has(name) ||
            !call.tensor(name).contents)
            continue;
        call.result().contents = tensors::converted(call.tensor(name), dtype).contents;
    }
}

void arange(Call& call) {
    const TensorType& start = call.tensor("start|Start");
    const DType dtype = call.result().dtype = dtypeIn(call, start.dtype);
    call.give(tensors::range(call.ledger(), dtype, start, call.tensor("end|End"), call.tensor("step|Step")));
}

void evenlySpaced(Call& call) {
    call.result().dtype = dtypeIn(call, DType::Float32);
    call.give(call.sizes("number|Num"));
}

void randomOfShape(Call& call) {
    call.result().dtype = dtypeIn(call, call.name() == "randint" ? DType::Int64 : DType::Float32);
    call.give(call.sizes(kNewShape));
}

void identityMatrix(Call& call) {
    call.result().dtype = dtypeIn(call, DType::Float32);
    const Dim rows = call.number("num_rows");
    const Dim columns = call.number("num_columns", -1);
    call.give({rows, columns.is(-1) ? rows : columns});
}

constexpr auto kPaddleSource = std::to_array<Operator>({
    {
        .name = "data feed",
        .inputs = "name shape dtype",
        .outputs = "out:?",
        .family = Source,
        .traits = {Trait::MarksEnd},
        .rule = stated,
        .summary = "An input of the program.",
    },
    {
        .name = "builtin.parameter builtin.constant",
        .inputs = "name",
        .outputs = "out:?",
        .family = Source,
        .rule = stated,
        .summary = "A weight.",
    },
    {
        .name = "fetch",
        .inputs = "x name col",
        .outputs = "out",
        .family = Source,
        .traits = {Trait::MarksEnd},
        .rule = unchanged,
        .summary = "An output of the program.",
    },
    {
        .name = "full fill_constant",
        .inputs = "shape value dtype place",
        .outputs = "out:?",
        .family = Source,
        .rule = full,
        .summary = "A new tensor of one value.",
    },
    {
        .name = "full_with_tensor",
        .inputs = "value shape dtype",
        .outputs = "out:?",
        .family = Source,
        .rule = full,
        .summary = "A new tensor of one value, with sizes that the graph computes.",
    },
    {
        .name = "full_like fill_any_like fill_zeros_like",
        .inputs = "x value dtype place",
        .outputs = "out:?",
        .family = Source,
        .rule = fullLike,
        .summary = "A new tensor of one value, in the shape of another.",
    },
    {
        .name = "full_batch_size_like fill_constant_batch_size_like",
        .inputs = "input shape dtype value input_dim_idx output_dim_idx place",
        .outputs = "out:?",
        .family = Source,
        .rule = fullForBatch,
        .summary = "A new tensor of one value, with one size from another.",
    },
    {
        .name = "full_int_array",
        .inputs = "value dtype place",
        .outputs = "out:?",
        .family = Source,
        .rule = integerList,
        .summary = "A constant list of integers.",
    },
    {
        .name = "assign_value",
        .inputs = "output:v shape dtype values place|shape dtype values place",
        .outputs = "out:?",
        .family = Source,
        .rule = givenValues,
        .summary = "A tensor of the given numbers.",
    },
    {
        .name = "arange range",
        .inputs = "start end step dtype place",
        .outputs = "out:?",
        .family = Source,
        .rule = arange,
        .summary = "Evenly spaced numbers, up to but not including the end.",
    },
    {
        .name = "linspace",
        .inputs = "start stop number dtype place",
        .outputs = "out:?",
        .family = Source,
        .rule = evenlySpaced,
        .summary = "So many evenly spaced numbers.",
    },
    {
        .name = "uniform uniform_random empty",
        .inputs = "shape dtype min max seed place",
        .outputs = "out:?",
        .family = Source,
        .rule = randomOfShape,
        .summary = "A new tensor of random numbers, or left as it is.",
    },
    {
        .name = "gaussian gaussian_random",
        .inputs = "shape mean std seed dtype place",
        .outputs = "out:?",
        .family = Source,
        .rule = randomOfShape,
        .summary = "Random numbers from a normal distribution.",
    },
    {
        .name = "randint",
        .inputs = "low high shape dtype place",
        .outputs = "out:?",
        .family = Source,
        .rule = randomOfShape,
        .summary = "A new tensor of random integers.",
    },
    {
        .name = "eye",
        .inputs = "num_rows num_columns dtype place",
        .outputs = "out:?",
        .family = Source,
        .rule = identityMatrix,
        .summary = "An identity matrix.",
    },
});

} // namespace

std::span<const Operator> sourceOperators() {
    return kPaddleSource;
}

} // namespace shapescope::paddle
