#include "ui/panels/glance.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/document/summary.h"
#include "core/language/language_summary.h"

namespace shapescope {
namespace {

using Figures = std::vector<Figure>;

void addParametersFigure(Figures& figures, const CostModel& cost) {
    if (cost.parameters() == 0 && cost.weightBytes() == 0) return;
    const std::string bytes = humanBytes(cost.weightBytes());
    const MaybeInt learned = cost.learned().count;
    const std::string tip = briefParameters(cost) + ". All that is stored takes " + bytes + ".";
    if (learned == 0 || (!learned && !cost.countsAllParameters())) {
        const char* what = learned ? "of constants" : "with compiled code";
        figures.push_back({Topic::Parameters, bytes, what, "", "", tip});
        return;
    }
    const std::string count = humanCount(learned.value_or(cost.parameters()));
    figures.push_back({Topic::Parameters, count, "parameters, " + bytes, "", "parameters", tip});
}

void addLanguageFigures(Figures& figures, const LanguageSummary& summary) {
    const std::string about = summary.isEstimated() ? "≈ " : "";
    const std::string bytes = summary.weightBytes() ? ", " + humanBytes(*summary.weightBytes()) : "";
    if (!summary.parameters()) return;
    const bool isSparse = summary.hasExperts() && summary.activeParameters();
    const std::string active = isSparse ? ", " + humanCount(*summary.activeParameters()) + " active" : "";
    figures.push_back(
        {Topic::Model, about + humanCount(*summary.parameters()), "parameters" + active + bytes, "", "parameters"});
}

const char* sizesNote(bool isBound, bool isDynamic, bool hasExamples) {
    if (isBound) return "at the bounds";
    if (!isDynamic) return "for one run";
    return hasExamples ? "at example sizes" : "at these sizes";
}

void addCostFigures(Figures& figures, const Totals* totals, bool isDynamic, bool hasExamples) {
    const bool isBound = totals && totals->areUpperBounds;
    const auto text = [&](MaybeInt amount, auto write) -> std::string {
        if (!amount) return totals ? "unknown" : "…";
        return (isBound ? "≤ " : "") + write(*amount);
    };
    const Totals known = totals ? *totals : Totals();
    if (known.macs != 0) {
        const char* note = known.macs ? sizesNote(isBound, isDynamic, hasExamples) : "multiply-adds";
        figures.push_back({Topic::Compute, text(known.macs, humanMacs), note, "", "", "The multiply-adds of one run"});
    }
    if (known.peakBytes != 0) {
        figures.push_back({Topic::Memory, text(known.peakBytes, humanBytes), "peak activations", "", "at the peak",
                           "The most bytes of inputs and results that are alive at once"});
    }
}

void addPrecisionFigure(Figures& figures, const Totals& totals) {
    const PrecisionGroups& all = *totals.precisions;
    const std::string name = all.empty() ? "" : all.front().precision.name();
    if (name.empty()) {
        if (totals.mostStored != DType::Unknown)
            figures.push_back({Topic::Precision, std::string(infoOf(totals.mostStored).name), "most weights"});
        return;
    }
    const Coverage coverage = coverageOf(all.front(), all);
    Int layers = 0;
    Int alike = 0;
    for (const PrecisionGroup& each : all) {
        layers += std::ssize(each.nodes);
        alike += each.precision.name() == name ? std::ssize(each.nodes) : 0;
    }
    const std::string brief =
        alike == layers ? "all layers" : fmt::format("{} of {} layers", withThousands(alike), withThousands(layers));
    // The commonest kind of layer is named only if all the exceptions are of that kind.
    const bool namesKind = alike < layers && layers - alike == coverage.total - coverage.count;
    const std::string note = namesKind ? coverage.text() : brief;
    figures.push_back({Topic::Precision, name, note, "", brief, name + " in " + note + ", of those that multiply"});
}

Figure axesFigure(const ShownModel& shown, bool isBounded) {
    constexpr std::size_t kLongestNote = 24;
    const Inference& inference = shown.inference();
    std::vector<std::string> names;
    Int fixed = 0;
    Int fromData = 0;
    for (const SymbolId id : inference.symbols.ids()) {
        const Symbol& symbol = inference.symbols[id];
        if (!symbol.used) continue;
        if (symbol.kind == Symbol::Kind::Data) {
            fromData += 1;
        } else if (symbol.equals.isConstant()) {
            fixed += 1;
        } else if (!symbol.equals.known()) {
            names.push_back(shortened(shown.names()[id], kLongestNote));
        }
    }
    const Int count = std::ssize(names);
    const std::string data = counted(fromData, "size") + " from data";
    const std::string frozen = withThousands(fixed) + " frozen";
    if (count == 0) {
        if (isBounded && fromData == 0) return {Topic::Axes, "Bounded", "dynamic shapes"};
        if (lacksInputTypes(shown.model(), inference)) return {Topic::Axes, "Unknown", "input shapes"};
        if (fromData > 0) return {Topic::Axes, "Static inputs", data};
        return {Topic::Axes, "Static", fixed > 0 ? frozen + (fixed == 1 ? " axis" : " axes") : "no dynamic axes"};
    }
    const std::string all = listed(names, 6);
    const std::string note = fixed > 0                    ? "and " + frozen
                             : fromData > 0               ? "and " + data
                             : all.size() <= kLongestNote ? all
                                                          : listed(names, 1);
    const std::string noun = count == 1 ? "axis" : "axes";
    return {Topic::Axes, withThousands(count) + " dynamic " + noun, note, withThousands(count) + " " + noun, "dynamic",
            all};
}

/// A few words, where the message takes a line.
std::string gistOf(const ShownModel& shown, const Finding& finding) {
    const std::string symbol = finding.symbol ? shortened(shown.names()[finding.symbol], 24) : "an axis";
    switch (finding.rule.id()) {
        case RuleId::CannotRun:
            return "it cannot run";
        case RuleId::BrokenConstraint:
            return "it stops at these sizes";
        case RuleId::BrokenGuard:
            return "a guard refuses these sizes";
        case RuleId::FrozenDim:
            return symbol + " is frozen";
        case RuleId::FewSizes:
            return symbol + " works at few sizes";
        case RuleId::Requirement:
            return "not every size works";
        case RuleId::DeclaredShape:
            return "a declared shape differs";
        case RuleId::DeclaredDType:
            return "a declared dtype differs";
        case RuleId::MixedDTypes:
            return "dtypes are mixed";
        case RuleId::Float32Island:
            return "a part stayed float32";
        case RuleId::Float64:
            return "a part is float64";
        case RuleId::CastRoundTrip:
            return "a cast is undone";
        case RuleId::BatchFirst:
            return "batch and time are mixed up";
        case RuleId::UnboundedTensor:
            return "a tensor has no bound";
        case RuleId::DeadNodes:
            return "some nodes are unused";
        case RuleId::UnusedWeights:
            return "some weights are unused";
        case RuleId::MissingWeights:
            return "weights are missing";
        case RuleId::TruncatedFile:
            return "the file is cut short";
        case RuleId::Cycle:
            return "the graph has a cycle";
        case RuleId::UnknownOperator:
            return "an operator is unknown";
        default:
            return shortened(finding.message, 200);
    }
}

void addFindingsFigure(Figures& figures, const ShownModel& shown, const Findings& findings) {
    if (findings.empty() || findings.front().severity == Severity::Note) return;
    const Finding& worst = findings.front();
    const Int count = std::ranges::count(findings, worst.severity, &Finding::severity);
    figures.push_back({Topic::Problems, counted(count, severityName(worst.severity)), gistOf(shown, worst), "", "",
                       shortened(worst.message, 600), worst.severity});
}

} // namespace

Figures figuresOf(const ShownModel& shown, const Totals* totals, const Findings& findings, bool hasExamples) {
    const Model& model = shown.model();
    Figures figures;
    if (const LanguageSummary* language = shown.document().language()) addLanguageFigures(figures, *language);
    if (figures.empty()) addParametersFigure(figures, shown.document().cost());
    if (!model.holdsOnlyWeights())
        addCostFigures(figures, totals, std::ranges::any_of(shown.inference().symbols, &Symbol::used), hasExamples);
    if (totals && totals->cacheBytes > 0)
        figures.push_back(
            {Topic::Cache, humanBytes(*totals->cacheBytes), "cache", "", "", "The keys and values at these sizes"});
    if (totals) addPrecisionFigure(figures, *totals);
    if (totals && !model.holdsOnlyWeights())
        figures.push_back(axesFigure(shown, shown.document().cost(shown.graph()).isAtUpperBounds()));
    addFindingsFigure(figures, shown, findings);
    return figures;
}

} // namespace shapescope
