#include "core/formats/coreml/program_reader.h"

#include <fmt/format.h>
#include <bit>

#include "core/base/error.h"
#include "core/formats/coreml/program_values.h"
#include "core/formats/coreml/records.h"
#include "core/model/call_draft.h"
#include "core/model/remarks.h"

// In the file, every parameter of an operation is an input, down to its kind of padding. Here a small constant becomes
// an attribute, and only the operands stay inputs.

namespace shapescope::coreml {
namespace {

/// In the order in which they become a node's inputs.
const std::vector<std::string_view> kOperands = words(
    "pred loop_vars x input query values cond ls probabilities boxes quantized_data source_val data nonzero_data "
    "indices indices_nonzero_data y a b weight key value update updates bias scale offset zero_point");

/// Of a map, by key.
using Entries = std::vector<std::pair<std::string_view, std::string_view>>;

Entries entriesAt(std::string_view bytes, std::uint32_t number) {
    Entries entries;
    for (const std::string_view entry : recordsAt(bytes, number))
        entries.emplace_back(recordAt(entry, 1), recordAt(entry, 2));
    const auto order = [](const Entries::value_type& entry) {
        return std::pair(std::ranges::find(kOperands, entry.first), entry.first);
    };
    std::ranges::sort(entries, {}, order);
    return entries;
}

std::string_view entryCalled(const Entries& entries, std::string_view key) {
    const auto found = std::ranges::find(entries, key, &Entries::value_type::first);
    return found == entries.end() ? std::string_view() : found->second;
}

bool isOperand(std::string_view parameter) {
    return std::ranges::find(kOperands, parameter) != kOperands.end();
}

class FunctionReader {
public:
    explicit FunctionReader(Workshop& shop) : shop_(shop) {}

    std::vector<ValueId> read(std::string_view function, const Description& description, Names& names) {
        for (const std::string_view input : recordsAt(function, 1)) addInput(input, description, names);
        const std::string_view opset = recordAt(function, 2);
        shop_.builder.model().graphs[names.graph].metadata.emplace_back("opset", opset);
        const std::string_view block = entryCalled(entriesAt(function, 3), opset);
        if (block.empty()) throw Error("a function has no block for its operator set");
        return readBlock(block, names);
    }

private:
    void addInput(std::string_view bytes, const Description& description, Names& names) {
        const std::string_view name = recordAt(bytes, 1);
        DeclaredType type = typeFrom(recordAt(bytes, 2));
        if (isStateType(recordAt(bytes, 2))) {
            Value& state = shop_.value(names.define(shop_, name));
            state.declared = std::move(type);
            state.kind = ValueKind::Weight;
            return markState(state);
        }
        if (names.find(name)) return;
        const auto feature = std::ranges::find(description.inputs, name, &Feature::name);
        if (feature != description.inputs.end() && type.shape && type.shape->size() >= feature->axes.size()) {
            const std::vector<DeclaredDim> stated = declareShape(*feature, shop_.builder.model());
            for (auto own = type.shape->end() - std::ssize(stated); const DeclaredDim& size : stated) {
                const bool varies = std::holds_alternative<std::string>(size);
                hasStaleShapes_ = hasStaleShapes_ || (varies && std::holds_alternative<Int>(*own));
                if (varies || !std::holds_alternative<Int>(*own)) *own = size;
                ++own;
            }
        }
        names.defineInput(shop_, name, std::move(type));
    }

    std::vector<ValueId> readBlock(std::string_view block, Names& names) {
        for (const std::string_view operation : recordsAt(block, 3)) readOperation(operation, names);
        std::vector<ValueId> outputs;
        for (const std::string_view name : recordsAt(block, 2)) outputs.push_back(names.use(shop_, name));
        return outputs;
    }

    ValueId define(std::string_view namedType, Names& names) {
        const ValueId id = names.define(shop_, recordAt(namedType, 1));
        DeclaredType& declared = shop_.value(id).declared.edit() = typeFrom(recordAt(namedType, 2));
        if (hasStaleShapes_ && declared.shape) declared.shape->assign(declared.shape->size(), DeclaredDim());
        return id;
    }

    GraphId addBody(std::string_view block, const std::string& name, Names& outer) {
        Names names{shop_.builder.addGraph(name, GraphKind::Body, outer.graph), {}, &outer};
        for (const std::string_view input : recordsAt(block, 1)) shop_.builder.addInput(define(input, names));
        for (const ValueId output : readBlock(block, names)) shop_.builder.addOutput(names.graph, output);
        return names.graph;
    }

    Argument argumentFor(std::string_view parameter, std::optional<StoredTensor> tensor, const Node& node) {
        if (!tensor) return {};
        if (Argument setting = settingFrom(*tensor); !isOperand(parameter) && setting != Argument()) return setting;
        const ValueId id = shop_.newValue(node.graph, fmt::format("{}.{}", node.name, parameter));
        shop_.builder.addWeight(id, std::move(*tensor));
        return reference(id);
    }

    Argument bound(std::string_view parameter, std::string_view binding, const Node& node, Names& names) {
        const auto [kind, bytes] = firstRecord(binding);
        if (kind != 1) return argumentFor(parameter, tensorFrom(bytes, shop_), node);
        const ValueId id = names.use(shop_, bytes);
        const TensorPtr constant = isOperand(parameter) ? nullptr : shop_.value(id).constant;
        Argument setting = constant ? settingFrom(*constant) : Argument();
        return setting == Argument() ? reference(id) : setting;
    }

    /// The first operator sets keep the indices of a palette as plain bytes.
    void unpackIndices(StoredTensor& indices, const Entries& attributes) {
        const std::optional<StoredTensor> shape = tensorFrom(entryCalled(attributes, "shape"), shop_);
        const std::optional<StoredTensor> palette = tensorFrom(entryCalled(attributes, "lut"), shop_);
        const auto* sizes = shape ? std::get_if<std::vector<Int>>(&shape->elements) : nullptr;
        if (!sizes || !palette) return;
        const auto bits = std::bit_width(static_cast<std::uint64_t>(palette->elementCount().value_or(1))) - 1;
        const DType dtype = findDType(fmt::format("uint{}", bits));
        if (bytesOf(dtype, productOf(*sizes)) != indices.elementCount()) return;
        indices = {.dtype = dtype, .dims = *sizes, .external = indices.external, .place = indices.place};
    }

    void addAttributes(const Entries& attributes, Node& node) {
        for (const auto& [key, bytes] : attributes) {
            if (key == "name" || key.empty() || parseInt(key)) continue;
            std::optional<StoredTensor> tensor = tensorFrom(bytes, shop_);
            if (tensor && node.op == "const" && node.outputs.size() == 1) {
                if (key == "val") stateConstant(shop_.builder, node.outputs[0], std::move(*tensor));
                continue;
            }
            if (tensor && key == "indices") unpackIndices(*tensor, attributes);
            if (tensor) addArgument(node, key, argumentFor(key, std::move(tensor), node));
        }
    }

    void readOperation(std::string_view bytes, Names& names) {
        shop_.progress.throwIfCancelled();
        Node node{.op = std::string(recordAt(bytes, 1)), .graph = names.graph, .scope = names.module};
        if (node.op.empty()) throw Error("an operation has no type");
        const std::vector<std::string_view> outputs = recordsAt(bytes, 3);
        const Entries attributes = entriesAt(bytes, 5);
        const std::optional<StoredTensor> title = tensorFrom(entryCalled(attributes, "name"), shop_);
        node.name = title ? settingFrom(*title).text : "";
        if (node.name.empty() && !outputs.empty()) node.name = recordAt(outputs.front(), 1);
        for (const auto& [parameter, argument] : entriesAt(bytes, 2)) {
            Argument all = Argument::ofList({});
            for (const std::string_view binding : recordsAt(argument, 1))
                all.items.push_back(bound(parameter, binding, node, names));
            if (!parameter.empty()) addArgument(node, parameter, all.items.size() == 1 ? all.items.front() : all);
        }
        const std::vector<std::string_view> roles = words(node.op == "cond" ? "then else" : "test body");
        for (std::size_t position = 0; const std::string_view block : recordsAt(bytes, 4)) {
            const std::string role =
                position < roles.size() ? std::string(roles[position]) : fmt::format("block{}", position);
            node.attributes.push_back({role, addBody(block, node.name + " " + role, names)});
            ++position;
        }
        for (const std::string_view output : outputs) node.outputs.push_back(define(output, names));
        addAttributes(attributes, node);
        shop_.builder.addNode(std::move(node));
    }

    Workshop& shop_;
    bool hasStaleShapes_ = false; ///< the inputs were made flexible after the program had been typed
};

} // namespace

std::vector<ValueId> addFunction(std::string_view program, const Description& description, Workshop& shop,
                                 Names& names) {
    const std::string_view function = entryCalled(entriesAt(program, 2), description.name);
    if (function.empty())
        throw Error(fmt::format("its program has no function \"{}\"", shortened(description.name, 80)));
    return FunctionReader(shop).read(function, description, names);
}

} // namespace shapescope::coreml
