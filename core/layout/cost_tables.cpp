#include "core/layout/cost_tables.h"

#include "core/analysis/cost.h"
#include "core/analysis/type_text.h"
#include "core/infer/dialect.h"

namespace shapescope {
namespace {

using ColumnKind = Table::Column::Kind;

struct TallyRow {
    std::vector<std::string> texts;
    Tally tally;
};

/// Some texts, then the sums.
Table tallyTable(std::vector<Table::Column> columns, std::vector<TallyRow> rows, bool countsNodes) {
    const std::size_t texts = columns.size();
    if (countsNodes) columns.push_back({"Nodes", ColumnKind::Count});
    columns.insert(columns.end(), {{"Parameters", ColumnKind::Count},
                                   {"Weight bytes", ColumnKind::Bytes},
                                   {"Multiply-adds", ColumnKind::Count},
                                   {"Activation bytes", ColumnKind::Bytes}});
    const std::size_t count = rows.size();
    return {
        std::move(columns), count,
        [=, all = std::make_shared<const std::vector<TallyRow>>(std::move(rows))](std::size_t row, std::size_t column) {
            const auto& [words, sum] = (*all)[row];
            const std::array<MaybeInt, 5> numbers{sum.nodes, sum.parameters, sum.weightBytes, sum.macs,
                                                  sum.activationBytes};
            return column < texts ? Table::Cell(words[column])
                                  : Table::Cell(numbers.at(column - texts + (countsNodes ? 0 : 1)));
        }};
}

const Graph& shownGraph(const SceneSource& source) {
    return source.document->model().graphs[source.outline->folded.graph];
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

CostTable nodeTable(const SceneSource& source, const Binding& binding, bool byOperator) {
    const Model& model = source.document->model();
    CostTable result;
    std::vector<TallyRow> rows;
    std::unordered_map<std::string_view, std::size_t> rowOf;
    for (const NodeId id : shownGraph(source).nodes) {
        const Node& node = model.nodes[id];
        const std::string_view op = shortName(model.format, node);
        const std::size_t row = byOperator ? rowOf.try_emplace(op, rows.size()).first->second : rows.size();
        if (row == rows.size()) {
            rows.push_back({byOperator ? std::vector{std::string(op)}
                                       : std::vector{node.name, std::string(op), model.scopePath(node.scope)},
                            {}});
            result.targets.push_back({id});
        }
        rows[row].tally.add(tallyOf(model, source.document->inference(), binding, id));
    }
    result.table = byOperator ? tallyTable({{"Operator"}}, std::move(rows), true)
                              : tallyTable({{"Node"}, {"Operator"}, {"Module"}}, std::move(rows), false);
    return result;
}

CostTable blockTable(const SceneSource& source, const Binding& binding) {
    CostTable result;
    std::vector<TallyRow> rows;
    const IdVector<BlockId, Tally> tallies = tallyBlocks(source, binding);
    for (const BlockId id : tallies.ids()) {
        rows.push_back({{id == Outline::kRoot ? "(the whole graph)" : source.outline->blocks[id].path}, tallies[id]});
        result.targets.push_back({.block = id});
    }
    result.table = tallyTable({{"Block"}}, std::move(rows), true);
    return result;
}

CostTable dtypeTable(const SceneSource& source, const Binding& binding) {
    const Model& model = source.document->model();
    const Inference& inference = source.document->inference();
    std::map<DType, Tally> sums;
    for (const ValueId id : shownGraph(source).values) {
        const TensorType& type = inference.types[id];
        if (takesNoMemory(type)) continue;
        const Int count = parameterCount(model.values[id], type);
        const NodeId producer = model.values[id].producer;
        const bool isFirstResult = producer && model.nodes[producer].outputs[0] == id;
        sums[type.dtype].add({1, count, bytesOf(type.dtype, count).value_or(0),
                              isFirstResult ? binding(inference.nodes[producer].macs) : 0,
                              isActivation(model, inference, id) ? activationBytes(type, binding) : 0});
    }
    std::vector<TallyRow> rows;
    rows.reserve(sums.size());
    for (const auto& [dtype, sum] : sums)
        rows.push_back({{dtype == DType::Unknown ? "unknown" : std::string(infoOf(dtype).name)}, sum});
    CostTable result{tallyTable({{"Dtype"}}, std::move(rows), true), std::vector<CostTable::Target>(sums.size())};
    result.table.columns[1].title = "Tensors";
    return result;
}

} // namespace

IdVector<BlockId, Tally> tallyBlocks(const SceneSource& source, const Binding& binding) {
    const Outline& outline = *source.outline;
    IdVector<BlockId, Tally> own(outline.blocks.size());
    for (const NodeId id : shownGraph(source).nodes) {
        const UnitId unit = outline.folded.unitOf[id];
        own[unit ? outline.places[unit].block : Outline::kRoot].add(
            tallyOf(source.document->model(), source.document->inference(), binding, id));
    }
    IdVector<BlockId, Tally> sums(outline.blocks.size());
    for (const BlockId id : own.ids()) {
        for (BlockId around = id; around; around = outline.blocks[around].place.block) sums[around].add(own[id]);
    }
    return sums;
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

CostTable makeTable(TableKind kind, const std::shared_ptr<const SceneSource>& source, const Binding& binding) {
    if (kind == TableKind::Tensors) return tensorTable(source, binding);
    if (kind == TableKind::Blocks) return blockTable(*source, binding);
    return kind == TableKind::DTypes ? dtypeTable(*source, binding)
                                     : nodeTable(*source, binding, kind == TableKind::Operators);
}

} // namespace shapescope
