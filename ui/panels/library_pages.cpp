#include "ui/panels/library_pages.h"

#include <fmt/format.h>

#include "core/base/text.h"

namespace shapescope {
namespace {

constexpr std::size_t kMostLibraryLines = 400;

} // namespace

QString operatorsPage(const std::vector<OperatorUse>& uses, Int models, const Theme& theme) {
    const auto cell = [](const QString& attributes, const QString& markup) {
        return "<td " + attributes + ">" + markup + "</td>";
    };
    const auto muted = [&](const std::string& text) { return colored(html(text), theme.muted); };
    QString markup = "<table width='100%' cellspacing='0' cellpadding='2'><tr>" + cell("", "") +
                     cell("colspan='2'", muted("models that use it")) + cell("align='right'", muted("nodes")) + "</tr>";
    for (std::size_t i = 0; i < std::min(uses.size(), kMostLibraryLines); ++i) {
        constexpr Int kLongestBar = 36; // in spaces, because rich text gives a table within a table no width of its own
        const QString bar =
            "<span style='font-size:9px; background-color:" + theme.accent.name() + "'>" +
            QString("&nbsp;").repeated(ceilDivide(kLongestBar * uses[i].models, std::max<Int>(models, 1))) + "</span>";
        markup += "<tr>" +
                  cell("width='42%'", link("op", i, colored(html(printable(shortened(uses[i].op, 22))), theme.text))) +
                  cell("width='28%' valign='middle'", bar) +
                  cell("width='13%' align='right'", html(withThousands(uses[i].models))) +
                  cell("align='right'", muted(humanCount(uses[i].nodes))) + "</tr>";
    }
    return markup + "</table>";
}

QString redundancyPage(const std::filesystem::path& folder, const LibraryEntries& entries, const Redundancy& redundancy,
                       const Theme& theme) {
    constexpr std::size_t kMostOfGroup = 20;
    QString markup;
    const auto heading = [&](const QString& text, std::size_t count) {
        markup += "<p style='margin-top:12px; margin-bottom:2px; font-size:11px; font-weight:600'>" +
                  colored(text + (count == 0 ? ": NONE" : ": " + QString::number(count)), theme.muted) + "</p>";
    };
    const auto paragraph = [&](const QStringList& lines) {
        markup += "<p style='margin-top:4px; margin-bottom:6px'>" + lines.join("<br>") + "</p>";
    };
    const auto to = [&](std::size_t model) {
        return link("model", model, colored(html(printable(pathWithin(folder, *entries[model]))), theme.text));
    };
    const auto toPair = [&](std::size_t a, std::size_t b, const std::string& text) {
        return QString("<a href='pair:%1/%2' style='text-decoration:none'>").arg(a).arg(b) +
               colored(html(text + " · compare"), theme.accent) + "</a>";
    };
    for (const auto& [title, groups] : {std::pair{"SAME STORED GRAPH HASH", &redundancy.byStoredHash},
                                        {"SAME STRUCTURE", &redundancy.byFingerprint}}) {
        heading(title, groups->size());
        for (const std::vector<std::size_t>& group : *groups | std::views::take(kMostLibraryLines)) {
            QStringList lines{toPair(group[0], group[1], counted(std::ssize(group), "model"))};
            for (const std::size_t model : group | std::views::take(kMostOfGroup)) lines += to(model);
            paragraph(lines);
        }
    }
    heading("NEAR-DUPLICATES", redundancy.near.size());
    for (const auto& [model, nearest, similarity] : redundancy.near | std::views::take(kMostLibraryLines))
        paragraph({toPair(model, nearest, fmt::format("{:.0f}% alike", 100 * similarity)), to(model), to(nearest)});
    if (redundancy.near.size() > kMostLibraryLines)
        paragraph({colored("shapescope scan lists them all.", theme.muted)});
    return markup;
}

QString likenessPage(const std::filesystem::path& folder, const LibraryEntries& entries, const std::string& sample,
                     const Likeness& likeness, const Theme& theme) {
    const std::string verdict = fmt::format("{} {}.", printable(sample), noveltyOf(likeness, folder, entries));
    QString rows;
    for (const Likeness::Match& match : likeness.likest()) {
        const QString name = html(printable(pathWithin(folder, *entries[match.model])));
        rows += "<tr><td align='right' width='44'>" + html(fmt::format("{:.0f}%", 100 * match.similarity)) +
                "</td><td>" + link("like", match.model, colored(name, theme.accent)) + "</td></tr>";
    }
    const QString hint = colored("These are the most alike. Click one to compare it with your model.", theme.muted);
    const QString list = "<p>" + hint + "</p><table width='100%' cellspacing='0' cellpadding='3'>" + rows + "</table>";
    return "<p><b>" + html(verdict) + "</b></p>" + (rows.isEmpty() ? QString() : list);
}

} // namespace shapescope
