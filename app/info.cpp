#include "app/commands.h"
#include "core/document/summary.h"

namespace shapescope::app {

int runInfo(const Arguments& arguments) {
    const auto [document, values] = openAndWarn(arguments.paths.front(), arguments);
    const Binding binding(document->inference(), values);
    const GraphId graph = document->graphNamed(arguments.request.graph);
    const DType cache = cacheDTypeFor(*document, arguments);
    printOut(arguments.json ? summaryJson(*document, binding, graph, cache)
                            : summaryText(*document, binding, graph, cache));
    finish(0);
}

} // namespace shapescope::app
