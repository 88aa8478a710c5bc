#include "core/compare/weight_table.h"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/text.h"
#include "core/compare/report.h"
#include "core/compare/weight_values.h"

namespace shapescope {
namespace {

struct WeightRow {
    WeightPair pair;
    WeightChange change;
    std::string_view name;
    Both<MaybeInt> bytes{0, 0};
};

std::string changeWord(WeightChange change, bool comparedValues) {
    static constexpr std::array<std::string_view, 6> kWords{"not finite", "shape", "removed",
                                                            "added",      "dtype", "values"};
    if (change == WeightChange::None) return comparedValues ? "none" : "same type";
    return std::string(kWords.at(static_cast<std::size_t>(change)));
}

/// Only the figures, since the row already says that the values differ.
std::string figuresOf(const std::string& difference) {
    const std::size_t mark = difference.find(kValueFiguresMark);
    if (mark == std::string::npos) return difference;
    const std::size_t start = mark + kValueFiguresMark.size();
    return difference.substr(start, difference.size() - start - 1);
}

std::vector<WeightRow> sortedWeightRows(const Both<const Document*>& documents, const Comparison& comparison) {
    std::vector<WeightRow> rows;
    for (const WeightPair& pair : comparison.weights) {
        WeightRow row{pair, changeOf(documents, pair), {}};
        for (const std::size_t side : {0U, 1U}) {
            const ValueId id = pair.values.at(side);
            if (!id) continue;
            const Value& value = documents.at(side)->model().values[id];
            const TensorType& type = documents.at(side)->inference().types[id];
            row.name = value.label();
            row.bytes.at(side) = bytesOf(type.dtype, parameterCount(value, type));
        }
        rows.push_back(std::move(row));
    }
    std::ranges::stable_sort(rows, naturallyBefore, &WeightRow::name);
    std::ranges::stable_sort(rows, {}, [](const WeightRow& row) {
        return std::pair(row.change, -std::max(row.bytes[0], row.bytes[1]).value_or(0));
    });
    return rows;
}

} // namespace

WeightChange changeOf(const Both<const Document*>& documents, const WeightPair& pair) {
    const auto [a, b] = pair.values;
    if (!a || !b) return a ? WeightChange::Removed : WeightChange::Added;
    if (isAboutNonFinite(pair.valueDifference)) return WeightChange::NotFinite;
    const TensorType& before = documents[0]->inference().types[a];
    TensorType after = documents[1]->inference().types[b];
    const bool isRetyped = std::exchange(after.dtype, before.dtype) != before.dtype;
    if (namelessType(before) != namelessType(after)) return WeightChange::Reshaped;
    if (isRetyped) return WeightChange::DType;
    const bool differs =
        !pair.valueDifference.empty() || weightTrait(*documents[0], a) != weightTrait(*documents[1], b);
    return differs ? WeightChange::Values : WeightChange::None;
}

std::string weightsVerdict(const Both<const Document*>& documents, const Comparison& comparison) {
    const Int count = std::ranges::count_if(
        comparison.weights, [&](const WeightPair& pair) { return changeOf(documents, pair) != WeightChange::None; });
    if (count == 0) return verdictOf(comparison);
    return fmt::format("{} of {} {}.", withThousands(count), counted(std::ssize(comparison.weights), "tensor"),
                       count == 1 ? "differs" : "differ");
}

WeightTable weightTable(const Both<std::shared_ptr<const Document>>& documents, const Comparison& comparison) {
    using enum Table::Column::Kind;
    const auto rows = std::make_shared<const std::vector<WeightRow>>(
        sortedWeightRows({documents[0].get(), documents[1].get()}, comparison));
    WeightTable result;
    for (const WeightRow& row : *rows) result.values.push_back(row.pair.values);
    result.table.columns = {{"Tensor"},
                            {"Difference"},
                            {"In A", Code},
                            {"In B", Code},
                            {"Bytes in A", Bytes, true},
                            {"Bytes in B", Bytes, true}};
    if (comparison.comparedValues) {
        result.table.promoted = {1, result.table.columns.size()};
        result.table.columns.push_back({"Elements that differ"});
    }
    result.table.rowCount = rows->size();
    result.table.firstMinorRow =
        static_cast<std::size_t>(std::ranges::find(*rows, WeightChange::None, &WeightRow::change) - rows->begin());
    result.table.cell = [documents, rows, byValue = comparison.comparedValues](std::size_t at,
                                                                               std::size_t column) -> Table::Cell {
        const WeightRow& row = (*rows)[at];
        if (column == 0) return std::string(row.name);
        if (column == 1) return changeWord(row.change, byValue);
        if (column == 6) return figuresOf(row.pair.valueDifference);
        const std::size_t side = column % 2;
        if (column >= 4) return row.bytes.at(side);
        const ValueId id = row.pair.values.at(side);
        return id ? namelessType(documents.at(side)->inference().types[id]) : std::string("absent");
    };
    return result;
}

} // namespace shapescope
