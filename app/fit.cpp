#include <fmt/format.h>

#include "app/commands.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/document/size_guide.h"
#include "core/fit/fit_report.h"

namespace shapescope::app {
namespace {

SymbolId variableNamed(const Document& document, const std::string& name) {
    if (name.empty()) return {};
    std::vector<std::string> names;
    for (const SymbolId id : variableSymbols(document.inference())) {
        names.push_back(document.inference().names[id]);
        if (names.back() == name || document.guide().names()[id] == name) return id;
    }
    throw Error(fmt::format("\"{}\" is no symbol that can vary; those are: {}", name, listed(names)));
}

} // namespace

int runFit(const Arguments& arguments) {
    const Int budget = parseBudget(arguments.budget);
    const auto [document, values] = openAndWarn(arguments.paths.front(), arguments);
    const FootprintModel model(*document, document->graphNamed(arguments.request.graph),
                               cacheDTypeFor(*document, arguments));
    const FitAnswer answer = answerFit(
        model, {budget, values, variableNamed(*document, arguments.across), variableNamed(*document, arguments.up)});
    printOut(arguments.json ? fitJson(*document, answer) : fitText(*document, answer));
    finish(answer.fits() ? 0 : kFound);
}

DType cacheDTypeFor(const Document& document, const Arguments& arguments) {
    if (arguments.cacheDType.empty()) return DType::Unknown;
    if (!document.language()) throw Error("--cache-dtype is for a language model without a graph");
    return dtypeNamed(arguments.cacheDType);
}

} // namespace shapescope::app
