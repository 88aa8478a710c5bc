#include "core/base/text.h"
#include "core/findings/source_line.h"
#include "core/layout/cost_tables.h"
#include "ui/panels/inspector_page.h"
#include "ui/panels/sections.h"

namespace shapescope {
namespace {

constexpr std::size_t kMostEndsAtOnce = 5;
constexpr std::size_t kFewEnds = 3;
constexpr std::size_t kFewOperators = 8;

/// The layers that multiply come first, and the plumbing last.
int placeInHolds(Family family) {
    switch (family) {
        case Family::Matrix:
        case Family::Convolution:
        case Family::Attention:
        case Family::Recurrent:
            return 0;
        case Family::Layout:
        case Family::Indexing:
        case Family::Conversion:
        case Family::Source:
            return 2;
        default:
            return 1;
    }
}

void addExactFormulas(InspectorPage& page, const Part& part) {
    const Formulas* formulas = page.formulas.of(part.nodes());
    if (!formulas) return;
    const auto add = [&](std::string_view topic, const std::vector<ExprPiece>& formula) {
        if (!formula.empty()) page.paragraph(page.muted(topic) + "<br>" + page.mono(styled(formula)));
    };
    add("multiply-adds", formulas->macs);
    add("result bytes", formulas->activationBytes);
    if (formulas->macs.empty() && formulas->activationBytes.empty())
        page.paragraph(page.muted("It is too long to write out, or has an unknown part. A smaller block has its own."));
}

} // namespace

void addCost(InspectorPage& page, const PartOfView& summed, bool isWholeModel) {
    const Part& part = summed.part;
    const CostModel& whole = page.shown().document().cost(page.shown().graph());
    const Totals totals = page.totals ? *page.totals : Totals();
    const MaybeInt macs = isWholeModel ? totals.macs : part.macs(page.binding);
    const MaybeInt bytes = isWholeModel ? totals.peakBytes : part.resultBytes(page.binding);
    const Int weightBytes = isWholeModel ? whole.weightBytes() : summed.weights.weightBytes;
    if (macs == 0 && bytes == 0 && weightBytes == 0) return;
    const bool grows = !part.macsGrowth().empty() || !part.bytesGrowth().empty();
    const bool isBound = isWholeModel ? totals.areUpperBounds : whole.isAtUpperBounds();
    page.heading(isBound ? "Cost at the upper bounds" : grows ? "Cost at these sizes" : "Cost");
    // A body may run many times or never, so its nodes have no share of one run.
    const Model& model = page.shown().model();
    const bool runsOnce = !part.nodes().empty() && model.graphs[model.nodes[part.nodes().front()].graph].isEntry();
    const auto add = [&](std::string_view topic, MaybeInt amount, auto write, MaybeInt total) {
        if (amount == 0) return;
        const std::string share = isWholeModel ? "" : shareOfWhole(amount, total);
        page.fact(topic, amount ? page.plain(write(*amount)) + page.quiet(share.empty() ? "" : " · " + share)
                                : page.quiet("unknown"));
    };
    const auto addGrowth = [&](const std::vector<ExprPiece>& growth) {
        if (!growth.empty()) page.fact("\u00a0\u00a0\u00a0grows with", page.code(styled(growth)));
    };
    add("multiply-adds", macs, humanMacs, runsOnce && isBound == totals.areUpperBounds ? totals.macs : MaybeInt());
    addGrowth(part.macsGrowth());
    add(isWholeModel ? "peak activations" : "results", bytes, humanBytes, {});
    // The peak is a part of all results, and need not grow as they do.
    if (!isWholeModel && plainText(styled(part.bytesGrowth())) != plainText(styled(part.macsGrowth())))
        addGrowth(part.bytesGrowth());
    add("weights", weightBytes, humanBytes, whole.weightBytes());
    if (!isWholeModel) add("parameters", summed.weights.parameters, withThousands, {});
    if (!macs || !bytes)
        page.paragraph(page.muted("Unknown, as " + whyCostIsUnknown(page.binding, page.shown().names()) + "."));
    if (part.isSymbolic() && page.fold(Fold::Formula, "Exact formula")) addExactFormulas(page, part);
}

void addHolds(Sheet& page, const Part& part) {
    std::vector<const Part::Kind*> kinds;
    for (const Part::Kind& kind : part.kinds()) {
        if (kind.count > 0) kinds.push_back(&kind);
    }
    if (kinds.empty()) return;
    const Int most = std::ranges::max(kinds, {}, &Part::Kind::count)->count;
    std::ranges::stable_sort(
        kinds, {}, [](const Part::Kind* kind) { return std::pair(placeInHolds(kind->family), -kind->count); });
    page.heading("Holds");
    page.list(Fold::Holds, kinds.size(), kFewOperators, [&](std::size_t i) {
        const Part::Kind& kind = *kinds[i];
        const double share = static_cast<double>(kind.count) / static_cast<double>(most);
        const Phrase count = page.bar(share, page.theme().header(kind.family)) + page.plain(withThousands(kind.count));
        const Phrase name = page.name(kind.name, page.roomBeside(count), page.theme().accent);
        page.line({link("node", kind.first.index(), name.markup), name.width}, count);
    });
}

void addEnds(InspectorPage& page, Fold which, const std::vector<ValueId>& values) {
    if (values.empty()) return;
    page.heading(std::string(which == Fold::Inputs ? "Input" : "Output") + (values.size() == 1 ? "" : "s"));
    // A cache's many tensors are alike, and would push the cost out of sight.
    const std::size_t few = values.size() > kMostEndsAtOnce ? kFewEnds : values.size();
    page.list(which, values.size(), few, [&](std::size_t i) {
        page.tensor("", values[i], page.binding,
                    page.shown().outline().folded.lineDType(page.shown().inference(), values[i]));
    });
}

bool addSource(Sheet& page, NodeId node) {
    if (!findSourceLine(page.shown().model(), node)) return false;
    page.heading("Source");
    addSourceLine(page, node);
    return true;
}

void addFoldedMetadata(Sheet& page, const Metadata& entries) {
    if (entries.empty()) return;
    page.gap();
    if (page.fold(Fold::RawMetadata, "Metadata")) page.metadata(entries);
}

} // namespace shapescope
