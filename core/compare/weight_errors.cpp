#include "core/compare/weight_errors.h"

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/infer/operator.h"
#include "core/model/block_types.h"
#include "core/weights/quantisation.h"

// Weights pair up by name, without the suffix that a quantiser adds. Converters that rename keep the order of the
// layers, so what is left pairs up in the order of use, but only within a shape of which both models have as many.

namespace shapescope {
namespace {

struct RealWeight {
    ValueId id;
    std::string_view name;
    TensorPtr tensor;
    std::optional<Scaling> scaling;
};

/// In the order of their first use, without the scales of the others.
std::vector<RealWeight> realWeightsOf(const Document& document) {
    const Model& model = document.model();
    std::vector<RealWeight> weights;
    std::set<TensorPtr> scales;
    for (const ValueId id : model.values.ids()) {
        const Value& value = model.values[id];
        if (!value.constant || parameterCount(value, document.inference().types[id]) <= 1) continue;
        RealWeight weight{id, value.label(), value.constant, scalingOf(model, document.inference(), id)};
        if (weight.scaling) scales.insert({weight.scaling->scales, weight.scaling->zeroPoints});
        for (const std::string_view suffix : {"_quantized", "_quant", "_DQ_Q4", "_Q4", "_Q8"}) {
            if (weight.name.ends_with(suffix)) weight.name.remove_suffix(suffix.size());
        }
        if (weight.scaling || isFloat(value.constant->dtype) || blockTypeOf(value.constant->dtype))
            weights.push_back(std::move(weight));
    }
    std::erase_if(weights, [&](const RealWeight& weight) { return scales.contains(weight.tensor); });
    std::ranges::stable_sort(weights, {}, [&](const RealWeight& weight) {
        // A node that only dequantises may stand anywhere; the layer that it feeds tells the order.
        NodeId user = model.values[weight.id].consumers.empty() ? NodeId() : model.values[weight.id].consumers.front();
        const Operator* op = user ? document.inference().nodes[user].op : nullptr;
        if (!op || op->family != Family::Conversion || model.nodes[user].outputs.empty()) return user;
        const ValueId widened = model.nodes[user].outputs.front();
        return widened && !model.values[widened].consumers.empty() ? model.values[widened].consumers.front() : user;
    });
    return weights;
}

struct RealPair {
    const RealWeight* own;
    const RealWeight* reference;
    bool isByName;
};

std::vector<RealPair> pairRealWeights(const std::vector<RealWeight>& own, const std::vector<RealWeight>& reference) {
    std::map<std::pair<std::string_view, std::vector<Int>>, const RealWeight*> unpaired;
    for (const RealWeight& weight : reference) unpaired.try_emplace({weight.name, weight.tensor->dims}, &weight);
    std::vector<RealPair> pairs;
    std::map<std::vector<Int>, std::array<std::vector<const RealWeight*>, 2>> byShape;
    for (const RealWeight& weight : own) {
        if (const auto found = unpaired.extract({weight.name, weight.tensor->dims})) {
            pairs.push_back({&weight, found.mapped(), true});
        } else {
            byShape[weight.tensor->dims][0].push_back(&weight);
        }
    }
    for (const RealWeight& weight : reference) {
        if (unpaired.contains({weight.name, weight.tensor->dims})) byShape[weight.tensor->dims][1].push_back(&weight);
    }
    for (const auto& [dims, sides] : byShape) {
        for (std::size_t i = 0; i < sides[0].size() && sides[0].size() == sides[1].size(); ++i)
            pairs.push_back({sides[0][i], sides[1][i], false});
    }
    return pairs;
}

void measureError(const RealPair& pair, WeightError& error, const Progress& progress) {
    constexpr Int kRun = Int{1} << 16;
    RealReader own(pair.own->tensor, pair.own->scaling);
    RealReader reference(pair.reference->tensor, pair.reference->scaling);
    for (Int start = 0; start < own.count(); start += kRun) {
        progress.throwIfCancelled();
        const std::vector<double> ours = own.numbers(start, std::min(kRun, own.count() - start));
        const std::vector<double> theirs = reference.numbers(start, std::ssize(ours));
        for (std::size_t i = 0; i < ours.size(); ++i) {
            const bool areEqual = ours[i] == theirs[i] || (std::isnan(ours[i]) && std::isnan(theirs[i]));
            double difference = areEqual ? 0 : std::abs(ours[i] - theirs[i]);
            if (std::isnan(difference)) difference = HUGE_VAL;
            error.signal += std::isfinite(theirs[i]) ? theirs[i] * theirs[i] : 0;
            error.noise += difference * difference;
            if (difference > error.largest) error.largestAt = start + static_cast<Int>(i);
            error.largest = std::max(error.largest, difference);
        }
    }
}

} // namespace

double WeightError::relative() const {
    return noise == 0 ? 0 : std::sqrt(noise / signal);
}

double WeightError::decibels() const {
    return -20 * std::log10(relative());
}

WeightErrors weightErrors(const Document& document, const Document& reference, const Progress& progress) {
    const std::vector<RealWeight> own = realWeightsOf(document);
    const std::vector<RealWeight> theirs = realWeightsOf(reference);
    const std::vector<RealPair> pairs = pairRealWeights(own, theirs);
    if (pairs.empty())
        throw Error("no weight has a counterpart of its shape in " + reference.file().filename().string());
    WeightErrors errors;
    for (const RealPair& pair : pairs)
        errors[pair.own->id] = {std::string(reference.model().values[pair.reference->id].label()), pair.isByName};
    forEachInParallel(pairs.size(), "Comparing weights", progress, [&](std::size_t index) {
        WeightError& error = errors.at(pairs[index].own->id);
        try {
            measureError(pairs[index], error, progress);
        } catch (const Error& problem) {
            error.problem = problem.what();
        }
    });
    return errors;
}

} // namespace shapescope
