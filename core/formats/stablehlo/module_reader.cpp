#include "core/formats/stablehlo/module_reader.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/stablehlo/jax_symbols.h"
#include "core/formats/stablehlo/locations.h"
#include "core/formats/stablehlo/short_forms.h"
#include "core/formats/stablehlo/types.h"
#include "core/model/builder.h"
#include "core/model/remarks.h"

namespace shapescope::stablehlo {
namespace {

std::string nameOf(const Operation& function) {
    return function.symbol.empty() ? function.setting("sym_name").text : unescaped(function.symbol);
}

bool isPrivate(const Operation& function) {
    return std::ranges::count(function.words, "private") > 0 || function.setting("sym_visibility").text == "private";
}

bool endsRegion(const Operation& operation) {
    const std::string_view name = operation.name.substr(operation.name.rfind('.') + 1);
    return operation.results.empty() && hasWord("return yield fetch Yield", name);
}

class ModuleReader {
public:
    ModuleReader(std::string_view text, const Progress& progress)
        : progress_(progress), source_(parseSource(text, progress)), origins_(source_), builder_("stablehlo") {}

    Model read() {
        collectFunctions(source_.operations);
        if (functions_.empty()) throw Error("this MLIR text has no function");
        std::ranges::stable_sort(
            functions_, {}, [](const Operation* each) { return std::pair(nameOf(*each) != "main", isPrivate(*each)); });
        for (Operation* function : functions_) prepare(function->regions.front());
        std::vector<GraphId> graphs;
        for (const Operation* function : functions_) {
            const std::string name = nameOf(*function);
            const GraphKind further =
                isPrivate(*function) || called_.contains(name) ? GraphKind::Function : GraphKind::Method;
            graphs.push_back(builder_.addGraph(name, graphs.empty() ? GraphKind::Main : further));
            graphsByName_.try_emplace(name, graphs.back());
        }
        for (std::size_t i = 0; i < graphs.size(); ++i) addRegion(functions_[i]->regions.front(), graphs[i]);
        nameJaxDimensions(builder_.model());
        return builder_.finish();
    }

private:
    void collectFunctions(std::vector<Operation>& operations) {
        for (Operation& operation : operations) {
            if (operation.regions.empty()) continue;
            if (operation.name.ends_with("func")) functions_.push_back(&operation);
            if (!operation.name.ends_with("module")) continue;
            if (!nameOf(operation).empty() && builder_.model().metadata.empty())
                builder_.model().metadata.emplace_back("module", nameOf(operation));
            collectFunctions(operation.regions.front().operations);
        }
    }

    static const std::string& calleeOf(const Operation& operation) {
        return operation.setting(operation.name.ends_with(".composite") ? "decomposition" : "callee").text;
    }

    void prepare(Region& region) {
        for (Operation& operation : region.operations) {
            normalise(operation);
            called_.insert(calleeOf(operation));
            for (Region& inner : operation.regions) prepare(inner);
        }
    }

    void addRegion(const Region& region, GraphId graph) {
        for (const Parameter& parameter : region.parameters) {
            const ValueId id = builder_.value(graph, parameter.name);
            Value& input = builder_.model().values[id];
            if (input.kind == ValueKind::Input) failAt(parameter.name, source_.text, "two parameters have one name");
            input.declared = declaredTypeOf(parameter.type, source_, builder_.dtypes());
            const std::string name = unescaped(origins_.of(parameter.location).name);
            if (!name.empty() && !name.ends_with(':') && name.find('/') == std::string::npos) {
                input.metadata.edit().emplace_back("name", name);
                addAlias(input, name);
            }
            builder_.addInput(id);
        }
        for (const Operation& operation : region.operations) {
            if (!endsRegion(operation)) addOperation(operation, graph);
        }
        if (region.operations.empty() || !endsRegion(region.operations.back())) return;
        for (const std::string_view operand : region.operations.back().operands) builder_.addOutput(graph, operand);
    }

    /// Small integers that are no operation's `value` are a plain list, as newer files write them.
    Attribute::Data dataOf(const Setting& setting, const Operation& operation) {
        if (setting.elements.kind == Token::Kind::End) return asAttribute(setting.value);
        const bool hasOwnType = setting.type.kind != Token::Kind::End || operation.types.empty();
        const DeclaredType type =
            declaredTypeOf(hasOwnType ? setting.type : operation.types.front(), source_, builder_.dtypes());
        const TensorPtr tensor = tensorOf(setting.elements, type, source_);
        if (!tensor) return asAttribute({});
        const auto* numbers = std::get_if<std::vector<Int>>(&tensor->elements);
        return numbers && !setting.key.starts_with("value") ? Attribute::Data(*numbers) : tensor;
    }

    void addBodies(const Operation& operation, Node& node) {
        std::vector<GraphId> bodies;
        for (const Region& region : operation.regions) {
            const std::string name = fmt::format("{} {}", operation.name, builder_.model().graphs.size());
            bodies.push_back(builder_.addGraph(name, GraphKind::Body, node.graph));
            addRegion(region, bodies.back());
        }
        if (bodies.size() == 2 && (node.op.ends_with(".while") || node.op.ends_with(".if"))) {
            const bool loops = node.op.ends_with(".while");
            node.attributes.push_back({loops ? "cond" : "true_branch", bodies[0]});
            node.attributes.push_back({loops ? "body" : "false_branch", bodies[1]});
        } else if (bodies.size() > 1 || node.op.ends_with(".case")) {
            node.attributes.push_back({node.op.ends_with(".case") ? "branches" : "regions", bodies});
        } else if (!bodies.empty()) {
            node.attributes.push_back({"body", bodies[0]});
        }
    }

    void addOperation(const Operation& operation, GraphId graph) {
        progress_.throwIfCancelled();
        const Origin& origin = origins_.of(operation.location);
        Node node{
            .name = operation.results.empty() ? "" : operation.results[0].substr(0, operation.results[0].find('#')),
            .op = std::string(operation.name),
            .graph = graph,
            .scope = builder_.scope(origin.path())};
        if (!origin.frames.empty()) node.metadata.edit().emplace_back("stack_trace", origin.stackTrace());
        UniqueNames keys;
        for (const Setting& setting : operation.settings) {
            const bool isEmptyList = setting.value == Argument::ofList({}) && setting.elements.kind == Token::Kind::End;
            if (isEmptyList) continue;
            node.attributes.push_back(
                {keys.make(std::string(setting.key.empty() ? "value" : setting.key)), dataOf(setting, operation)});
        }
        std::ranges::sort(node.attributes, {}, &Attribute::name);
        if (const auto callee = graphsByName_.find(calleeOf(operation));
            callee != graphsByName_.end() && !callee->first.empty())
            node.function = callee->second;
        addBodies(operation, node);
        const std::vector<std::string_view> results(operation.results.begin(), operation.results.end());
        const NodeId id = builder_.addNode(std::move(node), operation.operands, results);
        describeResults(builder_.model().nodes[id], operation);
    }

    void describeResults(const Node& node, const Operation& operation) {
        for (std::size_t i = 0; i < node.outputs.size() && node.outputs.size() == operation.types.size(); ++i)
            builder_.model().values[node.outputs[i]].declared =
                declaredTypeOf(operation.types[i], source_, builder_.dtypes());
        if (!node.inputs.empty() || node.outputs.size() != 1) return;
        Value& result = builder_.model().values[node.outputs[0]];
        for (const Attribute& attribute : node.attributes) {
            if (const auto* tensor = std::get_if<TensorPtr>(&attribute.data)) result.constant = *tensor;
        }
        const DType dtype = result.declared->dtype;
        const bool holdsIndices = dtype == DType::Bool || (isInteger(dtype) && infoOf(dtype).bits >= 32);
        if (result.constant && result.constant->elementCount() > 1 && !holdsIndices) result.kind = ValueKind::Weight;
    }

    const Progress& progress_;
    Source source_;
    Origins origins_;
    ModelBuilder builder_;
    std::vector<Operation*> functions_;
    std::set<std::string> called_;
    std::map<std::string, GraphId> graphsByName_;
};

} // namespace

Model modelOfText(std::string_view text, const Progress& progress) {
    return ModuleReader(text, progress).read();
}

} // namespace shapescope::stablehlo
