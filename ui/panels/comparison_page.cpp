#include "ui/panels/comparison_page.h"

#include "core/base/text.h"
#include "ui/render/differences.h"

namespace shapescope {
namespace {

constexpr std::size_t kMostChangesListed = 300;
constexpr std::size_t kMostRowsOfSection = 30;

void addContrastRows(Page& page, const std::vector<Contrast>& rows, bool ofOverview) {
    std::optional<Contrast::Section> section;
    std::size_t count = 0;
    for (const Contrast& row : rows) {
        if (row.isOverview() != ofOverview) continue;
        if (std::exchange(section, row.section) != row.section) {
            page.heading(sectionTitle(row.section));
            count = 0;
        }
        if (++count > kMostRowsOfSection) continue;
        const auto shown = [&](std::size_t side) {
            return row.texts.at(side).empty() ? page.muted("none")
                                              : html(printable(shortened(row.texts.at(side), 200)));
        };
        page.row(
            shortened(row.topic, 60),
            row.differs() ? shown(0) + colored(" → ", page.theme().warning) + "<b>" + shown(1) + "</b>" : shown(0));
    }
}

void addChanges(Page& page, const Comparison& comparison) {
    if (comparison.groups.empty() && comparison.elsewhere.empty()) return;
    page.heading("Changes");
    for (const std::string& line : comparison.elsewhere | std::views::take(kMostChangesListed))
        page.paragraph(html(printable(line)));
    for (std::size_t i = 0; i < std::min(comparison.groups.size(), kMostChangesListed); ++i) {
        const Change::Kind kind = comparison.groups[i].changes.front().kind;
        const Difference difference = kind == Change::Kind::Added     ? Difference::Added
                                      : kind == Change::Kind::Removed ? Difference::Removed
                                                                      : Difference::Changed;
        page.paragraph(
            colored("<b>" + html(signOf(difference)) + "</b>&nbsp;", colorOf(difference)) +
            link("group", i,
                 colored(html(printable(shortened(headlineOf(comparison.groups[i]), 400))), page.theme().accent)));
    }
    if (std::max(comparison.groups.size(), comparison.elsewhere.size()) > kMostChangesListed)
        page.paragraph(page.muted("The exported JSON lists them all."));
}

} // namespace

void addComparison(Page& page, const Comparison& comparison, const std::vector<Contrast>& rows) {
    page.title(verdictOf(comparison));
    addContrastRows(page, rows, true);
    addChanges(page, comparison);
    addContrastRows(page, rows, false);
}

} // namespace shapescope
