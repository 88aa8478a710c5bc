#include "core/layout/cost_tables.h"

#include "core/analysis/cost.h"
#include "core/analysis/type_text.h"
#include "core/infer/dialect.h"

namespace shapescope {
namespace {

using ColumnKind = Table::Column::Kind;

struct TallyRow {
    std::vector<std::string> texts;
    Tally weights;
    std::vector<MaybeInt> amounts; ///< by metric
};

TallyRow emptyTallyRow(std::vector<std::string> texts, const MetricList& measured) {
    return {std::move(texts), {}, std::vector<MaybeInt>(measured.size(), 0)};
}

/// Some texts, then the sums.
Table tallyTable(std::vector<Table::Column> columns, std::vector<TallyRow> rows, const MetricList& measured,
                 bool countsNodes) {
    const std::size_t firstNumber = columns.size();
    if (countsNodes) columns.push_back({"Nodes", ColumnKind::Count});
    columns.push_back({"Parameters", ColumnKind::Count});
    columns.push_back({"Weight bytes", ColumnKind::Bytes});
    const std::size_t firstAmount = columns.size();
    for (const MetricPtr& metric : measured) {
        const bool isBytes = metric->unit == Metric::Quantity::Bytes;
        columns.push_back({metric->heading, isBytes ? ColumnKind::Bytes : ColumnKind::Count});
    }
    const auto all = std::make_shared<const std::vector<TallyRow>>(std::move(rows));
    const auto cell = [=](std::size_t row, std::size_t column) -> Table::Cell {
        const auto& [texts, weights, amounts] = (*all)[row];
        if (column < firstNumber) return texts[column];
        if (column >= firstAmount) return amounts[column - firstAmount];
        const std::array<MaybeInt, 3> numbers{weights.nodes, weights.parameters, weights.weightBytes};
        return numbers.at(column - firstNumber + (countsNodes ? 0 : 1));
    };
    return {std::move(columns), all->size(), cell};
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
        if (column <= 4) return plainText(TypeWriter(source->names).shape(type, column == 4 ? &binding : nullptr));
        return column == 5 ? Table::Cell(std::string(dynamismName(type.dynamism))) : Table::Cell(binding.bytes(type));
    };
    result.table = {{{"Tensor"},
                     {"Kind"},
                     {"Dtype"},
                     {"Shape", ColumnKind::Code},
                     {"Sizes", ColumnKind::Code},
                     {"Dynamism"},
                     {"Bytes", ColumnKind::Bytes}},
                    values.size(),
                    cell};
    return result;
}

CostTable nodeTable(const SceneSource& source, const Binding& binding, const MetricList& measured, bool byOperator) {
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
            rows.push_back(emptyTallyRow(std::move(texts), measured));
            result.targets.push_back({id});
        }
        rows[row].weights.add(tallyWeights(model, inference, id));
        for (std::size_t i = 0; i < measured.size(); ++i) {
            MaybeInt& amount = rows[row].amounts[i];
            amount = measured[i]->combined(amount, measured[i]->ofNode(model, inference, binding, id));
        }
    }
    result.table = byOperator ? tallyTable({{"Operator"}}, std::move(rows), measured, true)
                              : tallyTable({{"Node"}, {"Operator"}, {"Module"}}, std::move(rows), measured, false);
    return result;
}

CostTable blockTable(const SceneSource& source, const Binding& binding, const MetricList& measured) {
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
    result.table = tallyTable({{"Block"}}, std::move(rows), measured, true);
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

} // namespace

BlockAmounts measureBlocks(const SceneSource& source, const Binding& binding, const Metric& metric) {
    const Document& document = *source.document;
    const auto amountAt = [&](NodeId id) { return metric.ofNode(document.model(), document.inference(), binding, id); };
    const auto add = [&](MaybeInt& sum, MaybeInt part) { sum = metric.combined(sum, part); };
    return sumOverBlocks(source, MaybeInt(0), amountAt, add);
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

CostTable makeTable(TableKind kind, const std::shared_ptr<const SceneSource>& source, const Binding& binding,
                    const MetricList& measured) {
    if (kind == TableKind::Tensors) return tensorTable(source, binding);
    if (kind == TableKind::Blocks) return blockTable(*source, binding, measured);
    if (kind == TableKind::DTypes) return dtypeTable(*source, binding, measured);
    return nodeTable(*source, binding, measured, kind == TableKind::Operators);
}

} // namespace shapescope
