#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "core/analysis/why.h"
#include "core/base/text.h"
#include "core/findings/failure.h"
#include "core/findings/feasible.h"
#include "core/findings/rules.h"
#include "core/findings/working_sizes.h"
#include "core/infer/dialect.h"

// What a graph's constraints do to its symbols: freeze them, or only limit them.

namespace shapescope::findings {
namespace {

using SizeValues = IdVector<SymbolId, MaybeInt>;

constexpr std::size_t kFewValues = 3;

/// Where a number came into the graph.
struct Culprit {
    NodeId node = {};
    MaybeInt constant = {};
    ValueId weight = {};
    NodeId stater = {}; ///< the node that only states the constant, if there is one
};

/// "30 or 31", or "224 to 239" where a stride rounds them all to one size. Empty if there is a real choice.
std::string fewSizesText(const std::vector<Int>& values) {
    constexpr Int kLongestStride = 64;
    if (values.size() <= kFewValues) return fmt::format("{}", fmt::join(values, " or "));
    std::vector<std::string> runs;
    for (auto first = values.begin(); first != values.end();) {
        const auto last = std::min(std::adjacent_find(first, values.end(), [](Int a, Int b) { return b != a + 1; }),
                                   values.end() - 1);
        if (*last - *first >= std::min(*first, kLongestStride) || runs.size() == 2) return {};
        runs.push_back(first == last ? std::to_string(*first) : fmt::format("{} to {}", *first, *last));
        first = last + 1;
    }
    return joined(runs, ", or ");
}

void nameNode(Finding& finding, NodeId node) {
    if (finding.nodes.size() == Finding::kMostNodes || std::ranges::count(finding.nodes, node) > 0) return;
    finding.nodes.push_back(node);
}

class SizeRules {
public:
    SizeRules(const Model& model, const Inference& inference, Findings& found)
        : model_(model),
          inference_(inference),
          found_(found),
          feasible_(feasibleValues(inference, SizeValues(inference.symbols.size()))) {
        for (const Constraint& constraint : inference.constraints) {
            for (const SymbolId id : symbolsIn(constraint)) bySymbol_[id].push_back(&constraint);
        }
    }

    void run() {
        if (const Constraint* impossible = feasible_.impossible) {
            found_.push_back(
                {Severity::Error,
                 RuleId::CannotRun,
                 fmt::format("{} cannot run at any sizes: it needs {}, which the nodes before it rule out.",
                             model_.nodes[impossible->node].name, needText(*impossible, inference_.names)),
                 {},
                 {impossible->node}});
            return;
        }
        addFixedProducts();
        for (const auto& [id, constraints] : bySymbol_) {
            const Interval declared = inference_.symbols[id].declaredRange;
            if (inference_.symbols[id].kind != Symbol::Kind::Free || declared.min == declared.max) continue;
            if (onlyValue(id)) {
                addFrozen(id, constraints);
            } else {
                addRequirement(id, constraints);
            }
        }
        addRelations();
        addConditions();
        addCutSearch();
    }

private:
    MaybeInt onlyValue(SymbolId id) const {
        const Interval range = inference_.symbols[id].range;
        const auto found = feasible_.values.find(id);
        return found != feasible_.values.end() && found->second.size() == 1 ? MaybeInt(found->second[0])
               : range.min == range.max                                     ? MaybeInt(range.min)
                                                                            : std::nullopt;
    }

    /// The constraint at which a run stops if only this symbol changes.
    const Constraint* firstToBreak(SymbolId id, Int value, const std::vector<const Constraint*>& constraints) const {
        SizeValues values(inference_.symbols.size());
        for (const SymbolId other : values.ids())
            values[other] = onlyValue(other) ? onlyValue(other) : inference_.symbols[other].example;
        for (const MaybeInt other : {checkedAdd(value, 1), checkedMultiply(value, 2), MaybeInt(value - 1)}) {
            values[id] = other;
            const auto broken =
                std::ranges::find_if(constraints, [&](const Constraint* each) { return isBroken(*each, values); });
            if (broken != constraints.end()) return *broken;
        }
        return constraints.back();
    }

    /// Whether the node gave this axis a number of its own, rather than one of an operand's axes.
    Culprit numberSetAt(NodeId node, const Dim& axis) const {
        if (!axis.constant() || !axis.from[0]) return {};
        const Cause& cause = inference_.causes[axis.from[0]];
        if (!cause.from[0]) return cause.reason == Reason::Constant ? Culprit{node, axis.constant()} : Culprit();
        if (!inference_.causes[cause.from[0]].isElement) return {};
        const Why why = traceDim(inference_, axis);
        const WhyStep& origin = why.steps.back();
        return origin.isElement ? Culprit{node, axis.constant(), {}, model_.values[origin.value].producer} : Culprit();
    }

    /// Of the numbers that reach the constraint, the likeliest to be the example's size left behind by tracing.
    Culprit culpritOf(const Constraint& constraint, Int value) const {
        std::vector<Culprit> suspects;
        const auto suspect = [&](NodeId node) {
            for (const ValueId output : node ? model_.nodes[node].outputs : std::vector<ValueId>()) {
                if (!output || model_.values[output].constant || inference_.types[output].contents) continue;
                for (const Dim& axis : inference_.types[output].shape.value_or(Shape())) {
                    if (const Culprit found = numberSetAt(node, axis); found.node) suspects.push_back(found);
                }
            }
        };
        suspect(constraint.node);
        std::vector<Culprit> weights;
        for (const Dim* side : {&constraint.a, &constraint.b}) {
            for (const WhyStep& step : traceDim(inference_, *side).steps) {
                const Value& holder = model_.values[step.value];
                if (step.carriers == 0 && !step.isElement) suspect(holder.producer);
                const bool isStated = step.isOrigin && step.size.isConstant() && holder.kind != ValueKind::Input;
                if (isStated && !step.isElement)
                    weights.push_back({holder.consumers.empty() ? constraint.node : holder.consumers.front(),
                                       step.size.constant(), step.value, holder.producer});
            }
        }
        suspects.insert(suspects.end(), weights.begin(), weights.end());
        const auto same = std::ranges::find(suspects, MaybeInt(value), &Culprit::constant);
        return same != suspects.end()
                   ? *same
                   : Culprit{suspects.empty() || suspects[0].weight ? constraint.node : suspects[0].node};
    }

    void addFrozen(SymbolId id, const std::vector<const Constraint*>& constraints) {
        const Int value = onlyValue(id).value_or(0);
        const Constraint& constraint = *firstToBreak(id, value, constraints);
        const Culprit culprit = culpritOf(constraint, value);
        const std::string who = nodePhrase(model_, culprit.node);
        const bool isWeight = culprit.weight && model_.values[culprit.weight].constant;
        std::string why = who + " accepts no other size";
        if (culprit.constant) why = "that number is written into " + who;
        if (isWeight)
            why = fmt::format("that is the size of {}, which {} uses", model_.values[culprit.weight].label(), who);
        std::string message =
            fmt::format("{} is declared dynamic, but can only be {}: {}.", inference_.names[id], value, why);
        if (constraint.node != culprit.node)
            message += fmt::format(" At any other size the model stops at {}.", model_.nodes[constraint.node].name);
        Finding finding{Severity::Warning, RuleId::FrozenDim, std::move(message), {}, {culprit.node}, {}, id};
        if (isWeight)
            finding.advice = "Slice or interpolate that tensor to the input's size, or declare the axis fixed.";
        for (const NodeId other : {constraint.node, culprit.stater}) {
            if (other && std::ranges::count(finding.nodes, other) == 0) finding.nodes.push_back(other);
        }
        found_.push_back(std::move(finding));
    }

    /// Null if its values were not tried.
    const std::vector<Int>* workingValues(SymbolId id) const {
        const auto tried = feasible_.values.find(id);
        return tried == feasible_.values.end() ? nullptr : &tried->second;
    }

    /// Empty if the graph leaves the symbol a real choice.
    std::string fewSizesOf(SymbolId id) const {
        const Symbol& symbol = inference_.symbols[id];
        const std::vector<Int>* values = workingValues(id);
        if (!values || symbol.range.max >= symbol.declaredRange.max) return {};
        return fewSizesText(*values);
    }

    /// What the graph demands beyond the declared range, such as "at most 512". `own` mention no other symbol.
    std::vector<std::string> demandsOn(SymbolId id, const std::vector<const Constraint*>& own) const {
        const Symbol& symbol = inference_.symbols[id];
        const std::vector<Int>* values = workingValues(id);
        const Interval range = values ? Interval{values->front(), values->back()} : symbol.range;
        const std::string period = periodText(inference_, id, own, scratch_);
        std::vector<std::string> parts;

        const bool raisesMin = range.min > std::max<Int>(symbol.declaredRange.min, 1);
        const bool allRoutine =
            std::ranges::all_of(own, [](const Constraint* each) { return each->subject.isRoutine; });
        const bool periodSaysMin = !period.empty() && !rulesOutMore(inference_, id, own, scratch_);
        if (raisesMin && !allRoutine && !periodSaysMin) parts.push_back(fmt::format("at least {}", range.min));

        const bool lowersMax = std::max(range.max, symbol.range.max) < symbol.declaredRange.max;
        if (lowersMax) parts.push_back(fmt::format("at most {}", range.max));
        if (!period.empty()) parts.push_back(period);

        const auto isBound = [](const Constraint* each) { return each->kind == Constraint::Kind::AtLeast; };
        const auto other = std::ranges::find_if_not(own, isBound);
        const bool hasGaps = values && std::ssize(*values) <= range.max - range.min;
        if (other != own.end() && (parts.empty() || (hasGaps && period.empty()))) {
            parts.push_back("such that " + describe(**other, inference_.names));
        }
        return parts;
    }

    void addRequirement(SymbolId id, const std::vector<const Constraint*>& constraints) {
        std::vector<const Constraint*> own;
        std::ranges::copy_if(constraints, std::back_inserter(own),
                             [](const Constraint* each) { return symbolsIn(*each).size() == 1; });
        Finding finding{.severity = Severity::Warning, .rule = RuleId::FewSizes, .message = {}, .symbol = id};
        std::string demand = fewSizesOf(id);
        if (demand.empty() && tied_.contains(id)) return; // its bound is only a side effect of the product
        if (demand.empty()) {
            finding.severity = Severity::Note;
            finding.rule = RuleId::Requirement;
            demand = joined(demandsOn(id, own), " and ");
        }
        if (demand.empty()) return;
        finding.message = fmt::format("{} must be {}.", inference_.names[id], demand);
        for (const Constraint* each : own.empty() ? constraints : own) nameNode(finding, each->node);
        found_.push_back(std::move(finding));
    }

    /// The symbols that still have a choice, if the constraint sets their product to a number.
    std::vector<SymbolId> tiedByProduct(const Constraint& constraint) const {
        if (constraint.kind != Constraint::Kind::Equal) return {};
        if (constraint.a.constant() <= 0 && constraint.b.constant() <= 0) return {};
        const Terms terms = termsOf(constraint.a.constant() ? constraint.b.size : constraint.a.size);
        if (terms.empty() || terms.front().factors.size() < 2) return {};
        std::vector<SymbolId> symbols = symbolsIn(constraint);
        std::erase_if(symbols, [&](SymbolId id) { return onlyValue(id) || !fewSizesOf(id).empty(); });
        if (symbols.size() < 2) return {};
        return symbols;
    }

    void addFixedProducts() {
        for (const Constraint& each : inference_.constraints) {
            const std::vector<SymbolId> symbols = tiedByProduct(each);
            if (std::ranges::all_of(symbols, [&](SymbolId id) { return tied_.contains(id); })) continue;
            tied_.insert(symbols.begin(), symbols.end());
            std::vector<std::string> names;
            for (const SymbolId id : symbols) names.push_back(inference_.names[id]);
            found_.push_back(
                {Severity::Warning,
                 RuleId::FewSizes,
                 fmt::format("{} are declared dynamic, but are not free: a fixed shape in {} needs {}.",
                             listed(names, 5), nodePhrase(model_, each.node), needText(each, inference_.names)),
                 {},
                 {each.node}});
        }
    }

    void addConditions() {
        Finding finding{Severity::Note, RuleId::Requirement, "",
                        "Outside this range, set the sizes to see the shapes there and whether the model runs."};
        std::vector<std::string> texts;
        for (const Condition& each : inference_.conditions) {
            if (each.holds.subject.isRoutine) continue;
            texts.push_back(
                fmt::format("{}, so that {}", describe(each.holds, inference_.names), each.holds.subject.text));
            nameNode(finding, each.holds.node);
        }
        if (texts.empty()) return;
        const std::size_t total = texts.size();
        texts.resize(std::min(total, kFewValues));
        finding.message = fmt::format("The formulas for the shapes hold only for {}{}.", joined(texts, "; "),
                                      andOthers(total - texts.size() + 1));
        found_.push_back(std::move(finding));
    }

    void addCutSearch() {
        std::vector<std::string> names;
        for (const SymbolId id : feasible_.cutShort) {
            if (!onlyValue(id)) names.push_back(inference_.names[id]);
        }
        if (names.empty()) return;
        found_.push_back({Severity::Note, RuleId::LimitReached,
                          fmt::format("There are too many sizes of {} to try, so a dimension that is not really "
                                      "dynamic may have been missed.",
                                      listed(names, 4))});
    }

    void addRelations() {
        Finding finding{Severity::Note, RuleId::Requirement, ""};
        std::vector<std::string> texts;
        for (const Constraint& each : inference_.constraints) {
            const std::vector<SymbolId> symbols = symbolsIn(each);
            const bool joinsTwoAxes = asSymbol(each.a.size) && asSymbol(each.b.size); // as an input and its mask are
            if (symbols.size() < 2 || joinsTwoAxes || !tiedByProduct(each).empty() ||
                std::ranges::all_of(symbols, [&](SymbolId id) { return onlyValue(id).has_value(); }))
                continue;
            texts.push_back(describe(each, inference_.names));
            nameNode(finding, each.node);
        }
        if (texts.empty()) return;
        const std::size_t total = texts.size();
        texts.resize(std::min(total, kFewValues));
        finding.message = fmt::format("The sizes must fit each other: {}{}.", joined(texts, "; "),
                                      andOthers(total - texts.size() + 1));
        found_.push_back(std::move(finding));
    }

    const Model& model_;
    const Inference& inference_;
    Findings& found_;
    Feasible feasible_;
    mutable SizeValues scratch_ = SizeValues(inference_.symbols.size());
    std::map<SymbolId, std::vector<const Constraint*>> bySymbol_;
    std::set<SymbolId> tied_; ///< by a product that must equal a number
};

} // namespace

void addFrozenAndRequired(const Model& model, const Inference& inference, Findings& found) {
    SizeRules(model, inference, found).run();
}

} // namespace shapescope::findings
