#include "core/measure/recording.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/measure/name_index.h"
#include "core/weights/element_reader.h"

namespace shapescope {
namespace {

void addElement(Recording::Tensor& tensor, double number) {
    if (std::isnan(number)) {
        tensor.nans += 1;
    } else if (std::isinf(number)) {
        tensor.infinities += 1;
        tensor.overflows += number > 0 ? 1 : 0;
    } else {
        tensor.min = tensor.finite == 0 ? number : std::min(tensor.min, number);
        tensor.max = tensor.finite == 0 ? number : std::max(tensor.max, number);
        tensor.mean += number;
        tensor.finite += 1;
    }
}

Recording::Tensor summarised(const TensorPtr& stored, const Progress& progress) {
    constexpr Int kElementsAtOnce = Int{1} << 18;
    Recording::Tensor tensor{stored};
    try {
        ElementReader reader(stored);
        for (Int first = 0; first < reader.count(); first += kElementsAtOnce) {
            progress.throwIfCancelled();
            for (const double number : reader.numbers(first, std::min(kElementsAtOnce, reader.count() - first)))
                addElement(tensor, number);
        }
    } catch (const Error&) {
        return {stored}; // Values says why
    }
    tensor.mean /= static_cast<double>(std::max<Int>(tensor.finite, 1));
    tensor.wasRead = true;
    return tensor;
}

} // namespace

std::string Recording::Tensor::brief() const {
    if (!wasRead) return "not readable";
    if (nans > 0) return withThousands(nans) + " NaN";
    if (infinities > 0) return withThousands(infinities) + " infinite";
    return finite == 0 ? "empty" : fmt::format("{:.3g} … {:.3g}", min, max);
}

const Recording::Tensor* Recording::of(ValueId value) const {
    const auto found = tensors.find(value);
    return found == tensors.end() ? nullptr : &found->second;
}

bool recordsRunOf(const Model& model, const Model& file) {
    if (!file.holdsOnlyWeights()) return false;
    const NameIndex names(model);
    return std::ranges::any_of(file.values, [&](const Value& tensor) {
        const ValueId value = names.value(tensor.name);
        return value && model.values[value].kind != ValueKind::Weight;
    });
}

Recording recordingOf(const Model& model, std::shared_ptr<const Model> file, const Progress& progress) {
    if (!recordsRunOf(model, *file))
        throw Error("none of its tensors has the name of an input or a result of this model");
    const NameIndex names(model);
    Recording recording{std::move(file), {}, {}};
    for (std::size_t done = 0; const Value& tensor : recording.file->values) {
        progress.report("Reading the recording", done++, recording.file->values.size());
        const ValueId value = tensor.constant ? names.value(tensor.name) : ValueId();
        if (value) {
            recording.tensors[value] = summarised(tensor.constant, progress);
        } else {
            recording.strangers.push_back(tensor.name);
        }
    }
    return recording;
}

std::vector<ValueId> valuesInOrder(const Model& model) {
    std::vector<ValueId> values;
    for (const Graph& graph : model.graphs) {
        values.insert(values.end(), graph.inputs.begin(), graph.inputs.end());
        for (const NodeId id : graph.order) {
            std::ranges::copy_if(model.nodes[id].outputs, std::back_inserter(values),
                                 [](ValueId value) { return static_cast<bool>(value); });
        }
    }
    return values;
}

} // namespace shapescope
