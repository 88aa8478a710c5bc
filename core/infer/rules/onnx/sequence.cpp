#include "core/infer/engine.h"
#include "core/infer/rules/onnx/common.h"
#include "core/infer/shapes/join.h"

namespace shapescope::onnx {
namespace {

using shapes::sequenceOf;
using shapes::unwrapped;

Dim lengthOf(const TensorType& sequence) {
    return sequence.sequence ? sequence.sequence->length : Dim();
}

const std::vector<TensorType>* itemsOf(const TensorType& sequence) {
    return sequence.sequence && sequence.sequence->items ? &*sequence.sequence->items : nullptr;
}

/// The position that an input names in a sequence of known items, or `fallback` without that input.
std::optional<std::size_t> positionIn(RuleContext& node, std::size_t input, Int fallback, bool mayBeEnd) {
    const auto* items = itemsOf(node.input(0));
    const MaybeInt position = node.has(input) ? node.scalar(input).constant() : fallback;
    if (!items || !position) return std::nullopt;
    return mayBeEnd && *position == std::ssize(*items) ? items->size() : axisIndex(*position, items->size());
}

void sequenceEmpty(RuleContext& node) {
    node.set(0, sequenceOf(std::vector<TensorType>(), dtypeFromOnnx(node.integer("dtype", 1))));
}

void sequenceConstruct(RuleContext& node) {
    std::vector<TensorType> items;
    for (std::size_t i = 0; i < node.inputCount(); ++i) items.push_back(node.input(i));
    node.set(0, sequenceOf(std::move(items), DType::Unknown));
}

void sequenceInsert(RuleContext& node) {
    const TensorType& before = node.input(0);
    if (const auto position = positionIn(node, 2, lengthOf(before).constant().value_or(0), true)) {
        std::vector<TensorType> items = *itemsOf(before);
        items.insert(items.begin() + static_cast<std::ptrdiff_t>(*position), node.input(1));
        return node.set(0, sequenceOf(std::move(items), before.dtype));
    }
    const TensorType common =
        shapes::either(before, sequenceOf(node.input(1), 1), [](const Dim&, const Dim&) { return Dim(); });
    node.set(0, sequenceOf(unwrapped(common), lengthOf(before) + 1));
}

void sequenceErase(RuleContext& node) {
    const TensorType& before = node.input(0);
    const auto position = positionIn(node, 1, -1, false);
    if (!position) return node.set(0, sequenceOf(unwrapped(before), lengthOf(before) - 1));
    std::vector<TensorType> items = *itemsOf(before);
    items.erase(items.begin() + static_cast<std::ptrdiff_t>(*position));
    node.set(0, sequenceOf(std::move(items), before.dtype));
}

void sequenceAt(RuleContext& node) {
    const auto position = positionIn(node, 1, 0, false);
    node.set(0, position ? (*itemsOf(node.input(0)))[*position] : unwrapped(node.input(0)));
}

void sequenceLength(RuleContext& node) {
    node.setShape(0, {});
    node.output(0).contents = Contents{{lengthOf(node.input(0))}};
}

void splitToSequence(RuleContext& node) {
    const DType dtype = node.input(0).dtype;
    node.set(0, sequenceOf(TensorType{dtype}, Dim()));
    const Shape& input = node.shape(0);
    const std::size_t axis = axisIndex(node.integer("axis", 0), input.size());
    const Dim& whole = input[axis];
    const auto piece = [&](const Dim& size) {
        return TensorType{dtype, with(input, axis, size.because(Reason::Sliced))};
    };
    if (!node.has(1)) {
        return node.set(
            0, sequenceOf(node.flag("keepdims", true) ? piece(1) : TensorType{dtype, shapes::without(input, axis)},
                          whole));
    }
    Shape sizes;
    if (node.shape(1, 0, 1).empty()) {
        const Dim each = node.scalar(1);
        const Dim count = ceilDiv(whole, each);
        const Int known = count.constant().value_or(0);
        if (known < 1 || known > kMaxSmallElements)
            return node.set(
                0, sequenceOf(piece(whole.known() && (count * each).size == whole.size ? each : Dim()), count));
        sizes.assign(static_cast<std::size_t>(known), each);
        sizes.back() = whole - each * (known - 1);
    } else if (node.input(1).smallCount()) {
        sizes = node.sizes(1, "split", whole);
    } else {
        return node.set(0, sequenceOf(piece({}), node.shape(1)[0]));
    }
    std::vector<TensorType> items;
    for (const Dim& size : sizes) items.push_back(piece(size));
    node.set(0, sequenceOf(std::move(items), dtype));
}

void concatFromSequence(RuleContext& node) {
    const TensorType& sequence = node.input(0);
    const bool stacks = node.flag("new_axis");
    const Shape& common = node.shape(0);
    const std::size_t axis = axisIndex(node.integer("axis"), common.size() + (stacks ? 1 : 0));
    const auto asPart = [&](const Shape& item) { return stacks ? shapes::inserted(item, axis, 1) : item; };
    const auto* items = itemsOf(sequence);
    if (!items || items->empty()) {
        const Shape one = asPart(common);
        const Dim total = (one[axis] * lengthOf(sequence)).because(Reason::Joined);
        return node.setShape(0, with(one, axis, total.known() ? total : node.runTimeSize(0, "joined")));
    }
    std::optional<Shape> result;
    for (const TensorType& item : *items) {
        const Shape next = asPart(item.shape.value_or(common));
        result = result ? shapes::concat(node.ledger(), *result, next, axis) : next;
    }
    node.setShape(0, result.value_or(common));
}

void sequenceMap(RuleContext& node) {
    const Dim length = lengthOf(node.input(0));
    std::vector<TensorType> inputs;
    for (std::size_t i = 0; i < node.inputCount(); ++i) inputs.push_back(unwrapped(node.input(i)));
    const Ledger::Trial trial(node.ledger());
    BodyResult body = node.engine().runBody(node.graph("body"), std::move(inputs), Engine::Purpose::Repeats);
    for (std::size_t i = 0; i < body.outputs.size(); ++i) {
        // A size that data decides may differ from item to item.
        Shape none;
        for (Dim& dim : body.outputs[i].shape ? *body.outputs[i].shape : none) {
            if (node.ledger().dependsOnData(dim.size)) dim = {};
        }
        node.set(i, sequenceOf(std::move(body.outputs[i]), length));
    }
    node.setMacs(length * body.macs);
}

void optional(RuleContext& node) {
    const auto* stated = std::get_if<TypePtr>(node.attribute("type"));
    TensorType type = node.has(0) ? node.input(0) : stated ? node.engine().declared().resolve(**stated) : TensorType();
    type.containers.edit().insert(type.containers->begin(), {Container::Kind::Optional});
    node.set(0, std::move(type));
}

bool isOptional(const TensorType& type) {
    return !type.containers->empty() && type.containers->front().kind == Container::Kind::Optional;
}

void optionalGetElement(RuleContext& node) {
    node.set(0, isOptional(node.input(0)) ? unwrapped(node.input(0)) : node.input(0));
}

void optionalHasElement(RuleContext& node) {
    node.setShape(0, {});
    if (!node.has(0)) node.output(0).contents = Contents{{0}};
}

constexpr auto kSequences = std::to_array<Operator>({
    {
        .name = "ConcatFromSequence",
        .inputs = "input_sequence",
        .outputs = "concat_result",
        .family = Layout,
        .rule = concatFromSequence,
        .summary = "Joins or stacks the tensors of a sequence.",
    },
    {
        .name = "Optional",
        .inputs = "input",
        .outputs = "output:?",
        .family = Layout,
        .rule = optional,
        .summary = "Wraps a value that may be absent.",
    },
    {
        .name = "OptionalGetElement",
        .inputs = "input",
        .outputs = "output",
        .family = Layout,
        .rule = optionalGetElement,
        .summary = "What an optional holds.",
    },
    {
        .name = "OptionalHasElement",
        .inputs = "input",
        .outputs = "output:bool",
        .family = Layout,
        .rule = optionalHasElement,
        .summary = "Whether an optional holds anything.",
    },
    {
        .name = "SequenceAt",
        .inputs = "input_sequence position",
        .outputs = "tensor",
        .family = Indexing,
        .rule = sequenceAt,
        .summary = "One tensor of a sequence.",
    },
    {
        .name = "SequenceConstruct",
        .inputs = "inputs*",
        .outputs = "output_sequence",
        .family = Layout,
        .rule = sequenceConstruct,
        .summary = "A sequence of its inputs.",
    },
    {
        .name = "SequenceEmpty",
        .inputs = "",
        .outputs = "output:?",
        .family = Source,
        .rule = sequenceEmpty,
        .summary = "A sequence of no tensors.",
    },
    {
        .name = "SequenceErase",
        .inputs = "input_sequence position",
        .outputs = "output_sequence",
        .family = Indexing,
        .rule = sequenceErase,
        .summary = "A sequence without one of its tensors.",
    },
    {
        .name = "SequenceInsert",
        .inputs = "input_sequence tensor position",
        .outputs = "output_sequence",
        .family = Indexing,
        .rule = sequenceInsert,
        .summary = "A sequence with one more tensor.",
    },
    {
        .name = "SequenceLength",
        .inputs = "input_sequence",
        .outputs = "length:int64",
        .family = Layout,
        .rule = sequenceLength,
        .summary = "How many tensors a sequence has.",
    },
    {
        .name = "SequenceMap",
        .inputs = "input_sequence additional_inputs*",
        .outputs = "out_sequence*:?",
        .family = Control,
        .rule = sequenceMap,
        .summary = "Runs its body on each tensor of a sequence.",
    },
    {
        .name = "SplitToSequence",
        .inputs = "input split",
        .outputs = "output_sequence",
        .family = Layout,
        .rule = splitToSequence,
        .summary = "Cuts a tensor into a sequence along an axis.",
    },
});

} // namespace

std::span<const Operator> sequenceOperators() {
    return kSequences;
}

} // namespace shapescope::onnx
