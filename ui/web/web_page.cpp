#include "ui/web/web_page.h"

#include <fmt/format.h>
#include <QCryptographicHash>
#include <QFile>
#include <QPainter>

#include "core/base/text.h"
#include "core/document/size_guide.h"
#include "core/document/summary.h"
#include "core/io/output_file.h"
#include "ui/render/caption.h"
#include "ui/render/scene_painter.h"
#include "ui/render/weight_diagram.h"
#include "ui/state/places.h"
#include "ui/web/page_drawing.h"
#include "ui/web/page_items.h"

namespace shapescope {
namespace {

std::string pagePart(const char* name) {
    QFile file(QString(":/page/") + name);
    return file.open(QIODevice::ReadOnly) ? file.readAll().toStdString() : std::string();
}

/// The legend and the title are the page's own, so the picture is only the graph.
Picture withoutCaption(Picture picture) {
    if (!picture.scene.source->document->model().holdsOnlyWeights())
        picture.area = qt(picture.scene.bounds().grown(24));
    picture.appearance.highlight = nullptr;
    return picture;
}

void addDrawing(PageJson& data, const Picture& picture, PageFormulas& formulas) {
    const Document& document = *picture.scene.source->document;
    PageDrawing drawing(picture.area.size(), formulas);
    QPainter painter(&drawing);
    if (document.model().holdsOnlyWeights()) {
        WeightDiagram(document, *picture.appearance.theme).paint(painter);
    } else {
        ScenePainter(ScenePainter::Target::Vectors).paint(painter, picture.scene, picture.appearance, picture.area, 1);
    }
    painter.end();
    data["size"] = {pageNumber(picture.area.width()), pageNumber(picture.area.height())};
    data["figures"] = drawing.figures();
    data["marks"] = drawing.marks();
}

/// What a symbol has to be at least, or equal to, if it is exactly that now: a mask's length is `past + seq`. Of two
/// symbols that must be equal, the later one follows.
Expr leaderOf(SymbolId symbol, const Binding& binding) {
    for (const Constraint& demand : binding.inference().constraints) {
        const bool isEqual = demand.kind == Constraint::Kind::Equal;
        if (!isEqual && demand.kind != Constraint::Kind::AtLeast) continue;
        const Expr left = demand.a.size;
        const Expr right = demand.b.size;
        const Expr other = asSymbol(left) == symbol ? right : isEqual && asSymbol(right) == symbol ? left : Expr();
        if (!other.isSymbolic() || binding(other) != binding.value(symbol)) continue;
        if (!asSymbol(other) || asSymbol(other).index() < symbol.index()) return other;
    }
    return {};
}

PageJson symbolRecords(const Picture& picture, PageFormulas& formulas) {
    const Document& document = *picture.scene.source->document;
    const SymbolNames& names = picture.scene.source->names;
    const Binding& binding = picture.appearance.binding;
    PageJson records = PageJson::array();
    for (const SymbolId id : names.ids()) {
        const Symbol& symbol = document.inference().symbols[id];
        PageJson& record = records.emplace_back(
            PageJson{{"name", pageText(names[id])}, {"color", cssColor(picture.appearance.theme->symbol(id))}});
        if (!binding.value(id)) continue;
        record["value"] = std::to_string(*binding.value(id));
        if (symbol.equals.isSymbolic() && binding(symbol.equals) == binding.value(id)) {
            record["equals"] = formulas.add(symbol.equals);
        } else if (symbol.kind == Symbol::Kind::Free && !document.model().holdsOnlyWeights()) {
            const Interval& range = symbol.declaredRange;
            record["slider"] = {{"steps", document.guide().steps(id)},
                                {"demand", pageText(document.guide().demandText(id, names))},
                                {"follows", formulas.add(leaderOf(id, binding))},
                                {"least", std::to_string(range.min)},
                                {"most", std::to_string(range.max)}};
        }
    }
    return records;
}

/// In the order of execution, so that the first that fails is the one to tell of.
PageJson demandRecords(const SceneSource& source, PageFormulas& formulas) {
    static constexpr std::array kTests{"equal", "unequal", "atLeast", "divisible", "broadcast"}; // as in Constraint
    const Inference& inference = source.document->inference();
    PageJson records = PageJson::array();
    std::set<std::string> listed;
    const auto add = [&](const Constraint& demand, bool stopsModel) {
        PageJson record{{"test", kTests.at(static_cast<std::size_t>(demand.kind))},
                        {"a", formulas.add(demand.a.size)},
                        {"b", formulas.add(demand.b.size)}};
        if (!listed.insert(record.dump()).second) return;
        const std::string needs = describe(demand, source.names);
        const std::string node = demand.node ? source.document->model().nodes[demand.node].name : "its inputs";
        record["message"] =
            pageText(stopsModel ? fmt::format("At these sizes the model stops at {}, which needs: {}.", node, needs)
                                : fmt::format("The shapes on this page are known only where {}.", needs));
        records.push_back(std::move(record));
    };
    auto condition = inference.conditions.begin();
    for (std::size_t i = 0; i <= inference.constraints.size(); ++i) {
        for (; condition != inference.conditions.end() && condition->constraintsBefore <= i; ++condition)
            add(condition->holds, false);
        if (i < inference.constraints.size()) add(inference.constraints[i], true);
    }
    return records;
}

PageJson findingRecords(const Model& model, const Findings& findings, const PageItems& items) {
    PageJson records = PageJson::array();
    for (const Finding& finding : findings) {
        PageJson nodes = PageJson::array();
        for (const NodeId node : finding.nodes)
            nodes.push_back({{"name", pageText(model.nodes[node].name)}, {"item", items.find({node})}});
        records.push_back({{"severity", severityName(finding.severity)},
                           {"rule", pageText(finding.rule.name())},
                           {"message", pageText(finding.message)},
                           {"advice", pageText(finding.advice)},
                           {"places", std::move(nodes)}});
    }
    return records;
}

PageJson noteRecords(const SceneSource& source, const std::vector<Note>& notes, const PageItems& items) {
    const std::vector<Selection> places = findPlaces(source, notes);
    PageJson records = PageJson::array();
    for (std::size_t i = 0; i < notes.size(); ++i) {
        records.push_back({{"place", {{"name", pageText(nameOf(notes[i].place))}, {"item", items.find(places[i])}}},
                           {"text", notes[i].text},
                           {"isBookmark", notes[i].isBookmark}});
    }
    return records;
}

void addOverview(PageJson& data, const Picture& picture, PageFormulas& formulas) {
    const Scene& scene = picture.scene;
    const Document& document = *scene.source->document;
    const Model& model = document.model();
    const Theme& theme = *picture.appearance.theme;
    const std::string& block = scene.outline().blocks[scene.root->block].path;
    const std::string part = scene.root->block == Outline::kRoot ? "" : " › " + block;
    data["title"] = pageText(document.file().filename().string() + part);
    data["facts"] = pageText(fmt::format("{} · {} · {}", formatLine(model), sizeLine(model),
                                         briefParameters(document.cost(scene.outline().folded.graph))));
    data["sizes"] = sizesLine(picture.appearance.binding, scene.source->names);
    data["wholeCost"] = formulas.addCost({.block = Outline::kRoot});
    data["legend"] = {{"heading", legendHeading(picture.appearance)}, {"entries", PageJson::array()}};
    for (const auto& [name, color] : legendFor(scene, picture.appearance))
        data["legend"]["entries"].push_back(PageJson::array({pageText(name), cssColor(color)}));
    data["colors"] = {{"canvas", cssColor(theme.canvas)},       {"panel", cssColor(theme.panel)},
                      {"field", cssColor(theme.field)},         {"border", cssColor(theme.border)},
                      {"text", cssColor(theme.text)},           {"muted", cssColor(theme.muted)},
                      {"accent", cssColor(theme.accent)},       {"selected", cssColor(theme.selected)},
                      {"warning", cssColor(theme.warning)},     {"error", cssColor(theme.error)},
                      {"scheme", theme.dark ? "dark" : "light"}};
}

/// Nothing of the model is in the markup. It is all in the JSON, where no "<" is left to end the element.
std::string markupAround(const PageJson& data) {
    std::string script;
    for (const char* name : {"sizes.js", "drawing.js", "panels.js", "main.js"}) script += pagePart(name);
    const QByteArray digest = QCryptographicHash::hash(QByteArray::fromStdString(script), QCryptographicHash::Sha256);
    const QByteArray json = QByteArray::fromStdString(dumpForPage(data)).replace("<", "\\u003c");
    return fmt::format(fmt::runtime(pagePart("page.html")), fmt::arg("digest", digest.toBase64().toStdString()),
                       fmt::arg("style", pagePart("page.css")), fmt::arg("data", json.toStdString()),
                       fmt::arg("script", script));
}

} // namespace

void exportWebPage(const Picture& picture, const Findings& findings, const std::vector<Note>& notes,
                   const std::filesystem::path& path, const Progress& progress) {
    const SceneSource& source = *picture.scene.source;
    source.document->refuseToOverwrite(path);
    progress.report("Drawing", 0, 1);
    const Picture graph = withoutCaption(picture);
    PageFormulas formulas(source);
    PageJson data;
    addOverview(data, graph, formulas);
    addDrawing(data, graph, formulas);
    const PageItems items(graph, formulas, progress);
    items.addTo(data);
    data["findings"] = findingRecords(source.document->model(), findings, items);
    data["notes"] = noteRecords(source, notes, items);
    data["symbols"] = symbolRecords(graph, formulas);
    data["demands"] = demandRecords(source, formulas);
    data["expressions"] = formulas.expressions();
    data["costs"] = formulas.costs();
    progress.throwIfCancelled();
    writeAtomically(path, [&](const ByteSink& sink) { sink(markupAround(data)); });
}

} // namespace shapescope
