#include "ui/panels/note_sections.h"

#include "core/base/text.h"

namespace shapescope {
namespace {

QString noteMarkup(const Note& note) {
    QStringList lines;
    for (const std::string_view line : split(note.text, '\n')) lines += html(printable(line));
    return lines.join("<br>");
}

} // namespace

void addNotes(Sheet& page, const Notes& notes) {
    constexpr std::size_t kFewNotes = 50;
    page.list(Fold::Numbered, notes.all().size(), kFewNotes, [&](std::size_t index) {
        const Note& note = notes.all()[index];
        const bool isHere = notes.canBeVisited(index);
        const Phrase star = note.isBookmark ? page.tinted("★ ", bookmarkColor()) : Phrase();
        Phrase name =
            page.name(nameOf(note.place), page.width() - star.width, isHere ? page.theme().accent : page.theme().muted);
        if (isHere) name.markup = link("visit-note", index, name.markup);
        page.line(star + name);
        if (!isHere) page.line(page.quiet("This model has no such place."));
        if (!note.text.empty()) page.paragraph(noteMarkup(note));
        page.line({}, page.action("edit-note", index, note.text.empty() ? "Add a note" : "Edit") + page.quiet(" · ") +
                          page.action("remove-note", index, "Remove"));
        page.gap();
    });
}

void addNoteOn(Sheet& page, const Notes& notes, const Selection& selection) {
    const auto index = static_cast<std::size_t>(std::ranges::find(notes.places(), selection) - notes.places().begin());
    if (selection.empty() || index == notes.all().size() || notes.all()[index].text.empty()) return;
    page.line(page.quiet("Note"), page.action("edit-note", index, "Edit"));
    page.paragraph(noteMarkup(notes.all()[index]));
    page.gap();
}

} // namespace shapescope
