#include "ui/state/saved_view.h"

#include <QCryptographicHash>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QSettings>

#include "core/model/builder.h"
#include "ui/render/text.h"

namespace shapescope {
namespace {

constexpr int kViewVersion = 1;
constexpr qsizetype kMostViews = 200;

std::string textOf(const QJsonValue& value) {
    return value.toString().toStdString();
}

QJsonArray toJson(const std::set<std::string>& texts) {
    QJsonArray list;
    for (const std::string& text : texts) list.append(qt(text));
    return list;
}

std::set<std::string> toTexts(const QJsonValue& list) {
    std::set<std::string> texts;
    for (const auto& text : list.toArray()) texts.insert(textOf(text));
    return texts;
}

QJsonObject toJson(const DeclaredType& type) {
    QJsonArray containers;
    for (const Container container : type.containers) containers.append(qt(containerName(container)));
    QJsonArray dims;
    for (const DeclaredDim& dim : type.shape.value_or(std::vector<DeclaredDim>())) {
        const auto* name = std::get_if<std::string>(&dim);
        dims.append(name                               ? QJsonValue(qt(*name))
                    : std::holds_alternative<Int>(dim) ? QJsonValue(qint64{std::get<Int>(dim)})
                                                       : QJsonValue());
    }
    return {{"dtype", qt(infoOf(type.dtype).name)}, {"shape", dims}, {"containers", containers}};
}

DeclaredType toType(const QJsonObject& record) {
    DeclaredType type{findDType(textOf(record["dtype"]))};
    for (const auto& name : record["containers"].toArray())
        type.containers.push_back(containerNamed(textOf(name)).value_or(Container()));
    std::vector<DeclaredDim>& dims = type.shape.emplace();
    for (const auto& dim : record["shape"].toArray()) {
        if (dims.size() == ModelBuilder::kMaxRank) break;
        dims.push_back(dim.isString()           ? DeclaredDim(textOf(dim))
                       : dim.toInteger(-1) >= 0 ? DeclaredDim(Int{dim.toInteger()})
                                                : DeclaredDim());
    }
    return type;
}

template <typename Map, typename Convert>
QJsonObject toJson(const Map& map, Convert convert) {
    QJsonObject object;
    for (const auto& [name, item] : map) object[qt(name)] = convert(item);
    return object;
}

template <typename Map, typename Convert>
void readInto(Map& map, const QJsonValue& value, Convert convert) {
    const QJsonObject object = value.toObject();
    for (auto entry = object.begin(); entry != object.end(); ++entry)
        map[entry.key().toStdString()] = convert(entry.value());
}

} // namespace

SavedView viewFrom(const QJsonObject& record) {
    SavedView view;
    view.spot.graph = textOf(record["graph"]);
    if (record.contains("open")) view.spot.openBlocks = toTexts(record["open"]);
    if (record["zoom"].toDouble() > 0)
        view.spot.camera = Camera{{record["x"].toDouble(), record["y"].toDouble()}, record["zoom"].toDouble()};
    readInto(view.sizing.values, record["values"],
             [](const QJsonValue& value) { return std::max<Int>(0, value.toInteger()); });
    readInto(view.sizing.assumptions.inputs, record["inputs"],
             [](const QJsonValue& value) { return toType(value.toObject()); });
    readInto(view.renames, record["names"], textOf);
    view.sizing.assumptions.mayBeZero = toTexts(record["mayBeZero"]);
    return view;
}

QJsonObject recordOf(const SavedView& view) {
    QJsonObject record{
        {"graph", qt(view.spot.graph)},
        {"values", toJson(view.sizing.values, [](Int value) { return qint64{value}; })},
        {"inputs", toJson(view.sizing.assumptions.inputs, [](const DeclaredType& type) { return toJson(type); })},
        {"names", toJson(view.renames, [](const std::string& name) { return qt(name); })},
        {"mayBeZero", toJson(view.sizing.assumptions.mayBeZero)}};
    if (view.spot.openBlocks) record["open"] = toJson(*view.spot.openBlocks);
    if (const auto& camera = view.spot.camera) {
        record["x"] = camera->centre.x();
        record["y"] = camera->centre.y();
        record["zoom"] = camera->zoom;
    }
    return record;
}

QString settingsKey(const QString& group, const QString& path) {
    return group + "/" + QCryptographicHash::hash(path.toUtf8(), QCryptographicHash::Sha1).toHex();
}

SavedView loadView(QSettings& settings, const QString& path) {
    const QString text = settings.value(settingsKey("views", path)).toString();
    const QJsonObject record = QJsonDocument::fromJson(text.toUtf8()).object();
    return record["version"] == kViewVersion ? viewFrom(record) : SavedView();
}

void storeView(QSettings& settings, const QString& path, const SavedView& view) {
    QJsonObject record = recordOf(view);
    record["version"] = kViewVersion;
    const QString key = settingsKey("views", path);
    settings.setValue(key, QString::fromUtf8(QJsonDocument(record).toJson(QJsonDocument::Compact)));
    QStringList order = settings.value("viewOrder").toStringList();
    order.removeAll(key);
    order.prepend(key);
    while (order.size() > kMostViews) settings.remove(order.takeLast());
    settings.setValue("viewOrder", order);
}

} // namespace shapescope
