#include "core/layout/cost_tables.h"

#include <fmt/format.h>

#include "core/analysis/cost.h"
#include "core/analysis/type_text.h"
#include "core/infer/dialect.h"
#include "core/layout/weight_columns.h"

namespace shapescope {
namespace {

using ColumnKind = Table::Column::Kind;

constexpr std::string_view kNotPlaced = "(not placed)";

struct TallyRow {
    std::vector<std::string> texts;
    Tally weights;
    std::vector<MaybeInt> amounts; ///< by metric
};

TallyRow emptyTallyRow(std::vector<std::string> texts, const MetricList& measured) {
    TallyRow row{std::move(texts), {}, {}};
    for (const MetricPtr& metric : measured) row.amounts.push_back(metric->nothing());
    return row;
}

Table::Column columnFor(const MetricPtr& metric) {
    Table::Column column{metric->heading, ColumnKind::Count, metric->hasShares(), metric->isMeasured};
    if (metric == multiplyAddsMetric()) column.kind = ColumnKind::Macs;
    if (metric->isRate) column.kind = ColumnKind::MacsPerSecond;
    if (metric->unit == Metric::Quantity::Bytes) column.kind = ColumnKind::Bytes;
    if (metric->unit == Metric::Quantity::Nanoseconds) {
        column.kind = ColumnKind::Nanoseconds;
        column.step = 1e-3;
    } else if (metric->unit == Metric::Quantity::Real) {
        column.kind = ColumnKind::Real;
        column.step = metric->step;
    }
    return column;
}

/// What a table is made of, besides its graph.
struct TableRecipe {
    const Binding& binding;
    const MetricList& measured;
    const Measurements* measurements = nullptr;
};

/// Adds a row for each name that `textsOf` gives to what belongs to no node.
template <typename TextsOf>
void addLeftovers(const TableRecipe& recipe, TextsOf textsOf, std::vector<TallyRow>& rows, CostTable& result) {
    if (!recipe.measurements) return;
    std::map<std::vector<std::string>, std::size_t> rowOf;
    for (const Measurements::Leftover& leftover : recipe.measurements->leftovers) {
        const auto [entry, isNew] = rowOf.try_emplace(textsOf(leftover), rows.size());
        if (isNew) rows.push_back(emptyTallyRow(entry->first, recipe.measured));
        for (std::size_t i = 0; i < recipe.measured.size(); ++i) {
            const auto found = leftover.amounts.find(recipe.measured[i]);
            MaybeInt& amount = rows[entry->second].amounts[i];
            if (found != leftover.amounts.end()) amount = recipe.measured[i]->combined(amount, found->second);
        }
    }
    result.targets.resize(rows.size());
}

/// Some texts, then the sums. It leads with the first metric that tells the rows apart, or else with the weights.
Table tallyTable(std::vector<Table::Column> columns, std::vector<TallyRow> rows, const MetricList& measured,
                 bool countsNodes) {
    const std::size_t firstNumber = columns.size();
    if (countsNodes) columns.push_back({"Nodes", ColumnKind::Count, true});
    columns.push_back({"Parameters", ColumnKind::Count, true});
    columns.push_back({"Weight bytes", ColumnKind::Bytes, true});
    const std::size_t firstAmount = columns.size();
    std::optional<std::size_t> lead;
    for (std::size_t i = 0; i < measured.size(); ++i) {
        columns.push_back(columnFor(measured[i]));
        if (!lead && std::ranges::any_of(rows, [&](const TallyRow& row) { return row.amounts[i] > 0; }))
            lead = firstAmount + i;
        if (!measured[i]->isRate) continue;
        for (TallyRow& row : rows) row.amounts[i] = perSecond(row.amounts[i], row.amounts[i - 1]);
    }
    const auto all = std::make_shared<const std::vector<TallyRow>>(std::move(rows));
    const auto cell = [=](std::size_t row, std::size_t column) -> Table::Cell {
        const auto& [texts, weights, amounts] = (*all)[row];
        if (column < firstNumber) return texts[column];
        if (column >= firstAmount) return amounts[column - firstAmount];
        const std::array<MaybeInt, 3> numbers{weights.nodes, weights.parameters, weights.weightBytes};
        return numbers.at(column - firstNumber + (countsNodes ? 0 : 1));
    };
    return {std::move(columns), all->size(), cell, lead.value_or(firstAmount - 1)};
}

const Graph& shownGraph(const SceneSource& source) {
    return source.document->model().graphs[source.outline->folded.graph];
}

/// For each block, `add` over `ofNode` of all the nodes in and below it.
template <typename Amount, typename OfNode, typename Add>
IdVector<BlockId, Amount> sumOverBlocks(const SceneSource& source, const Amount& zero, OfNode ofNode, Add add) {
    const Outline& outline = *source.outline;
    IdVector<BlockId, Amount> own(outline.blocks.size(), zero);
    for (const NodeId id : shownGraph(source).nodes) {
        const UnitId unit = outline.folded.unitOf[id];
        add(own[unit ? outline.places[unit].block : Outline::kRoot], ofNode(id));
    }
    IdVector<BlockId, Amount> sums(outline.blocks.size(), zero);
    for (const BlockId id : own.ids()) {
        for (BlockId around = id; around; around = outline.blocks[around].place.block) add(sums[around], own[id]);
    }
    return sums;
}

CostTable tensorTable(const std::shared_ptr<const SceneSource>& source, const Binding& binding) {
    CostTable result;
    std::vector<ValueId> values;
    for (const ValueId id : shownGraph(*source).values) {
        if (takesNoMemory(source->document->inference().types[id])) continue;
        result.targets.push_back({.value = values.emplace_back(id)});
    }
    const auto cell = [source, binding, values](std::size_t row, std::size_t column) -> Table::Cell {
        const Value& value = source->document->model().values[values[row]];
        const TensorType& type = source->document->inference().types[values[row]];
        if (column == 0) return std::string(value.label());
        if (column == 1) return std::string(kindName(value.kind));
        if (column == 2) return std::string(infoOf(type.dtype).name);
        if (column <= 4) {
            const TypeWriter writer(source->names, &source->document->shortForms());
            return plainText(writer.shape(type, column == 4 ? &binding : nullptr));
        }
        return column == 5 ? Table::Cell(std::string(dynamismName(type.dynamism))) : Table::Cell(binding.bytes(type));
    };
    result.table = {{{.title = "Tensor", .key = "name"},
                     {"Kind"},
                     {"Dtype"},
                     {"Shape", ColumnKind::Code},
                     {"Sizes", ColumnKind::Code},
                     {"Dynamism"},
                     {"Bytes", ColumnKind::Bytes, true}},
                    values.size(),
                    cell};
    result.table.lead = result.table.columns.size() - 1;
    result.table.promoted = {2, 4};
    return result;
}

CostTable storedWeightsTable(const std::shared_ptr<const SceneSource>& source) {
    const Model& model = source->document->model();
    CostTable result;
    std::vector<ValueId> values;
    for (const ValueId id : model.values.ids()) {
        const bool counts = parameterCount(model.values[id], source->document->inference().types[id]) > 0;
        if (counts || model.values[id].kind == ValueKind::Weight)
            result.targets.push_back({.value = values.emplace_back(id)});
    }
    const auto cell = [source, values](std::size_t row, std::size_t column) -> Table::Cell {
        const Value& value = source->document->model().values[values[row]];
        const TensorType& type = source->document->inference().types[values[row]];
        if (column == 0) return std::string(value.label());
        if (column == 1) return std::string(infoOf(type.dtype).name);
        if (column == 2) return plainText(TypeWriter(source->names).shape(type));
        const Int count = parameterCount(value, type);
        return column == 3 ? MaybeInt(count) : bytesOf(type.dtype, count);
    };
    result.table = {{{.title = "Weight", .key = "name"},
                     {"Dtype"},
                     {"Shape", ColumnKind::Code},
                     {"Parameters", ColumnKind::Count, true},
                     {"Bytes", ColumnKind::Bytes, true}},
                    values.size(),
                    cell};
    result.table.lead = result.table.columns.size() - 1;
    return result;
}

CostTable nodeTable(const SceneSource& source, const TableRecipe& recipe, bool byOperator) {
    const Binding& binding = recipe.binding;
    const MetricList& measured = recipe.measured;
    const auto notes = recipe.measurements && !byOperator ? std::span(recipe.measurements->notes)
                                                          : std::span<const Measurements::Note>();
    const Model& model = source.document->model();
    const Inference& inference = source.document->inference();
    CostTable result;
    std::vector<TallyRow> rows;
    std::unordered_map<std::string_view, std::size_t> rowOf;
    for (const NodeId id : shownGraph(source).nodes) {
        const Node& node = model.nodes[id];
        const std::string_view op = shortName(model.format, node);
        const std::size_t row = byOperator ? rowOf.try_emplace(op, rows.size()).first->second : rows.size();
        if (row == rows.size()) {
            std::vector<std::string> texts{std::string(op)};
            if (!byOperator) texts = {node.name, std::string(op), model.scopePath(node.scope)};
            for (const Measurements::Note& note : notes)
                texts.push_back(note.texts.contains(id) ? note.texts.at(id) : "");
            rows.push_back(emptyTallyRow(std::move(texts), measured));
            result.targets.push_back({id});
        }
        rows[row].weights.add(tallyWeights(model, inference, id));
        for (std::size_t i = 0; i < measured.size(); ++i) {
            MaybeInt& amount = rows[row].amounts[i];
            amount = measured[i]->combined(amount, measured[i]->ofNode(model, inference, binding, id));
        }
    }
    std::vector<Table::Column> columns{{.title = "Operator", .key = "op"}};
    if (!byOperator) columns = {{.title = "Node", .key = "name"}, columns.front(), {"Module"}};
    for (const Measurements::Note& note : notes) columns.push_back({note.heading});
    const auto textsOf = [&](const Measurements::Leftover& leftover) {
        std::vector<std::string> texts{leftover.name, leftover.op, std::string(kNotPlaced)};
        if (byOperator) texts = {fmt::format("{} {}", kNotPlaced, leftover.op)};
        texts.resize(columns.size());
        return texts;
    };
    if (source.outline->folded.graph == Model::kMainGraph) addLeftovers(recipe, textsOf, rows, result);
    result.table = tallyTable(std::move(columns), std::move(rows), measured, byOperator);
    return result;
}

CostTable blockTable(const SceneSource& source, const TableRecipe& recipe) {
    const Binding& binding = recipe.binding;
    const MetricList& measured = recipe.measured;
    const auto weightsAt = [&](NodeId id) {
        return tallyWeights(source.document->model(), source.document->inference(), id);
    };
    const IdVector<BlockId, Tally> weights = sumOverBlocks(source, Tally(), weightsAt, std::mem_fn(&Tally::add));
    CostTable result;
    std::vector<TallyRow> rows;
    for (const BlockId id : weights.ids()) {
        const std::string path = id == Outline::kRoot ? "(the whole graph)" : source.outline->blocks[id].path;
        rows.push_back({{path}, weights[id], {}});
        result.targets.push_back({.block = id});
    }
    for (const MetricPtr& metric : measured) {
        const BlockAmounts amounts = measureBlocks(source, binding, *metric);
        for (const BlockId id : amounts.ids()) rows[id.index()].amounts.push_back(amounts[id]);
    }
    const auto textsOf = [](const Measurements::Leftover&) { return std::vector{std::string(kNotPlaced)}; };
    if (source.outline->folded.graph == Model::kMainGraph) addLeftovers(recipe, textsOf, rows, result);
    result.table = tallyTable({{.title = "Block", .key = "name"}}, std::move(rows), measured, true);
    result.table.wholeRow = Outline::kRoot.index();
    return result;
}

CostTable dtypeTable(const SceneSource& source, const Binding& binding, const MetricList& measured) {
    const Model& model = source.document->model();
    const Inference& inference = source.document->inference();
    std::map<DType, TallyRow> sums;
    for (const ValueId id : shownGraph(source).values) {
        const TensorType& type = inference.types[id];
        if (takesNoMemory(type)) continue;
        const auto [entry, isNew] = sums.try_emplace(type.dtype);
        TallyRow& row = entry->second;
        if (isNew) {
            const std::string_view name = type.dtype == DType::Unknown ? "unknown" : infoOf(type.dtype).name;
            row = emptyTallyRow({std::string(name)}, measured);
        }
        const Int count = parameterCount(model.values[id], type);
        row.weights.add({1, count, bytesOf(type.dtype, count).value_or(0)});
        for (std::size_t i = 0; i < measured.size(); ++i)
            row.amounts[i] = measured[i]->combined(row.amounts[i], measured[i]->shareOf(model, inference, binding, id));
    }
    std::vector<TallyRow> rows;
    for (auto& [dtype, row] : sums) rows.push_back(std::move(row));
    CostTable result{tallyTable({{"Dtype"}}, std::move(rows), measured, true),
                     std::vector<CostTable::Target>(sums.size())};
    result.table.columns[1].title = "Tensors";
    return result;
}

CostTable tableOf(TableKind kind, const std::shared_ptr<const SceneSource>& source, const TableRecipe& recipe) {
    CostTable made;
    if (kind == TableKind::Tensors) {
        made = tensorTable(source, recipe.binding);
    } else if (kind == TableKind::Weights) {
        made = storedWeightsTable(source);
    } else if (kind == TableKind::Blocks) {
        made = blockTable(*source, recipe);
    } else if (kind == TableKind::DTypes) {
        made = dtypeTable(*source, recipe.binding, recipe.measured);
    } else {
        made = nodeTable(*source, recipe, kind == TableKind::Operators);
    }
    if (kind == TableKind::Tensors || kind == TableKind::Weights) addScalingColumns(made, source->document);
    made.table.whyUnknown = whyCostIsUnknown(recipe.binding, source->names);
    return made;
}

} // namespace

BlockAmounts measureBlocks(const SceneSource& source, const Binding& binding, const Metric& metric) {
    const Document& document = *source.document;
    const auto amountAt = [&](NodeId id) { return metric.ofNode(document.model(), document.inference(), binding, id); };
    const auto add = [&](MaybeInt& sum, MaybeInt part) { sum = metric.combined(sum, part); };
    return sumOverBlocks(source, metric.nothing(), amountAt, add);
}

IdVector<BlockId, Tally> tallyBlocks(const SceneSource& source, const Binding& binding) {
    const Document& document = *source.document;
    const auto tallyAt = [&](NodeId id) { return tallyOf(document.model(), document.inference(), binding, id); };
    return sumOverBlocks(source, Tally(), tallyAt, std::mem_fn(&Tally::add));
}

std::vector<NodeId> nodesIn(const SceneSource& source, BlockId block) {
    const Outline& outline = *source.outline;
    std::vector<NodeId> nodes;
    for (const NodeId id : shownGraph(source).nodes) {
        const UnitId unit = outline.folded.unitOf[id];
        if (block == Outline::kRoot || (unit && outline.contains(block, outline.places[unit].block)))
            nodes.push_back(id);
    }
    return nodes;
}

std::string whyCostIsUnknown(const Binding& binding, const SymbolNames& names) {
    if (binding.firstBroken()) return "the model cannot run at these sizes";
    const auto& symbols = binding.inference().symbols;
    for (const SymbolId id : symbols.ids()) {
        if (!symbols[id].used || binding.value(id)) continue;
        return names[id] + (symbols[id].kind == Symbol::Kind::Free ? " has no size" : " depends on the data");
    }
    return "some shapes are unknown";
}

CostTable makeTable(TableKind kind, const std::shared_ptr<const SceneSource>& source, const Binding& binding,
                    const MetricList& measured) {
    return tableOf(kind, source, {binding, measured});
}

CostTable makeMeasuredTable(TableKind kind, const std::shared_ptr<const SceneSource>& source, const Binding& binding,
                            const Measurements* measurements) {
    MetricList metrics = costMetrics();
    if (measurements) metrics.insert(metrics.end(), measurements->metrics.begin(), measurements->metrics.end());
    CostTable made = tableOf(kind, source, {binding, metrics, measurements});
    if (!measurements || kind == TableKind::Tensors || kind == TableKind::Weights) return made;
    Table& table = made.table;
    const std::size_t first = table.columns.size() - measurements->metrics.size();
    table.lead = first + measurements->leading;
    for (std::size_t column = first; column < table.columns.size(); ++column) {
        if (column != table.lead) table.promoted.push_back(column);
    }
    return made;
}

} // namespace shapescope
