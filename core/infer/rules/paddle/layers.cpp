#include "core/infer/engine.h"
#include "core/infer/rules/paddle/common.h"
#include "core/infer/shapes/join.h"

namespace shapescope::paddle {
namespace {

void giveWithCost(Call& call, const shapes::Product& product) {
    call.give(product.shape);
    call.setMacs(product.macs);
}

Shape turnedIf(bool turns, const Shape& shape) {
    return turns ? shapes::turned(shape) : shape;
}

void matrixProduct(Call& call) {
    giveWithCost(call,
                 shapes::matmul(call.ledger(), turnedIf(call.flag("transpose_x|trans_x|transpose_X"), call.shape()),
                                turnedIf(call.flag("transpose_y|trans_y|transpose_Y"), call.shape("y|Y"))));
}

void flatProduct(Call& call) {
    const Shape& x = call.shape(1);
    const Shape& y = call.shape("Y|W|w", 1);
    const std::size_t rows = axisIndex(call.integer("x_num_col_dims|in_num_col_dims", 1), x.size() + 1);
    const std::size_t inner = axisIndex(call.integer("y_num_col_dims", 1), y.size() + 1);
    const Dim width = call.ledger().requireEqual(product(part(x, rows)), product(part(y, 0, inner)),
                                                 "the inner sizes of the product");
    const Shape shape = chain(part(x, 0, rows), part(y, inner));
    giveWithCost(call, {shape, product(shape) * width});
}

void einsumOf(Call& call) {
    const std::vector<TensorType> given = call.tensors("x|Operands");
    std::vector<TensorType> caches;
    std::vector<TensorType> records;
    for (const TensorType& type : given) {
        call.result().dtype = type.dtype;
        caches.push_back({type.dtype, Shape{0}});
        records.push_back({type.dtype, type.shape});
    }
    // For the gradient, PIR gives two lists with an item for each operand.
    if (!call.has("Operands")) {
        call.result(1) = shapes::tupleOf(std::move(caches));
        call.result(2) = shapes::tupleOf(std::move(records));
    }
    std::vector<Shape> operands;
    operands.reserve(given.size());
    for (const TensorType& type : given) operands.push_back(tensors::shapeOf(type));
    giveWithCost(call, shapes::einsum(call.ledger(), call.text("equation", ""), operands));
}

void normaliseBatch(Call& call) {
    const Shape& shape = call.shape(2);
    call.give(shape);
    const TensorType& mean = call.tensor("mean|Mean");
    call.ledger().requireEqual(hasChannelsLast(call) ? shape.back() : shape[1], product(tensors::shapeOf(mean)),
                               "the channels and their statistics");
    for (std::size_t i = 1; i < 5; ++i) call.result(i) = {mean.dtype, mean.shape};
    // As on the CPU. Only cuDNN puts anything here, and only while training.
    call.result(5) = {DType::UInt8, Shape{0}};
}

void giveMoments(Call& call, const Shape& shape) {
    likeInput(call);
    const DType dtype = call.self().dtype;
    call.result(1) = call.result(2) = {infoOf(dtype).bits == 16 ? DType::Float32 : dtype, shape};
}

void normaliseLayer(Call& call) {
    const Shape rows = part(call.shape(), 0, axisIndex(call.integer("begin_norm_axis", 1), call.shape().size()));
    const std::optional<Shape> declared = call.node().outputCount() > 1 ? call.node().declared(1).shape : std::nullopt;
    giveMoments(call, declared && declared->size() == 1 ? Shape{product(rows)} : rows); // older versions flatten them
}

void normaliseGroups(Call& call) {
    giveMoments(call, {call.shape(2)[0], call.number("groups")});
}

void normaliseInstances(Call& call) {
    giveMoments(call, {product(part(call.shape(2), 0, 2))});
}

void recurrence(Call& call) {
    const Shape& x = call.shape(3, 3);
    call.node().engine().markRole(x[0], AxisRole::Time);
    call.node().engine().markRole(x[1], AxisRole::Batch);
    call.give({x[0], x[1], call.number("hidden_size") * (call.flag("is_bidirec") ? 2 : 1)});
    Dim perStep = 0;
    for (const TensorType& weight : call.tensors("weight_list|WeightList"))
        perStep = perStep + (tensors::shapeOf(weight).size() == 2 ? product(tensors::shapeOf(weight)) : 0);
    call.setMacs(x[0] * x[1] * perStep);
    std::vector<TensorType> states = call.tensors("pre_state|PreState");
    for (TensorType& state : states) state = {state.dtype, state.shape};
    if (!call.has("PreState")) {
        call.result(2) = shapes::tupleOf(std::move(states));
        return;
    }
    for (std::size_t i = 0; i < states.size(); ++i) call.result(3 + i) = states[i];
}

void bestPath(Call& call) {
    const Shape& scores = call.shape(3, 3);
    call.give(0, {scores[0]});
    call.give(1, {scores[0], call.ledger().dataSize("longest", 1, scores[1])});
}

void spectrum(Call& call) {
    call.result().dtype = call.self().dtype == DType::Float64 ? DType::Complex128 : DType::Complex64;
    const std::vector<Int> axes = call.integers("axes");
    arguments::requireItems(axes.size(), 1, "axes");
    const std::size_t last = axisIndex(axes.back(), call.shape().size());
    call.give(call.flag("onesided") ? with(call.shape(), last, floorDiv(call.shape()[last], 2) + 1) : call.shape());
}

constexpr auto kPaddleLayers = std::to_array<Operator>({
    {
        .name = "matmul matmul_v2 bmm",
        .inputs = "x y transpose_x transpose_y",
        .outputs = "out",
        .defaults = "alpha=1",
        .family = Matrix,
        .rule = matrixProduct,
        .summary = "The matrix product, with broadcasting.",
    },
    {
        .name = "mul fc",
        .inputs = "x w",
        .outputs = "out",
        .family = Matrix,
        .rule = flatProduct,
        .summary = "The product of two tensors that are flattened to matrices.",
    },
    {
        .name = "einsum",
        .inputs = "x equation",
        .outputs = "Out InnerCache:? XShape:?",
        .family = Matrix,
        .rule = einsumOf,
        .summary = "Sums products as an equation of axes says.",
    },
    {
        .name = "batch_norm sync_batch_norm",
        .inputs =
            "x mean variance scale bias is_test momentum epsilon data_format use_global_stats trainable_statistics",
        .outputs = "Y MeanOut:? VarianceOut:? SavedMean:? SavedVariance:? ReserveSpace:?",
        .family = Normalisation,
        .rule = normaliseBatch,
        .summary = "Normalises each channel by its statistics over the data.",
    },
    {
        .name = "layer_norm",
        .inputs = "x scale bias epsilon begin_norm_axis",
        .outputs = "Y Mean:? Variance:?",
        .family = Normalisation,
        .rule = normaliseLayer,
        .summary = "Normalises over the last axes.",
    },
    {
        .name = "group_norm",
        .inputs = "x scale bias epsilon groups data_format",
        .outputs = "Y Mean:? Variance:?",
        .family = Normalisation,
        .rule = normaliseGroups,
        .summary = "Normalises groups of channels of each sample.",
    },
    {
        .name = "instance_norm",
        .inputs = "x scale bias epsilon",
        .outputs = "Y SavedMean:? SavedVariance:?",
        .family = Normalisation,
        .rule = normaliseInstances,
        .summary = "Normalises each channel of each sample.",
    },
    {
        .name = "rnn",
        .inputs = "x pre_state weight_list sequence_length dropout_state_in dropout_prob is_bidirec input_size "
                  "hidden_size num_layers mode seed is_test",
        .outputs = "Out DropoutState:? Reserve:? State*:?",
        .family = Recurrent,
        .rule = recurrence,
        .summary = "Recurrent layers over a sequence, time first.",
    },
    {
        .name = "viterbi_decode",
        .inputs = "x transition lengths include_bos_eos_tag",
        .outputs = "Scores Path:int64",
        .family = Reduction,
        .rule = bestPath,
        .summary = "The likeliest sequence of tags.",
    },
    {
        .name = "fft_r2c",
        .inputs = "x axes normalization forward onesided",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = spectrum,
        .summary = "The spectrum of a real signal.",
    },
});

} // namespace

std::span<const Operator> layerOperators() {
    return kPaddleLayers;
}

} // namespace shapescope::paddle
