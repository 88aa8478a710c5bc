#include "core/infer/call.h"
#include "core/infer/program.h"
#include "core/infer/rules/tensorflow/shared.h"
#include "core/infer/rules/tensorflow/tables.h"
#include "core/infer/shapes/join.h"

// A list of tensors has the type of a sequence, so what is put into it passes through calls and loops.

namespace shapescope::tensorflow {
namespace {

/// The sizes that a shape operand states. It has -1 for any other, or is the one number -1 for an unknown rank.
std::optional<Shape> shapeStatedAt(RuleContext& node, std::size_t position) {
    if (!node.has(position)) return std::nullopt;
    const TensorType& operand = node.input(position);
    if (!operand.contents || operand.shape->size() != 1) return std::nullopt;
    Shape shape;
    for (const Element& size : *operand.contents)
        shape.push_back(provablyAtLeast(size.value.size, 0) ? size.value : Dim());
    return shape;
}

void giveBlankList(RuleContext& node, const Dim& length) {
    TensorType list = shapes::sequenceOf({node.output(0).dtype, shapeStatedAt(node, 0)}, length);
    list.sequence = std::make_shared<SequenceFacts>(SequenceFacts{.length = length, .isBlank = true});
    node.set(0, std::move(list));
}

void reserveList(RuleContext& node) {
    giveBlankList(node, node.scalarSize(1, "items"));
}

void emptyList(RuleContext& node) {
    giveBlankList(node, 0);
}

Dim lengthOfList(RuleContext& node) {
    return node.input(0).sequence ? node.input(0).sequence->length : Dim();
}

/// The kernels merge what the list knows with the shape at `position`.
Shape itemOfListWith(RuleContext& node, std::size_t position) {
    const std::optional<Shape> stated = shapeStatedAt(node, position);
    if (!node.input(0).shape && stated) return *stated;
    Shape shape = node.shape(0);
    for (std::size_t axis = 0; stated && stated->size() == shape.size() && axis < shape.size(); ++axis) {
        if (!shape[axis].known()) shape[axis] = (*stated)[axis];
    }
    return shape;
}

void listFromRows(RuleContext& node) {
    const Shape& shape = node.shape(0, 1, SIZE_MAX);
    node.set(0, shapes::sequenceOf({node.input(0).dtype, part(shape, 1)}, shape[0]));
}

void giveListWith(RuleContext& node, const TensorType& item, const Dim& length) {
    const TensorType added = shapes::sequenceOf(item, lengthOfList(node));
    const TensorType both = shapes::either(node.input(0), added, [](const Dim&, const Dim&) { return Dim(); });
    node.set(0, shapes::sequenceOf({item.dtype, both.shape}, length));
}

void setListItem(RuleContext& node) {
    const bool grows = option(node, "resize_if_index_out_of_bounds") != 0;
    giveListWith(node, node.input(2), grows ? node.ledger().dataSize("items", 1, {}) : lengthOfList(node));
}

void pushOntoList(RuleContext& node) {
    giveListWith(node, node.input(1), lengthOfList(node) + 1);
}

void scatterIntoList(RuleContext& node) {
    const TensorType row{node.input(1).dtype, part(node.shape(1, 1, SIZE_MAX), 1)};
    giveListWith(node, row, maxOf(lengthOfList(node), contents::largest(node.input(2)) + 1));
}

void popFromList(RuleContext& node) {
    node.setShape(1, itemOfListWith(node, 1));
    node.set(0, shapes::sequenceOf({node.input(0).dtype, node.input(0).shape}, lengthOfList(node) - 1));
}

void getListItem(RuleContext& node) {
    node.setShape(0, itemOfListWith(node, 2));
}

void stackItems(RuleContext& node) {
    const Int stated = option(node, "num_elements", -1);
    node.setShape(0, chain({stated < 0 ? lengthOfList(node) : Dim(stated)}, itemOfListWith(node, 1)));
}

void gatherItems(RuleContext& node) {
    node.setShape(0, chain(node.shape(1, 1, 1), itemOfListWith(node, 2)));
}

void concatenateItems(RuleContext& node) {
    node.setShape(1, {lengthOfList(node)});
    const Shape& item = node.shape(0, 1, SIZE_MAX);
    node.setShape(0, with(item, 0, item[0] * lengthOfList(node)));
}

void giveCount(RuleContext& node, const Dim& count) {
    node.set(0, {DType::Int32, Shape(), Contents{{count}}});
}

void countItems(RuleContext& node) {
    giveCount(node, lengthOfList(node));
}

// An older array is a handle and a flow, which is a float that only orders its users. So a reader of the array looks at
// what the other users of its handle have written.

void makeArray(RuleContext& node) {
    node.set(0, opaqueType());
    node.set(1, {.dtype = DType::Float32, .shape = Shape(), .fromData = true});
}

void giveFlow(RuleContext& node) {
    node.setShape(0, {});
}

const Node& makerOfArray(RuleContext& node) {
    const Model& model = node.engine().model();
    node.input(0);
    const NodeId maker = model.values[beforeCopies(model, model.nodes[node.id()].inputs[0])].producer;
    if (!maker || model.nodes[maker].op != "TensorArrayV3" || model.nodes[maker].inputs.empty())
        throw Undetermined{"its array cannot be followed"};
    return model.nodes[maker];
}

Shape itemOfArray(RuleContext& node) {
    constexpr std::size_t kMostHandles = 64;
    const Model& model = node.engine().model();
    std::vector<ValueId> handles{makerOfArray(node).outputs.front()};
    std::optional<TensorType> common;
    for (std::size_t next = 0; next < std::min(handles.size(), kMostHandles) && handles[next]; ++next) {
        for (const NodeId id : model.values[handles[next]].consumers) {
            const Node& user = model.nodes[id];
            if (user.op == "Enter" && !user.outputs.empty()) handles.push_back(user.outputs.front());
            const bool scatters = user.op == "TensorArrayScatterV3";
            if ((!scatters && user.op != "TensorArrayWriteV3") || user.inputs.size() < 3 || !user.inputs[2]) continue;
            TensorType item = node.engine().result().types[user.inputs[2]];
            if (scatters && item.shape) item.shape = part(*item.shape, 1);
            common = shapes::either(common.value_or(item), item, [](const Dim&, const Dim&) { return Dim(); });
        }
    }
    if (!common || !common->shape) throw Undetermined{"what was put into its array cannot be followed"};
    return *common->shape;
}

void readArray(RuleContext& node) {
    node.setShape(0, itemOfArray(node));
}

void gatherFromArray(RuleContext& node) {
    node.setShape(0, chain(node.shape(1, 1, 1), itemOfArray(node)));
}

void sizeOfArray(RuleContext& node) {
    node.setShape(0, {});
    const Node& maker = makerOfArray(node);
    const Attribute* grows = maker.attribute("dynamic_size");
    if (!maker.inputs[0] || (grows && asArgument(grows->data).integer != 0)) return;
    giveCount(node, contents::only(node.engine().result().types[maker.inputs[0]]).value);
}

constexpr auto kListRows = std::to_array<Operator>({
    {
        .name = "TensorListReserve",
        .inputs = "element_shape num_elements",
        .outputs = "list:@element_dtype",
        .family = Source,
        .rule = reserveList,
        .summary = "A list with room for so many tensors.",
    },
    {
        .name = "EmptyTensorList",
        .inputs = "element_shape max_num_elements",
        .outputs = "list:@element_dtype",
        .family = Source,
        .rule = emptyList,
        .summary = "A list without items.",
    },
    {
        .name = "TensorListFromTensor",
        .inputs = "tensor element_shape",
        .outputs = "list:?",
        .family = Layout,
        .rule = listFromRows,
        .summary = "A list of the parts of a tensor along its first axis.",
    },
    {
        .name = "TensorListSetItem",
        .inputs = "list index item",
        .outputs = "list:?",
        .defaults = "resize_if_index_out_of_bounds=0",
        .family = Indexing,
        .rule = setListItem,
        .summary = "Puts a tensor at one place of a list.",
    },
    {
        .name = "TensorListPushBack",
        .inputs = "list item",
        .outputs = "list:?",
        .family = Indexing,
        .rule = pushOntoList,
        .summary = "Adds a tensor at the end of a list.",
    },
    {
        .name = "TensorListScatterIntoExistingList",
        .inputs = "list tensor indices",
        .outputs = "list:?",
        .family = Indexing,
        .rule = scatterIntoList,
        .summary = "Puts the rows of a tensor at places of a list.",
    },
    {
        .name = "TensorListPopBack",
        .inputs = "list element_shape",
        .outputs = "list:? item:@element_dtype",
        .family = Indexing,
        .rule = popFromList,
        .summary = "Takes the last tensor off a list.",
    },
    {
        .name = "TensorListGetItem",
        .inputs = "list index element_shape",
        .outputs = "item:@element_dtype",
        .family = Indexing,
        .rule = getListItem,
        .summary = "The tensor at one place of a list.",
    },
    {
        .name = "TensorListStack",
        .inputs = "list element_shape",
        .outputs = "tensor:@element_dtype",
        .defaults = "num_elements=-1",
        .family = Layout,
        .rule = stackItems,
        .summary = "Joins the tensors of a list along a new first axis.",
    },
    {
        .name = "TensorListGather",
        .inputs = "list indices element_shape",
        .outputs = "values:@element_dtype",
        .family = Indexing,
        .rule = gatherItems,
        .summary = "Joins some tensors of a list along a new first axis.",
    },
    {
        .name = "TensorListConcat TensorListConcatV2",
        .inputs = "list how*",
        .outputs = "tensor:@element_dtype lengths:int64",
        .family = Layout,
        .rule = concatenateItems,
        .summary = "Joins the tensors of a list along their first axis.",
    },
    {
        .name = "TensorListLength",
        .inputs = "list",
        .outputs = "length:int32",
        .family = Layout,
        .rule = countItems,
        .summary = "The number of a list's items.",
    },
    {
        .name = "TensorArrayV3",
        .inputs = "size",
        .outputs = "handle:? flow:?",
        .family = Source,
        .rule = makeArray,
        .summary = "An array with room for so many tensors.",
    },
    {
        .name = "TensorArrayWriteV3 TensorArrayScatterV3",
        .inputs = "array where value flow",
        .outputs = "flow:float32",
        .family = Indexing,
        .rule = giveFlow,
        .summary = "Puts tensors into an array.",
    },
    {
        .name = "TensorArrayReadV3",
        .inputs = "array index flow",
        .outputs = "value:@dtype",
        .family = Indexing,
        .rule = readArray,
        .summary = "The tensor at one place of an array.",
    },
    {
        .name = "TensorArrayGatherV3",
        .inputs = "array indices flow",
        .outputs = "value:@dtype",
        .family = Indexing,
        .rule = gatherFromArray,
        .summary = "Joins some tensors of an array along a new first axis.",
    },
    {
        .name = "TensorArraySizeV3",
        .inputs = "array flow",
        .outputs = "size:int32",
        .family = Layout,
        .rule = sizeOfArray,
        .summary = "The number of an array's items.",
    },
});

} // namespace

std::span<const Operator> listOperators() {
    return kListRows;
}

} // namespace shapescope::tensorflow
