#pragma once

#include "ui/render/appearance.h"
#include "ui/state/places.h"
#include "ui/state/shown_model.h"

namespace shapescope {

/// The notes and bookmarks on one model. Each change is stored at once. Unlike a model's view, they are never dropped
/// to make room for others.
class Notes : public QObject {
    Q_OBJECT

public:
    /// Without `settings`, they last as long as this does.
    Notes(QSettings* settings, const QString& modelPath, const ShownModel& shown, QObject* parent);

    const std::vector<Note>& all() const { return notes_; }
    /// Where each of them is; see `findPlaces`.
    const std::vector<Selection>& places() const { return places_; }
    const Pins& pins() const { return pins_; }
    /// Whether the model has its place, as far as that is known without laying out another graph.
    bool canBeVisited(std::size_t index) const;
    /// An empty one at that place if there is none.
    Note on(const Selection& selection) const;

    /// It replaces the note at its place. One that is neither a text nor a bookmark removes it.
    void put(const Note& note);
    /// Where a place has a text already, it keeps both.
    void merge(const std::vector<Note>& others);
    /// For a new view. It emits nothing.
    void follow(const ViewChange& change);

Q_SIGNALS:
    void changed();
    void failed(const QString& cause);

private:
    void load();
    void store();
    void locate();

    QSettings* settings_;
    QString key_;
    const ShownModel& shown_;
    std::vector<Note> notes_;
    std::vector<Selection> places_;
    Pins pins_;
};

Pins pinsFor(const SceneSource& source, const std::vector<Note>& notes, const std::vector<Selection>& places);

} // namespace shapescope
