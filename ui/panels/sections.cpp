#include "ui/panels/sections.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/infer/dialect.h"

namespace shapescope {
namespace {

// A page is made on the UI thread, and again whenever a size changes.
constexpr std::size_t kMostSummedNodes = 20'000;

Formulas formulasFor(const Session& session, std::span<const NodeId> nodes) {
    return nodes.size() > kMostSummedNodes ? Formulas()
                                           : formulasOf(session.model(), session.inference(), session.names(), nodes);
}

} // namespace

void addCosts(Page& page, std::span<const NodeId> nodes) {
    const Session& session = page.session();
    if (nodes.size() > kMostSummedNodes) return page.row("cost", page.muted("See Tables, under Blocks."));
    Tally sum;
    for (const NodeId node : nodes) sum.add(tallyOf(session.model(), session.inference(), session.binding(), node));
    if (sum.parameters > 0)
        page.row("parameters", html(withThousands(sum.parameters)) + page.muted(" · " + humanBytes(sum.weightBytes)));
    const auto row = [&](std::string_view name, MaybeInt amount, auto write, const std::vector<ExprPiece>& formula) {
        QStringList lines;
        if (amount > 0) lines += page.mono(write(*amount));
        if (!formula.empty()) lines += page.mono(styled(formula));
        if (!lines.empty()) page.row(name, lines.join("<br>"));
    };
    const Formulas formulas = formulasFor(session, nodes);
    row("multiply-adds", sum.macs, humanCount, formulas.macs);
    row("result bytes", sum.activationBytes, humanBytes, formulas.activationBytes);
}

void addFormulas(Page& page, std::span<const NodeId> nodes) {
    const Formulas formulas = formulasFor(page.session(), nodes);
    if (!formulas.macs.empty() || !formulas.activationBytes.empty()) page.heading("Cost at any sizes");
    if (!formulas.macs.empty()) page.row("multiply-adds", page.mono(styled(formulas.macs)));
    if (!formulas.activationBytes.empty()) page.row("result bytes", page.mono(styled(formulas.activationBytes)));
}

void addWhy(Page& page) {
    const Session& session = page.session();
    if (!session.why()) return;
    const Model& model = session.model();
    const Why& why = *session.why();
    page.heading(fmt::format("Why axis {} is this size", why.steps.front().index));
    for (const WhyStep& step : why.steps) {
        const Value& value = model.values[step.value];
        const bool hasNode = value.producer && value.kind != ValueKind::Input && value.kind != ValueKind::Weight;
        const QString who = hasNode
                                ? link("node", value.producer.index(),
                                       colored(html(printable(shortName(model.format, model.nodes[value.producer]))),
                                               page.theme().accent))
                                : page.to(step.value);
        page.markedRow(QString("&nbsp;&nbsp;").repeated(std::min(step.depth, 4)) + who,
                       page.mono(page.types().size(step.size)) + "<br>" +
                           page.muted(reasonText(model, session.inference(), step)));
    }
    if (why.isCutShort) page.paragraph(page.muted("… and further back."));
}

void addFindings(Page& page, NodeId node) {
    const Session& session = page.session();
    constexpr std::size_t kMostFindings = 200;
    for (const Finding& finding : session.findings() | std::views::take(kMostFindings)) {
        if (node && std::ranges::count(finding.nodes, node) == 0) continue;
        const QColor colour = finding.severity == Severity::Error     ? page.theme().error
                              : finding.severity == Severity::Warning ? page.theme().warning
                                                                      : page.theme().muted;
        if (node) {
            page.paragraph(colored(html(printable(finding.message)), colour));
            continue;
        }
        page.paragraph(colored("<b>" + html(severityName(finding.severity)) + "</b>", colour) +
                       page.muted(" · " + finding.rule) + "<br>" + html(printable(shortened(finding.message, 1000))));
        QStringList places;
        for (const NodeId each : finding.nodes) places += page.to(each);
        for (const ValueId each : finding.values) places += page.to(each);
        if (!places.empty()) page.paragraph(places.join(page.muted(", ")));
        if (const std::string line = finding.nodes.empty() ? "" : sourceLineOf(session.model().nodes[finding.nodes[0]]);
            !line.empty())
            page.paragraph(page.mono(printable(line)));
        page.paragraph(page.muted(finding.advice) + "<br>");
    }
}

} // namespace shapescope
