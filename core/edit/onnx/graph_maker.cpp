#include "core/edit/onnx/graph_maker.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/formats/onnx/dtypes.h"
#include "core/symbolic/prove.h"

namespace shapescope::onnx {

GraphMaker::GraphMaker(const Model& model, const thaw::Repairs& repairs, Patch& patch)
    : model_(model), repairs_(repairs), patch_(patch) {
    const std::map<std::string, Int>& opsets = model.mainGraph().opsets;
    opset_ = opsets.contains("") ? opsets.at("") : kMaxInt;
    for (const Value& value : model.values) names_.take(value.name);
    for (const Node& each : model.nodes) names_.take(each.name);
}

std::string GraphMaker::node(std::string_view op, Int since, std::vector<std::string> inputs,
                             std::vector<Attribute> attributes) {
    if (opset_ < since) {
        throw Error(fmt::format("{} needs a {}, which operator set {} does not have in that form",
                                model_.nodes[before_].name, op, opset_));
    }
    std::string key = fmt::format("{}\n{}", op, fmt::join(inputs, "\n"));
    for (const Attribute& each : attributes) key += fmt::format("\n{}={}", each.name, std::get<Int>(each.data));
    const auto [entry, isNew] = made_.try_emplace(key);
    if (!isNew) return entry->second;
    entry->second = names_.make(fmt::format("freed/{}", op));
    patch_.nodes.push_back({before_, std::string(op), std::move(inputs), entry->second, std::move(attributes)});
    return entry->second;
}

std::string GraphMaker::constant(DType dtype, std::vector<Int> dims, const std::vector<double>& numbers) {
    const std::string key = fmt::format("{} {} {}", infoOf(dtype).name, fmt::join(dims, "x"), fmt::join(numbers, " "));
    const auto [entry, isNew] = made_.try_emplace(key);
    if (!isNew) return entry->second;
    entry->second = names_.make("freed/constant");
    StoredTensor tensor{dtype, std::move(dims), numbers};
    if (!isFloat(dtype)) tensor.elements = std::vector<Int>(numbers.begin(), numbers.end());
    patch_.constants.push_back({entry->second, std::move(tensor)});
    return entry->second;
}

std::string GraphMaker::integers(const std::vector<Int>& numbers) {
    const auto [entry, isNew] = made_.try_emplace(fmt::format("[{}]", fmt::join(numbers, " ")));
    if (!isNew) return entry->second;
    entry->second = names_.make("freed/constant");
    patch_.constants.push_back({entry->second, {DType::Int64, {std::ssize(numbers)}, numbers}});
    return entry->second;
}

std::string GraphMaker::atom(const Atom& atom) {
    if (atom.kind == Atom::Kind::Symbol) {
        const auto source = repairs_.sources.find(atom.symbol);
        if (source == repairs_.sources.end()) {
            throw Error(fmt::format("{} needs {}, which is the size of no input", model_.nodes[before_].name,
                                    repairs_.names[atom.symbol]));
        }
        const std::string shape = node("Shape", 1, {model_.values[source->second.input].name});
        return node("Gather", 1, {shape, integers({static_cast<Int>(source->second.axis)})});
    }
    const std::string a = element(atom.a);
    const std::string b = element(atom.b);
    if (atom.kind != Atom::Kind::FloorDiv) return node(atom.kind == Atom::Kind::Min ? "Min" : "Max", 12, {a, b});
    // Div rounds towards zero, and Mod has the sign of the divisor.
    if (provablyAtLeast(atom.a, 0) && provablyAtLeast(atom.b, 1)) return node("Div", 7, {a, b});
    return node("Div", 7, {node("Sub", 7, {a, node("Mod", 10, {a, b})}), b});
}

std::string GraphMaker::element(Expr size) {
    if (const MaybeInt number = size.constant()) return integers({*number});
    std::string sum;
    for (const Term& term : termsOf(size)) {
        std::string product = term.coefficient == 1 && !term.factors.empty() ? "" : integers({term.coefficient});
        for (const Atom* factor : term.factors)
            product = product.empty() ? atom(*factor) : node("Mul", 7, {product, atom(*factor)});
        sum = sum.empty() ? product : node("Add", 7, {sum, product});
    }
    return sum;
}

std::string GraphMaker::vector(const thaw::Sizes& sizes) {
    std::vector<std::string> parts;
    std::vector<Int> run;
    const auto endRun = [&] {
        if (!run.empty()) parts.push_back(integers(std::exchange(run, {})));
    };
    for (const Expr size : sizes) {
        if (const MaybeInt number = size.constant()) {
            run.push_back(*number);
            continue;
        }
        endRun();
        parts.push_back(element(size));
    }
    endRun();
    return parts.size() == 1 ? parts.front() : node("Concat", 4, std::move(parts), {{"axis", Int{0}}});
}

std::string GraphMaker::scalar(Expr size) {
    return node("Gather", 1, {element(size), constant(DType::Int64, {}, {0})});
}

std::string GraphMaker::cast(const std::string& value, DType from, DType to) {
    if (from == to) return value;
    Int code = 1;
    while (dtypeFromOnnx(code) != to && dtypeFromOnnx(code) != DType::Unknown) ++code;
    return node("Cast", 6, {value}, {{"to", code}});
}

std::string GraphMaker::positions(Expr count, std::size_t axis, std::size_t rank) {
    const std::string range =
        node("Range", 11, {constant(DType::Int64, {}, {0}), scalar(count), constant(DType::Int64, {}, {1})});
    std::vector<Int> shape(rank, 1);
    shape[axis] = -1;
    return rank == 1 ? range : node("Reshape", 5, {range, integers(shape)});
}

} // namespace shapescope::onnx
