#include <nlohmann/json.hpp>

#include "app/commands.h"
#include "core/base/text.h"
#include "core/document/reports.h"
#include "core/document/sarif.h"
#include "core/findings/weight_findings.h"
#include "core/target/support_report.h"

namespace shapescope::app {

int runCheck(const Arguments& arguments) {
    const MeasuredDocument opened = openMeasured(arguments.paths.front(), arguments, arguments.request.data);
    const Document& document = *opened.document;
    const Model& model = document.model();
    const GraphId entry = model.entryOf(document.graphNamed(arguments.request.graph));
    const Binding binding(document.inference(), opened.values);
    Findings findings = document.findingsAt(binding, opened.values);
    if (opened.measurements) findings = withMeasured(std::move(findings), *opened.measurements);
    const auto add = [&](const Findings& more) {
        findings.insert(findings.end(), more.begin(), more.end());
        std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
    };
    std::optional<Support> support;
    if (!arguments.target.empty())
        support = supportOn(loadTarget(arguments.target), model, document.inference(), entry);
    if (support) add(supportFindings(*support));
    if (arguments.byValue) add(weightFindings(model, checkWeights(model)));
    for (const std::string& symbol : arguments.requiredDynamic | std::views::reverse) {
        if (auto finding = requireDynamic(document.inference(), document.findings(), symbol))
            findings.insert(findings.begin(), std::move(*finding));
    }
    std::erase_if(findings, [&](const Finding& finding) {
        return std::ranges::count(arguments.ignored, finding.rule.name()) > 0;
    });
    if (arguments.sarif) {
        printOut(findingsSarif(document, findings, std::filesystem::current_path()));
    } else if (arguments.json) {
        const nlohmann::ordered_json target = support ? supportRecord(*support, model, binding) : nullptr;
        printOut(findingsJson(document, findings, support ? &target : nullptr));
    } else {
        printOut(findingsText(document, findings) +
                 (support ? printable(supportVerdict(*support, binding)) + '\n' : ""));
    }
    finish(std::ranges::any_of(findings, [&](const Finding& finding) { return finding.severity >= arguments.failOn; })
               ? kFound
               : 0);
}

} // namespace shapescope::app
