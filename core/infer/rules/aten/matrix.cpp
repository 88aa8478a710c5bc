#include "core/infer/rules/aten/common.h"

namespace shapescope::aten {
namespace {

void giveProduct(Call& call, const shapes::Product& product) {
    call.give(product.shape);
    call.setMacs(product.macs);
}

void matmul(Call& call) {
    giveProduct(call, shapes::matmul(call.ledger(), call.shape(), call.shape("other|mat2|vec|tensor")));
}

shapes::Product batchedProduct(Call& call, std::string_view first, std::string_view second) {
    const Shape& a = call.shape(first, 3, 3);
    const Shape& b = call.shape(second, 3, 3);
    const Dim batch = call.ledger().requireEqual(a[0], b[0], "the batches of the product");
    return shapes::matmul(call.ledger(), with(a, 0, batch), with(b, 0, batch));
}

void bmm(Call& call) {
    giveProduct(call, batchedProduct(call, "self|input", "mat2"));
}

/// An operand of two axes is cut into groups at the offsets; one of three has a matrix for each group.
void groupedProduct(Call& call) {
    call.result().dtype = dtypeArgument(call, call.self().dtype, "out_dtype");
    const Shape& a = call.shape(2, 3);
    const Shape& b = call.shape("mat2|mat_b", 2, 3);
    if (a.size() == 3 && b.size() == 3) return giveProduct(call, shapes::matmul(call.ledger(), a, b));
    shapes::Product result = shapes::matmul(call.ledger(), part(a, a.size() - 2), part(b, b.size() - 2));
    const Dim groups = call.shape("offs", 1, 1)[0];
    if (a.size() == b.size()) {
        result.shape = chain({groups}, result.shape);
    } else {
        call.ledger().requireEqual(a.size() == 3 ? a[0] : b[0], groups, "the matrices and their offsets");
    }
    giveProduct(call, result);
}

void addProduct(Call& call) {
    shapes::Product result = call.has("batch1")
                                 ? batchedProduct(call, "batch1", "batch2")
                                 : shapes::matmul(call.ledger(), call.shape("mat1|mat"), call.shape("mat2|vec"));
    if (call.name().starts_with("addbmm")) result.shape = part(result.shape, 1);
    giveProduct(call, result);
    const bool ignoresSelf = call.argument("beta").isNumber() && call.argument("beta").asReal() == 0;
    if (!ignoresSelf && call.self().shape) shapes::stretch(call.ledger(), call.shape(), result.shape);
}

void linear(Call& call) {
    giveProduct(call, shapes::linear(call.ledger(), call.shape(), call.shape("weight", 1, 2)));
}

void bilinear(Call& call) {
    const Shape& weight = call.shape("weight", 3, 3);
    const Shape shape = with(call.shape(1), call.shape().size() - 1, weight[0]);
    giveProduct(call, {shape, product(shape) * weight[1] * weight[2]});
}

void outer(Call& call) {
    call.result().dtype = promoted(call.self().dtype, call.tensor("vec2").dtype);
    const Shape shape{call.shape(1, 1)[0], call.shape("vec2", 1, 1)[0]};
    giveProduct(call, {shape, product(shape)});
}

void einsum(Call& call) {
    std::vector<Shape> operands;
    for (const TensorType& type : call.tensors("tensors")) {
        call.result().dtype = operands.empty() ? type.dtype : promoted(call.result().dtype, type.dtype);
        operands.push_back(tensors::shapeOf(type));
    }
    giveProduct(call, shapes::einsum(call.ledger(), call.text("equation", ""), operands));
}

void contract(Call& call, const std::vector<Int>& ofSelf, const std::vector<Int>& ofOther) {
    const Shape& a = call.shape();
    const Shape& b = call.shape("other|b");
    const auto first = shapes::axisIndices(ofSelf, a.size());
    const auto second = shapes::axisIndices(ofOther, b.size());
    if (first.size() != second.size()) throw CannotRun{"it sums over unequal numbers of axes"};
    Dim inner = 1;
    for (std::size_t i = 0; i < first.size(); ++i)
        inner = inner * call.ledger().requireBroadcast(a[first[i]], b[second[i]]);
    const Shape shape = chain(shapes::reduce(a, first, false), shapes::reduce(b, second, false));
    giveProduct(call, {shape, product(shape) * inner});
}

void tensorDot(Call& call) {
    if (call.has("dims_other")) return contract(call, call.integers("dims_self"), call.integers("dims_other"));
    const std::vector<Int> axes = call.has("dims|dims_self") ? call.integers("dims|dims_self") : std::vector<Int>{2};
    const auto middle = axes.begin() + std::ssize(axes) / 2;
    if (axes.size() != 1) return contract(call, {axes.begin(), middle}, {middle, axes.end()});
    std::vector<Int> last;
    std::vector<Int> first;
    for (Int i = 0; i < std::min(axes[0], std::ssize(call.shape()) + 1); ++i) {
        last.push_back(i - axes[0]);
        first.push_back(i);
    }
    contract(call, last, first);
}

void inner(Call& call) {
    const bool scales = call.shape().empty() || call.shape("other").empty();
    const std::vector<Int> axes = scales ? std::vector<Int>() : std::vector<Int>{-1};
    contract(call, axes, axes);
}

void kronecker(Call& call) {
    call.result().dtype = promoted(call.self().dtype, call.tensor("other").dtype);
    call.give(tensors::shapeOf(tensors::tiled({{}, call.shape()}, call.shape("other"))));
    call.setMacs(0);
}

void distances(Call& call) {
    const Shape& other = call.shape("x2", 2);
    giveProduct(call, shapes::matmul(call.ledger(), call.shape(2), shapes::turned(other)));
}

void cross(Call& call) {
    call.give(shapes::broadcast(call.ledger(), call.shape(), call.shape("other")));
}

Shape batchOfMatrices(Call& call) {
    return part(call.shape(2), 0, call.shape().size() - 2);
}

void determinant(Call& call) {
    call.give(batchOfMatrices(call));
}

void logDeterminant(Call& call) {
    call.give(0, batchOfMatrices(call));
    call.result(1) = {asReal(call.self().dtype), batchOfMatrices(call)};
}

void pseudoInverse(Call& call) {
    if (call.node().inputCount() > 1) throw Undetermined{"its tolerance is a tensor"};
    const Shape batch = batchOfMatrices(call);
    call.give(chain(batch, {call.shape().back(), call.shape()[batch.size()]}));
}

void decomposeQr(Call& call) {
    const Shape batch = batchOfMatrices(call);
    const Dim& rows = call.shape()[batch.size()];
    const Dim& columns = call.shape().back();
    const std::string mode = call.text("mode", "reduced");
    const Dim inner = mode == "complete" ? rows : minOf(rows, columns);
    call.give(0, mode == "r" ? Shape{0} : chain(batch, {rows, inner}));
    call.give(1, chain(batch, {inner, columns}));
}

void decomposeSvd(Call& call) {
    const Shape batch = batchOfMatrices(call);
    const Dim& rows = call.shape()[batch.size()];
    const Dim& columns = call.shape().back();
    const Dim rank = minOf(rows, columns);
    const bool full = call.flag("full_matrices", true);
    call.give(0, chain(batch, {rows, full ? rows : rank}));
    call.result(1) = {asReal(call.self().dtype), chain(batch, {rank})};
    call.give(2, chain(batch, {full ? columns : rank, columns}));
}

void decomposeEigen(Call& call) {
    call.result(0) = {asReal(call.self().dtype), part(call.shape(2), 0, call.shape().size() - 1)};
    call.give(1, call.shape());
}

void attention(Call& call) {
    const Shape& query = call.shape("query", 2);
    const Shape& key = call.shape("key", 2);
    const Shape& value = call.shape("value", 2);
    Ledger& ledger = call.ledger();
    const Dim width = ledger.requireEqual(query.back(), key.back(), "the widths of queries and keys");
    const Dim sources =
        ledger.requireEqual(key[key.size() - 2], value[value.size() - 2], "the numbers of keys and values");
    Shape batch = part(query, 0, query.size() - 2);
    for (const Shape* other : {&key, &value}) {
        Shape theirs = part(*other, 0, other->size() - 2);
        // Several heads of queries may share one of keys.
        if (!theirs.empty() && !batch.empty() && (call.flag("enable_gqa") || call.name().starts_with('_')))
            theirs.back() = 1;
        batch = shapes::broadcast(ledger, batch, theirs);
    }
    const Shape rows = chain(batch, {query[query.size() - 2]});
    giveProduct(call, {chain(rows, {value.back()}), product(rows) * sources * (width + value.back())});
    if (const std::string_view mask = "attn_mask|attn_bias"; call.has(mask) && call.tensor(mask).shape)
        shapes::stretch(ledger, call.shape(mask), chain(rows, {sources}));
}

void attentionKernel(Call& call) {
    attention(call);
    call.result(1); // what a kernel keeps for training is padded as its device likes
}

/// Four projections, the scores and the weighted sum.
Dim attentionMacs(const Dim& batch, const Dim& targets, const Dim& sources, const Dim& width, const Dim& sourceWidths) {
    return batch * width * (2 * targets * width + sources * sourceWidths + 2 * targets * sources);
}

void multiHeadAttention(Call& call) {
    const Shape& query = call.shape("query", 2, 3);
    const Shape& key = call.shape("key", query.size(), query.size());
    const Shape batch = part(query, 1, query.size() - 1);
    const Dim heads = call.number("num_heads");
    const Dim sources = call.has("static_k") ? call.shape("static_k", 3, 3)[1] : key[0];
    const Dim keys = sources + (call.has("bias_k") ? 1 : 0) + (call.flag("add_zero_attn") ? 1 : 0);
    Ledger& ledger = call.ledger();
    ledger.requireEqual(query.back(), call.number("embed_dim_to_check"), "the width of the queries and embed_dim");
    shapes::same(ledger, batch, part(key, 1, key.size() - 1));
    if (call.has("key_padding_mask") && call.tensor("key_padding_mask").shape)
        shapes::same(ledger, call.shape("key_padding_mask"), chain(batch, {sources}));
    if (call.has("attn_mask") && call.tensor("attn_mask").shape) {
        const Shape& mask = call.shape("attn_mask", 2, 3);
        shapes::same(ledger, mask,
                     chain(mask.size() == 3 ? Shape{product(batch) * heads} : Shape(), {query[0], sources}));
    }
    call.give(with(query, query.size() - 1, call.shape("out_proj_weight", 2, 2)[0]));
    call.setMacs(
        attentionMacs(product(batch), query[0], keys, query.back(), key.back() + call.shape("value", 1).back()));
    call.give(1,
              chain(chain(batch, call.flag("average_attn_weights", true) ? Shape() : Shape{heads}), {query[0], keys}));
    if (!call.flag("need_weights", true)) call.result(1) = opaqueType();
}

void nativeMultiHeadAttention(Call& call) {
    const Shape& query = call.shape("query", 3, 3);
    const Dim keys = call.shape("key", 3, 3)[1];
    giveProduct(call, {query, attentionMacs(query[0], query[1], keys, query[2], 2 * query[2])});
    call.give(1, call.flag("average_attn_weights", true) ? Shape{query[0], query[1], keys}
                                                         : Shape{query[0], call.number("num_head"), query[1], keys});
    if (!call.flag("need_weights", true)) call.result(1) = opaqueType();
}

void encoderLayer(Call& call) {
    const Shape& x = call.shape(3, 3);
    giveProduct(call, {x, attentionMacs(x[0], x[1], x[1], x[2], 2 * x[2]) +
                              2 * x[0] * x[1] * product(call.shape("ffn_weight_1"))});
}

constexpr auto kMatrix = std::to_array<Operator>({
    {
        .name = "matmul linalg_matmul",
        .inputs = "self other",
        .outputs = "out",
        .family = Matrix,
        .rule = matmul,
        .summary = "The matrix product, with broadcasting.",
    },
    {
        .name = "mm",
        .inputs = "self mat2",
        .outputs = "out",
        .family = Matrix,
        .rule = matmul,
        .summary = "The product of two matrices.",
    },
    {
        .name = "_int_mm",
        .inputs = "self mat2",
        .outputs = "out:int32",
        .family = Matrix,
        .rule = matmul,
        .summary = "The product of two int8 matrices.",
    },
    {
        .name = "mv",
        .inputs = "self vec",
        .outputs = "out",
        .family = Matrix,
        .rule = matmul,
        .summary = "The product of a matrix and a vector.",
    },
    {
        .name = "dot vdot",
        .inputs = "self tensor",
        .outputs = "out",
        .family = Matrix,
        .rule = matmul,
        .summary = "The product of two vectors.",
    },
    {
        .name = "bmm",
        .inputs = "self mat2",
        .outputs = "out",
        .family = Matrix,
        .rule = bmm,
        .summary = "The product of each pair of matrices in a batch.",
    },
    {
        .name = "_grouped_mm transformers.grouped_mm_fallback",
        .inputs = "self mat2 offs bias out_dtype",
        .outputs = "out:?",
        .family = Matrix,
        .rule = groupedProduct,
        .summary = "Multiplies each group of rows by its own matrix, as a mixture of experts does.",
    },
    {
        .name = "grouped_mm",
        .inputs = "mat_a mat_b offs bias out_dtype",
        .outputs = "out:?",
        .family = Matrix,
        .rule = groupedProduct,
        .summary = "Multiplies each group of rows by its own matrix, as a mixture of experts does.",
    },
    {
        .name = "addmm _addmm_activation",
        .inputs = "self mat1 mat2 beta alpha",
        .outputs = "out",
        .defaults = "alpha=1 beta=1",
        .family = Matrix,
        .rule = addProduct,
        .summary = "Adds a matrix product to a tensor.",
    },
    {
        .name = "addmv",
        .inputs = "self mat vec beta alpha",
        .outputs = "out",
        .defaults = "alpha=1 beta=1",
        .family = Matrix,
        .rule = addProduct,
        .summary = "Adds the product of a matrix and a vector.",
    },
    {
        .name = "baddbmm addbmm",
        .inputs = "self batch1 batch2 beta alpha",
        .outputs = "out",
        .defaults = "alpha=1 beta=1",
        .family = Matrix,
        .rule = addProduct,
        .summary = "Adds a batch of matrix products to a tensor.",
    },
    {
        .name = "linear",
        .inputs = "input weight bias",
        .outputs = "out",
        .family = Matrix,
        .rule = linear,
        .summary = "Multiplies by a transposed weight, and adds a bias.",
    },
    {
        .name = "bilinear",
        .inputs = "input1 input2 weight bias",
        .outputs = "out",
        .family = Matrix,
        .rule = bilinear,
        .summary = "A bilinear form of two inputs.",
    },
    {
        .name = "outer ger",
        .inputs = "self vec2",
        .outputs = "out:?",
        .family = Matrix,
        .rule = outer,
        .summary = "Each product of the elements of two vectors.",
    },
    {
        .name = "inner",
        .inputs = "self other",
        .outputs = "out",
        .family = Matrix,
        .rule = inner,
        .summary = "Sums products along the last axes.",
    },
    {
        .name = "tensordot",
        .inputs = "self other dims_self dims_other",
        .outputs = "out",
        .family = Matrix,
        .rule = tensorDot,
        .summary = "Sums products along given axes.",
    },
    {
        .name = "einsum",
        .inputs = "equation tensors*",
        .outputs = "out:?",
        .family = Matrix,
        .rule = einsum,
        .summary = "Sums products as an equation of axes says.",
    },
    {
        .name = "kron",
        .inputs = "self other",
        .outputs = "out:?",
        .family = Matrix,
        .rule = kronecker,
        .summary = "A copy of one tensor for each element of the other.",
    },
    {
        .name = "cdist _cdist_forward",
        .inputs = "x1 x2 p compute_mode",
        .outputs = "out",
        .family = Matrix,
        .rule = distances,
        .summary = "The distance between each pair of rows.",
    },
    {
        .name = "cross linalg_cross",
        .inputs = "self other dim",
        .outputs = "out",
        .family = Arithmetic,
        .rule = cross,
        .summary = "The cross product of 3-vectors.",
    },
    {
        .name =
            "inverse linalg_inv cholesky linalg_cholesky matrix_exp linalg_matrix_exp matrix_power linalg_matrix_power",
        .inputs = "self",
        .outputs = "out",
        .family = Matrix,
        .rule = likeSelf,
        .summary = "A function of each square matrix.",
    },
    {
        .name = "pinverse linalg_pinv",
        .inputs = "self",
        .outputs = "out",
        .family = Matrix,
        .rule = pseudoInverse,
        .summary = "The pseudo-inverse of each matrix.",
    },
    {
        .name = "det linalg_det logdet",
        .inputs = "self",
        .outputs = "out",
        .family = Matrix,
        .rule = determinant,
        .summary = "The determinant of each matrix.",
    },
    {
        .name = "slogdet linalg_slogdet",
        .inputs = "self",
        .outputs = "sign logabsdet",
        .family = Matrix,
        .rule = logDeterminant,
        .summary = "The sign and the logarithm of each determinant.",
    },
    {
        .name = "linalg_qr",
        .inputs = "A mode",
        .outputs = "Q R",
        .family = Matrix,
        .rule = decomposeQr,
        .summary = "An orthogonal and a triangular factor.",
    },
    {
        .name = "linalg_svd",
        .inputs = "A full_matrices",
        .outputs = "U S Vh",
        .family = Matrix,
        .rule = decomposeSvd,
        .summary = "The singular values and their vectors.",
    },
    {
        .name = "linalg_eigh",
        .inputs = "self UPLO",
        .outputs = "eigenvalues eigenvectors",
        .family = Matrix,
        .rule = decomposeEigen,
        .summary = "The eigenvalues and vectors of symmetric matrices.",
    },
    {
        .name = "scaled_dot_product_attention",
        .inputs = "query key value attn_mask dropout_p is_causal scale enable_gqa",
        .outputs = "out",
        .family = Attention,
        .rule = attention,
        .summary = "Mixes the values by how well their keys match each query.",
    },
    {
        .name = "_scaled_dot_product_flash_attention_for_cpu _scaled_dot_product_flash_attention",
        .inputs = "query key value dropout_p is_causal",
        .outputs = "out logsumexp:? rest*:?",
        .family = Attention,
        .rule = attentionKernel,
        .summary = "Mixes the values by how well their keys match each query.",
    },
    {
        .name = "_scaled_dot_product_efficient_attention _scaled_dot_product_cudnn_attention",
        .inputs = "query key value attn_bias compute_log_sumexp dropout_p is_causal",
        .outputs = "out logsumexp:? rest*:?",
        .family = Attention,
        .rule = attentionKernel,
        .summary = "Mixes the values by how well their keys match each query.",
    },
    {
        .name = "multi_head_attention_forward",
        .inputs = "query key value embed_dim_to_check num_heads in_proj_weight in_proj_bias bias_k bias_v "
                  "add_zero_attn dropout_p out_proj_weight out_proj_bias training key_padding_mask need_weights "
                  "attn_mask use_separate_proj_weight q_proj_weight k_proj_weight v_proj_weight static_k static_v "
                  "average_attn_weights is_causal",
        .outputs = "out weights",
        .family = Attention,
        .rule = multiHeadAttention,
        .summary = "Attention with its projections, time first.",
    },
    {
        .name = "_native_multi_head_attention",
        .inputs = "query key value embed_dim num_head qkv_weight qkv_bias proj_weight proj_bias mask need_weights "
                  "average_attn_weights mask_type",
        .outputs = "out weights",
        .family = Attention,
        .rule = nativeMultiHeadAttention,
        .summary = "Attention with its projections, batch first.",
    },
    {
        .name = "_transformer_encoder_layer_fwd",
        .inputs =
            "src embed_dim num_heads qkv_weight qkv_bias proj_weight proj_bias use_gelu norm_first eps norm_weight_1 "
            "norm_bias_1 norm_weight_2 norm_bias_2 ffn_weight_1 ffn_bias_1 ffn_weight_2 ffn_bias_2 mask mask_type",
        .outputs = "out",
        .family = Attention,
        .rule = encoderLayer,
        .summary = "A whole transformer encoder layer.",
    },
});

} // namespace

std::span<const Operator> matrixOperators() {
    return kMatrix;
}

} // namespace shapescope::aten
