#include "app/commands.h"
#include "core/document/reports.h"

namespace shapescope::app {

int runWhy(const Arguments& arguments) {
    const auto [document, values] = openAndWarn(arguments.paths.front(), arguments);
    const Binding binding(document->inference(), values);
    const ValueId value = valueNamed(document->model(), arguments.value, document->graphNamed(arguments.request.graph));
    printOut((arguments.json ? whyJson : whyText)(*document, binding, value, arguments.axis));
    finish(0);
}

} // namespace shapescope::app
