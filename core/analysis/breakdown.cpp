#include "core/analysis/breakdown.h"

#include "core/analysis/cost.h"
#include "core/analysis/metric.h"
#include "core/analysis/short_forms.h"
#include "core/symbolic/import.h"

namespace shapescope {
namespace {

/// Adds up in a pool of its own, because an Inference's pool is frozen.
class Summer {
public:
    Summer(const Inference& inference, const SymbolNames& names) : inference_(inference), names_(names) {
        for (const Symbol& symbol : inference.symbols) pool_.addSymbol(symbol.declaredRange);
    }

    Expr own(Expr expr) { return importer_(expr); }

    Expr bytes(ValueId value) {
        const TensorType& type = inference_.types[value];
        if (takesNoMemory(type)) return 0;
        if (!type.shape || !type.isTensor() || infoOf(type.dtype).bits == 0) return {};
        Expr bits = infoOf(type.dtype).bits;
        for (const Dim& dim : *type.shape) bits = bits * own(dim.size);
        return ceilDiv(bits, 8);
    }

    std::vector<ExprPiece> pieces(const std::unordered_map<Expr, Int>& terms) const {
        Expr total = 0;
        for (const auto& [term, count] : terms) total = total + term * count;
        if (!total.isSymbolic()) return {};
        std::vector<ExprPiece> plainer = shortFormOf(inference_, total);
        for (ExprPiece& piece : plainer) {
            if (piece.symbol) piece.text = names_[piece.symbol];
        }
        return plainer.empty() ? printPieces(total, names_) : plainer;
    }

private:
    const Inference& inference_;
    const SymbolNames& names_;
    ExprPool pool_;
    ExprImporter importer_{pool_};
};

/// A node that only states a weight, as Paddle's parameters do, hands it on to its first user.
bool isFirstUser(const Model& model, const Value& weight, NodeId node) {
    return !weight.consumers.empty() && weight.consumers.front() == node &&
           (!weight.producer || model.nodes[weight.producer].inputs.empty());
}

} // namespace

void Tally::add(const Tally& other) {
    nodes += other.nodes;
    parameters = checkedAdd(parameters, other.parameters).value_or(kMaxInt);
    weightBytes = checkedAdd(weightBytes, other.weightBytes).value_or(kMaxInt);
    macs = checkedAdd(macs, other.macs);
    activationBytes = checkedAdd(activationBytes, other.activationBytes);
}

Tally tallyWeights(const Model& model, const Inference& inference, NodeId node) {
    Tally tally{.nodes = 1, .parameters = parametersInAttributes(model, model.nodes[node])};
    tally.weightBytes = checkedMultiply(tally.parameters, kBytesInAttribute).value_or(kMaxInt);
    std::vector<ValueId> weights;
    model.nodes[node].forEachOperand([&](ValueId operand) {
        const Int count = parameterCount(model.values[operand], inference.types[operand]);
        if (count == 0 || !isFirstUser(model, model.values[operand], node) || std::ranges::count(weights, operand) > 0)
            return;
        weights.push_back(operand);
        tally.add({.parameters = count, .weightBytes = bytesOf(inference.types[operand].dtype, count).value_or(0)});
    });
    return tally;
}

Tally tallyOf(const Model& model, const Inference& inference, const Binding& binding, NodeId node) {
    Tally tally = tallyWeights(model, inference, node);
    tally.macs = multiplyAddsMetric()->ofNode(model, inference, binding, node);
    tally.activationBytes = memoryMetric()->ofNode(model, inference, binding, node);
    return tally;
}

Formulas formulasOf(const Model& model, const Inference& inference, const SymbolNames& names,
                    std::span<const NodeId> nodes, const Progress& progress) {
    Summer summer(inference, names);
    std::unordered_map<Expr, Int> macs;
    std::unordered_map<Expr, Int> bytes;
    for (const NodeId node : nodes) {
        progress.throwIfCancelled();
        macs[summer.own(inference.nodes[node].macs)] += 1;
        for (const ValueId output : model.nodes[node].outputs) {
            if (isActivation(model, inference, output)) bytes[summer.bytes(output)] += 1;
        }
    }
    return {summer.pieces(macs), summer.pieces(bytes)};
}

} // namespace shapescope
