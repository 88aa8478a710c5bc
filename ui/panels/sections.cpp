#include "ui/panels/sections.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/findings/source_line.h"
#include "core/infer/dialect.h"
#include "ui/state/source_link.h"

namespace shapescope {
namespace {

constexpr std::size_t kMostFindings = 200;

QColor severityColor(Severity severity, const Theme& theme) {
    if (severity == Severity::Error) return theme.error;
    return severity == Severity::Warning ? theme.warning : theme.muted;
}

void addFindingsLeftOut(Page& page, std::size_t total) {
    if (total <= kMostFindings) return;
    const std::string count = withThousands(static_cast<Int>(total - kMostFindings));
    page.paragraph(page.muted(fmt::format("and {} more; shapescope check lists them all", count)));
}

/// Nothing unless the finding is of a frozen symbol that other constants may free.
QString fixLink(const Page& page, const Finding& finding) {
    if (!finding.isFreeable()) return {};
    return " " + link("free", finding.symbol.index(), colored("<b>Fix&nbsp;it</b>", page.theme().accent));
}

void addPlaces(Sheet& page, const Finding& finding) {
    constexpr std::size_t kFewPlaces = 12;
    page.heading(counted(std::ssize(finding.places), "place") + " to change");
    const auto addPlace = [&](std::size_t i) {
        addNodeLine(page, finding.places[i].node);
        page.paragraph(page.muted(shortened(finding.places[i].change, 300)));
        addSourceLine(page, finding.places[i].node);
        page.gap();
    };
    page.list(Fold::Numbered, finding.places.size(), kFewPlaces, addPlace, finding.symbol.index());
}

} // namespace

void addNodeLine(Sheet& page, NodeId node) {
    const Model& model = page.shown().model();
    const Phrase op = page.name(shortName(model.format, model.nodes[node]), page.width() / 2, page.theme().muted);
    page.line(page.name(node, page.roomBeside(op)), op);
}

void addSourceLine(Sheet& page, NodeId node) {
    constexpr std::size_t kLongestCode = 600;
    const std::optional<SourceLine> line = findSourceLine(page.shown().model(), node);
    if (!line) return;
    const bool opens = canOpenSource(page.shown().document(), node);
    const Phrase place = page.name(line->location, page.width(), opens ? page.theme().accent : page.theme().muted);
    page.line({opens ? link("source", node.index(), place.markup) : place.markup, place.width});
    page.paragraph(page.mono(shortened(line->code, kLongestCode)));
}

void addWhy(Sheet& page, const Why& why) {
    const ShownModel& shown = page.shown();
    const Model& model = shown.model();
    page.heading(fmt::format("Why axis {} is this size", why.steps.front().index));
    for (const WhyStep& step : why.steps) {
        const Value& value = model.values[step.value];
        const bool hasNode = value.producer && value.kind != ValueKind::Input && value.kind != ValueKind::Weight;
        const Phrase indent = page.plain(QString("\u00a0\u00a0").repeated(std::min(step.depth, 4)).toStdString());
        const Phrase size = page.code(page.types().size(step.size));
        const double room = page.roomBeside(indent + size) - indent.width;
        Phrase who = page.name(step.value, room);
        if (hasNode) {
            who = page.name(shortName(model.format, model.nodes[value.producer]), room, page.theme().accent);
            who.markup = link("node", value.producer.index(), who.markup);
        }
        page.line(indent + who, size);
        page.line(indent + page.quiet(reasonText(model, shown.inference(), step)));
    }
    if (why.isCutShort) page.paragraph(page.muted("… and further back."));
    page.gap();
}

void addFindingsAt(Page& page, const Findings& all, NodeId node) {
    std::size_t count = 0;
    for (const Finding& finding : all) {
        if (std::ranges::count(finding.nodes, node) == 0) continue;
        count += 1;
        if (count <= kMostFindings)
            page.paragraph(colored(html(printable(finding.message)), severityColor(finding.severity, page.theme())) +
                           fixLink(page, finding));
    }
    addFindingsLeftOut(page, count);
}

void addFindings(Sheet& page, const LiveFindings& found) {
    const Findings& all = found.all();
    std::size_t marked = 0;
    for (const Finding& finding : all) marked += finding.severity == Severity::Note ? 0 : finding.nodes.size();
    if (marked > found.badges().size()) {
        page.paragraph(page.muted(fmt::format("Only the first {} of these {} places have a badge on the canvas.",
                                              found.badges().size(), withThousands(static_cast<Int>(marked)))) +
                       "<br>");
    }
    for (const Finding& finding : all | std::views::take(kMostFindings)) {
        const QColor colour = severityColor(finding.severity, page.theme());
        page.paragraph(colored("<b>" + html(severityName(finding.severity)) + "</b>", colour) +
                       page.muted(" · " + std::string(finding.rule.name())) + "<br>" +
                       html(printable(shortened(finding.message, 1000))) + fixLink(page, finding));
        if (!finding.obstacle.empty()) page.paragraph(html(printable(shortened(finding.obstacle, 1000))));
        for (const NodeId each : finding.nodes) page.paragraph(page.name(each, page.width()).markup);
        for (const ValueId each : finding.values) page.paragraph(page.name(each, page.width()).markup);
        if (!finding.nodes.empty() && finding.places.empty()) addSourceLine(page, finding.nodes.front());
        page.paragraph(page.muted(finding.advice) + (finding.places.empty() ? "<br>" : ""));
        if (!finding.places.empty()) addPlaces(page, finding);
    }
    addFindingsLeftOut(page, all.size());
}

} // namespace shapescope
