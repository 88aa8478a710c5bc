#include "app/commands.h"
#include "core/base/error.h"
#include "core/document/graph_json.h"
#include "core/document/size_guide.h"
#include "core/layout/opening.h"
#include "ui/render/picture.h"
#include "ui/render/text.h"
#include "ui/state/notes.h"
#include "ui/web/web_page.h"

namespace shapescope::app {
namespace {

// A picture shows everything, unless that would be too much to be of any use.
constexpr Int kMostBoxesUnasked = 2000;
constexpr Extent kOverviewRoom{4000, 8000};

/// A page's sliders need sizes to start at, and a view is to look as it did. So both have example sizes.
bool looksLikeWindow(const Arguments& arguments) {
    return arguments.request.view || formatOf(arguments.output) == ExportFormat::Html;
}

OpenBlocks blocksToOpen(SceneBuilder& builder, BlockId scope, const OpenRequest& request, const Spot& spot) {
    const Outline& outline = *builder.source()->outline;
    if (request.expand) return openLevels(outline, *request.expand, scope);
    if (spot.openBlocks) return openByPaths(outline, *spot.openBlocks);
    if (outline.blocks[scope].unitCount <= kMostBoxesUnasked) return openLevels(outline, kAllLevels, scope);
    printProblem("note: the graph is large, so some blocks are closed; --expand all opens them");
    return openToFit(builder, kOverviewRoom);
}

Binding bindingToShow(const MeasuredDocument& opened, const Arguments& arguments) {
    const Document& document = *opened.document;
    if (!looksLikeWindow(arguments)) return {document.inference(), opened.values};
    SymbolValues values = opened.values;
    values.merge(document.guide().examples(opened.values));
    const Binding binding(document.inference(), values);
    return document.inferredAt(binding).value_or(binding);
}

Picture pictureOf(const MeasuredDocument& opened, const Binding& binding, const Findings& findings,
                  const Arguments& arguments) {
    const std::shared_ptr<const Document>& document = opened.document;
    const Measurements* measured = opened.measurements.get();
    const OpenRequest& request = arguments.request;
    const ViewOptions options = arguments.painting({});
    const Spot spot = request.view ? request.view->saved.spot : Spot();
    const GraphId viewed = spot.graph.empty() ? GraphId() : document->model().findGraph(spot.graph);
    const GraphId usual = viewed ? viewed : document->workingGraph();
    const GraphId graph = request.graph.empty() ? usual : document->graphNamed(request.graph);
    const auto outline =
        std::make_shared<const Outline>(makeOutline(document->model(), document->inference(), graph, options.folding));
    Display display = options.display;
    display.recorded = measured && !measured->recordings.empty();
    const auto hasValue = [&](SymbolId symbol) { return binding.value(symbol).has_value(); };
    if (std::ranges::none_of(document->inference().symbols.ids(), hasValue))
        display.shapes = ShapeMode::Symbolic; // no sizes to keep room for
    const SymbolNames names = looksLikeWindow(arguments)
                                  ? shownNames(*document, request.view ? request.view->saved.renames : Renames())
                                  : document->inference().displayNames();
    SceneBuilder builder(std::make_shared<const SceneSource>(SceneSource{document, outline, display, names}),
                         textWidth());

    const BlockId scope = blockNamed(*outline, request.scope);
    const OpenBlocks open = blocksToOpen(builder, scope, request, graph == usual ? spot : Spot());
    Appearance appearance{.theme = &Theme::of(options.dark),
                          .colorMode = options.colorMode,
                          .metric = metricFor(options.colorMode),
                          .binding = binding,
                          .badges = badgesFor(findings)};
    if (measured && !arguments.colorMode) appearance.metric = measured->metrics[measured->leading];
    if (display.recorded) appearance.recording = measured->recordings.back();
    if (const MetricPtr& metric = appearance.metric)
        appearance.blockAmounts = std::make_shared<BlockAmounts>(measureBlocks(*builder.source(), binding, *metric));
    if (const auto& view = request.view)
        appearance.pins = pinsFor(*builder.source(), view->notes, findPlaces(*builder.source(), view->notes));
    const Scene scene = builder.build(open, scope);
    return arguments.isSlide ? slideOf(scene, appearance) : wholePicture(scene, appearance);
}

} // namespace

int runExport(const Arguments& arguments) {
    const bool toOutput = arguments.output == "-";
    const ExportFormat format = toOutput ? ExportFormat::Json : formatOf(arguments.output);
    if (arguments.isSlide && !isPicture(format)) throw Error("--slide is for a PNG, SVG or PDF picture");
    const MeasuredDocument opened = openMeasured(arguments.paths.front(), arguments, arguments.request.data);
    const std::shared_ptr<const Document>& document = opened.document;
    const std::shared_ptr<const ViewFile>& view = arguments.request.view;
    if (const std::string other = view ? differenceBetween(identityOf(*document), view->model) : ""; !other.empty())
        printProblem("warning: " + other);
    if (format == ExportFormat::Json) {
        const Binding binding(document->inference(), opened.values);
        document->graphNamed(arguments.request.graph); // the JSON has every graph, but a wrong name is still a mistake
        if (toOutput) {
            writeGraphJson(*document, binding, printOut);
        } else {
            exportJson(*document, binding, arguments.output);
        }
        finish(0);
    }
    startQt(true);
    const Binding binding = bindingToShow(opened, arguments);
    const Findings findings = document->findingsAt(binding, opened.values);
    const Picture picture = pictureOf(opened, binding, findings, arguments);
    if (format == ExportFormat::Html) {
        exportWebPage(picture, findings, view ? view->notes : std::vector<Note>(), arguments.output);
    } else if (const std::string note = exportPicture(picture, arguments.output); !note.empty()) {
        printProblem("note: " + note);
    }
    finish(0);
}

} // namespace shapescope::app
