#include "ui/panels/comparison_page.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "ui/render/differences.h"

namespace shapescope {
namespace {

constexpr std::size_t kMostRowsOfSection = 30;

Difference differenceOf(Change::Kind kind) {
    if (kind == Change::Kind::Added) return Difference::Added;
    return kind == Change::Kind::Removed ? Difference::Removed : Difference::Changed;
}

void addContrast(Page& page, const Contrast& row) {
    const auto shown = [&](std::size_t side) {
        return row.texts.at(side).empty() ? page.muted("none") : html(printable(shortened(row.texts.at(side), 200)));
    };
    page.row(shortened(row.topic, 60),
             row.differs() ? shown(0) + colored(" → ", page.theme().warning) + "<b>" + shown(1) + "</b>" : shown(0));
}

} // namespace

void addChanges(Page& page, const std::vector<ListedChange>& changes, std::size_t shown,
                std::optional<std::size_t> current) {
    for (std::size_t i = 0; i < std::min(changes.size(), shown); ++i) {
        const Difference difference = differenceOf(changes[i].kind);
        const QString text = html(printable(shortened(changes[i].headline, 400)));
        const QString sign = colored("<b>" + html(signOf(difference)) + "</b>&nbsp;", colorOf(difference));
        if (i == current) {
            page.paragraph("<a name='current'>" + sign + "</a>" +
                           link("change", i,
                                "<span style='background:" + page.theme().selected.name() + "'>" +
                                    colored(text, page.theme().text) + "</span>"));
        } else {
            page.paragraph(sign + link("change", i, colored(text, page.theme().accent)));
        }
    }
    if (changes.size() > shown)
        page.paragraph(
            link("more", 0,
                 page.muted(fmt::format("and {} more…", withThousands(static_cast<Int>(changes.size() - shown))))));
}

void addContrasts(Page& page, const std::vector<Contrast>& rows, bool areAtExamples) {
    const std::string_view sizesTitle = areAtExamples ? "At example sizes" : "At these sizes";
    for (auto first = rows.begin(); first != rows.end();) {
        const auto end =
            std::find_if(first, rows.end(), [&](const Contrast& row) { return row.section != first->section; });
        std::vector<Contrast> section(first, end);
        // What differs must not be among the rows that are left out.
        if (section.size() > kMostRowsOfSection) std::ranges::stable_partition(section, &Contrast::differs);
        page.heading(first->section == Contrast::Section::Symbols ? sizesTitle : sectionTitle(first->section));
        for (const Contrast& row : section | std::views::take(kMostRowsOfSection)) addContrast(page, row);
        if (section.size() > kMostRowsOfSection)
            page.row("", page.muted(fmt::format("and {} more", section.size() - kMostRowsOfSection)));
        first = end;
    }
}

} // namespace shapescope
