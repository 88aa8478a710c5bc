#include "app/commands.h"
#include "core/document/summary.h"

namespace shapescope::app {

int runInfo(const Arguments& arguments) {
    const auto [document, values] = openAndWarn(arguments.paths.front(), arguments);
    const Binding binding(document->inference(), values);
    const GraphId graph = document->graphNamed(arguments.request.graph);
    printOut(arguments.json ? summaryJson(*document, binding, graph) : summaryText(*document, binding, graph));
    finish(0);
}

} // namespace shapescope::app
