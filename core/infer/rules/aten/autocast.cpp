#include "core/infer/rules/aten/autocast.h"

#include "core/formats/hints.h"

namespace shapescope::aten {
namespace {

/// Products go to the lower precision, and some other operators go from that back to float32.
bool autocastMayChange(Family family, DType dtype) {
    using enum Family;
    if (!isFloat(dtype) || dtype == DType::Float64) return false;
    if (family == Matrix || family == Convolution || family == Attention || family == Recurrent) return true;
    return dtype != DType::Float32 && family != Layout;
}

} // namespace

void heedAutocast(Call& call, const Operator& op) {
    RuleContext& node = call.node();
    const Model& model = node.engine().model();
    const Node& details = model.nodes[node.id()];
    if (op.outputs.empty() || details.outputs.empty() || lookUp(details.metadata, kAutocastKey).empty()) return;
    bool isDeclared = false;
    for (std::size_t i = 0; i < details.outputs.size(); ++i) {
        const DType stated = details.outputs[i] ? model.values[details.outputs[i]].declared->dtype : DType::Unknown;
        isDeclared = isDeclared || stated != DType::Unknown;
        if (!isFloat(stated) || call.result(i).dtype == stated) continue;
        call.result(i).forgetElements();
        call.result(i).dtype = DType::Unknown;
    }
    if (isDeclared || !autocastMayChange(op.family, call.result().dtype)) return;
    for (std::size_t i = 0; i < details.outputs.size(); ++i) {
        if (!isFloat(call.result(i).dtype)) continue;
        call.result(i).forgetElements();
        call.result(i).dtype = DType::Unknown;
    }
    throw Undetermined{"autocast decides its dtype"};
}

} // namespace shapescope::aten
