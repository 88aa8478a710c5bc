#pragma once

#include "core/document/identity.h"
#include "ui/state/saved_view.h"

class QJsonArray;

// What one user passes on to another. docs/sharing.md describes the file.

namespace shapescope {

inline constexpr std::string_view kViewExtension = ".shapeview";
inline constexpr std::size_t kMostNotes = 10000;

/// What the user has said of a node, a value or a block. One without a text is only a bookmark.
struct Note {
    NamedSelection place; ///< its graph is empty for the main one, and is given for a block too
    std::string text = {};
    bool isBookmark = false;

    bool operator==(const Note&) const = default;
};

/// The box nearest to the middle of the view. With other display options, the camera alone would show something else.
struct Landmark {
    NamedSelection place = {};
    QPointF offset = {}; ///< from its middle to that of the view
};

struct ViewFile {
    ModelIdentity model;
    SavedView saved;
    Landmark landmark = {};
    std::vector<Note> notes = {};
};

bool isViewFile(const std::filesystem::path& path);
/// Throws Error, with the cause, for any other file.
ViewFile readViewFile(const std::filesystem::path& path);
/// Replaces the file all at once, or throws Error and leaves it as it was.
void writeViewFile(const ViewFile& view, const std::filesystem::path& path);

QJsonArray recordsOf(const std::vector<Note>& notes);
std::vector<Note> notesFrom(const QJsonArray& records);

} // namespace shapescope
