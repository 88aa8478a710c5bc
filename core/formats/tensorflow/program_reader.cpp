#include "core/formats/tensorflow/program_reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <deque>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/tensorflow/attributes.h"
#include "core/formats/tensorflow/checkpoint.h"
#include "core/formats/tensorflow/handed_weights.h"
#include "core/model/module_path.h"
#include "core/model/remarks.h"

// The GraphDef is the main graph. In a SavedModel it has the inputs and outputs of the first signature, and whatever
// that does not need is marked as never reached. Each further signature is a method, with its own copy of the nodes and
// the functions that it needs, so that its sizes stay apart from those of the others. A function that is a body is
// copied for each node that has it. The functions that are left over come last.

namespace shapescope::tensorflow {
namespace {

class ProgramReader {
public:
    ProgramReader(const ProgramRecord& program, const InputFile& file, bool isInPlace, const Progress& progress)
        : program_(program), file_(file), isInPlace_(isInPlace), progress_(progress), builder_("tensorflow") {
        constexpr std::size_t kMostCopies = 16;
        nodesLeft_ += kMostCopies * program.nodes.size();
        for (const auto& [name, function] : program.functions) nodesLeft_ += kMostCopies * sizeOf(function);
    }

    Model read() {
        std::vector<std::string_view> ends;
        for (const SignatureRecord& signature : program_.signatures) {
            for (const auto* side : {&signature.inputs, &signature.outputs})
                std::ranges::transform(*side, std::back_inserter(ends), &SignatureRecord::End::tensor);
        }
        const Wiring wiring(program_.nodes, program_, false, ends);
        if (!program_.tags.empty())
            variables_ = storedVariables(file_.path().parent_path(), wiring, program_, builder_);
        if (program_.signatures.empty()) readEntry(wiring, nullptr);
        for (const SignatureRecord& signature : program_.signatures) readEntry(wiring, &signature);
        for (const auto& [name, function] : program_.functions) {
            if (!written_.contains(name)) leftOver(function);
        }
        readWaiting();
        describe();
        Model model = builder_.finish();
        handWeightsToFunctions(model);
        return model;
    }

private:
    /// A graph while it is being filled.
    struct Draft {
        GraphId graph;
        const Wiring& wiring;
        std::string_view function = {};
        std::vector<std::vector<ValueId>> results = {};
    };

    static std::size_t sizeOf(const FunctionRecord& function) {
        return 1 + function.nodes.size() + function.inputs.size() + function.outputs.size();
    }

    void spend(std::size_t nodes) {
        progress_.throwIfCancelled();
        if (nodes > nodesLeft_) throw Error("its signatures and bodies repeat its functions more than 16 times over");
        nodesLeft_ -= nodes;
    }

    void describe() {
        Metadata& metadata = builder_.model().metadata;
        if (!program_.release.empty())
            metadata.emplace_back("producer", fmt::format("TensorFlow {}", program_.release));
        if (program_.producer > 0) metadata.emplace_back("GraphDef version", std::to_string(program_.producer));
        if (!program_.tags.empty()) metadata.emplace_back("tags", fmt::format("{}", fmt::join(program_.tags, ", ")));
    }

    ValueId valueAt(Draft& draft, std::string_view reference, Wiring::Source source) {
        const bool isResult = source.node != Wiring::kNoNode && source.result < draft.results[source.node].size();
        return isResult ? draft.results[source.node][source.result] : builder_.value(draft.graph, reference);
    }
    ValueId valueAt(Draft& draft, std::string_view reference) {
        return valueAt(draft, reference, draft.wiring.sourceOf(reference));
    }

    void readEntry(const Wiring& wiring, const SignatureRecord* signature) {
        const bool isFirst = builder_.model().graphs.empty();
        spend(wiring.nodes().size() / (isFirst ? 1 : 4));
        Draft draft{
            builder_.addGraph(signature ? signature->name : "main", isFirst ? GraphKind::Main : GraphKind::Method),
            wiring};
        const std::vector<bool> isNeeded =
            signature ? wiring.neededBy(*signature) : std::vector(wiring.nodes().size(), true);
        std::vector<std::size_t> nodes = wiring.order();
        if (!isFirst) std::erase_if(nodes, [&](std::size_t node) { return !isNeeded[node]; });
        functions_.clear();
        addResults(draft, nodes);
        for (const std::size_t node : nodes) addNode(draft, node, isNeeded[node] ? wiring[node].reach : Reach::Never);
        if (signature) addEnds(draft, *signature);
        for (const std::size_t node : nodes) {
            if (isNeeded[node] && !draft.results[node].empty()) addLooseEnd(draft, node, signature == nullptr);
        }
        readWaiting();
    }

    void addEnds(Draft& draft, const SignatureRecord& signature) {
        for (const SignatureRecord::End& end : signature.inputs) {
            const ValueId id = valueAt(draft, end.tensor);
            Value& input = builder_.model().values[id];
            if (input.kind == ValueKind::Input) continue;
            if (end.dtype != 0) input.declared = declaredAs(dtypeOfCode(end.dtype), sizesOfShape(end.shape));
            if (!end.key.empty()) addAlias(input, std::string(end.key));
            input.constant = nullptr;
            builder_.addInput(id);
        }
        for (const SignatureRecord::End& end : signature.outputs) {
            const ValueId id = valueAt(draft, end.tensor);
            if (!end.key.empty()) addAlias(builder_.model().values[id], std::string(end.key));
            builder_.addOutput(draft.graph, id);
        }
    }

    /// A placeholder is an input even if no signature names it. Without one, what nothing uses is an output.
    void addLooseEnd(const Draft& draft, std::size_t node, bool findsOutputs) {
        const NodeRecord& record = draft.wiring.nodes()[node];
        const ValueId id = draft.results[node].front();
        if (record.op == "Placeholder" || record.op == "PlaceholderV2") {
            addAlias(builder_.model().values[id], std::string(record.name));
            if (builder_.model().values[id].kind != ValueKind::Input) builder_.addInput(id);
            return;
        }
        const bool isLeftOver = record.inputs.empty() || draft.wiring[node].reach != Reach::Always ||
                                hasWord("Const Exit Switch Assign VarIsInitializedOp", record.op) ||
                                record.name.ends_with("/read");
        if (findsOutputs && !draft.wiring[node].isUsed && !isLeftOver) builder_.addOutput(draft.graph, id);
    }

    void addResults(Draft& draft, const std::vector<std::size_t>& nodes) {
        draft.results.resize(draft.wiring.nodes().size());
        for (const std::size_t node : nodes) {
            const std::vector<std::string_view> shapes =
                itemsIn(draft.wiring.nodes()[node].attribute("_output_shapes"));
            for (const std::string& name : draft.wiring[node].results) {
                const std::size_t position = draft.results[node].size();
                draft.results[node].push_back(builder_.newValue(draft.graph, name));
                // A handle and a list are scalars there, whatever they hold.
                if (position < shapes.size() && !shapes[position].empty())
                    builder_.model().values[draft.results[node].back()].declared =
                        declaredAs(DType::Unknown, sizesOfShape(shapes[position]));
            }
        }
    }

    void addNode(Draft& draft, std::size_t index, Reach reach) {
        const NodeRecord& record = draft.wiring.nodes()[index];
        const Wiring::Joint& joint = draft.wiring[index];
        Node node{.name = std::string(record.name), .op = std::string(record.op), .graph = draft.graph};
        std::vector<std::string_view> path = enclosingSteps(record.name);
        if (reach == Reach::Never) path.insert(path.begin(), "not in this signature");
        node.scope = builder_.scope(path);
        for (const auto& [reference, source] : joint.operands) node.inputs.push_back(valueAt(draft, reference, source));
        node.outputs = draft.results[index];
        markReach(node.metadata.edit(), reach);
        if (!record.device.empty()) node.metadata.edit().emplace_back("device", record.device);
        const bool isReached =
            reach != Reach::Never && reachIn(builder_.model().graphs[draft.graph].metadata) != Reach::Never;
        for (const auto& [key, bytes] : record.attributes) {
            if (!key.starts_with('_'))
                node.attributes.push_back({std::string(key), attributeOf(node, key, bytes, isReached)});
        }
        if (const auto function = program_.functions.find(record.op); function != program_.functions.end() && isReached)
            node.function = called(function->second);
        addOrdering(node, draft.wiring, index);
        if (isReached && node.outputs.size() == 1) describeSource(node, record, draft.function);
        builder_.addNode(std::move(node));
    }

    static void addOrdering(Node& node, const Wiring& wiring, std::size_t index) {
        const Wiring::Joint& joint = wiring[index];
        std::vector<std::string> after;
        for (const std::size_t earlier : joint.after) after.emplace_back(wiring.nodes()[earlier].name);
        if (!after.empty()) node.attributes.push_back({"after", std::move(after)});
        if (joint.nextIteration == Wiring::kNoNode) return;
        node.attributes.push_back({"next_iteration", std::string(wiring.nodes()[joint.nextIteration].name)});
        node.attributes.push_back({"frame_name", std::string(wiring.frameOf(index))});
        if (joint.loopLength > 0) node.attributes.push_back({"loop_length", static_cast<Int>(joint.loopLength)});
    }

    /// Only what a run reaches leads into functions, since the types of each call count.
    Attribute::Data attributeOf(Node& node, std::string_view key, std::string_view bytes, bool isReached) {
        std::vector<GraphId> bodies;
        for (const std::string_view name : functionsIn(isReached ? bytes : "")) {
            const auto function = program_.functions.find(name);
            if (function == program_.functions.end()) {
                builder_.notice(Severity::Warning, RuleId::UnreadableGraph,
                                fmt::format("{} needs the function {}, which the file lacks.", node.name, name));
                return attributeFrom(bytes);
            }
            if (node.op.ends_with("PartitionedCall")) node.function = called(function->second);
            if (!node.function) bodies.push_back(await(function->second, GraphKind::Body, node.graph));
        }
        if (bodies.empty()) return attributeFrom(bytes, isInPlace_ ? &file_ : nullptr);
        return key == "branches" ? Attribute::Data(bodies) : bodies.front();
    }

    /// Gives the result of a placeholder, a constant or a variable what the file says of it.
    void describeSource(const Node& node, const NodeRecord& record, std::string_view function) {
        constexpr Int kLastWithoutScalarInputs = 21;
        Value& value = builder_.model().values[node.outputs.front()];
        const Attribute* stated = node.attribute("dtype");
        const DType dtype = stated ? findDType(asArgument(stated->data).text) : DType::Unknown;
        const std::vector<std::string_view> shape = itemsIn(record.attribute("shape"));
        std::optional<std::vector<Int>> sizes = shape.empty() ? std::nullopt : sizesOfShape(shape.front());
        if (node.op == "Placeholder" || node.op == "PlaceholderV2") {
            if (program_.producer > 0 && program_.producer <= kLastWithoutScalarInputs && sizes && sizes->empty())
                sizes.reset();
            value.declared = declaredAs(dtype, sizes);
            return;
        }
        if (const Attribute* held = node.op == "Const" ? node.attribute("value") : nullptr)
            value.constant = asTensor(held->data);
        if (isVariable(record) && sizes && std::ranges::count(*sizes, -1) == 0) {
            const auto stored = variables_.find(record.name);
            const bool isStored =
                stored != variables_.end() && stored->second.dims == *sizes && stored->second.dtype == dtype;
            value.constant =
                std::make_shared<const StoredTensor>(isStored ? stored->second : StoredTensor{dtype, *sizes});
            value.metadata.edit().emplace_back("name", record.name);
        }
        if (!value.constant) return;
        const bool isMany = value.constant->elementCount() > 1;
        if (isVariable(record) ||
            (isMany && (isFloat(dtype) || infoOf(dtype).bits < 32) && infoOf(dtype).bits > 0 && dtype != DType::Bool))
            value.kind = ValueKind::Weight;
        if (isMany && !counted_.emplace(function, record.name).second) markTied(value, value.name);
    }

    GraphId await(const FunctionRecord& function, GraphKind kind, GraphId parent = {}) {
        spend(sizeOf(function));
        written_.insert(function.name);
        waiting_.emplace_back(builder_.addGraph(function.name, kind, parent), &function);
        return waiting_.back().first;
    }

    GraphId called(const FunctionRecord& function) {
        GraphId& graph = functions_[function.name];
        if (!graph) graph = await(function, GraphKind::Function);
        return graph;
    }

    void leftOver(const FunctionRecord& function) {
        markReach(builder_.model().graphs[await(function, GraphKind::Function)].metadata, Reach::Never);
    }

    void readWaiting() {
        for (; !waiting_.empty(); waiting_.pop_front()) readFunction(waiting_.front().first, *waiting_.front().second);
    }

    void readFunction(GraphId graph, const FunctionRecord& function) {
        const Wiring wiring(function.nodes, program_, true, function.outputs);
        Draft draft{graph, wiring, function.name};
        for (const FunctionRecord::Parameter& parameter : function.inputs) {
            const ValueId id = builder_.value(graph, parameter.name);
            if (builder_.model().values[id].kind == ValueKind::Input)
                throw Error(fmt::format("the function {} has two inputs of one name", shortened(function.name, 80)));
            const DType dtype = dtypeOfCode(parameter.dtype);
            if (infoOf(dtype).bits > 0 || dtype == DType::String)
                builder_.model().values[id].declared.edit().dtype = dtype;
            builder_.addInput(id);
        }
        addResults(draft, wiring.order());
        for (const std::size_t node : wiring.order()) addNode(draft, node, wiring[node].reach);
        for (const std::string_view output : function.outputs) builder_.addOutput(graph, valueAt(draft, output));
    }

    const ProgramRecord& program_;
    const InputFile& file_;
    bool isInPlace_;
    const Progress& progress_;
    ModelBuilder builder_;
    std::map<std::string_view, StoredTensor> variables_;
    std::map<std::string_view, GraphId> functions_; ///< of the entry that is being read
    std::set<std::string_view> written_;
    std::set<std::pair<std::string_view, std::string_view>> counted_; ///< constants and variables, by function and node
    std::deque<std::pair<GraphId, const FunctionRecord*>> waiting_;
    std::size_t nodesLeft_ = 100'000;
};

} // namespace

Model modelOfProgram(const ProgramRecord& program, const InputFile& file, bool isInPlace, const Progress& progress) {
    if (program.nodes.empty()) throw Error("it has no nodes");
    return ProgramReader(program, file, isInPlace, progress).read();
}

} // namespace shapescope::tensorflow
