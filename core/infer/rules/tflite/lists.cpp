#include "core/infer/rules/tflite/common.h"

// TensorFlow's lists of tensors, which reach LiteRT as Flex operators. A list is one `variant`, whose type says nothing
// of its items, so a rule that reads one follows it back through the graph to whatever was put in.

namespace shapescope::tflite {
namespace {

/// The sizes that a shape operand states. It has -1 for any other, or is the one number -1 for an unknown rank.
std::optional<Shape> statedItemShape(const TensorType& operand) {
    if (!operand.contents || !operand.shape || operand.shape->size() != 1) return std::nullopt;
    Shape shape;
    for (const Element& size : *operand.contents)
        shape.push_back(provablyAtLeast(size.value.size, 0) ? size.value : Dim());
    return shape;
}

class ListHistory {
public:
    /// Of the list that is the node's first input.
    explicit ListHistory(RuleContext& node) : node_(node), model_(node.engine().model()) {
        node.input(0);
        ValueId start = startOf(model_.nodes[node.id()].inputs[0]);
        while (start && model_.values[start].kind == ValueKind::Input) start = startOf(beforeLoop(start));
        if (!start || !model_.values[start].producer) return;
        const Node& maker = model_.nodes[model_.values[start].producer];
        if (maker.op == "FlexTensorListReserve") {
            stated_ = statedItemShape(operand(maker, 0));
            length_ = contents::only(operand(maker, 1)).value;
            isWhole_ = true;
        } else if (const auto shape = operand(maker, 0).shape;
                   maker.op == "FlexTensorListFromTensor" && shape && !shape->empty()) {
            written_.emplace_back(part(*shape, 1));
            length_ = shape->front();
            isWhole_ = true;
        }
    }

    Dim length() const { return grows_ ? Dim() : length_; }
    /// What the list was made for.
    const std::optional<Shape>& stated() const { return stated_; }

    /// What all that was put in has in common.
    std::optional<Shape> written() const {
        if (!isWhole_ || written_.empty()) return std::nullopt;
        std::optional<Shape> common = written_.front();
        for (const std::optional<Shape>& shape : written_) {
            if (!common || !shape || shape->size() != common->size()) return std::nullopt;
            for (std::size_t axis = 0; axis < shape->size(); ++axis) {
                Dim& size = (*common)[axis];
                // A size that data decides may be another in each iteration.
                if (!provablyEqual(size.size, (*shape)[axis].size) || node_.ledger().dependsOnData(size.size))
                    size = {};
            }
        }
        return common;
    }

private:
    TensorType operand(const Node& user, std::size_t position) const {
        if (position >= user.inputs.size() || !user.inputs[position]) return {};
        std::forward_list<TensorType> scratch;
        return node_.engine().current(user.inputs[position], scratch);
    }

    const Graph* bodyOf(const Node& loop) const {
        const Attribute* found = loop.op == "WHILE" ? loop.attribute("body_subgraph") : nullptr;
        const GraphId* body = found ? std::get_if<GraphId>(&found->data) : nullptr;
        if (!body) return nullptr;
        const Graph& graph = model_.graphs[*body];
        const std::size_t count = loop.inputs.size();
        return graph.inputs.size() == count && graph.outputs.size() == count && loop.outputs.size() == count ? &graph
                                                                                                             : nullptr;
    }

    static std::size_t positionIn(const std::vector<ValueId>& values, ValueId value) {
        return static_cast<std::size_t>(std::ranges::find(values, value) - values.begin());
    }

    /// What a body's input is outside its loop, if the body hands it on as it is.
    ValueId beforeLoop(ValueId input) const {
        const Graph& graph = model_.graphs[model_.values[input].graph];
        if (!graph.owner || bodyOf(model_.nodes[graph.owner]) != &graph) return {};
        const std::size_t position = positionIn(graph.inputs, input);
        if (position == graph.inputs.size() || graph.outputs[position] != input) return {};
        return model_.nodes[graph.owner].inputs[position];
    }

    /// The value that the list began as in its own graph, or none if the trail is lost. Notes each write on the way.
    ValueId startOf(ValueId list) {
        while (list && --stepsLeft_ > 0) {
            if (!model_.values[list].producer) return list;
            const Node& maker = model_.nodes[model_.values[list].producer];
            if (const Graph* body = bodyOf(maker)) {
                const std::size_t position = positionIn(maker.outputs, list);
                if (startOf(body->outputs[position]) != body->inputs[position]) return {};
                list = maker.inputs[position];
            } else if (maker.op == "FlexTensorListSetItem" && !maker.inputs.empty()) {
                const Attribute* resizes = maker.attribute("resize_if_index_out_of_bounds");
                grows_ = grows_ || (resizes && asArgument(resizes->data).integer != 0);
                written_.push_back(operand(maker, 2).shape);
                list = maker.inputs[0];
            } else {
                return list;
            }
        }
        return {};
    }

    RuleContext& node_;
    const Model& model_;
    std::vector<std::optional<Shape>> written_;
    std::optional<Shape> stated_;
    Dim length_;
    int stepsLeft_ = 1000;
    bool isWhole_ = false;
    bool grows_ = false;
};

/// The kernels merge what each of these knows, and fail where they differ. `position` is the node's own shape operand.
Shape itemShapeOf(RuleContext& node, const ListHistory& list, std::size_t position) {
    std::optional<Shape> merged;
    for (const std::optional<Shape>& shape : {list.written(), list.stated(), statedItemShape(node.input(position))}) {
        if (!shape) continue;
        if (!merged) merged = shape;
        if (shape->size() != merged->size()) throw Undetermined{"the items of its list are given different ranks"};
        for (std::size_t axis = 0; axis < shape->size(); ++axis) {
            Dim& size = (*merged)[axis];
            if (!size.known() || (*shape)[axis].constant()) size = (*shape)[axis];
        }
    }
    if (!merged) throw Undetermined{"what was put into its list cannot be followed"};
    return *merged;
}

void giveList(RuleContext& node) {
    node.setShape(0, {});
}

void stackList(RuleContext& node) {
    const ListHistory list(node);
    const Int stated = option(node, "num_elements", -1);
    node.setShape(0, chain({stated < 0 ? list.length() : Dim(stated)}, itemShapeOf(node, list, 1)));
}

void itemOfList(RuleContext& node) {
    node.setShape(0, itemShapeOf(node, ListHistory(node), 2));
}

constexpr auto kLiteLists = std::to_array<Operator>({
    {
        .name = "FlexTensorListReserve",
        .inputs = "element_shape num_elements",
        .outputs = "list:?",
        .quiet = "element_dtype shape_type",
        .family = Source,
        .rule = giveList,
        .summary = "A list with room for so many tensors.",
    },
    {
        .name = "FlexTensorListFromTensor",
        .inputs = "tensor element_shape",
        .outputs = "list:?",
        .quiet = "element_dtype shape_type",
        .family = Layout,
        .rule = giveList,
        .summary = "A list of the parts of a tensor along its first axis.",
    },
    {
        .name = "FlexTensorListSetItem",
        .inputs = "list index item",
        .outputs = "list:?",
        .quiet = "element_dtype",
        .family = Indexing,
        .rule = giveList,
        .summary = "Puts a tensor at one place of a list.",
    },
    {
        .name = "FlexTensorListGetItem",
        .inputs = "list index element_shape",
        .outputs = "item:?",
        .quiet = "element_dtype",
        .family = Indexing,
        .rule = itemOfList,
        .summary = "The tensor at one place of a list.",
    },
    {
        .name = "FlexTensorListStack",
        .inputs = "list element_shape",
        .outputs = "tensor:?",
        .quiet = "element_dtype",
        .family = Layout,
        .rule = stackList,
        .summary = "Joins the tensors of a list along a new first axis.",
    },
});

} // namespace

std::span<const Operator> listOperators() {
    return kLiteLists;
}

} // namespace shapescope::tflite
