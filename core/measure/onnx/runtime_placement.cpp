#include "core/measure/onnx/runtime_placement.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/measure/onnx/kernel_names.h"

// ONNX Runtime's optimiser leaves four kinds of kernel, which are placed in this order.
//  1. One with a node's name is that node, although it may be a fused form of it.
//  2. Many fusions take the name of a node or a value and add to it. Where that node has another operator, the one
//     that the kernel is named for lies a few steps before it.
//  3. Other fusions have only their operator for a name. Each replaces a pattern with one telling node, such as the
//     Erf of a Gelu. Of those that have no kernel, it is the one whose operands were ready last. The same goes for
//     the nameless pieces of an operator that the runtime has spelled out.
//  4. Changes of layout and copies between devices serve the kernel next to them.
// At last, the nodes without a kernel that hang on a fused one are taken to be in it.

namespace shapescope::onnx {
namespace {

using KernelOrigin = Kernel::Origin;

/// The operators of which a fused kernel replaces one; empty if it is no such kernel.
std::string_view tellingOperators(std::string_view op) {
    if (hasWord("Gelu BiasGelu FastGelu", op)) return "Gelu Erf Tanh";
    if (op == "QuickGelu") return "Sigmoid";
    if (op.ends_with("LayerNormalization")) return "LayerNormalization RMSNormalization Sqrt";
    if (op.ends_with("Attention") || op == "BiasSoftmax") return "Softmax";
    if (op == "BiasDropout") return "Dropout";
    if (op.ends_with("Gemm") || op.find("MatMul") != std::string_view::npos) return "Gemm MatMul MatMulInteger";
    if (op.ends_with("Conv")) return "Conv";
    return op == "Split" ? "Split Gather Slice" : "";
}

bool isFormOf(std::string_view kernelOp, std::string_view nodeOp) {
    return kernelOp.find(nodeOp) != std::string_view::npos || hasWord(tellingOperators(kernelOp), nodeOp);
}

bool onlyMovesData(std::string_view op) {
    return hasWord(
        "Transpose ReorderInput ReorderOutput MemcpyFromHost MemcpyToHost Cast Reshape Squeeze Unsqueeze "
        "QuantizeLinear DequantizeLinear Identity",
        op);
}

/// The runtime names what it makes after an operator, or after the pass that made it.
bool isMadeUp(const Kernel& kernel) {
    const std::string_view stem = std::string_view(kernel.name).substr(0, kernel.name.find('_'));
    return kernel.op.find(stem) != std::string::npos || hasWord("gemm Memcpy GPT2Gelu", stem) ||
           stem.starts_with("Inserted") || kernel.name.find("Fusion") != std::string::npos;
}

/// Those that the runtime may have no kernel for, and then spells out.
constexpr std::string_view kInlinedOperators =
    "HardSwish Mish Swish Gelu Celu CastLike GroupNormalization MeanVarianceNormalization RMSNormalization Attention "
    "RotaryEmbedding CenterCropPad AffineGrid";

class KernelPlacer {
public:
    KernelPlacer(RuntimeTrace& trace, const Document& document)
        : traced_(trace.kernels),
          model_(document.model()),
          inference_(document.inference()),
          names_(model_),
          ranAt_(model_.nodes.size(), -1) {
        for (const Graph& graph : model_.graphs) {
            // The runtime numbers nameless nodes too, but has made initializers of the constants by then.
            for (Int index = 0; const NodeId id : graph.nodes) {
                const Node& node = model_.nodes[id];
                if (node.op == "Constant") continue;
                const bool isNameless =
                    node.name.starts_with(node.op + "_") && parseInt(node.name.substr(node.op.size() + 1));
                if (isNameless) nameless_[node.op + "_" + std::to_string(index)].push_back(id);
                index += 1;
            }
        }
    }

    void run() {
        for (std::size_t i = 0; i < traced_.size(); ++i) placeByName(i);
        for (std::size_t i = 0; i < traced_.size(); ++i) placeByStart(i);
        findWaitingNodes();
        for (std::size_t i = 0; i < traced_.size(); ++i) placeByPattern(i);
        for (std::size_t i = 0; i < traced_.size(); ++i) placeBeside(i);
        for (const bool downstream : {true, false}) {
            for (TracedKernel& each : traced_) absorbNeighbours(each.kernel, downstream);
        }
    }

    std::vector<SeenShape> seenShapes() const {
        const auto has = [&](std::string_view start) {
            return std::ranges::any_of(traced_, [&](const TracedKernel& each) {
                return each.kernel.origin != KernelOrigin::Node && each.kernel.op.starts_with(start);
            });
        };
        const bool padsChannels = has("Reorder");
        const bool permutes = padsChannels || has("Transpose");
        std::vector<SeenShape> shapes;
        std::set<NodeId> served;
        for (const TracedKernel& each : traced_) {
            if (each.kernel.nodes.empty()) continue;
            const Node& node = model_.nodes[each.kernel.nodes.front()];
            if (node.graph != Model::kMainGraph) continue;
            if (served.insert(each.kernel.nodes.front()).second) addInputShapes(each, node, shapes);
            if (each.kernel.origin != KernelOrigin::Node || each.outputs.size() != node.outputs.size()) continue;
            for (std::size_t i = 0; i < node.outputs.size(); ++i) {
                const bool isPadded = padsChannels && each.outputs[i].size() >= 4;
                if (node.outputs[i] && !isPadded) shapes.push_back({node.outputs[i], each.outputs[i], permutes});
            }
        }
        return shapes;
    }

private:
    /// Of the first kernel that works for a node, which gets the model's inputs as they came.
    void addInputShapes(const TracedKernel& each, const Node& node, std::vector<SeenShape>& shapes) const {
        const bool isSameCall = each.kernel.origin == KernelOrigin::Node && each.inputs.size() == node.inputs.size();
        for (std::size_t i = 0; i < std::min(each.inputs.size(), isSameCall ? node.inputs.size() : 1); ++i) {
            const ValueId input = i < node.inputs.size() ? node.inputs[i] : ValueId();
            if (!input || !model_.isEntryInput(input)) continue;
            const std::optional<Shape>& shape = inference_.types[input].shape;
            const auto fits = [](const Dim& axis, Int seen) { return axis.constant().value_or(seen) == seen; };
            const bool isFirst = std::ranges::count(shapes, input, &SeenShape::value) == 0;
            if (isFirst && shape && std::ranges::equal(*shape, each.inputs[i], fits))
                shapes.push_back({input, each.inputs[i]});
        }
    }

    bool isOpen(std::size_t i) const { return traced_[i].kernel.nodes.empty(); }

    void place(std::size_t i, NodeId node, KernelOrigin origin) {
        traced_[i].kernel.nodes = {node};
        traced_[i].kernel.origin = origin;
        if (origin != KernelOrigin::Added) ranAt_[node] = static_cast<Int>(i);
    }

    void placeByName(std::size_t i) {
        const Kernel& kernel = traced_[i].kernel;
        const auto numbered = nameless_.find(kernel.name);
        const bool isNumbered =
            numbered != nameless_.end() && kernel.name.ends_with("_" + std::to_string(traced_[i].nodeIndex));
        for (const NodeId id : isNumbered ? std::span<const NodeId>(numbered->second) : names_.nodes(kernel.name)) {
            const std::string& op = model_.nodes[id].op;
            if (ranAt_[id] < 0 && isFormOf(kernel.op, op))
                return place(i, id, kernel.op == op ? KernelOrigin::Node : KernelOrigin::Fused);
        }
    }

    /// The node itself, or one shortly before it, that the kernel is a form of.
    NodeId formBefore(NodeId start, std::string_view op) const {
        constexpr std::size_t kMostLookedAt = 12;
        std::vector<NodeId> found{start};
        for (std::size_t next = 0; next < std::min(found.size(), kMostLookedAt); ++next) {
            const Node& node = model_.nodes[found[next]];
            if (ranAt_[found[next]] >= 0) continue;
            if (isFormOf(op, node.op)) return found[next];
            node.forEachOperand([&](ValueId operand) {
                if (model_.values[operand].producer) found.push_back(model_.values[operand].producer);
            });
        }
        return {};
    }

    void placeByStart(std::size_t i) {
        if (!isOpen(i)) return;
        const Kernel& kernel = traced_[i].kernel;
        std::string_view name = kernel.name;
        for (const std::string_view prefix : {"fused ", "InsertedPrecisionFreeCast_"}) {
            if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
        }
        const NodeId named = nodeAtStartOf(names_, name);
        if (!named) return;
        if (const NodeId form = formBefore(named, kernel.op)) return place(i, form, KernelOrigin::Fused);
        // A function that the runtime has inlined runs as kernels of any kind.
        if (model_.nodes[named].function) return place(i, named, KernelOrigin::Fused);
        if (name != model_.nodes[named].name || onlyMovesData(kernel.op)) place(i, named, KernelOrigin::Added);
    }

    void findWaitingNodes() {
        IdVector<NodeId, Int> readyAt = ranAt_;
        for (const Graph& graph : model_.graphs) {
            for (const NodeId id : graph.order) {
                if (ranAt_[id] >= 0) continue;
                model_.nodes[id].forEachOperand([&](ValueId operand) {
                    if (const NodeId producer = model_.values[operand].producer)
                        readyAt[id] = std::max(readyAt[id], readyAt[producer]);
                });
                if (takesData(id)) waiting_[model_.nodes[id].op].emplace(readyAt[id], id);
            }
        }
    }

    bool takesData(NodeId id) const {
        return std::ranges::any_of(model_.nodes[id].outputs,
                                   [&](ValueId result) { return result && inference_.types[result].fromData; });
    }

    /// Of the nodes with one of these operators and no kernel, the one whose operands were ready last.
    NodeId takeWaiting(std::string_view operators, std::size_t before, Int readySince) {
        Waiting* holder = nullptr;
        Waiting::iterator best;
        for (const std::string_view op : words(operators)) {
            Waiting& nodes = waiting_[std::string(op)];
            const auto latest = nodes.upper_bound(static_cast<Int>(before));
            if (latest == nodes.end() || latest->first < readySince || (holder && best->first >= latest->first))
                continue;
            holder = &nodes;
            best = latest;
        }
        return holder ? holder->extract(best).mapped() : NodeId();
    }

    void placeByPattern(std::size_t i) {
        const Kernel& kernel = traced_[i].kernel;
        if (!isOpen(i) || !isMadeUp(kernel)) return;
        NodeId node = takeWaiting(tellingOperators(kernel.op), i, -1);
        if (!node && isPiece(i)) {
            const bool continues =
                i > 0 && isPiece(i - 1) && !isOpen(i - 1) && traced_[i - 1].nodeIndex + 1 == traced_[i].nodeIndex;
            node = takeWaiting(kInlinedOperators, i, continues ? static_cast<Int>(i) - 1 : -1);
            if (!node && continues) node = traced_[i - 1].kernel.nodes.front();
        }
        if (node) place(i, node, KernelOrigin::Fused);
    }

    /// Whether it has no name of its own, as the nodes of an operator's function do not.
    bool isPiece(std::size_t i) const {
        const Kernel& kernel = traced_[i].kernel;
        return kernel.origin != KernelOrigin::Node &&
               kernel.name == kernel.op + "_" + std::to_string(traced_[i].nodeIndex);
    }

    NodeId nearestPlaced(std::size_t from, bool later) const {
        constexpr std::size_t kFarthest = 16;
        for (std::size_t steps = 1; steps <= kFarthest; ++steps) {
            const std::size_t at = later ? from + steps : from - steps;
            if (at >= traced_.size()) break;
            if (!isOpen(at)) return traced_[at].kernel.nodes.front();
        }
        return {};
    }

    void placeBeside(std::size_t i) {
        const TracedKernel& own = traced_[i];
        if (!isOpen(i) || !onlyMovesData(own.kernel.op) || !isMadeUp(own.kernel)) return;
        const bool feedsNext = i + 1 < traced_.size() && !own.outputs.empty() &&
                               std::ranges::count(traced_[i + 1].inputs, own.outputs.front()) > 0;
        const bool ends =
            hasWord("ReorderOutput MemcpyToHost", own.kernel.op) || own.kernel.name.starts_with("gemm_output");
        const bool isLater = feedsNext && !ends;
        const NodeId served = nearestPlaced(i, isLater) ? nearestPlaced(i, isLater) : nearestPlaced(i, !isLater);
        if (served) place(i, served, KernelOrigin::Added);
    }

    void absorbNeighbours(Kernel& kernel, bool downstream) {
        constexpr std::size_t kLargestFusion = 24;
        if (kernel.origin != KernelOrigin::Fused) return;
        const auto take = [&](NodeId id) {
            if (!id || ranAt_[id] >= 0 || kernel.nodes.size() == kLargestFusion || !takesData(id)) return;
            ranAt_[id] = ranAt_[kernel.nodes.front()];
            kernel.nodes.push_back(id);
        };
        std::size_t next = 0;
        while (next < kernel.nodes.size()) {
            const Node& node = model_.nodes[kernel.nodes[next++]];
            if (!downstream) node.forEachOperand([&](ValueId operand) { take(model_.values[operand].producer); });
            if (!downstream || node.outputs.empty() || !node.outputs[0] || node.op == "QuantizeLinear") continue;
            if (const std::vector<NodeId>& users = model_.values[node.outputs[0]].consumers; users.size() == 1)
                take(users[0]);
        }
    }

    using Waiting = std::multimap<Int, NodeId, std::greater<>>; ///< by the last kernel that ran before each could

    std::vector<TracedKernel>& traced_;
    const Model& model_;
    const Inference& inference_;
    NameIndex names_;
    IdVector<NodeId, Int> ranAt_; ///< the position of its kernel; -1 if it has none
    std::map<std::string, std::vector<NodeId>> nameless_;
    std::map<std::string, Waiting> waiting_; ///< by operator
};

} // namespace

Profile placeKernels(RuntimeTrace trace, const Document& document) {
    KernelPlacer placer(trace, document);
    placer.run();
    Profile profile{.runs = RunMean::countedOf(trace.runs), .shapes = placer.seenShapes()};
    for (TracedKernel& each : trace.kernels) profile.kernels.push_back(std::move(each.kernel));
    if (trace.isCutShort) profile.caveat = "The file ends inside a further run, which is left out.";
    return profile;
}

} // namespace shapescope::onnx
