#include "core/analysis/weight_tree.h"
#include "core/base/text.h"
#include "core/weights/quantisation.h"
#include "ui/panels/inspector_page.h"
#include "ui/panels/sections.h"

namespace shapescope {
namespace {

void addPrecisionShares(InspectorPage& page, const PrecisionGroups& groups) {
    const std::vector<PrecisionShare> shares = sharesOf(groups, page.shown().model(), page.binding);
    MaybeInt total = 0;
    for (const PrecisionShare& share : shares) total = checkedAdd(total, share.macs);
    if (!(total > 0)) return;
    page.heading("Multiply-adds");
    for (const PrecisionShare& share : shares) {
        const double part = static_cast<double>(share.macs.value_or(0)) / static_cast<double>(*total);
        page.fact(share.name, page.bar(part, page.theme().header(findDType(share.name))) +
                                  page.plain(shareOfWhole(share.macs, total)));
    }
}

void addLeftInFloat(Sheet& page, const QuantisedParts& parts) {
    constexpr std::size_t kFewInFloat = 6;
    if (!parts.isQuantised) return;
    const auto addNodes = [&](Fold which, std::string_view noun, const std::vector<NodeId>& nodes) {
        page.heading("Stayed float · " +
                     (nodes.empty() ? "no " + std::string(noun) : counted(std::ssize(nodes), noun)));
        page.list(which, nodes.size(), kFewInFloat, [&](std::size_t i) { addNodeLine(page, nodes[i]); });
    };
    addNodes(Fold::FloatLayers, "layer", parts.floatLayers);
    if (!parts.floatOthers.empty()) addNodes(Fold::FloatOthers, "other node", parts.floatOthers);
    if (parts.roundTrips.empty()) return;
    page.heading(counted(std::ssize(parts.roundTrips), "needless round trip"));
    page.paragraph(page.muted("Each makes a tensor float, only to quantise it again."));
    page.list(Fold::RoundTrips, parts.roundTrips.size(), kFewInFloat, [&](std::size_t i) {
        const Phrase arrow = page.quiet(" → ");
        const double half = page.roomBeside(arrow) / 2;
        page.line(page.name(parts.roundTrips[i].widening, half) + arrow +
                  page.name(parts.roundTrips[i].narrowing, half));
    });
}

} // namespace

void addScales(Sheet& page, NodeId node) {
    constexpr std::size_t kMostScaled = 8;
    const Model& model = page.shown().model();
    const Inference& inference = page.shown().inference();
    std::vector<ValueId> tensors = model.nodes[node].inputs;
    tensors.insert(tensors.end(), model.nodes[node].outputs.begin(), model.nodes[node].outputs.end());
    std::size_t count = 0;
    for (const ValueId id : tensors) {
        const ValueId narrow = id ? quantisedFormOf(model, inference, id) : ValueId();
        const std::optional<Scaling> scaling = narrow ? scalingOf(model, inference, narrow) : std::nullopt;
        if (!scaling || count == kMostScaled) continue;
        if (count++ == 0) page.heading("Scales and zero points");
        const Phrase numbers = page.plain(scaling->scaleText()) + page.quiet(" · " + scaling->zeroPointText());
        page.line(page.name(narrow, page.roomBeside(numbers)), numbers);
    }
}

void describePrecision(InspectorPage& page) {
    startTopic(page, "Precision",
               "The dtypes in which the layers multiply. A layer whose operands are all dequantised just before it "
               "counts as quantised, because a runtime fuses those nodes.");
    const PrecisionGroups none;
    const PrecisionGroups& all = page.totals ? *page.totals->precisions : none;
    if (page.totals) {
        addPrecisionShares(page, all);
        addLeftInFloat(page, *page.totals->quantised);
    }
    for (std::size_t number = 0; number < all.size(); ++number) {
        const Precision& precision = all[number].precision;
        const std::vector<NodeId>& nodes = all[number].nodes;
        const std::string name = precision.name();
        page.heading((name.empty() ? "unknown" : name) + " · " + coverageOf(all[number], all).text());
        if (!precision.stored.empty()) page.fact("computed in", page.plain(infoOf(precision.computed).name));
        page.list(
            Fold::Numbered, nodes.size(), 3, [&](std::size_t i) { addNodeLine(page, nodes[i]); }, number);
    }
    addFacts(page, "Stored", weightsByDType(page.shown().model(), page.shown().inference()));
}

} // namespace shapescope
