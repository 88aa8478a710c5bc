#include "app/commands.h"
#include "core/document/graph_json.h"
#include "core/layout/opening.h"
#include "ui/render/picture.h"
#include "ui/render/text.h"

namespace shapescope::app {
namespace {

// A picture shows everything, unless that would be too much to be of any use.
constexpr Int kMostBoxesUnasked = 2000;
constexpr Extent kOverviewRoom{4000, 8000};

Picture pictureOf(const SizedDocument& sized, const Binding& binding, const Arguments& arguments) {
    const auto& [document, values] = sized;
    const OpenRequest& request = arguments.request;
    const ViewOptions options = arguments.painting({});
    const auto outline = std::make_shared<const Outline>(
        makeOutline(document->model(), document->inference(), document->graphNamed(request.graph), options.folding));
    Display display = options.display;
    const auto hasValue = [&](SymbolId symbol) { return binding.value(symbol).has_value(); };
    if (std::ranges::none_of(document->inference().symbols.ids(), hasValue))
        display.shapes = ShapeMode::Symbolic; // no sizes to keep room for
    SceneBuilder builder(std::make_shared<const SceneSource>(
                             SceneSource{document, outline, display, document->inference().displayNames()}),
                         textWidth());

    const BlockId scope = blockNamed(*outline, request.scope);
    const bool overview = !request.expand && outline->blocks[scope].unitCount > kMostBoxesUnasked;
    const OpenBlocks open =
        overview ? openToFit(builder, kOverviewRoom) : openLevels(*outline, request.expand.value_or(kAllLevels), scope);
    if (overview) printProblem("note: the graph is large, so some blocks are closed; --expand all opens them");
    Appearance appearance{.theme = &Theme::of(options.dark),
                          .colorMode = options.colorMode,
                          .metric = metricFor(options.colorMode),
                          .binding = binding,
                          .badges = badgesFor(document->findingsAt(binding, values))};
    if (const MetricPtr& metric = appearance.metric)
        appearance.blockAmounts = std::make_shared<BlockAmounts>(measureBlocks(*builder.source(), binding, *metric));
    return wholePicture(builder.build(open, scope), appearance);
}

} // namespace

int runExport(const Arguments& arguments) {
    const bool toOutput = arguments.output == "-";
    const ExportFormat format = toOutput ? ExportFormat::Json : formatOf(arguments.output);
    const auto [document, values] = openAndWarn(arguments.paths.front(), arguments);
    const Binding binding(document->inference(), values);
    if (format == ExportFormat::Json) {
        document->graphNamed(arguments.request.graph); // the JSON has every graph, but a wrong name is still a mistake
        if (toOutput) {
            writeGraphJson(*document, binding, printOut);
        } else {
            exportJson(*document, binding, arguments.output);
        }
        finish(0);
    }
    startQt(true);
    if (const std::string note = exportPicture(pictureOf({document, values}, binding, arguments), arguments.output);
        !note.empty())
        printProblem("note: " + note);
    finish(0);
}

} // namespace shapescope::app
