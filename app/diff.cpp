#include "app/commands.h"
#include "core/base/error.h"
#include "core/compare/report.h"

namespace shapescope::app {

int runDiff(const Arguments& arguments) {
    const auto open = [&](const std::string& path) {
        try {
            return openAndWarn(path, arguments);
        } catch (const Error& error) {
            throw Error(path + ": " + error.what());
        }
    };
    auto second = std::async(std::launch::async, open, arguments.paths.back());
    const Both<SizedDocument> sized{open(arguments.paths.front()), second.get()};
    const Both<const Document*> documents{sized[0].document.get(), sized[1].document.get()};
    const Both<Binding> bindings{Binding(documents[0]->inference(), sized[0].values),
                                 Binding(documents[1]->inference(), sized[1].values)};
    const Comparison comparison = compare(documents, arguments.byValue);
    printOut((arguments.json ? comparisonJson : comparisonText)(documents, bindings, comparison));
    finish(comparison.isSame() ? 0 : kFound);
}

} // namespace shapescope::app
