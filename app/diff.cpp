#include "app/commands.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/compare/report.h"

namespace shapescope::app {

int runDiff(const Arguments& arguments) {
    const auto data = filesOfEachSide(arguments.request.data);
    const auto open = [&](std::size_t side) {
        const std::string& path = arguments.paths.at(side);
        try {
            return openMeasured(path, arguments, data.at(side));
        } catch (const Error& error) {
            throw Error(path + ": " + error.what());
        }
    };
    auto second = std::async(std::launch::async, open, 1);
    const Both<MeasuredDocument> sized{open(0), second.get()};
    const Both<const Document*> documents{sized[0].document.get(), sized[1].document.get()};
    const Both<Binding> bindings{Binding(documents[0]->inference(), sized[0].values),
                                 Binding(documents[1]->inference(), sized[1].values)};
    const Comparison comparison = compare(documents, arguments.byValue);
    const auto runs = pairRuns(documents, comparison, {sized[0].measurements.get(), sized[1].measurements.get()});
    if (arguments.json) {
        printOut(comparisonJson(documents, bindings, comparison, runs ? &*runs : nullptr));
    } else {
        printOut(comparisonText(documents, bindings, comparison) +
                 (runs ? "\n" + printable(runs->verdict) + "\n" : ""));
    }
    finish(comparison.isSame() && !(runs && runs->first[1]) ? 0 : kFound);
}

} // namespace shapescope::app
