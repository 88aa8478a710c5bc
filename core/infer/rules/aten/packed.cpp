#include "core/infer/rules/aten/common.h"

// The operators of quantised and mobile TorchScript. The reader spells their packed parameters out as the named
// arguments weight, bias, stride and so on, so the signatures here have only the others.

namespace shapescope::aten {
namespace {

void giveWithCost(Call& call, const shapes::Product& result) {
    call.give(result.shape);
    call.setMacs(result.macs);
}

void packedLinear(Call& call) {
    giveWithCost(call, shapes::linear(call.ledger(), call.shape(), call.shape("weight", 2, 2)));
}

void packedConvolution(Call& call) {
    const Shape& stored = call.shape("weight", 3, 5);
    // Once packed, a convolution over one axis is one over two, of which the first has the size 1.
    const std::size_t first = stored.size() == 4 && call.name().find("1d") != std::string_view::npos ? 1 : 0;
    const auto setting = [&](std::string_view name, Int fallback) {
        return part(call.perAxis(name, stored.size() - 2, fallback), first);
    };
    const Shape kernel = part(stored, 2 + first);
    const Shape weight = chain(part(stored, 0, 2), kernel);
    const Shape strides = setting("stride", 1);
    const Shape pads = setting("padding", 0);
    const Shape dilations = setting("dilation", 1);
    std::vector<shapes::Window> windows;
    windows.reserve(kernel.size());
    for (std::size_t i = 0; i < kernel.size(); ++i)
        windows.push_back({kernel[i], strides[i], dilations[i], pads[i], pads[i], false});
    const Dim groups = call.number("groups", 1);
    if (call.name().find("transpose") == std::string_view::npos)
        return giveWithCost(call, shapes::convolution(call.ledger(), call.shape(), weight, windows, groups));
    giveWithCost(call, shapes::transposedConvolution(call.ledger(), call.shape(), weight, windows,
                                                     setting("output_padding", 0), groups));
}

void packedEmbedding(Call& call) {
    call.give(chain(call.shape("indices"), {call.shape("weight", 2, 2)[1]}));
}

void quantisedPair(Call& call) {
    if (call.self().isNumber) call.result().dtype = call.tensor("other").dtype;
    call.give(shapes::broadcast(call.ledger(), call.shape(), call.shape("other")));
}

void addThenRectify(Call& call) {
    call.result().dtype = resultType({&call.self(), &call.tensor("other")});
    call.give(shapes::broadcast(call.ledger(), call.shape(), call.shape("other")));
}

void quantisedProduct(Call& call) {
    giveWithCost(call, shapes::matmul(call.ledger(), call.shape(), call.shape("other")));
}

void quantisedJoin(Call& call) {
    const std::vector<TensorType> parts = call.tensors("tensors");
    if (parts.empty()) throw CannotRun{"it has nothing to join"};
    call.give(tensors::joined(call.ledger(), parts, call.integer("dim"), parts[0].dtype));
}

constexpr auto kPackedRows = std::to_array<Operator>({
    {
        .name = "quantized.linear quantized.linear_relu quantized.linear_leaky_relu quantized.linear_tanh",
        .inputs = "input scale zero_point negative_slope",
        .outputs = "out",
        .family = Matrix,
        .rule = packedLinear,
        .summary = "A linear layer on quantised numbers.",
    },
    {
        .name = "prepacked.linear_clamp_run quantized.linear_dynamic quantized.linear_relu_dynamic "
                "quantized.linear_dynamic_fp16 quantized.linear_relu_dynamic_fp16",
        .inputs = "input reduce_range",
        .outputs = "out",
        .family = Matrix,
        .rule = packedLinear,
        .summary = "A linear layer on real numbers, with packed weights.",
    },
    {
        .name = "quantized.conv1d quantized.conv2d quantized.conv3d quantized.conv1d_relu quantized.conv2d_relu "
                "quantized.conv3d_relu quantized.conv_transpose1d quantized.conv_transpose2d "
                "quantized.conv_transpose3d",
        .inputs = "input scale zero_point",
        .outputs = "out",
        .defaults = "dilation=1 groups=1 output_padding=0 padding=0 stride=1",
        .family = Convolution,
        .rule = packedConvolution,
        .summary = "A convolution on quantised numbers.",
    },
    {
        .name = "quantized.conv2d_add quantized.conv2d_add_relu",
        .inputs = "input other scale zero_point",
        .outputs = "out",
        .defaults = "dilation=1 groups=1 output_padding=0 padding=0 stride=1",
        .family = Convolution,
        .rule = packedConvolution,
        .summary = "A convolution on quantised numbers, plus another tensor.",
    },
    {
        .name = "prepacked.conv2d_clamp_run prepacked.conv2d_transpose_clamp_run quantized.conv1d_dynamic "
                "quantized.conv2d_dynamic quantized.conv3d_dynamic quantized.conv_transpose1d_dynamic "
                "quantized.conv_transpose2d_dynamic quantized.conv_transpose3d_dynamic",
        .inputs = "input reduce_range",
        .outputs = "out",
        .defaults = "dilation=1 groups=1 output_padding=0 padding=0 stride=1",
        .family = Convolution,
        .rule = packedConvolution,
        .summary = "A convolution on real numbers, with packed weights.",
    },
    {
        .name = "quantized.embedding_byte quantized.embedding_4bit",
        .inputs = "indices pruned_weights",
        .outputs = "out:float32",
        .family = Indexing,
        .rule = packedEmbedding,
        .summary = "Looks up rows of a quantised table.",
    },
    {
        .name = "quantized.add quantized.add_relu quantized.mul quantized.mul_relu quantized.add_scalar "
                "quantized.add_scalar_relu quantized.mul_scalar quantized.mul_scalar_relu",
        .inputs = "self other scale zero_point",
        .outputs = "out",
        .family = Arithmetic,
        .rule = quantisedPair,
        .summary = "Adds or multiplies quantised numbers.",
    },
    {
        .name = "_add_relu",
        .inputs = "self other alpha",
        .outputs = "out:?",
        .family = Arithmetic,
        .rule = addThenRectify,
        .summary = "Adds, and sets what is negative to 0.",
    },
    {
        .name = "quantized.matmul",
        .inputs = "self other scale zero_point",
        .outputs = "out",
        .family = Matrix,
        .rule = quantisedProduct,
        .summary = "The product of quantised matrices.",
    },
    {
        .name = "quantized.cat quantized.cat_relu",
        .inputs = "tensors dim scale zero_point",
        .outputs = "out:?",
        .family = Layout,
        .rule = quantisedJoin,
        .summary = "Joins quantised tensors along an axis.",
    },
    {
        .name = "quantized.hardswish quantized.sigmoid quantized.relu6 quantized.leaky_relu quantized.elu "
                "quantized.celu quantized.prelu quantized.softmax quantized.clamp quantized.threshold "
                "quantized.dropout",
        .inputs = "self settings*",
        .outputs = "out",
        .family = Activation,
        .rule = likeSelf,
        .summary = "An activation on quantised numbers.",
    },
    {
        .name = "quantized.batch_norm quantized.batch_norm_relu quantized.batch_norm1d "
                "quantized.batch_norm1d_relu quantized.batch_norm2d quantized.batch_norm2d_relu "
                "quantized.batch_norm3d quantized.batch_norm3d_relu",
        .inputs = "self weight bias mean var eps scale zero_point",
        .outputs = "out",
        .family = Normalisation,
        .rule = likeSelf,
        .summary = "Normalises quantised numbers by stored statistics.",
    },
    {
        .name = "quantized.layer_norm quantized.group_norm quantized.instance_norm",
        .inputs = "self settings*",
        .outputs = "out",
        .family = Normalisation,
        .rule = likeSelf,
        .summary = "Normalises quantised numbers by their own statistics.",
    },
});

} // namespace

std::span<const Operator> packedOperators() {
    return kPackedRows;
}

} // namespace shapescope::aten
