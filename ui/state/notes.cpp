#include "ui/state/notes.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QSettings>

#include "ui/render/text.h"

namespace shapescope {

Notes::Notes(QSettings* settings, const QString& modelPath, const ShownModel& shown, QObject* parent)
    : QObject(parent), settings_(settings), key_(settingsKey("notes", modelPath)), shown_(shown) {
    load();
    places_.resize(notes_.size());
}

Note Notes::on(const Selection& selection) const {
    const NamedSelection place = placeOf(*shown_.scene().source, selection);
    const auto found = std::ranges::find(notes_, place, &Note::place);
    return found == notes_.end() ? Note{place} : *found;
}

bool Notes::canBeVisited(std::size_t index) const {
    const NamedSelection& place = notes_.at(index).place;
    const GraphId graph = graphOf(shown_.model(), place);
    return !places_.at(index).empty() || (!place.block.empty() && graph && graph != shown_.graph());
}

void Notes::put(const Note& note) {
    load();
    const auto found = std::ranges::find(notes_, note.place, &Note::place);
    if (found == notes_.end()) {
        notes_.push_back(note);
    } else {
        *found = note;
    }
    std::erase_if(notes_, [](const Note& each) { return each.text.empty() && !each.isBookmark; });
    store();
}

void Notes::merge(const std::vector<Note>& others) {
    load();
    std::map<NamedSelection, std::size_t> positions;
    for (std::size_t i = 0; i < notes_.size(); ++i) positions.emplace(notes_[i].place, i);
    for (const Note& other : others) {
        const auto [position, isNew] = positions.try_emplace(other.place, notes_.size());
        if (isNew) notes_.push_back(other);
        Note& own = notes_[position->second];
        own.isBookmark = own.isBookmark || other.isBookmark;
        if (qt(other.text).contains(qt(own.text))) {
            own.text = other.text;
        } else if (!qt(own.text).contains(qt(other.text))) {
            own.text += "\n\n" + other.text;
        }
    }
    store();
}

/// Before each change too, since another tab or window may have the same model open.
void Notes::load() {
    if (!settings_) return;
    settings_->sync();
    notes_ = notesFrom(QJsonDocument::fromJson(settings_->value(key_).toString().toUtf8()).array());
}

void Notes::store() {
    if (settings_) {
        const QByteArray text = QJsonDocument(recordsOf(notes_)).toJson(QJsonDocument::Compact);
        settings_->setValue(key_, QString::fromUtf8(text));
        settings_->sync();
        if (settings_->status() != QSettings::NoError)
            Q_EMIT failed("the notes cannot be stored in " + settings_->fileName() + "; save the view to keep them");
    }
    locate();
    Q_EMIT changed();
}

void Notes::follow(const ViewChange& change) {
    if (change.ofOutline) locate();
}

void Notes::locate() {
    places_ = findPlaces(*shown_.scene().source, notes_);
    pins_ = pinsFor(*shown_.scene().source, notes_, places_);
}

Pins pinsFor(const SceneSource& source, const std::vector<Note>& notes, const std::vector<Selection>& places) {
    Pins pins;
    for (std::size_t i = 0; i < notes.size(); ++i) {
        const Member member = memberFor(source.document->model(), *source.outline, places[i]);
        if (member != Member()) pins.push_back({member, notes[i].isBookmark, !notes[i].text.empty()});
    }
    return pins;
}

} // namespace shapescope
