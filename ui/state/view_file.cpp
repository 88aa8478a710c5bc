#include "ui/state/view_file.h"

#include <fmt/format.h>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/input_file.h"
#include "core/io/output_file.h"
#include "core/symbolic/parse.h"
#include "ui/render/text.h"

namespace shapescope {
namespace {

constexpr const char* kViewFileFormat = "shapescope-view";
constexpr int kViewFileVersion = 1;
constexpr std::size_t kLargestViewFile = std::size_t{16} << 20U;

std::string textAt(const QJsonObject& record, const char* key) {
    return record[key].toString().toStdString();
}

QJsonObject placeRecord(const NamedSelection& place) {
    QJsonObject record;
    if (!place.graph.empty()) record["graph"] = qt(place.graph);
    if (!place.node.empty()) record["node"] = qt(place.node);
    if (!place.value.empty()) record["value"] = qt(place.value);
    if (!place.block.empty()) record["block"] = qt(place.block);
    return record;
}

NamedSelection placeFrom(const QJsonObject& record) {
    return {textAt(record, "graph"), textAt(record, "node"), textAt(record, "value"), textAt(record, "block")};
}

QJsonObject viewRecordIn(const std::filesystem::path& path) {
    const InputFile file(path);
    if (file.bytes().size() > kLargestViewFile) throw Error("a view file has at most 16 MiB");
    const std::string_view text = withoutByteOrderMark(file.bytes());
    QJsonParseError problem;
    QJsonObject record = QJsonDocument::fromJson(QByteArray(text.data(), std::ssize(text)), &problem).object();
    if (problem.error != QJsonParseError::NoError) {
        throw Error(
            fmt::format("this view is damaged: {} at byte {}", problem.errorString().toStdString(), problem.offset));
    }
    if (textAt(record, "format") != kViewFileFormat) throw Error("this is not a view that Shapescope has saved");
    if (record["version"].toInt() > kViewFileVersion)
        throw Error(fmt::format("this view has version {}, which needs a newer Shapescope", record["version"].toInt()));
    if (record["version"].toInt() < 1) throw Error("this view is damaged: it has no version");
    if (record.contains("notes") && !record["notes"].isArray())
        throw Error("this view is damaged: its notes are not a list");
    if (std::cmp_greater(record["notes"].toArray().size(), kMostNotes))
        throw Error(fmt::format("a view has at most {} notes", withThousands(kMostNotes)));
    return record;
}

} // namespace

bool isViewFile(const std::filesystem::path& path) {
    return asciiLower(path.extension().string()) == kViewExtension;
}

QJsonArray recordsOf(const std::vector<Note>& notes) {
    QJsonArray records;
    for (const Note& note : notes) {
        QJsonObject record = placeRecord(note.place);
        if (!note.text.empty()) record["text"] = qt(note.text);
        if (note.isBookmark) record["bookmark"] = true;
        records.append(record);
    }
    return records;
}

std::vector<Note> notesFrom(const QJsonArray& records) {
    std::vector<Note> notes;
    for (const auto& each : records) {
        const QJsonObject record = each.toObject();
        Note note{placeFrom(record), textAt(record, "text"), record["bookmark"].toBool()};
        if (note.isBookmark || !note.text.empty()) notes.push_back(std::move(note));
    }
    return notes;
}

ViewFile readViewFile(const std::filesystem::path& path) {
    const QJsonObject record = viewRecordIn(path);
    const QJsonObject model = record["model"].toObject();
    const QJsonObject landmark = record["landmark"].toObject();
    ViewFile view{{textAt(model, "name"), textAt(model, "bytes"), textAt(model, "graph")},
                  viewFrom(record["view"].toObject()),
                  {placeFrom(landmark), {landmark["x"].toDouble(), landmark["y"].toDouble()}},
                  notesFrom(record["notes"].toArray())};
    std::erase_if(view.saved.renames, [](const auto& rename) { return !isSymbolName(rename.second); });
    return view;
}

void writeViewFile(const ViewFile& view, const std::filesystem::path& path) {
    QJsonObject landmark = placeRecord(view.landmark.place);
    landmark["x"] = view.landmark.offset.x();
    landmark["y"] = view.landmark.offset.y();
    const QJsonObject model{
        {"name", qt(view.model.name)}, {"bytes", qt(view.model.bytes)}, {"graph", qt(view.model.graph)}};
    const QJsonObject record{
        {"format", kViewFileFormat},    {"version", kViewFileVersion}, {"model", model},
        {"view", recordOf(view.saved)}, {"landmark", landmark},        {"notes", recordsOf(view.notes)}};
    const std::string text = QJsonDocument(record).toJson().toStdString();
    if (text.size() > kLargestViewFile || view.notes.size() > kMostNotes)
        throw Error("this view is too large to be opened again; close some blocks, or remove some notes");
    writeAtomically(path, [&](const ByteSink& sink) { sink(text); });
}

} // namespace shapescope
