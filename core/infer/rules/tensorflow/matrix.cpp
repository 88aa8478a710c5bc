#include "core/infer/rules/tensorflow/shared.h"
#include "core/infer/rules/tensorflow/tables.h"
#include "core/infer/shapes/selection.h"

namespace shapescope::tensorflow {
namespace {

void multiplyTurned(RuleContext& node, std::string_view first, std::string_view second, std::size_t mostAxes) {
    const auto operand = [&](std::size_t position, std::string_view turned) {
        const Shape& shape = node.shape(position, 2, mostAxes);
        return option(node, turned) != 0 ? shapes::turned(shape) : shape;
    };
    const auto [shape, macs] = shapes::matmul(node.ledger(), operand(0, first), operand(1, second));
    node.setShape(0, shape);
    node.setMacs(macs);
}

void multiplyMatrices(RuleContext& node) {
    multiplyTurned(node, "transpose_a", "transpose_b", 2);
}

void multiplyStacks(RuleContext& node) {
    if (node.output(0).dtype == DType::Unknown) node.output(0).dtype = node.input(0).dtype;
    multiplyTurned(node, "adj_x", "adj_y", SIZE_MAX);
}

void multiplySparse(RuleContext& node) {
    Shape first = node.sizes(2, "size");
    const Shape& second = node.shape(3, 2, 2);
    if (option(node, "adjoint_a") != 0) first = shapes::turned(first);
    const Dim columns = second[option(node, "adjoint_b") != 0 ? 0 : 1];
    node.setShape(0, {arguments::itemOf(first, 0, "a_shape"), columns});
    node.setMacs(product(node.shape(1)) * columns);
}

void contract(RuleContext& node) {
    std::vector<Shape> operands;
    for (std::size_t i = 0; i < node.inputCount(); ++i) operands.push_back(node.shape(i));
    const auto [shape, macs] = shapes::einsum(node.ledger(), node.text("equation", ""), operands);
    node.setShape(0, shape);
    node.setMacs(macs);
}

/// The last two axes of the first input, and those before them.
struct MatrixStack {
    explicit MatrixStack(RuleContext& node) : leading(node.shape(0, 2, SIZE_MAX)), columns(leading.back()) {
        leading.pop_back();
        rows = leading.back();
        leading.pop_back();
    }
    Shape of(const Shape& axes) const { return chain(leading, axes); }

    Shape leading;
    Dim columns;
    Dim rows;
};

void onePerMatrix(RuleContext& node) {
    for (std::size_t i = 0; i < node.outputCount(); ++i) node.setShape(i, MatrixStack(node).leading);
}

void solveSystems(RuleContext& node) {
    const MatrixStack stack(node);
    const Shape& sides = node.shape(1, 2, SIZE_MAX);
    const Shape leading = shapes::broadcast(node.ledger(), stack.leading, part(sides, 0, sides.size() - 2));
    node.setShape(0, chain(leading, {stack.columns, sides.back()}));
}

void factoriseQr(RuleContext& node) {
    const MatrixStack stack(node);
    const Dim inner = option(node, "full_matrices") != 0 ? stack.rows : minOf(stack.rows, stack.columns);
    node.setShape(0, stack.of({stack.rows, inner}));
    node.setShape(1, stack.of({inner, stack.columns}));
}

void singularValues(RuleContext& node) {
    const MatrixStack stack(node);
    const Dim least = minOf(stack.rows, stack.columns);
    const bool isFull = option(node, "full_matrices") != 0;
    node.setShape(0, stack.of({least}));
    if (option(node, "compute_uv", 1) == 0) return;
    node.setShape(1, stack.of({stack.rows, isFull ? stack.rows : least}));
    node.setShape(2, stack.of({stack.columns, isFull ? stack.columns : least}));
}

void eigenvalues(RuleContext& node) {
    const MatrixStack stack(node);
    node.setShape(0, stack.of({stack.rows}));
    if (option(node, "compute_v", 1) != 0) node.setShape(1, node.shape(0));
}

/// The lowest and the highest that input 1 names; the main one without it.
std::pair<Int, Int> diagonalsOf(RuleContext& node) {
    const std::vector<Int> band = node.has(1) ? node.constants(1) : std::vector<Int>{0};
    return {arguments::itemOf(band, 0, "k"), band.back()};
}

void takeDiagonals(RuleContext& node) {
    const MatrixStack stack(node);
    const auto [low, high] = diagonalsOf(node);
    const Dim length = minOf(stack.rows + std::min<Int>(high, 0), stack.columns - std::max<Int>(low, 0));
    node.setShape(0, low == high ? stack.of({length}) : stack.of({Dim(high) - low + 1, length}));
}

void placeDiagonals(RuleContext& node) {
    const auto [low, high] = diagonalsOf(node);
    const std::size_t own = low == high ? 1 : 2;
    const Shape& shape = node.shape(0, own, SIZE_MAX);
    const Dim leastRows = shape.back() - std::min<Int>(high, 0);
    const Dim leastColumns = shape.back() + std::max<Int>(low, 0);
    Dim rows = node.has(2) ? node.scalar(2) : -1;
    Dim columns = node.has(3) ? node.scalar(3) : -1;
    if (rows.is(-1) && columns.is(-1)) rows = columns = maxOf(leastRows, leastColumns);
    node.setShape(0, chain(part(shape, 0, shape.size() - own),
                           {rows.is(-1) ? leastRows : rows, columns.is(-1) ? leastColumns : columns}));
}

void doubleAxes(RuleContext& node) {
    node.setShape(0, chain(node.shape(0), node.shape(0)));
}

void halveAxes(RuleContext& node) {
    node.setShape(0, part(node.shape(0), node.shape(0).size() / 2));
}

constexpr auto kMatrixRows = std::to_array<Operator>({
    {
        .name = "MatMul",
        .inputs = "a b",
        .outputs = "product",
        .defaults = "transpose_a=0 transpose_b=0",
        .family = Matrix,
        .traits = {Trait::OneDType},
        .rule = multiplyMatrices,
        .summary = "Multiplies two matrices.",
    },
    {
        .name = "BatchMatMul BatchMatMulV2 BatchMatMulV3",
        .inputs = "x y",
        .outputs = "output:@Tout",
        .defaults = "adj_x=0 adj_y=0",
        .family = Matrix,
        .rule = multiplyStacks,
        .summary = "Multiplies the matrices in the last two axes.",
    },
    {
        .name = "SparseTensorDenseMatMul",
        .inputs = "a_indices a_values a_shape b",
        .outputs = "product:1",
        .family = Matrix,
        .rule = multiplySparse,
        .summary = "Multiplies a sparse matrix by a dense one.",
    },
    {
        .name = "Einsum XlaEinsum",
        .inputs = "inputs*",
        .outputs = "output",
        .family = Matrix,
        .traits = {Trait::OneDType},
        .rule = contract,
        .summary = "Multiplies and sums as its equation says.",
    },
    {
        .name = "MatrixBandPart MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3",
        .inputs = "input how*",
        .outputs = "output",
        .family = Indexing,
        .rule = likeInput,
        .summary = "Changes diagonals of each matrix.",
    },
    {
        .name = "MatrixDiagPart MatrixDiagPartV2 MatrixDiagPartV3",
        .inputs = "input k padding",
        .outputs = "diagonal",
        .family = Indexing,
        .rule = takeDiagonals,
        .summary = "Diagonals of each matrix.",
    },
    {
        .name = "MatrixDiag MatrixDiagV2 MatrixDiagV3",
        .inputs = "diagonal k rows columns padding",
        .outputs = "output",
        .family = Layout,
        .rule = placeDiagonals,
        .summary = "Matrices from their diagonals.",
    },
    {
        .name = "Diag",
        .inputs = "diagonal",
        .outputs = "output",
        .family = Layout,
        .rule = doubleAxes,
        .summary = "A tensor of twice the rank, from its diagonal.",
    },
    {
        .name = "DiagPart",
        .inputs = "input",
        .outputs = "diagonal",
        .family = Indexing,
        .rule = halveAxes,
        .summary = "The diagonal of a tensor of even rank.",
    },
    {
        .name = "Cholesky MatrixInverse MatrixSquareRoot Cross",
        .inputs = "input other",
        .outputs = "output",
        .family = Arithmetic,
        .rule = likeInput,
        .summary = "Applies this function to the last axes.",
    },
    {
        .name = "MatrixDeterminant LogMatrixDeterminant",
        .inputs = "input",
        .outputs = "output log_abs_determinant",
        .family = Reduction,
        .rule = onePerMatrix,
        .summary = "The determinant of each matrix, or its sign and logarithm.",
    },
    {
        .name = "MatrixSolve MatrixTriangularSolve MatrixSolveLs",
        .inputs = "matrix rhs regulariser",
        .outputs = "output",
        .family = Arithmetic,
        .rule = solveSystems,
        .summary = "Solves systems of linear equations.",
    },
    {
        .name = "Qr",
        .inputs = "input",
        .outputs = "q r",
        .family = Arithmetic,
        .rule = factoriseQr,
        .summary = "An orthogonal and a triangular factor of each matrix.",
    },
    {
        .name = "Svd",
        .inputs = "input",
        .outputs = "s u v",
        .family = Arithmetic,
        .rule = singularValues,
        .summary = "The singular values and vectors of each matrix.",
    },
    {
        .name = "SelfAdjointEigV2",
        .inputs = "input",
        .outputs = "e v",
        .family = Arithmetic,
        .rule = eigenvalues,
        .summary = "The eigenvalues and eigenvectors of each symmetric matrix.",
    },
});

} // namespace

std::span<const Operator> matrixOperators() {
    return kMatrixRows;
}

} // namespace shapescope::tensorflow
