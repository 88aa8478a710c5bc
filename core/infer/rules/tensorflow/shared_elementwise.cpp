#include "core/infer/rules/tensorflow/shared.h"

namespace shapescope::tensorflow {
namespace {

/// Whether the stored numbers are the numbers meant, and nothing is done to the result.
bool isPlain(RuleContext& node) {
    const Model& model = node.engine().model();
    const auto isQuantised = [&](ValueId id) { return id && model.values[id].quantisation; };
    return node.text("fused_activation_function", "NONE") == "NONE" &&
           std::ranges::none_of(model.nodes[node.id()].inputs, isQuantised);
}

void chooseElements(RuleContext& node) {
    node.output(0).dtype = node.input(1).dtype;
    contents::choose(node.output(0), node.input(0), node.input(1), node.input(2));
}

} // namespace

void broadcastBoth(RuleContext& node) {
    node.setShape(0, shapes::broadcast(node.ledger(), node.shape(0), node.shape(1)));
}

void binary(RuleContext& node, Binary operation) {
    if (!isPlain(node)) return broadcastBoth(node);
    const DType dtype = resultDType(node);
    node.set(0, tensors::combined(node.ledger(), operation, node.input(0), node.input(1), node.input(0).dtype));
    node.output(0).dtype = dtype;
}

void notEqual(RuleContext& node) {
    binary<Binary::Equal>(node);
    contents::negate(node.output(0));
}

void flooredQuotient(RuleContext& node) {
    broadcastBoth(node);
    if (!isPlain(node) || !isInteger(node.input(0).dtype) || !node.input(0).contents) return;
    node.output(0).dtype = node.input(0).dtype;
    contents::fill(node.output(0), [&](const contents::Index& index) {
        const Dim divisor = contents::at(node.input(1), index).value;
        return provablyAtLeast(divisor.size, 1) ? Element{floorDiv(contents::at(node.input(0), index).value, divisor)}
                                                : Element();
    });
}

void unary(RuleContext& node, elements::Unary operation) {
    likeInput(node);
    const TensorType& input = node.input(0);
    if (!input.contents || !isPlain(node)) return;
    node.output(0).dtype = input.dtype;
    contents::apply(node.output(0), operation, input);
}

void cast(RuleContext& node) {
    node.set(0, tensors::converted(node.input(0), resultDType(node)));
}

void bitcast(RuleContext& node) {
    const int from = infoOf(node.input(0).dtype).bits;
    const int to = infoOf(resultDType(node)).bits;
    if (from == 0 || to == 0) throw Undetermined{"the width of an element is unknown"};
    if (from == to) return likeInput(node);
    if (from > to) return node.setShape(0, chain(node.shape(0), {from / to}));
    const Shape& shape = node.shape(0, 1, SIZE_MAX);
    node.setShape(0, part(shape, 0, shape.size() - 1));
}

/// Its condition may also be one value for each row.
void selectAlike(RuleContext& node) {
    node.setShape(0, node.shape(1).size() == node.shape(2).size()
                         ? shapes::same(node.ledger(), node.shape(1), node.shape(2))
                         : node.shape(1));
    if (node.input(0).contents && (node.shape(0).empty() || node.shape(0).size() == node.shape(1).size()))
        chooseElements(node);
}

void selectStretched(RuleContext& node) {
    node.setShape(0, shapes::broadcast(node.ledger(), node.shape(0),
                                       shapes::broadcast(node.ledger(), node.shape(1), node.shape(2))));
    if (node.input(0).contents) chooseElements(node);
}

void reduce(RuleContext& node) {
    const Shape& shape = node.shape(0);
    if (shape.empty()) return likeInput(node);
    const std::vector<std::size_t> axes = shapes::distinctAxes(node.constants(1), shape.size());
    node.setShape(0, shapes::reduce(shape, axes, option(node, "keep_dims") != 0));
}

void reduceElements(RuleContext& node, Binary operation) {
    reduce(node);
    node.output(0).dtype = node.input(0).dtype;
    if (isPlain(node)) tensors::foldElements(node.output(0), node.input(0), operation);
    const bool foldsNothing = node.input(0).smallCount() == 0 && node.output(0).smallCount() == 1;
    if (foldsNothing && isInteger(node.input(0).dtype) && (operation == Binary::Add || operation == Binary::Multiply))
        node.output(0).contents = Contents{{operation == Binary::Multiply ? 1 : 0}};
}

void extremeIndex(RuleContext& node) {
    node.setShape(0, shapes::without(node.shape(0), axisAt(node, 1)));
}

} // namespace shapescope::tensorflow
