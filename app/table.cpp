#include "app/commands.h"
#include "core/base/error.h"
#include "core/layout/weight_columns.h"

namespace shapescope::app {
namespace {

/// The rows of each graph's table in turn, with a column that names the graph.
Table stackedTables(std::vector<std::pair<std::string, Table>> parts) {
    constexpr std::size_t kGraphColumn = 2;
    Table all{parts.front().second.columns, 0, {}};
    all.columns.insert(all.columns.begin() + kGraphColumn, {"Graph"});
    std::map<std::size_t, std::size_t> partByEnd;
    for (std::size_t i = 0; i < parts.size(); ++i) partByEnd.emplace(all.rowCount += parts[i].second.rowCount, i);
    all.cell = [parts = std::move(parts), partByEnd](std::size_t row, std::size_t column) -> Table::Cell {
        const auto [end, index] = *partByEnd.upper_bound(row);
        const auto& [graph, table] = parts[index];
        if (column == kGraphColumn) return graph;
        return table.cell(row - (end - table.rowCount), column < kGraphColumn ? column : column - 1);
    };
    return all;
}

void addReadColumns(CostTable& weights, const Document& document, const Arguments& arguments) {
    if (arguments.byValue) addHealthColumns(weights, std::make_shared<WeightHealth>(checkWeights(document.model())));
    if (arguments.reference.empty()) return;
    try {
        addErrorColumns(weights, std::make_shared<WeightErrors>(
                                     weightErrors(document, *openDocument(arguments.reference).document)));
    } catch (const Error& error) {
        throw Error("against " + arguments.reference + ": " + error.what());
    }
}

} // namespace

int runTable(const Arguments& arguments) {
    const TableKind kind = arguments.tableKind;
    const bool listsGraphs = kind == TableKind::Nodes || kind == TableKind::Tensors;
    const bool readsWeights = arguments.byValue || !arguments.reference.empty();
    if (readsWeights && kind != TableKind::Weights) throw Error("--values and --against need --of weights");
    const bool takesAllGraphs = listsGraphs && arguments.request.graph.empty();
    const MeasuredDocument opened = openMeasured(arguments.paths.front(), arguments, arguments.request.data,
                                                 takesAllGraphs ? BodyTimes::Apart : BodyTimes::Included);
    const Document& document = *opened.document;
    const Binding binding(document.inference(), opened.values);
    const GraphId named = document.graphNamed(arguments.request.graph);
    std::vector<std::pair<std::string, Table>> parts;
    for (const GraphId graph : document.model().graphs.ids()) {
        if (!takesAllGraphs && graph != named) continue;
        const auto outline =
            std::make_shared<const Outline>(makeOutline(document.model(), document.inference(), graph, {}));
        const auto source =
            std::make_shared<const SceneSource>(SceneSource{opened.document, outline, {}, document.inference().names});
        CostTable made = makeMeasuredTable(kind, source, binding, opened.measurements.get());
        addReadColumns(made, document, arguments);
        parts.emplace_back(document.model().graphs[graph].name, std::move(made.table));
    }
    const Table table = listsGraphs ? stackedTables(std::move(parts)) : parts.front().second;
    const std::vector<std::size_t> rows = table.arrange("", readsWeights ? table.lead.value_or(0) : SIZE_MAX, true);
    if (arguments.json) {
        table.writeJsonLines(rows, printOut);
    } else {
        table.writeCsv(rows, printOut);
    }
    finish(0);
}

} // namespace shapescope::app
