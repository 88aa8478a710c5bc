#include "ui/panels/sections.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/infer/dialect.h"

namespace shapescope {
namespace {

// The numbers are added up again whenever a size changes, and the formulas of so many nodes are rarely readable.
constexpr std::size_t kMostSummedNodes = 20'000;
constexpr std::size_t kMostFindings = 200;

std::string tooManyToSum(std::string_view what, std::size_t count) {
    return fmt::format("{} are given for up to {} nodes, and this has {}.", what,
                       withThousands(static_cast<Int>(kMostSummedNodes)), withThousands(static_cast<Int>(count)));
}

QColor severityColor(Severity severity, const Theme& theme) {
    if (severity == Severity::Error) return theme.error;
    return severity == Severity::Warning ? theme.warning : theme.muted;
}

void addFindingsLeftOut(Page& page, std::size_t total) {
    if (total <= kMostFindings) return;
    const std::string count = withThousands(static_cast<Int>(total - kMostFindings));
    page.paragraph(page.muted(fmt::format("and {} more; shapescope check lists them all", count)));
}

} // namespace

void addCosts(Page& page, const Binding& binding, LiveFormulas& live, std::span<const NodeId> nodes) {
    const ShownModel& shown = page.shown();
    if (nodes.size() > kMostSummedNodes) {
        page.row("cost", page.muted(tooManyToSum("Sums and formulas", nodes.size()) + " See Tables, under Blocks."));
        return;
    }
    Tally sum;
    for (const NodeId node : nodes) sum.add(tallyOf(shown.model(), shown.inference(), binding, node));
    if (sum.parameters > 0)
        page.row("parameters", html(withThousands(sum.parameters)) + page.muted(" · " + humanBytes(sum.weightBytes)));
    const auto row = [&](std::string_view name, MaybeInt amount, auto write, const std::vector<ExprPiece>& formula) {
        QStringList lines;
        if (amount > 0) lines += page.mono(write(*amount));
        if (!formula.empty()) lines += page.mono(styled(formula));
        if (!lines.empty()) page.row(name, lines.join("<br>"));
    };
    const Formulas& formulas = live.of(nodes);
    row("multiply-adds", sum.macs, humanCount, formulas.macs);
    row("result bytes", sum.activationBytes, humanBytes, formulas.activationBytes);
}

void addFormulas(Page& page, LiveFormulas& live, std::span<const NodeId> nodes) {
    if (nodes.size() > kMostSummedNodes) {
        // Without symbols there would be no formulas anyway.
        if (std::ranges::none_of(page.shown().inference().symbols, &Symbol::used)) return;
        page.heading("Cost at any sizes");
        page.paragraph(page.muted(tooManyToSum("Formulas", nodes.size()) + " A smaller block shows its own."));
        return;
    }
    const Formulas& formulas = live.of(nodes);
    if (!formulas.macs.empty() || !formulas.activationBytes.empty()) page.heading("Cost at any sizes");
    if (!formulas.macs.empty()) page.row("multiply-adds", page.mono(styled(formulas.macs)));
    if (!formulas.activationBytes.empty()) page.row("result bytes", page.mono(styled(formulas.activationBytes)));
}

void addWhy(Page& page, const Why& why) {
    const ShownModel& shown = page.shown();
    const Model& model = shown.model();
    page.heading(fmt::format("Why axis {} is this size", why.steps.front().index));
    for (const WhyStep& step : why.steps) {
        const Value& value = model.values[step.value];
        const bool hasNode = value.producer && value.kind != ValueKind::Input && value.kind != ValueKind::Weight;
        const QString who = hasNode
                                ? link("node", value.producer.index(),
                                       colored(html(printable(shortName(model.format, model.nodes[value.producer]))),
                                               page.theme().accent))
                                : page.to(step.value);
        page.markedRow(
            QString("&nbsp;&nbsp;").repeated(std::min(step.depth, 4)) + who,
            page.mono(page.types().size(step.size)) + "<br>" + page.muted(reasonText(model, shown.inference(), step)));
    }
    if (why.isCutShort) page.paragraph(page.muted("… and further back."));
}

void addFindingsAt(Page& page, const Findings& all, NodeId node) {
    std::size_t count = 0;
    for (const Finding& finding : all) {
        if (std::ranges::count(finding.nodes, node) == 0) continue;
        count += 1;
        if (count <= kMostFindings)
            page.paragraph(colored(html(printable(finding.message)), severityColor(finding.severity, page.theme())));
    }
    addFindingsLeftOut(page, count);
}

void addFindings(Page& page, const Findings& all) {
    const ShownModel& shown = page.shown();
    for (const Finding& finding : all | std::views::take(kMostFindings)) {
        const QColor colour = severityColor(finding.severity, page.theme());
        page.paragraph(colored("<b>" + html(severityName(finding.severity)) + "</b>", colour) +
                       page.muted(" · " + std::string(finding.rule.name())) + "<br>" +
                       html(printable(shortened(finding.message, 1000))));
        QStringList places;
        for (const NodeId each : finding.nodes) places += page.to(each);
        for (const ValueId each : finding.values) places += page.to(each);
        if (!places.empty()) page.paragraph(places.join(page.muted(", ")));
        if (const std::string line = finding.nodes.empty() ? "" : sourceLineOf(shown.model(), finding.nodes[0]);
            !line.empty())
            page.paragraph(page.mono(printable(line)));
        page.paragraph(page.muted(finding.advice) + "<br>");
    }
    addFindingsLeftOut(page, all.size());
}

} // namespace shapescope
