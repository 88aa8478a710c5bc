#include "app/commands.h"
#include "core/document/reports.h"

namespace shapescope::app {

int runCheck(const Arguments& arguments) {
    const auto [document, values] = openAndWarn(arguments.paths.front(), arguments);
    document->graphNamed(arguments.request.graph);
    Findings findings = document->findingsAt(Binding(document->inference(), values), values);
    for (const std::string& symbol : arguments.requiredDynamic | std::views::reverse) {
        if (auto finding = requireDynamic(document->inference(), document->findings(), symbol))
            findings.insert(findings.begin(), std::move(*finding));
    }
    std::erase_if(findings, [&](const Finding& finding) {
        return std::ranges::count(arguments.ignored, finding.rule.name()) > 0;
    });
    printOut(arguments.json ? findingsJson(*document, findings) : findingsText(*document, findings));
    finish(std::ranges::any_of(findings, [&](const Finding& finding) { return finding.severity >= arguments.failOn; })
               ? kFound
               : 0);
}

} // namespace shapescope::app
